"""A buyer's file, long or wide, as one tidy table of costs."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdlearn.costs import cells
from bdlearn.costs.cells import Ambiguous, Cell, quoted, text
from bdlearn.costs.sheets import Sheet, read_sheet
from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import heading

MAX_PARTS = 5_000
MAX_COSTS = 600_000
LONGEST_NAME = 300
# Spelled as `tabular.heading` spells them: lower case, with no spaces or signs.
HEADINGS = {
    "part": r"(part|item|sku|material|product|component|article)s?(id|no|nr|number|code|name)?",
    "month": r"(invoice|order|purchase|posting|year)?(month|date|period)s?",
    "cost": rf"(net|purchase|average|avg)?(unit)?(cost|price)s?(perunit|each)?(in)?({cells.CURRENCY.pattern})?",
    "quantity": r"(order)?(quantity|qty|units|volume)(ordered|bought|purchased)?",
    "year": "year",
    "currency": "currency|ccy",
}
DATED = re.compile(r"\d*(19|20)\d\d\d*|\d*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\d+")
TOTAL = re.compile(r"(grand|sub)?totals?|sum")
LAYOUTS = "Head the columns part, month and cost; or part and then the months; or month and then the parts."


@dataclass(frozen=True)
class CostFile:
    costs: pd.DataFrame  # part, month, cost and, if the file has it, quantity: one row a part and month
    notes: list[str]  # what was left out or combined


class Entry(NamedTuple):
    row: int
    part: Cell
    month: Cell
    cost: Cell
    quantity: Cell = ""


def read_costs(content: bytes, name: str, choices: Mapping[str, str] | None = None) -> CostFile:
    """Read CSV or .xlsx. Raises `Ambiguous` with a question whose answer belongs in `choices`."""
    choices = choices or {}
    sheet = read_sheet(content, name, lambda word: _role(word) is not None, choices)
    if not sheet.header:
        sheet = read_sheet(content, name, lambda word: DATED.fullmatch(word) is not None, choices)
        if len(_dated(sheet)) < 2:
            raise BdlearnError(f"{name} has no header with costs under it. {LAYOUTS}")
    notes: list[str] = []
    entries, totals = [], set()
    for entry in _entries(sheet, choices, notes):
        if not text(entry.cost):
            continue
        if _is_total(entry.part) or _is_total(entry.month) or not text(entry.part) + text(entry.month):
            totals.add(entry.row)
        else:
            entries.append(entry)
        if len(entries) > MAX_COSTS:
            raise BdlearnError(
                f"{name} has more than the limit of {MAX_COSTS:,} costs. Split it by supplier."
            )
    if totals:
        notes.append(f"Totals and remarks were left out, the first in row {min(totals)}.")
    _check_currency(sheet, entries)
    costs = _typed(_without_unreadable(entries, notes), choices)
    if costs.empty:
        raise BdlearnError(
            f"{name} has a header but no costs. If they are formulas, open and save it in Excel."
        )
    if missing := sorted({_name(entry.part) for entry in entries} - set(costs["part"])):
        notes.append(f"Parts left out for having no cost: {len(missing)}, such as {quoted(missing[0])}.")
    return CostFile(_one_row_a_month(costs, notes), notes)


def _role(word: str) -> str | None:
    return next((role for role, form in HEADINGS.items() if re.fullmatch(form, word, re.IGNORECASE)), None)


def _is_total(cell: Cell) -> bool:
    return isinstance(cell, str) and TOTAL.fullmatch(heading(cell)) is not None


def _name(cell: Cell) -> str:
    return unicodedata.normalize("NFC", text(cell))


def _headed(sheet: Sheet, role: str | None) -> list[int]:
    return [index for index, cell in enumerate(sheet.header) if _role(heading(text(cell))) == role]


def _dated(sheet: Sheet) -> list[int]:
    return [index for index, cell in enumerate(sheet.header) if cells.is_month(cell)]


def _column(sheet: Sheet, role: str, choices: Mapping[str, str]) -> int:
    """The one column with this role. If there are several, or none, the buyer says which."""
    if len(found := _headed(sheet, role)) == 1:
        return found[0]
    if not found:
        found = sorted(set(_headed(sheet, None)) - set(_dated(sheet)))
        if role == "part" and found == [0]:
            return 0
    options = {f"{text(sheet.header[index])} (column {index + 1})": index for index in found}
    if not options:
        raise BdlearnError(f"The header has no {role} column. {LAYOUTS}")
    if choices.get(role) not in options:
        wanted = "cost of one unit" if role == "cost" else role
        raise Ambiguous(f"Which column holds the {wanted}?", role, list(options))
    return options[choices[role]]


def _entries(sheet: Sheet, choices: Mapping[str, str], notes: list[str]) -> Iterator[Entry]:
    header, rows = sheet.header, sheet.rows.items()
    dated = _dated(sheet)
    if len(dated) > 1 and not _headed(sheet, "month"):  # a row a part
        part = _column(sheet, "part", choices)
        used = {part, *dated}
        for cell in (header[i] for i in range(dated[0], dated[-1]) if i not in used):
            if re.search(r"\d", text(cell)) and not re.search(r"total|sum|\b(q\d|fy)", text(cell).casefold()):
                raise BdlearnError(f"In the header, {quoted(cell)} is not a month such as 2025-03.")
        if others := [quoted(cell) for i, cell in enumerate(header) if text(cell) and i not in used]:
            notes.append(f"Columns left out for not being months: {', '.join(others[:10])}.")
        yield from (Entry(number, row[part], header[i], row[i]) for number, row in rows for i in dated)
        return

    month, years = _column(sheet, "month", choices), _headed(sheet, "year")
    months = {number: row[month] for number, row in rows}
    if years:
        for number, row in rows:
            if re.fullmatch(r"\d\d?|[A-Za-z]+", text(row[month])) and not _is_total(row[month]):
                months[number] = f"{text(row[years[0]])} {text(row[month])}"
    if _headed(sheet, "part") or _headed(sheet, "cost"):  # a row a cost
        part, cost = _column(sheet, "part", choices), _column(sheet, "cost", choices)
        quantity = _column(sheet, "quantity", choices) if _headed(sheet, "quantity") else None
        for number, row in rows:
            name = row[0] if _is_total(row[0]) else row[part]
            yield Entry(number, name, months[number], row[cost], "" if quantity is None else row[quantity])
    else:  # a row a month
        parts = [
            i for i, cell in enumerate(header) if _role(heading(text(cell))) is None and (i or text(cell))
        ]
        yield from (Entry(number, header[i], months[number], row[i]) for number, row in rows for i in parts)


def _check_currency(sheet: Sheet, entries: list[Entry]) -> None:
    signs = {
        sign
        for entry in entries
        if isinstance(entry.cost, str)
        for sign in cells.CURRENCY.findall(entry.cost)
    }
    codes = {text(row[i]).upper() for i in _headed(sheet, "currency") for row in sheet.rows.values()} - {""}
    for found in (signs, codes):
        if len(found) > 1:
            listed = ", ".join(map(quoted, sorted(found)[:5]))
            raise BdlearnError(f"The costs are in several currencies ({listed}). Convert them to one.")


def _without_unreadable(entries: list[Entry], notes: list[str]) -> list[Entry]:
    """A few cells such as #DIV/0! must not stop the other parts. If most are such, the column is wrong."""
    is_amount = cache(cells.is_amount)
    unread = [(e.row, cell) for e in entries for cell in (e.cost, e.quantity) if not is_amount(cell)]
    examples = ", ".join(f"{quoted(cell)} in row {row}" for row, cell in unread[:5])
    kept = [e if is_amount(e.quantity) else e._replace(quantity="") for e in entries if is_amount(e.cost)]
    if len(kept) < len(entries) / 2:
        raise BdlearnError(f"Most costs are not numbers such as 1250.75: {examples}.")
    if unread:
        notes.append(f"Cells left out for not being numbers: {len(unread):,}, such as {examples}.")
    return kept


