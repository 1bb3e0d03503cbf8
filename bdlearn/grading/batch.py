"""Grade a class: collect, run what has not been run before, apply the marks, and write everything out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from bdlearn.checking.sheets.sheet import STUDENT_ID, Sheet
from bdlearn.grading import grader
from bdlearn.grading.intake.collecting import Piece, Portfolio, portfolios, read_pieces
from bdlearn.grading.intake.roster import Roster, read_roster
from bdlearn.grading.intake.submitted import read_notebook
from bdlearn.grading.intake.whose import WhoseFile
from bdlearn.grading.reports.choosing import assignments_set, rows_for
from bdlearn.grading.reports.gradebook import Row, gradebook_csv
from bdlearn.grading.reports.marks import MarksFile
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.pages import Pages, name_pages
from bdlearn.grading.reports.result_store import ResultStore, key_for
from bdlearn.grading.reports.upload import Upload, fill_export, named_column
from bdlearn.grading.reports.wording import counted
from bdlearn.grading.running.limits import Limits
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest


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
    MarksFile(output)  # so that a slip in it shows before the wait
    store = ResultStore(output)
    not_work = [output.root, *roster_files, *(path.resolve() for path in batch.private)]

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
        runs = _Runs(batch, everyone, roster, store)
        notebooks_run = runs.run_missing([*sources, *not_work])

    expected = [batch.assignment] if batch.assignment else assignments_set(everyone)
    rows = [row for portfolio in everyone for row in rows_for(portfolio, expected, store, runs.key)]
    _flag_copies(rows)
    name_pages(rows)
    marks = MarksFile(output)  # again, because marking may have gone on meanwhile
    left_over = marks.apply(rows, store)
    marks.save()

    upload = fill_export(roster, rows, expected, column) if roster and roster.platform else Upload("")
    remarks = [*whose.remarks(roster), *_remarks(rows, pieces, left_over), *filter(None, [upload.remark])]
    _write(output, Pages(rows, store), upload, remarks)
    kept = [
        f"A file that bdlearn writes had been edited. Your version is now {name}."
        for name in output.set_aside
    ]
    if gone := sum(name.startswith("feedback/") for name in output.removed):
        kept.append(f"Removed the feedback of {counted(gone, 'student')} whom this run does not include.")
    return Summary(rows, notebooks_run, remarks + kept)


def _only(assignment: Sheet, piece: Piece) -> Piece:
    if piece.sheet is None or piece.sheet is assignment:
        return piece
    return replace(
        piece, status="not recognised", sheet=None, reason=f"It is {piece.sheet.id}, not {assignment.id}."
    )


class _Runs:
    """Each notebook's result has a key, made of everything that the result depends on."""

    def __init__(
        self, batch: Batch, everyone: Sequence[Portfolio], roster: Roster | None, store: ResultStore
    ) -> None:
        self.batch, self.store = batch, store
        self.pieces = {id(piece): piece for each in everyone for piece in each.pieces if piece.sheet}
        self.student_ids: dict[int, list[str]] = defaultdict(list)  # of a whole group, for a group's notebook
        for each in everyone:
            for piece in each.pieces:
                self.student_ids[id(piece)] += each.ids
        # A roster stays the same when late work comes in, and so spares regrading the rest.
        self.classmates = sorted(roster.ids if roster else {name for each in everyone for name in each.ids})
        self.sheets = {piece.sheet.id: piece.sheet for piece in self.pieces.values() if piece.sheet}
        self.personal = {
            name for name, s in self.sheets.items() if any(STUDENT_ID in c.source for c in s.cells)
        }
        self.versions = {
            name: key_for(
                name,
                grader.grading_version(sheet, batch.limits),
                batch.confined,
                self.classmates if name in self.personal else (),
            )
            for name, sheet in self.sheets.items()
        }

    def key(self, piece: Piece) -> str:
        assert piece.sheet
        whose = self.student_ids[id(piece)] if piece.sheet.id in self.personal else ()
        return key_for(self.versions[piece.sheet.id], piece.digest, whose)

    def run_missing(self, private: Sequence[Path]) -> int:
        by_key = {self.key(piece): piece for piece in self.pieces.values()}
        missing = {key: piece for key, piece in by_key.items() if self.store.find(key) is None}
        if not missing:
            return 0
        needed = {piece.sheet.id: piece.sheet for piece in missing.values() if piece.sheet}
        with grader.Grader(
            list(needed.values()),
            confined=self.batch.confined,
            workers=self.batch.workers,
            limits=self.batch.limits,
            private=private,
            classmates=self.classmates,
        ) as runner:
            results = runner.grade(self._jobs(missing))
            for job, result in tqdm(
                results, "Grading", len(missing), leave=False, unit=" notebooks", disable=None
            ):
                self.store.save(job.tag, result)
        return len(missing)

    def _jobs(self, pieces: dict[str, Piece]) -> Iterator[grader.Job]:
        for key, piece in pieces.items():
            assert piece.sheet
            content = piece.hand_in.file.read()  # again, so that only the notebooks being run are in memory
            if digest(content) != piece.digest:
                raise BdlearnError(f"{piece.hand_in.file.path} changed during grading. Run again.")
            yield grader.Job(key, piece.sheet, read_notebook(content), tuple(self.student_ids[id(piece)]))


def _flag_copies(rows: Sequence[Row]) -> None:
    """The very same file from two students who are not a group."""
    senders: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
    for row in rows:
        senders[row.file_digest].setdefault(row.sender_ids, row.student.id)
    for row in rows:
        if row.score and not row.is_group_work and (others := len(senders[row.file_digest]) - 1):
            first = next(name for ids, name in senders[row.file_digest].items() if ids != row.sender_ids)
            more = f" and {counted(others - 1, 'other')}" * (others > 1)
            row.flags.append(f"The very same file came from {first}{more}.")


def _remarks(rows: Sequence[Row], pieces: Sequence[Piece], left_over: Sequence[str]) -> Iterator[str]:
    statuses = Counter(row.status for row in rows)
    if statuses["not recognised"] > statuses["graded"]:
        yield "Most notebooks are not recognised. If they are from your own course, name it with --course."
    if waiting := sum(row.unmarked for row in rows):
        yield f"Totals are not final: marks.csv lacks a mark for {counted(waiting, 'answer')}."
    if left_over:
        yield (
            f"marks.csv keeps {counted(len(left_over), 'mark')} that this run has no place for: "
            f"{'; '.join(left_over[:10])}{'; …' * (len(left_over) > 10)}."
        )
    for piece in [piece for piece in pieces if not piece.hand_in.senders][:10]:
        yield f"Left out {piece.hand_in.file.path}, which names no student. {piece.reason}".strip()


def _write(output: Output, pages: Pages, upload: Upload, remarks: Sequence[str]) -> None:
    output.keep_only(
        ["gradebook.csv", "report.html", "marking.html", upload.name, *(r.page for r in pages.rows)]
    )
    output.write("gradebook.csv", gradebook_csv(pages.rows))
    if upload.name:
        output.write(upload.name, upload.content)
    for name, page in pages.feedback():
        output.write(name, page)
    output.write("marking.html", pages.marking())
    output.write("report.html", pages.report(remarks))
    output.finish()
