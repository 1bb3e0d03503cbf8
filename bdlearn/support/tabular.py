"""Tables as people save them: any separator, a title above the header, empty rows, any letter case."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bdlearn.support.errors import BdlearnError
from bdlearn.support.workbooks import read_grids

MAX_BYTES = 50_000_000
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MARKED = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
NUMBER = re.compile(r"[+-]?(\d{1,20}([.,]\d*)?|[.,]\d+)([Ee][+-]?\d\d?)?")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and old .xls files begin


@dataclass(frozen=True)
class Table:
    name: str  # of the file, for messages
    header: list[str]  # empty if no row looks like one
    rows: dict[int, list[str]]  # by the row number that a spreadsheet shows; each as wide as the header
    above: Sequence[list[str]] = ()  # title rows
    separator: str = ","
    encoding: str = "utf-8"  # to write it back in

    def columns(self, *headings: str) -> list[int]:
        """Where these headings are, in the order asked for. Give them as `heading` would spell them."""
        found = [heading(cell) for cell in self.header]
        return [index for wanted in headings for index, name in enumerate(found) if name == wanted]

    def column(self, *headings: str) -> int | None:
        return next(iter(self.columns(*headings)), None)


def heading(cell: str) -> str:
    """`Student_ID`, `student id` and `StudentId` are all `studentid`."""
    return re.sub(r"[\W_]", "", cell.casefold())


def read_table(path: Path, is_heading: Callable[[str], bool]) -> Table:
    """A text file or a workbook, with each cell as it stands there."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if not content.startswith(WORKBOOKS) or len(content) > MAX_BYTES:
        return parse_table(content, path.name, is_heading, keep_spaces=True)
    tables = {}
    for title, grid in read_grids(content, path.name).items():
        text = table_text([str(cell) for cell in row] for row in grid)
        tables[title] = parse_table(text.encode(), path.name, is_heading, keep_spaces=True)
    filled = [title for title, table in tables.items() if table.rows]
    chosen = [title for title in filled if tables[title].header] or filled
    if len(chosen) > 1:
        raise BdlearnError(
            f"{path.name} has a table on each of {', '.join(chosen)}. Put it all on one sheet."
        )
    return tables[chosen[0]] if chosen else Table(path.name, [], {})


def parse_table(
    content: bytes, name: str, is_heading: Callable[[str], bool] | None, *, keep_spaces: bool = False
) -> Table:
    """The header is the row with the most cells that `is_heading` knows, as `heading` spells them.

    With no `is_heading`, it is the first row that is filled about as widely as the table.
    """
    if len(content) > MAX_BYTES:
        raise BdlearnError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if content.startswith(WORKBOOKS):
        raise BdlearnError(f'{name} is a workbook. Save it as "CSV UTF-8".')
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise BdlearnError(f'{name} is not a text table. Save it as "CSV UTF-8".')
    records: list[list[str]] = []
    try:
        separator, start = _find_header(text, is_heading) if is_heading else _find_unknown_header(text)
        # A space before an opening quotation mark is padding, and no part of the cell.
        padded = not keep_spaces or f'{separator} "' in text
        for cells in csv.reader(_lines(text), delimiter=separator, skipinitialspace=padded, strict=True):
            records.append(cells)
    except csv.Error as error:
        raise BdlearnError(f"{name}, row {len(records) + 1}: check the quotation marks ({error}).") from None
    header = records[start - 1] if start else []
    rows = {}
    for number, cells in enumerate(records[start:], start + 1):
        if header and "".join(cells[len(header) :]).strip():
            raise BdlearnError(
                f"{name}, row {number} has more cells than the header. "
                f"Put quotation marks round a value that holds {separator!r}."
            )
        if "".join(cells).strip() and cells != header:
            rows[number] = (cells + [""] * len(header))[: len(header)] if header else cells
    encoding = next((name for mark, name in MARKED.items() if content.startswith(mark)), "utf-8")
    return Table(name, header, rows, records[: max(start - 1, 0)], separator, encoding)


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def _find_header(text: str, is_heading: Callable[[str], bool]) -> tuple[str, int]:
    """The separator, and the header's row number or 0."""
    best, best_fit = (SEPARATORS[0], 0), (0, 0, 0)
    for separator in SEPARATORS:
        rows = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
            names = [name for name in map(heading, cells) if name]
            fit = (sum(map(is_heading, names)), len(cells), len(names))  # a padded title loses a tie
            if fit[0] and fit > best_fit:
                best, best_fit = (separator, number), fit
    return best


def _find_unknown_header(text: str) -> tuple[str, int]:
    """The separator that gives the most rows one width, and the first row that fills most of that width."""
    best, best_fit = (SEPARATORS[0], 0), 0
    for separator in SEPARATORS:  # a later one wins a tie, because a comma may be a decimal mark
        rows: list[list[str]] = []
        with suppress(csv.Error):  # the wrong separator can leave a quotation mark open
            reader = csv.reader(_lines(text[:1_000_000]), delimiter=separator, skipinitialspace=True)
            rows = list(islice(reader, HEADER_WITHIN))
        for width, fit in Counter(len(cells) for cells in rows[::-1] if len(cells) > 1).most_common(1):
            # The first cell always counts, because pandas and R leave that heading empty.
            filled = [sum(map(bool, cells[1:width])) + any(cells) for cells in rows]
            for row, cells in enumerate(rows):
                if any(cells) and cells[0].endswith(":") and not cells[-1].endswith(":"):
                    filled[row] = 1  # a line such as "Account:,1234" above a narrow table
            if fit >= best_fit and any(filled):
                start = next(row for row, count in enumerate(filled, 1) if count > max(filled) * 2 / 3)
                best, best_fit = (separator, start), fit
    return best


def number(cell: str) -> float | None:
    """A plain number with a decimal point or comma. None for anything else, such as the ambiguous `1,200`."""
    text = cell.strip().removeprefix("'").replace("\N{MINUS SIGN}", "-").replace("．", ".")
    is_plain = NUMBER.fullmatch(text) and not THOUSANDS.fullmatch(text)
    return float(text.replace(",", ".")) if is_plain else None


def inert(cell: str) -> str:
    """Text that a spreadsheet will show and not run."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and cell != "-" and number(cell) is None
    return f"'{cell}" if is_formula else cell


def table_text(rows: Iterable[Sequence[str]], separator: str = ",", *, quote_all: bool = False) -> str:
    text = io.StringIO()
    for row in rows:
        # A spreadsheet set up for another separator would start a cell, perhaps a formula, inside bare text.
        quoted = quote_all or any(re.search("[,;\t]\\s*[=+@-]", cell) for cell in row)
        csv.writer(
            text, delimiter=separator, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
        ).writerow(row)
    return text.getvalue()