def _typed(entries: list[Entry], choices: Mapping[str, str]) -> pd.DataFrame:
    name = cache(_name)
    if len({name(entry.part) for entry in entries}) > MAX_PARTS:
        raise BdlearnError(f"The file has more than the limit of {MAX_PARTS:,} parts. Split it by supplier.")
    month_places: dict[Cell, str] = {}
    amount_places: dict[Cell, str] = {}
    for entry in entries:
        place = f"Row {entry.row}"
        if not 0 < len(name(entry.part)) <= LONGEST_NAME:
            raise BdlearnError(f"{place}: each cost needs a part's name, of up to {LONGEST_NAME} characters.")
        month_places.setdefault(entry.month, place)
        amount_places.setdefault(entry.cost, place)
        amount_places.setdefault(entry.quantity, place)
    months, amounts = cells.read_months(month_places, choices), cells.read_amounts(amount_places, choices)

    # The review covers the last months, so one mistyped year would leave every other part out of it.
    distinct = sorted(set(months.values()))
    if len(distinct) > 1 and (distinct[-1] - distinct[-2]).days > 366:
        stray = next(cell for cell, month in months.items() if month == distinct[-1])
        raise BdlearnError(f"{month_places[stray]}: {quoted(stray)} is over a year after every other month.")

    rows = [(name(e.part), months[e.month], amounts[e.cost], amounts[e.quantity]) for e in entries]
    table = pd.DataFrame(rows, columns=["part", "month", "cost", "quantity"]).dropna(subset="cost")
    return table.assign(month=pd.to_datetime(table["month"]))


def _one_row_a_month(costs: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    keys = ["part", "month"]
    if repeated := costs.duplicated(keys).sum():
        notes.append(
            f"Rows that repeat a part and month: {repeated:,}. They were averaged, by quantity if given."
        )
        # A credit note or a return says nothing about the price, so it must not dilute a real invoice.
        invoice = (costs["cost"] > 0) & ~(costs["quantity"] <= 0)
        costs = costs[invoice | ~invoice.groupby([costs["part"], costs["month"]]).transform("any")]
        weight = costs["quantity"].where(costs["quantity"] > 0)
        weight = weight.where(weight.notna().groupby([costs["part"], costs["month"]]).transform("all"), 1)
        sums = costs.assign(cost=costs["cost"] * weight, weight=weight).groupby(keys).sum(min_count=1)
        costs = sums.assign(cost=sums["cost"] / sums["weight"]).drop(columns="weight").reset_index()
    if np.isnan(costs["quantity"]).all():
        costs = costs.drop(columns="quantity")
    return costs.sort_values(keys, ignore_index=True)
