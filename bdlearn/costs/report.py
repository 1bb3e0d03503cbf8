"""What a buyer takes away: a workbook to read, and a tidy table for Tableau or Power BI."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from bdlearn.costs.reasons import QUESTIONS
from bdlearn.costs.screening import JUDGED, Screening, flagged_parts, largest_sums
from bdlearn.support.tabular import inert, table_text

FORMATS = {"month": "mmm yyyy", "first_month": "mmm yyyy", "largest_excess": "0%"}
FORMATS |= dict.fromkeys(["at_stake", "over_expected"], "#,##0.00")
FORMATS |= dict.fromkeys(["cost", "expected", "lower", "upper"], "#,##0.00##")
WIDTHS = {"part": 28, "method": 26, "why": 45, "what_to_ask": 85, "summary": 120}


def summary(result: Screening) -> list[str]:
    """How the bands were made and how well they held, in sentences."""
    months, reviewed = result.months, result.reviewed
    judged = reviewed[reviewed["status"].isin(JUDGED)]
    source = "the default for a file too small to measure it"
    if result.rehearsed:
        source = "as measured on earlier months"
    lines = [
        f"Reviewed: {reviewed['month'].min():%B %Y} to {reviewed['month'].max():%B %Y}, "
        f"against history from {months['month'].min():%B %Y}.",
        f"The bands aim to hold 95% of ordinary costs. They are {result.stretch:.2f} times the textbook width, "
        f"{source}.",
    ]
    if len(judged):
        lines.append(
            f"They hold {result.coverage:.1%} of the {len(judged):,} costs judged, overcharges included."
        )
    if unjudged := len(result.parts) - judged["part"].nunique():
        lines.append(
            f"Parts not judged, for want of three earlier costs or of a cost to review: {unjudged:,}."
        )
    if "quantity" not in months:
        lines.append("The file has no quantities, so the sums at stake are for one unit a month.")
    elif unknown := reviewed["quantity"].isna().sum():
        lines.append(f"Costs with no quantity, counted as one unit: {unknown:,}.")
    return lines + result.doubts()


def tidy_csv(result: Screening) -> bytes:
    """A row a part and month, with ISO dates and decimal points."""
    table = result.months.merge(result.parts[["part", "method"]])

    def shown(value: Any) -> str:
        if isinstance(value, str):
            return inert(value)
        if pd.isna(value):
            return ""
        return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:.10g}"

    rows = ([shown(value) for value in row] for row in table.itertuples(index=False))
    return table_text([list(table), *rows]).encode("utf-8-sig")


def workbook(result: Screening, notes: Sequence[str] = (), left_out: pd.DataFrame | None = None) -> bytes:
    """`notes` and `left_out` are those of the file that was read."""
    flags = flagged_parts(result.months)
    tables = {
        "Flags": flags.assign(what_to_ask=flags["reason"].map(QUESTIONS)),
        "Largest sums": largest_sums(result.months),
        "Bands": result.reviewed,
        "Parts": result.parts,
        "Summary": pd.DataFrame({"summary": [*summary(result), *notes]}),
    }
    unused = {"Left out of the file": left_out, "Left out of the review": result.left_out}
    tables |= {title: table for title, table in unused.items() if table is not None and len(table)}
    book = Workbook(write_only=True)
    for title, table in tables.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, name in enumerate(table, 1):
            sheet.column_dimensions[get_column_letter(number)].width = WIDTHS.get(name, 15)
        for row in _rows(sheet, table):
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _rows(sheet: Any, table: pd.DataFrame) -> Iterator[list[Any]]:
    header = [WriteOnlyCell(sheet, name.replace("_", " ")) for name in table]
    for cell in header:
        cell.font = Font(bold=True)
    yield header
    for values in table.itertuples(index=False):
        row = [WriteOnlyCell(sheet, None if pd.isna(value) else value) for value in values]
        for cell, name, value in zip(row, table, values, strict=True):
            if isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"  # or openpyxl would store "=..." as a formula
            elif name in FORMATS:
                cell.number_format = FORMATS[name]
        yield row
