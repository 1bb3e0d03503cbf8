"""From the files to each student's notebooks, sorted by assignment. Nothing is run here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.matching import Match, match_all
from bdlearn.grading.intake.platforms import HandIn, Sender, identify
from bdlearn.grading.intake.roster import Roster, Student
from bdlearn.grading.intake.sources import list_files
from bdlearn.grading.intake.submitted import read_notebook, recognise
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest

WorkStatus = Literal["graded", "unreadable", "no notebook", "not recognised", "nothing handed in"]
MAX_NOTEBOOKS = 200  # from one student


@dataclass(frozen=True)
class Piece:
    """One file, read and recognised."""

    hand_in: HandIn
    source: Path
    status: WorkStatus  # "graded" if it can be
    sheet: Sheet | None = None
    digest: str = ""
    reason: str = ""


@dataclass
class Portfolio:
    """All that one student handed in."""

    student: Student
    pieces: list[Piece] = field(default_factory=list)
    senders: list[Sender] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys([self.student.id, *self.student.other_ids, *(s.id for s in self.senders)]))


def read_pieces(
    sources: Sequence[Path],
    sheets: Sequence[Sheet],
    roster: Roster | None,
    zips: ExitStack,
    skip: Collection[Path],
) -> list[Piece]:
    pieces = []
    notebooks: Counter[tuple[Sender, ...]] = Counter()
    known_ids = roster.ids if roster else set()
    for source in sources:
        for hand_in in identify(source, list_files(source, zips, skip), known_ids):
            file = hand_in.file
            notebooks[hand_in.senders] += file.is_notebook
            if file.is_notebook and notebooks[hand_in.senders] > MAX_NOTEBOOKS:
                file = replace(
                    file, refusal=f"Only the first {MAX_NOTEBOOKS} notebooks of a student are read."
                )
            if file.refusal:
                pieces.append(Piece(hand_in, source, "unreadable", reason=file.refusal))
            elif file.is_notebook:
                pieces.append(_read(hand_in, source, sheets))
            elif hand_in.senders:
                pieces.append(Piece(hand_in, source, "no notebook"))
    return _namesakes_apart(pieces)


def _read(hand_in: HandIn, source: Path, sheets: Sequence[Sheet]) -> Piece:
    try:
        content = hand_in.file.read()
        sheet = recognise(read_notebook(content), sheets)
    except BdlearnError as error:
        return Piece(hand_in, source, "unreadable", reason=str(error))
    if sheet is None:
        return Piece(hand_in, source, "not recognised", reason="It is not one of this course's assignments.")
    return Piece(hand_in, source, "graded", sheet, digest(content))


def _namesakes_apart(pieces: list[Piece]) -> list[Piece]:
    """`monday/alex.ipynb` and `friday/alex.ipynb` may be two people, so each takes its folder's name."""
    places: dict[tuple[Sender, str], set[Path]] = defaultdict(set)
    for piece in pieces:
        for sender in piece.hand_in.senders:
            if piece.sheet and not sender.platform:
                places[sender, piece.sheet.id].add(piece.source)
    shared = {sender: sources for (sender, _), sources in places.items() if len(sources) > 1}
    labels = {sender: _labels(sources) for sender, sources in shared.items()}

    def apart(piece: Piece) -> Piece:
        senders = tuple(
            Sender(f"{labels[sender][piece.source]}/{sender.id}")
            if piece.source in labels.get(sender, ())
            else sender
            for sender in piece.hand_in.senders
        )
        return replace(piece, hand_in=replace(piece.hand_in, senders=senders))

    return [apart(piece) for piece in pieces] if shared else pieces


def _labels(sources: Iterable[Path]) -> dict[Path, str]:
    """The shortest endings that tell the paths apart."""
    parts = {path: path.parts[:-1] if path.suffix.lower() == ".ipynb" else path.parts for path in sources}
    for length in range(1, max(map(len, parts.values())) + 1):
        labels = {path: "/".join(names[-length:]) for path, names in parts.items()}
        if len(set(labels.values())) == len(labels):
            return labels
    return {path: path.as_posix() for path in parts}


def portfolios(pieces: Sequence[Piece], roster: Roster | None) -> list[Portfolio]:
    """One for every student who is on the roster or handed something in, in order of id."""
    # One id is one sender, however each of their files spells the name.
    senders: dict[str, Sender] = {}
    sent: dict[str, list[Piece]] = defaultdict(list)
    for piece in pieces:
        for sender in piece.hand_in.senders:
            if sender.id not in senders or not senders[sender.id].name:
                senders[sender.id] = sender
            sent[sender.id].append(piece)
    assignments = {
        sender: {piece.sheet.id for piece in sent[sender.id] if piece.sheet} or {""}
        for sender in senders.values()
    }
    matches = match_all(roster, assignments) if roster else {}
    enrolled = {student.id: Portfolio(student) for student in (roster.students if roster else [])}
    strangers = []
    for sender in senders.values():
        match = matches.get(sender, Match())
        owners = [enrolled[student.id] for student in match.students]
        if not owners:
            name = f"{sender.id} (not on the roster)" if sender.id in enrolled else sender.id
            owners = [
                Portfolio(Student(name, sender.name), flags=["Matches nobody on the roster."] * bool(roster))
            ]
            strangers += owners
        for owner in owners:
            owner.pieces += sent[sender.id]
            owner.senders.append(sender)
            owner.flags += [match.doubt] * bool(match.doubt)
    return sorted([*enrolled.values(), *strangers], key=lambda p: (p.student.id.casefold(), p.student.id))
