"""From the files to each student's notebooks, sorted by assignment. Nothing is run here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.clues import Register
from bdlearn.grading.intake.matching import Match, Work, match_all
from bdlearn.grading.intake.platforms import HandIn, Sender, identify
from bdlearn.grading.intake.roster import Roster, Student
from bdlearn.grading.intake.sources import NOTEBOOK_SUFFIX, list_files
from bdlearn.grading.intake.submitted import read_notebook, recognise
from bdlearn.grading.intake.whose import NAME as WHOSE
from bdlearn.grading.intake.whose import WhoseFile
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest

WorkStatus = Literal["graded", "unreadable", "no notebook", "not recognised", "nothing handed in"]
MAX_NOTEBOOKS = 200  # from one student
NEVER_SUBMITTED = "Moodle has this as a draft, which the student never submitted."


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
    register = Register(roster.students if roster else [])
    for source in sources:
        for hand_in in identify(source, list_files(source, zips, skip), register):
            file = hand_in.file
            if file.is_notebook:
                notebooks[hand_in.senders] += 1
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


def portfolios(pieces: Sequence[Piece], roster: Roster | None, whose: WhoseFile) -> list[Portfolio]:
    """One for every student who is on the roster or handed something in, in order of id.

    Work whose owner is in doubt stays under its own name, and `whose` is given the question.
    """
    sent: dict[Sender, list[Piece]] = defaultdict(list)
    for piece in pieces:
        path = piece.hand_in.file.path
        is_singled_out = "/" in path and path in whose.answers
        for sender in (Sender(path),) if is_singled_out else piece.hand_in.senders:
            sent[sender].append(piece)
    settled = whose.settle(list(sent), roster)
    work = {sender: _work(sent[sender]) for sender in sent}
    matches = match_all(roster, work, settled) if roster else {}
    enrolled = {student.id: Portfolio(student) for student in (roster.students if roster else [])}
    everyone = dict(enrolled)
    for sender, own_name in _own_names(sent, enrolled).items():
        match = matches.get(sender) or Match(settled.get(sender, ()))
        if roster and not match.students and sender not in settled:
            whose.ask(sender, match.doubt, match.candidates)
            match = replace(match, doubt=f"{match.doubt} Say whose it is in {WHOSE}.")
        if match.students and sender in settled:
            # It may be one student's work in another's place on the platform, so no feedback goes back there.
            sent[sender] = [replace(piece, hand_in=replace(piece.hand_in, slot="")) for piece in sent[sender]]
        for student in match.students or [Student(own_name, sender.name)]:
            owner = everyone.setdefault(student.id, Portfolio(student))
            owner.pieces += sent[sender]
            owner.senders.append(sender)
            if match.students and sender in settled and own_name != sender.id:
                # Marks may have been given while it stood under its own name.
                owner.student = replace(owner.student, other_ids=(*owner.student.other_ids, own_name))
            _flag(owner, match.doubt)
            _flag(owner, NEVER_SUBMITTED if student.is_draft else "")
        for student in match.candidates:
            _flag(enrolled[student.id], f"{sender.label} may be this student's: see {WHOSE}.")
    return sorted(everyone.values(), key=lambda p: (p.student.id.casefold(), p.student.id))


def _work(pieces: Sequence[Piece]) -> Work:
    notebooks = [(piece.sheet.id, piece) for piece in pieces if piece.sheet]
    return Work(
        tuple(dict.fromkeys(NOTEBOOK_SUFFIX.sub("", piece.hand_in.name) for _, piece in notebooks)),
        {assignment: piece.digest for assignment, piece in notebooks},
    )


def _own_names(senders: Collection[Sender], enrolled: Collection[str]) -> dict[Sender, str]:
    """What each stands under if the roster has no place for it. It never joins another person's work."""
    first: dict[str, Sender] = {}
    shared = {sender.id for sender in senders if not _alike(first.setdefault(sender.id, sender), sender)}
    names = {sender: sender.label if sender.id in shared else sender.id for sender in senders}
    return {s: f"{name} (not on the roster)" if name in enrolled else name for s, name in names.items()}


def _alike(one: Sender, other: Sender) -> bool:
    """Unzipping can garble a name, so a small difference does not make two people."""
    same_name = not one.name or not other.name or SequenceMatcher(None, one.name, other.name).ratio() > 0.7
    return same_name and one.email.casefold() == other.email.casefold()


def _flag(portfolio: Portfolio, text: str) -> None:
    if text and text not in portfolio.flags:
        portfolio.flags.append(text)
