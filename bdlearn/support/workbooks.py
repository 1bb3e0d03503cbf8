"""The cells of an .xlsx workbook."""

import io
import re
import zipfile
from datetime import date
from typing import Any

from bdlearn.support.errors import BdlearnError

MAX_CELLS = 5_000_000
MAX_UNPACKED = 250_000_000  # bytes inside a workbook

Value = str | int | float | date


def read_grids(content: bytes, name: str, *, fill_merged: bool = False) -> dict[str, list[list[Value]]]:
    """The rows of each visible sheet that has any, by its title. All rows of a sheet are equally wide."""
    from openpyxl import load_workbook

    grids: dict[str, list[list[Value]]] = {}
    cells = 0
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _refuse_if(sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED, name)
        for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
            grid, width = [], 1
            for row in sheet.iter_rows():
                grid.append([_value(cell) for cell in row])
                width = max(width, len(row))
                _refuse_if(cells + width * len(grid) > MAX_CELLS, name)
            cells += width * len(grid)
            grids[sheet.title] = [row + [""] * (width - len(row)) for row in grid]
            if fill_merged:
                _fill_merged(sheet, grids[sheet.title])
    except BdlearnError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise BdlearnError(
            f'{name} cannot be opened as a workbook. Save it as .xlsx without a password, or as "CSV UTF-8".'
        ) from None
    return {title: grid for title, grid in grids.items() if grid}


def _fill_merged(sheet: Any, grid: list[list[Value]]) -> None:
    """A cell that is merged down a column stands for each of its rows."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:  # a sheet that is opened read-only does not list its merged cells
        merged = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):\1(\d+)"', source.read())
    for letters, top, bottom in merged:
        column = column_index_from_string(letters.decode()) - 1
        for row in grid[int(top) : int(bottom)]:
            row[column : column + 1] = grid[int(top) - 1][column : column + 1]


def _value(cell: Any) -> Value:
    value = cell.value
    if type(value) is int and set(cell.number_format) == {"0"} and len(cell.number_format) > 1:
        return str(value).zfill(len(cell.number_format))  # an id shown with leading zeros
    if type(value) in (int, float) or isinstance(value, date):
        return value
    return "" if value is None else str(value)


def _refuse_if(too_large: bool, name: str) -> None:
    if too_large:
        raise BdlearnError(
            f"{name} is over the limit of {MAX_CELLS:,} cells or {MAX_UNPACKED // 10**6} MB unpacked. "
            "Copy the table into a workbook of its own."
        )
