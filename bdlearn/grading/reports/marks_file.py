"""Read and save marks.csv, keeping whatever else a person or a spreadsheet has put in it."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from bdlearn.grading.reports.output import Output
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest, write_whole
from bdlearn.support.tabular import Table, heading, inert, number, parse_table, table_text

NAME = "marks.csv"
FORMAT = "1"
COLUMNS = (
    *("student", "name", "exercise", "points", "out_of", "comment"),
    *("answer", "note", "assignment", "marked_for", "format"),
)
TICKS = "rubric_ticks"  # a further column, from the first tick in the marking page
REQUIRED = ("student", "exercise", "points")
LAST_FROM_PAGE = "last-saved-by-the-page.csv"
# Ids that a spreadsheet would change: 007 into 7, mar5 into a date, true into TRUE.
FRAGILE_ID = re.compile(r"(?i)[\W\d]|[a-z]{3,9}\W?\d{1,4}$|true$|false$")


def marks_lock(output: Output) -> BaseFileLock:
    """Hold it from reading the file to saving it, because a grading run and a marking page may both be open."""
    return FileLock(output.state / "marks.lock")


@dataclass
class Line:
    """One row of the file. A cell is read and written by its column's name, as in `line["points"]`."""

    cells: list[str]
    columns: dict[str, int]  # shared by every line of the file

    def __getitem__(self, name: str) -> str:
        text = self.cells[self.columns[name]].strip() if name in self.columns else ""
        # In a comment, an apostrophe is the writer's own unless it guards a formula.
        if name != "comment" or inert(text[1:]) == text:
            text = text.removeprefix("'")
        return unicodedata.normalize("NFC", text)

    def __setitem__(self, name: str, text: str) -> None:
        is_fragile = name == "student" and FRAGILE_ID.match(text)
        self.cells[self.columns[name]] = f"'{text}" if is_fragile else inert(text)


class MarksFile:
    def __init__(self, output: Output) -> None:
        """Read the file, and refuse it if any mark would be misread."""
        self._path = output.root / NAME
        self._copies = output.state / "earlier-marks"
        self._refuse_newer_workbook()
        self.content = _bytes_of(self._path)
        self._table = self._read_table()
        self._as_read: list[list[str]] | None = list(self._table.rows.values())

        added = [name for name in COLUMNS if self._table.column(heading(name)) is None]
        self._header = self._table.header + added
        headings = [heading(cell) for cell in self._header]
        ours = [name for name in (*COLUMNS, TICKS) if heading(name) in headings]
        self._columns = {name: headings.index(heading(name)) for name in ours}
        self.lines = [Line(cells + [""] * len(added), self._columns) for cells in self._table.rows.values()]
        for row_number, line in zip(self._table.rows, self.lines, strict=True):
            _refuse_unreadable(line, f"{self._path}, row {row_number}")

    def _read_table(self) -> Table:
        if not self._path.exists():
            return Table(NAME, list(COLUMNS), {})
        table = parse_table(self.content, NAME, {heading(name) for name in COLUMNS}.__contains__)
        for name in REQUIRED:
            if len(table.columns(name)) != 1:
                raise BdlearnError(
                    f"{self._path} needs exactly one column headed `{name}`. It is left as it is. "
                    f"Any copies from earlier runs are in {self._copies}."
                )
        return table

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

    def add_line(self) -> Line:
        self.lines.append(Line([""] * len(self._header), self._columns))
        return self.lines[-1]

    def write_points(self, line: Line, points: str) -> None:
        if self._table.separator == ";":  # such a spreadsheet has decimal commas, and takes 1.5 for a date
            points = points.replace(".", ",")
            if re.search(r",\d{3}$", points):
                points += "0"  # 1,125 could be read as a thousand and more
        line["points"] = points

    def write_ticks(self, line: Line, ticks: str) -> None:
        if ticks and TICKS not in self._columns:
            self._columns[TICKS] = len(self._header)
            self._header.append(TICKS)
            for each in self.lines:
                each.cells.append("")
        if TICKS in self._columns:
            line[TICKS] = ticks

    def save(self, *, from_page: bool = False) -> None:
        """Write the file only if there is something to add, and keep a copy of what it held."""
        self._keep_copies(from_page)
        rows = [line.cells for line in self.lines]
        if self.content and rows == self._as_read:
            return
        safe_rows = ([inert(cell) for cell in row] for row in [*self._table.above, self._header, *rows])
        content = table_text(safe_rows, self._table.separator).encode("utf-8-sig", errors="replace")
        if _bytes_of(self._path) != self.content:
            raise BdlearnError(f"{self._path} was saved just now, while it was being read. Run again.")
        write_whole(self._path, content)
        self.content, self._as_read = content, None
        if from_page:
            write_whole(self._copies / LAST_FROM_PAGE, content)

    def _keep_copies(self, from_page: bool) -> None:
        """Of the page's many saves only the last is kept: that is the one a stale spreadsheet would overwrite."""
        last_from_page = _bytes_of(self._copies / LAST_FROM_PAGE)
        if from_page and last_from_page == self.content:
            return
        for version in (last_from_page, self.content):
            copy = self._copies / f"{digest(version)[:12]}.csv"
            if version and not copy.exists():
                write_whole(copy, version)


def _refuse_unreadable(line: Line, where: str) -> None:
    if not heading(line["exercise"]):
        return  # a row of sums, say; if it has points, it is reported as left over
    if number(line["format"] or FORMAT) != float(FORMAT):
        raise BdlearnError(
            f"{where} is in format {line['format']}, and this bdlearn reads format {FORMAT}. "
            "Upgrade bdlearn, or put that cell right."
        )
    if line["points"] and number(line["points"]) is None:
        raise BdlearnError(
            f"{where}: `{line['points']}` is not a plain number of points. Write it as 2 or 1.5."
        )


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
