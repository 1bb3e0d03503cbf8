"""A table as people save it, with each column given its type. Whatever is left out or converted is printed."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.costs.cells import BLANKS, CURRENCY, DECIMAL_MARKS, ENGLISH, amount, is_amount, quoted, text
from bdlearn.costs.reading import TOTAL
from bdlearn.project.work import AS_READ, signature
from bdlearn.support import tabular
from bdlearn.support.errors import BdlearnError
from bdlearn.support.workbooks import read_grids

WAYS = {"numbers": list(DECIMAL_MARKS), "dates": ["day first", "month first"]}
PLAIN = r"-?[0-9]+(?:\.[0-9]+)?(?:[Ee][+-]?[0-9]+)?"
GROUPED = r"-?[1-9]\d{0,2}(?:\.\d{3})*|0"  # whole numbers, if a point marks thousands
CODE = r"0[0-9]+|[0-9]{16,}"  # an id, which a number would spoil
NUMERIC_DATE = r"^(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?:,? |$)"
YEAR_FIRST = r"\d{4}([./-])\d\d?\1\d\d?([T ].*)?|\d{4}-(0\d|1[0-2])"
NAMED_MONTH = (
    r"(?:\d\d?(?:st|nd|rd|th|\.)?[ -])?([A-Za-z]{3,9})\.?(?: \d\d?(?:st|nd|rd|th)?,?)?[ -](\d+)( .*)?"
)
GAPS = BLANKS | {"#div/0!", "#value!", "#ref!", "#num!", "#name?"}  # in a column of numbers or dates
LARGE = 1_000_000  # bytes, past which pandas splits the rows
MOSTLY = 0.8  # a column of text with this share of numbers or dates was probably meant to hold them


def read_file(
    path: str | Path, *, sheet: str | None = None, numbers: str | None = None, dates: str | None = None
) -> pd.DataFrame:
    """Read CSV or .xlsx. The index is the row number that a spreadsheet shows.

    If the file is ambiguous, the error asks for `sheet`, for `numbers` ("decimal point" or "decimal comma"),
    or for `dates` ("day first" or "month first").
    """
    given = {"numbers": numbers, "dates": dates}
    for topic, way in given.items():
        if way not in (None, *WAYS[topic]):
            raise BdlearnError(f"`{topic}` must be {_options(topic)}.")
    file = Path(path).expanduser()
    if not file.is_file():
        near = ", ".join(sorted(each.name for each in file.parent.glob("*") if each.is_file())[:10])
        raise BdlearnError(f"There is no file {file}. That folder holds: {near or 'no files'}.")
    with file.open("rb") as stream:
        content = stream.read(tabular.MAX_BYTES + 1)
    is_workbook = content.startswith(tabular.WORKBOOKS) and len(content) <= tabular.MAX_BYTES
    table, cells = _split(_sheet(content, file.name, sheet) if is_workbook else content, file.name)
    notes = [f"The header is in row {len(table.above) + 1}."] if table.above else []
    cells = _without_footer(_without_units(_named(table, cells, notes), notes), notes)
    readings = {name: _readings(cells[name], is_workbook) for name in cells}
    # A column that can be read in only one way shows how the file is written.
    shown = {next(iter(ways)) for ways in readings.values() if len(ways) == 1}
    columns, used = {}, set()
    for name, ways in readings.items():
        if ways:
            way = _way(cells[name], ways, shown, given, table.separator == ",")
            columns[name] = _converted(cells[name], ways[way])
            is_first_comma = way == "decimal comma" and way not in used
            if way in WAYS["dates"] or "%" in ways[way].index[0] or is_first_comma:
                used.add(way)
                row, how = columns[name].first_valid_index(), "" if way == "plain" else f" ({way})"
                notes.append(f"In {name!r}, {quoted(cells[name][row])} is read as {columns[name][row]}{how}.")
        else:
            columns[name] = cells[name].where(cells[name] != "").infer_objects()
            notes += _why_text(cells[name])
    print(f"{file.name}: {len(cells):,} rows and {len(columns)} columns.", *notes, sep="\n")
    result = pd.DataFrame(columns)
    result.attrs[AS_READ] = " ".join(
        ["read", *(signature(each) for _, each in result.select_dtypes("number").items())]
    )
    return result


def _converted(cells: pd.Series, values: pd.Series) -> pd.Series:
    """`values` has each different cell but the gaps, in the order in which they first appear."""
    codes, distinct = pd.factorize(cells.to_numpy())
    return values.take(codes).set_axis(cells.index) if len(distinct) == len(values) else cells.map(values)


def _options(topic: str) -> str:
    return " or ".join(f'"{way}"' for way in WAYS[topic])


def _sheet(content: bytes, name: str, wanted: str | None) -> bytes:
    grids = read_grids(content, name, fill_merged=True)
    tables = [title for title, grid in grids.items() if len(grid) > 1 and len(grid[0]) > 1] or list(grids)
    title = tables[0] if wanted is None and len(tables) == 1 else wanted
    if title not in grids:
        choices = " or ".join(f'sheet="{title}"' for title in grids)
        raise BdlearnError(f"Which sheet of {name} holds your table? Add {choices or 'some rows to it'}.")
    rows = ([str(cell) for cell in row] for row in grids[title])
    return tabular.table_text(rows, quote_all=True).encode()


def _split(content: bytes, name: str) -> tuple[tabular.Table, pd.DataFrame]:
    """How the file is laid out, and its cells as text."""
    if LARGE < len(content) <= tabular.MAX_BYTES and b"\0" not in content:
        # `parse_table` reads what pandas cannot, or says why not.
        with suppress(ValueError, KeyError, csv.Error, BdlearnError):
            return _split_quickly(content, name)
    table = tabular.parse_table(content, name, None)
    return table, pd.DataFrame(list(table.rows.values()), list(table.rows), dtype=object)


def _split_quickly(content: bytes, name: str) -> tuple[tabular.Table, pd.DataFrame]:
    top = tabular.parse_table(content[: content.index(b"\n", LARGE // 10)], name, None)
    start = len(top.above) + 1
    form: dict[str, Any] = {"delimiter": top.separator, "skipinitialspace": True}
    if b'"' in content:  # pandas would join rows at a stray quotation mark
        deque(csv.reader(io.StringIO(content.decode(), newline=""), strict=True, **form), maxlen=0)
    form |= {"dtype": object, "na_filter": False, "skip_blank_lines": False}
    cells = pd.read_csv(io.BytesIO(content), header=None, skiprows=start, **form)
    cells.index += start + 1
    if cells.loc[list(top.rows)].to_numpy().tolist() != list(top.rows.values()):
        raise ValueError("pandas splits the first rows differently.")
    maybe = cells[[not cell.strip() or cell in top.header[:1] for cell in cells[0].to_numpy()]]
    rows = zip(maybe.index, maybe.to_numpy().tolist(), strict=True)
    return top, cells.drop([number for number, row in rows if row == top.header or not "".join(row).strip()])


def _named(table: tabular.Table, cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    names = [text(cell) for cell in table.header]
    values = [name for name in names if name and is_amount(name) and not re.fullmatch(r"(19|20)\d\d", name)]
    if not table.rows or len(values) >= len(names) / 2:
        raise BdlearnError(f"{table.name} needs a row of two or more column names, with the data under it.")
    columns: dict[str, pd.Series] = {}
    for position, name in enumerate(names):
        column = pd.Series(list(map(str.strip, cells[position].to_numpy())), cells.index, dtype=object)
        if name or (column != "").any():
            if not name or name in columns:
                name = f"{name} (column {position + 1})".strip() if name else f"column {position + 1}"
                notes.append(f"A column with no name of its own is called {name!r}.")
            columns[name] = column
    return pd.DataFrame(columns)


def _without_units(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A row of units has words, and no number, on top of the columns of numbers."""
    first, below = cells.iloc[0], cells.iloc[1:21]
    filled = first[~first.str.casefold().isin(GAPS)]
    if len(below) < 2 or filled.str.match(r"\W*\d").any():
        return cells
    units = [
        name for name in filled.index if below[name][~below[name].isin(GAPS)].map(is_amount).mean() >= MOSTLY
    ]
    if not units or len(units) < min(2, len(filled)):
        return cells
    notes.append(f"Left out row {first.name}, which holds units: {quoted(' '.join(filled))}.")
    return cells.iloc[1:]


