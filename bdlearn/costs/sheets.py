"""The header and rows of a CSV file or of a workbook's sheet."""

import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from bdlearn.costs.cells import Ambiguous, Cell, text
from bdlearn.support import tabular
from bdlearn.support.errors import BdlearnError

MAX_CELLS = 5_000_000
MAX_UNPACKED = 250_000_000  # bytes inside a workbook


@dataclass(frozen=True)
class Sheet:
    header: Sequence[Cell]  # empty if no row looks like one
    rows: Mapping[int, Sequence[Cell]]  # by the row number that a spreadsheet shows


def read_sheet(
    content: bytes, name: str, is_heading: Callable[[str], bool], choices: Mapping[str, str]
) -> Sheet:
    if not content.startswith(tabular.WORKBOOKS) or len(content) > tabular.MAX_BYTES:
        table = tabular.parse_table(content, name, is_heading)
        return Sheet(table.header, table.rows)
    sheets = {title: _find_table(grid, name, is_heading) for title, grid in _grids(content, name).items()}
    sheets = {title: sheet for title, sheet in sheets.items() if sheet.header and sheet.rows}
    if choices.get("sheet") in sheets:
        return sheets[choices["sheet"]]
    if len(sheets) > 1:
        raise Ambiguous(f"{name} has several tables. Which sheet holds the costs?", "sheet", list(sheets))
    return next(iter(sheets.values()), Sheet([], {}))


def _find_table(grid: list[list[Cell]], name: str, is_heading: Callable[[str], bool]) -> Sheet:
    """The CSV reader finds the header and the rows that count. The cells keep their types."""
    width = max(map(len, grid), default=0)
    _refuse_if(width * len(grid) > MAX_CELLS, name)
    grid = [row + [""] * (width - len(row)) for row in grid]
    as_text = tabular.table_text([text(cell) for cell in row] for row in grid)
    table = tabular.parse_table(as_text.encode(), name, is_heading)
    return Sheet(grid[len(table.above)] if table.header else [], {row: grid[row - 1] for row in table.rows})


def _grids(content: bytes, name: str) -> dict[str, list[list[Cell]]]:
    from openpyxl import load_workbook

    grids: dict[str, list[list[Cell]]] = {}
    cells = 0
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _refuse_if(sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED, name)
        for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
                grids[sheet.title] = []
                for row in sheet.iter_rows():
                    cells += len(row) or 1
                    _refuse_if(cells > MAX_CELLS, name)
                    grids[sheet.title].append([_value(cell) for cell in row])
    except BdlearnError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise BdlearnError(
            f'{name} cannot be opened as a workbook. Save it as .xlsx without a password, or as "CSV UTF-8".'
        ) from None
    return {title: grid for title, grid in grids.items() if grid}


def _value(cell: Any) -> Cell:
    value = cell.value
    if type(value) is int and set(cell.number_format) == {"0"} and len(cell.number_format) > 1:
        return str(value).zfill(len(cell.number_format))  # a part number shown with leading zeros
    if type(value) in (int, float) or isinstance(value, date):
        return value
    return "" if value is None else str(value)


def _refuse_if(too_large: bool, name: str) -> None:
    if too_large:
        raise BdlearnError(
            f"{name} is over the limit of {MAX_CELLS:,} cells or {MAX_UNPACKED // 10**6} MB unpacked. "
            "Copy the cost table into a workbook of its own."
        )
