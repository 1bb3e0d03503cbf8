"""Grade a class: collect, run what has not been run before, apply the marks, and write everything out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.collecting import Piece, portfolios, read_pieces
from bdlearn.grading.intake.roster import Roster, read_roster
from bdlearn.grading.intake.whose import WhoseFile
from bdlearn.grading.reports.choosing import assignments_set, rows_for
from bdlearn.grading.reports.copies import flag_copies
from bdlearn.grading.reports.gradebook import Row
from bdlearn.grading.reports.graded import GradedClass
from bdlearn.grading.reports.marks_file import MarksFile
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.pages import name_pages
from bdlearn.grading.reports.policy import read_policies
from bdlearn.grading.reports.publishing import publish
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.upload import named_column
from bdlearn.grading.running.limits import Limits
from bdlearn.grading.runs import Runs
from bdlearn.grading.scoring.identity import UNKNOWN_ID
from bdlearn.support.errors import BdlearnError


@dataclass(frozen=True)
class Batch:
    sources: Sequence[Path]
    out: Path
    sheets: Sequence[Sheet]
    roster: Path | None = None
    assignment: Sheet | None = None  # grade this one alone
    column: str | None = None  # of the platform's export
    confined: bool = True
    limits: Limits = field(default_factory=Limits)
    workers: int | None = None
    private: Sequence[Path] = ()  # besides the submissions, the roster and the output


@dataclass(frozen=True)
class Summary:
    rows: list[Row]
    notebooks_run: int
    remarks: list[str]  # what the instructor must know before using the grades


def grade_class(batch: Batch) -> Summary:
    sources = list(dict.fromkeys(path.resolve() for path in batch.sources))
    output = Output(batch.out.resolve())
    if output.root in sources:
        raise BdlearnError(
            "--out is the submissions folder itself. Choose another, or a new folder inside it."
        )
    roster = read_roster(batch.roster) if batch.roster else None
    column = None if batch.column is None else named_column(roster, batch.column)
    roster_files = [batch.roster.resolve()] if batch.roster else []
    if any(
        path.parent == output.root and path.name.startswith(("upload", "gradebook.")) for path in roster_files
    ):
        raise BdlearnError(f"{batch.roster} is a file that grading replaces. Give the platform's own export.")
    with output.locked():
        return _grade_into(output, batch, sources, roster, column)


def _grade_into(
    output: Output, batch: Batch, sources: list[Path], roster: Roster | None, column: int | None
) -> Summary:
    MarksFile(output)  # so that a slip in either shows before the wait
    read_policies(output.root)
    store = ResultStore(output)
    not_work = [output.root, *(path.resolve() for path in [batch.roster, *batch.private] if path)]

    with ExitStack() as zips:
        pieces = read_pieces(sources, batch.sheets, roster, zips, not_work)
        if not any(piece.hand_in.senders for piece in pieces):
            refusals = "".join(f" {piece.reason}" for piece in pieces[:3])
            raise BdlearnError(f"There are no submissions in {', '.join(map(str, batch.sources))}.{refusals}")
        if batch.assignment:
            pieces = [_only(batch.assignment, piece) for piece in pieces]
        whose = WhoseFile(output.root)
        everyone = portfolios(pieces, roster, whose)
        whose.save()
        runs = Runs(everyone, roster, store, batch.limits, batch.confined)
        notebooks_run = runs.run_missing(batch.workers, private=[*sources, *not_work])

    expected = [batch.assignment] if batch.assignment else assignments_set(everyone)
    rows = [row for portfolio in everyone for row in rows_for(portfolio, expected, store, runs.key)]
    name_pages(rows)
    unclaimed, candidates = whose.concerns()
    for row in rows:
        is_unclaimed = row.student.row is None and not unclaimed.isdisjoint(row.sender_ids)
        row.is_contested = is_unclaimed or row.student.id in candidates
    remarks = [*whose.remarks(roster), *_remarks(rows, pieces), *_excuse_ids(rows), *flag_copies(rows, store)]
    graded = GradedClass(rows, expected, roster, column, remarks)
    graded.save(output, store, batch.roster)
    return Summary(rows, notebooks_run, publish(graded, output, store, is_regrade=True))


def _only(assignment: Sheet, piece: Piece) -> Piece:
    if piece.sheet is None or piece.sheet is assignment:
        return piece
    return replace(
        piece, status="not recognised", sheet=None, reason=f"It is {piece.sheet.id}, not {assignment.id}."
    )


def _excuse_ids(rows: Sequence[Row]) -> Iterator[str]:
    """Where most of a class typed an id that the roster lacks, only one that two of them share is news."""
    graded = [row for row in rows if row.status == "graded"]
    typed = Counter(
        flag for flag, _ in {(f, row.sender_ids) for row in graded for f in row.flags if UNKNOWN_ID in f}
    )
    if len(typed) > max(2, len(graded) / 2):
        for row in graded:
            row.flags = [flag for flag in row.flags if typed[flag] != 1]
        yield (
            "Most students typed a STUDENT_ID that the roster and the download do not hold, so only those who "
            "share one are listed. Their answers were judged on the id that they typed."
        )


def _remarks(rows: Sequence[Row], pieces: Sequence[Piece]) -> Iterator[str]:
    statuses = Counter(row.status for row in rows)
    if statuses["not recognised"] > statuses["graded"]:
        yield "Most notebooks are not recognised. If they are from your own course, name it with --course."
    for piece in [piece for piece in pieces if not piece.hand_in.senders][:10]:
        yield f"Left out {piece.hand_in.file.path}, which names no student. {piece.reason}".strip()