def _without_footer(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    while len(cells) > 2:
        last, above = cells.iloc[-1], cells.iloc[:-1]
        filled = last[last != ""]
        label, others = filled.iloc[0], filled.iloc[1:]
        column = above[filled.index[0]]
        is_label = not is_amount(label) and label not in column.to_numpy()
        is_numeric = is_label and bool(column.head(20).str.contains(r"^\W*\d").all())
        is_named = is_label and bool(TOTAL.match(label.casefold())) and all(map(is_amount, others))
        has_gaps = len(filled) < len(last)
        is_remark = is_label and others.empty and (len(last) > 2 or is_numeric)
        may_be_sum = is_named or is_numeric or has_gaps
        is_total = (is_named and (has_gaps or is_numeric)) or (may_be_sum and _sums(filled, above))
        if not (is_remark or is_total):
            break
        notes.append(f"Left out row {last.name}, a total or a remark: {quoted(' '.join(filled))}.")
        cells = above
    return cells


def _sums(row: pd.Series, above: pd.DataFrame) -> bool:
    """Whether most of the row's numbers are the sums of their columns."""

    def is_sum(name: Any, marks: str) -> bool:
        def amounts(cells: Any) -> np.ndarray:
            return np.nan_to_num(np.array([amount(cell, marks) for cell in cells], float))

        total = amount(row[name], marks)
        if total is None or abs(total) <= abs(amounts(above[name].head(50))).max():
            return False
        counts = above[name].value_counts()
        return bool(np.isclose(counts.to_numpy() @ amounts(counts.index), total))

    numeric = [name for name, cell in row.items() if is_amount(cell)]
    sums = [name for name in numeric if any(is_sum(name, marks) for marks in DECIMAL_MARKS.values())]
    return len(sums) > len(numeric) / 2


def _readings(cells: pd.Series, is_workbook: bool) -> dict[str, pd.Series]:
    """For each way of writing that fits the whole column, the value of each different cell."""
    written = [cell for cell in cells.unique() if cell.casefold() not in GAPS]
    lines = "\n".join(["", *written])  # one search of all cells is far quicker than one for each

    def all_are(pattern: str) -> bool:
        return not re.search(f"\n(?!(?:{pattern})$)", lines, re.MULTILINE)

    if not written or lines.count("\n") > len(written) or re.search(f"\n'?(?:{CODE})$", lines, re.MULTILINE):
        return {}
    distinct = pd.Series(written, pd.Index(written, dtype=object), dtype=object)
    may_be_thousands = not is_workbook and "." in lines and all_are(GROUPED)
    if all_are(PLAIN) and not may_be_thousands:  # the usual case, done quickly
        has_points = any(mark in lines for mark in ".Ee")
        values = distinct.astype("float64" if has_points else "int64")
        return {"decimal point" if has_points and not is_workbook else "plain": values}
    found = {}
    readers: dict[str, Callable[[pd.Series, str], pd.Series]] = {"numbers": _numbers, "dates": _dates}
    for topic, read in readers.items():
        for way in WAYS[topic]:
            if read(distinct.head(20), way).notna().all() and (values := read(distinct, way)).notna().all():
                found[way] = values
    if len(found) == 2 and (both := list(found.values()))[0].equals(both[1]):
        found = {"plain": both[0]}
    signs = set(distinct.str.extract(f"({CURRENCY.pattern})")[0].dropna()) if found else set()
    return found if len(signs) < 2 else {}


def _numbers(cells: pd.Series, way: str) -> pd.Series:
    values = cells.map(lambda cell: amount(cell.replace("%", "", 1), DECIMAL_MARKS[way])).astype(float)
    values = values.where(~cells.str.contains("%"), (values / 100).round(12))
    return values.astype("int64") if (values % 1 == 0).all() else values


def _dates(cells: pd.Series, way: str) -> pd.Series:
    def year_first(cell: str) -> str | None:
        if found := re.match(NUMERIC_DATE, cell):
            day, month = found.group(1, 2) if way == "day first" else found.group(2, 1)
            year = found[3] if len(found[3]) == 4 else f"{20 if int(found[3]) < 70 else 19}{found[3]}"
            return f"{year}-{month:0>2}-{day:0>2} {cell[found.end() :]}".strip() if int(month) <= 12 else None
        if (found := re.fullmatch(NAMED_MONTH, cell)) and ENGLISH.month(found[1]):
            return cell if len(found[2]) == 4 or cell[0].isdigit() else None  # "Mar-24" lacks a day or a year
        return cell if re.fullmatch(YEAR_FIRST, cell) else None

    written = cells.map(year_first).astype(object)
    times = pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    if (others := times.isna() & written.notna()).any():
        with suppress(ValueError, OverflowError):
            times[others] = pd.to_datetime(written[others], format="mixed", errors="coerce", utc=True)
    return times.dt.tz_localize(None)


def _way(
    cells: pd.Series, ways: dict[str, pd.Series], shown: set[str], given: dict[str, Any], has_commas: bool
) -> str:
    if len(ways) == 1:
        return next(iter(ways))
    topic = "numbers" if "decimal point" in ways else "dates"
    one, other = ways.values()
    cell = one.index[one != other][0]
    if given[topic] or len(shown & set(ways)) == 1:
        return given[topic] or (shown & set(ways)).pop()
    if topic == "numbers" and (re.search(r"[$£].*,", cell) or (has_commas and "," not in cell)):
        return "decimal point"
    raise BdlearnError(
        f"Row {(cells == cell).idxmax()}, column {cells.name!r}: {quoted(cell)} could be {one[cell]} or "
        f"{other[cell]}. Add {topic}={_options(topic)} to `read_file`."
    )


def _why_text(cells: pd.Series) -> list[str]:
    """A column that is nearly all numbers or dates stays as it was written, and the reader is told why."""
    gaps = [cell for cell in cells.unique() if cell.casefold() in GAPS]
    cells = cells[~cells.isin(gaps)]
    if cells.empty or cells.drop_duplicates().str.fullmatch(f"'?({CODE})").any():
        return []
    sample = cells.head(200)
    for topic, read in {"numbers": _numbers, "dates": _dates}.items():
        shares = {way: read(sample, way).notna().mean() for way in WAYS[topic]}
        if sum(shares.values()) >= MOSTLY:
            way = max(shares, key=shares.__getitem__)
            odd = cells[read(cells, way).isna()]
            cause = f"row {odd.index[0]} has {quoted(odd.iloc[0])}" if len(odd) else "it mixes currencies"
            return [f"{cells.name!r} is kept as text, and not as {topic} ({way}), because {cause}."]
    return []
