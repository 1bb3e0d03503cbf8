"""marks.csv: the marks that a person gives. bdlearn adds rows and notes to it, and never takes any away."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import BaseFileLock, FileLock

from bdlearn.grading.intake.roster import loose_id
from bdlearn.grading.reports.gradebook import TOTAL, Row, figure, sheets_of
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.wording import counted
from bdlearn.grading.scoring.writing import PICTURE
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest, write_whole
from bdlearn.support.tabular import Table, heading, inert, number, parse_table, table_text

NAME = "marks.csv"
FORMAT = "1"
COLUMNS = (
    "student",
    "name",
    "exercise",
    "points",
    "out_of",
    "comment",
    "answer",
    "note",
    "assignment",
    "marked_for",
    "format",
)
TICKS = "rubric_ticks"  # a further column, from the first tick in the marking page
REQUIRED = ("student", "exercise", "points")
ANSWER_SHOWN = 2000  # characters; marking.html has all of it
CHANGED = "The answer or the exercise has changed since this mark, so it is not final. Clear marked_for to confirm it."
ABSENT = "Kept, but this run has no such student, assignment or exercise."
IN_DOUBT = "Type its points, or 0 to confirm that it earns none."
UNGRADED = "Kept, but there is no graded notebook for it. A row for the exercise `total` would count."
LAST_FROM_PAGE = "last-saved-by-the-page.csv"

Line = list[str]


@dataclass(frozen=True)
class Mark:
    """What a person gives to one exercise, or to a total."""

    points: str = ""
    comment: str = ""
    ticks: str = ""  # names from `tick_names`, with spaces between


def tick_names(row: Row, exercise_id: str, store: ResultStore) -> list[str]:
    """One for each line of a rubric. For a total, one for each flag, which holds while the work is the same."""
    if exercise_id == TOTAL:
        return [f"seen-{digest(json.dumps([row.file_digest, flag]).encode())[:6]}" for flag in row.flags]
    return [f"line{place}" for place, _ in enumerate(_rubric(row, exercise_id, store), 1)]


def marks_lock(output: Output) -> BaseFileLock:
    """Hold it from reading the file to saving it, because a grading run and a marking page may both be open."""
    return FileLock(output.state / "marks.lock")


def apply_marks(output: Output, rows: Sequence[Row], store: ResultStore, *, write: bool = True) -> list[str]:
    """Put the marks on `rows`, and return those left over. With `write`, marks.csv gets its new rows and notes."""
    if not write:
        return MarksFile(output).apply(rows, store)
    with marks_lock(output):
        marks = MarksFile(output)
        left_over = marks.apply(rows, store)
        marks.save()
    return left_over


class MarksFile:
    def __init__(self, output: Output) -> None:
        """Read the file, and refuse it if any mark would be misread."""
        self._path = output.root / NAME
        self._copies = output.state / "earlier-marks"
        self._refuse_newer_workbook()
        self.content = _bytes_of(self._path)
        self._table = Table(NAME, list(COLUMNS), {})
        if self._path.exists():
            self._table = parse_table(self.content, NAME, {heading(name) for name in COLUMNS}.__contains__)
        for name in REQUIRED:
            if len(self._table.columns(name)) != 1:
                raise BdlearnError(
                    f"{self._path} needs exactly one column headed `{name}`. It is left as it is. "
                    f"Any copies from earlier runs are in {self._copies}."
                )
        added = [name for name in COLUMNS if self._table.column(heading(name)) is None]
        self._header = self._table.header + added
        self._at = {name: [heading(cell) for cell in self._header].index(heading(name)) for name in COLUMNS}
        if (ticks_at := self._table.column(heading(TICKS))) is not None:
            self._at[TICKS] = ticks_at
        self._lines = [cells + [""] * len(added) for cells in self._table.rows.values()]
        self._as_read: list[Line] | None = list(self._table.rows.values())
        for row_number, line in zip(self._table.rows, self._lines, strict=True):
            if not heading(self._get(line, "exercise")):
                continue  # a row of sums, say; if it has points, `apply` reports it
            where, points = f"{self._path}, row {row_number}", self._get(line, "points")
            if number(self._get(line, "format") or FORMAT) != float(FORMAT):
                raise BdlearnError(
                    f"{where} is in format {self._get(line, 'format')}, and this bdlearn reads format {FORMAT}. "
                    "Upgrade bdlearn, or put that cell right."
                )
            if points and number(points) is None:
                raise BdlearnError(
                    f"{where}: `{points}` is not a plain number of points. Write it as 2 or 1.5."
                )

    def _refuse_newer_workbook(self) -> None:
        saved = self._path.stat().st_mtime if self._path.exists() else 0
        for suffix in (".xlsx", ".xls", ".ods", ".numbers", ".txt", ".tsv"):
            if (other := self._path.with_suffix(suffix)).exists() and other.stat().st_mtime > saved:
                raise BdlearnError(
                    f'{other} is newer than {NAME}, which is the file that counts. Save it as {NAME} ("CSV UTF-8").'
                )

    def is_current(self) -> bool:
        self._refuse_newer_workbook()
        return _bytes_of(self._path) == self.content

    def _get(self, line: Line, name: str) -> str:
        text = line[self._at[name]].strip() if name in self._at else ""
        # In a comment, an apostrophe is the writer's own unless it guards a formula.
        if name != "comment" or inert(text[1:]) == text:
            text = text.removeprefix("'")
        return unicodedata.normalize("NFC", text)

    def _set(self, line: Line, **cells: str) -> None:
        for name, text in cells.items():
            # The apostrophe stops a spreadsheet from turning 007 into 7, or mar5 into a date.
            fragile = name == "student" and re.match(r"(?i)[\W\d]|[a-z]{3,9}\W?\d{1,4}$|true$|false$", text)
            line[self._at[name]] = f"'{text}" if fragile else inert(text)

    def placed(
        self, rows: Sequence[Row], store: ResultStore
    ) -> Iterator[tuple[Line, tuple[Row, str] | None]]:
        """Each line, with the row and the exercise that it is about."""
        index: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            for key in {loose_id(text) for text in _ids(row)}:
                index[key].append(row)
        for line in self._lines:
            yield line, self._find(line, index[loose_id(self._get(line, "student"))], store)

    def apply(self, rows: Sequence[Row], store: ResultStore) -> list[str]:
        """Put the marks on `rows`, and add a line for each answer that waits for one. Returns the marks left over."""
        listed, left_over = set(), []
        for line, found in self.placed(rows, store):
            student, points = self._get(line, "student"), self._get(line, "points")
            if found:
                listed.add((found[0].student.id, found[0].assignment, found[1]))
                self._apply_line(line, *found, store)
            else:
                self._set(line, note=ABSENT)
                if points:
                    left_over.append(f"{student or 'no student'}, {self._get(line, 'exercise')}: {points}")
        for sheet in sheets_of(rows):
            for exercise_id in sheet.cards:
                for row in (row for row in rows if row.sheet is sheet and row.outcomes):
                    if row.is_in_doubt(exercise_id):
                        points = counted(sheet.cards[exercise_id].points, "point")
                        row.flags.append(
                            f"{exercise_id} is in doubt ({points}). {row.outcomes[exercise_id].doubt}"
                        )
                    waits = row.awaits_a_person(exercise_id) or row.is_in_doubt(exercise_id)
                    if waits and (row.student.id, sheet.id, exercise_id) not in listed:
                        self._lines.append([""] * len(self._header))
                        self._describe(self._lines[-1], row, exercise_id, store)
                        self._set(self._lines[-1], note=_doubt_note(row, exercise_id))
        return left_over

    def _find(self, line: Line, near: list[Row], store: ResultStore) -> tuple[Row, str] | None:
        student, assignment, stamp = (
            self._get(line, name) for name in ("student", "assignment", "marked_for")
        )
        found = [
            (row, exercise_id)
            for row in near
            if assignment.casefold() in ("", row.assignment.casefold())
            or loose_id(assignment) == loose_id(row.assignment)
            for exercise_id in (TOTAL, *(row.sheet.cards if row.sheet else ()))
            if exercise_id.casefold() == self._get(line, "exercise").casefold()
        ]
        same_answer = [pair for pair in found if _stamp(*pair, store) == stamp.casefold()]
        # A line that bdlearn wrote spells the id exactly, so `007` is not taken for a classmate `7`.
        for likely in (
            [pair for pair in same_answer if student in _ids(pair[0])],
            [pair for pair in found if student == pair[0].student.id],
            [pair for pair in found if student in _ids(pair[0])],
            same_answer if stamp else found,
        ):
            if len(likely) == 1:
                return likely[0]
        return None

    def _apply_line(self, line: Line, row: Row, exercise_id: str, store: ResultStore) -> None:
        is_settled = self._get(line, "points") and self._get(line, "marked_for")
        if not is_settled and (exercise_id == TOTAL or exercise_id in row.outcomes):
            self._describe(line, row, exercise_id, store)
        if comment := self._get(line, "comment"):
            row.comments[exercise_id] = comment
        if exercise_id == TOTAL:
            seen = self._get(line, TICKS).split()
            named = zip(tick_names(row, TOTAL, store), row.flags, strict=True)
            row.flags[:] = [flag for name, flag in named if name not in seen]
        if note := self._count(line, row, exercise_id, store):
            row.flags.append(f"{NAME}, {exercise_id}: {note}")
        self._set(line, note=note or _doubt_note(row, exercise_id))

    def _count(self, line: Line, row: Row, exercise_id: str, store: ResultStore) -> str:
        """Put the line's points on the row, and return whatever is amiss with them."""
        points, stamp = number(self._get(line, "points")), self._get(line, "marked_for").casefold()
        scorable = exercise_id == TOTAL or exercise_id in row.outcomes
        most, note = most_points(row, exercise_id), ""
        if points is None:
            pass
        elif not scorable:
            note = UNGRADED
        elif points < 0 or (most is not None and round(points, 4) > round(most, 4)):
            note = f"{figure(points)} is not between 0 and {figure(most)}, so it does not count."
            row.disputed.add(exercise_id)
        elif row.marks.setdefault(exercise_id, points) != points:
            note = "Two rows give different marks, so neither counts. Delete one."
            row.disputed.add(exercise_id)
        elif stamp and stamp != _stamp(row, exercise_id, store):
            note = CHANGED
            row.outdated.add(exercise_id)
        if exercise_id in row.disputed:
            row.marks.pop(exercise_id, None)
        return note

    def read(self, lines: list[Line], row: Row, exercise_id: str, store: ResultStore) -> tuple[Mark, str]:
        """The mark that these lines give, and whatever is amiss with it. `row` is left as it is."""
        trial = replace(row, marks={}, disputed=set(), outdated=set())
        notes = [note for line in lines if (note := self._count(line, trial, exercise_id, store))]

        def distinct(name: str) -> list[str]:
            return list(dict.fromkeys(text for line in lines if (text := self._get(line, name))))

        points = " or ".join(dict.fromkeys(figure(number(text)) for text in distinct("points")))
        ticks = " ".join(distinct(TICKS)) if points or exercise_id == TOTAL else ""
        return Mark(points, "\n".join(distinct("comment")), ticks), notes[-1] if notes else ""

    def give(
        self, lines: list[Line], row: Row, exercise_id: str, store: ResultStore, mark: Mark, *, confirm: bool
    ) -> None:
        """Write the mark on these lines, or on a new one. With `confirm` it is for the answer as it is now."""
        if not lines:
            lines.append([""] * len(self._header))
            self._lines += lines
        if mark.ticks and TICKS not in self._at:
            self._at[TICKS] = len(self._header)
            self._header.append(TICKS)
            for line in self._lines:
                line.append("")
        points, ticks = mark.points, {TICKS: mark.ticks} if TICKS in self._at else {}
        if self._table.separator == ";":  # such a spreadsheet has decimal commas, and takes 1.5 for a date
            points = re.sub(r"(,\d{3})$", r"\g<1>0", points.replace(".", ","))  # 1,125 would be ambiguous
        for line in lines:
            self._set(line, points=points, comment=mark.comment, **ticks)
            if confirm or not points or not self._get(line, "marked_for"):
                self._describe(line, row, exercise_id, store)
                self._set(line, note=_doubt_note(row, exercise_id))

    def _describe(self, line: Line, row: Row, exercise_id: str, store: ResultStore) -> None:
        text = ""
        if exercise_id in row.outcomes and (
            row.awaits_a_person(exercise_id) or row.outcomes[exercise_id].doubt
        ):
            answer = store.answer(row.result_key, exercise_id)
            text = f"{answer.text} {PICTURE.sub('(picture)', answer.markdown)}".strip() or answer.code
        text = _one_line(text[: ANSWER_SHOWN + 1])
        self._set(
            line,
            student=self._get(line, "student") if self._get(line, "student") in _ids(row) else row.student.id,
            name=row.student.name or self._get(line, "name"),
            assignment=row.assignment,
            exercise=exercise_id,
            out_of=figure(most_points(row, exercise_id)),
            answer=f"{text[:ANSWER_SHOWN]}…"
            if len(text) > ANSWER_SHOWN
            else text or self._get(line, "answer"),
            marked_for=_stamp(row, exercise_id, store),
            format=FORMAT,
        )

    def save(self, *, from_page: bool = False) -> None:
        """Write the file only if there is something to add, and keep a copy of what it held.

        Of the page's many saves only the last is kept: that is the one a stale spreadsheet would overwrite.
        """
        last_from_page = _bytes_of(self._copies / LAST_FROM_PAGE)
        if not from_page or last_from_page != self.content:
            for version in filter(None, (last_from_page, self.content)):
                if not (copy := self._copies / f"{digest(version)[:12]}.csv").exists():
                    write_whole(copy, version)
        if self.content and self._lines == self._as_read:
            return
        lines = ([inert(cell) for cell in line] for line in [*self._table.above, self._header, *self._lines])
        content = table_text(lines, self._table.separator).encode("utf-8-sig", errors="replace")
        if _bytes_of(self._path) != self.content:
            raise BdlearnError(f"{self._path} was saved just now, while it was being read. Run again.")
        write_whole(self._path, content)
        self.content, self._as_read = content, None
        if from_page:
            write_whole(self._copies / LAST_FROM_PAGE, content)


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _doubt_note(row: Row, exercise_id: str) -> str:
    doubt = row.outcomes[exercise_id].doubt if exercise_id in row.outcomes else ""
    return doubt and _one_line(f"In doubt. {doubt} ({IN_DOUBT})")


def _ids(row: Row) -> tuple[str, ...]:
    """Marks given before a roster was used are under the id in the file's name."""
    return (row.student.id, *row.student.other_ids, *row.sender_ids)


def most_points(row: Row, exercise_id: str) -> float | None:
    return row.sheet.cards[exercise_id].points if row.sheet and exercise_id != TOTAL else row.max_total


def _rubric(row: Row, exercise_id: str, store: ResultStore) -> list[str]:
    is_written = row.sheet and exercise_id != TOTAL and row.sheet.cards[exercise_id].written
    return store.rubric(row.sheet, exercise_id) if row.sheet and is_written else []


def _stamp(row: Row, exercise_id: str, store: ResultStore) -> str:
    """Stands for what a mark was given for. The letter in front keeps a spreadsheet from reading a number."""
    answers = [
        (o.digest, figure(o.points)) for name, o in row.outcomes.items() if exercise_id in (name, TOTAL)
    ]
    rubric = _rubric(row, exercise_id, store)
    return "x" + digest(json.dumps([answers, figure(most_points(row, exercise_id)), rubric]).encode())[:10]
