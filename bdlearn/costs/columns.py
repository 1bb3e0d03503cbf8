"""Find the table in a file, and settle which column holds what."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from bdlearn.costs.cells import CURRENCY, Cell, is_amount, is_month, text
from bdlearn.costs.choices import Choices
from bdlearn.support import tabular
from bdlearn.support.errors import BdlearnError
from bdlearn.support.workbooks import read_grids

PART = "(part|item|sku|material|product|component|article|stock)s?"
COST = f"(net|purchase|average|avg)?(unit)?(cost|price)s?(perunit|each)?(in)?({CURRENCY.pattern.lower()})?"
BOUGHT = "(order|ordered|invoiced?|bought|purchased)?"
# Spelled as `tabular.heading` spells them. A later pattern counts only where no heading fits an earlier one.
HEADINGS = {
    "month": ["(invoice|order|purchase|posting|year)?(month|date|period)s?", "(inv|doc|trans|bill).*date"],
    "year": ["year"],
    "part": [f"{PART}(id|no|nr|number|code|name)?", f"({PART})?desc(ription)?"],
    "cost": [COST, ".*unit(cost|price).*|(cost|price)(per|each|(ex|inc)[a-z]*(vat|tax|gst)).*"],
    "quantity": [f"{BOUGHT}(quantity|qty|units|volume){BOUGHT}", ".*(quantity|qty).*|pieces|pcs|noofunits"],
    "currency": ["currency(code)?|ccy"],
}
IN_HEADER, NO_COLUMN = "none: they are the headings", "none"


class RawTable(NamedTuple):
    header: pd.Series  # both by the columns' names, such as "Qty (column 4)"
    rows: pd.DataFrame  # by the row number that a spreadsheet shows
    titles: dict[int, str]  # the rows above the header


def read_raw(content: bytes, name: str, choices: Choices) -> RawTable:
    if not content.startswith(tabular.WORKBOOKS) or len(content) > tabular.MAX_BYTES:
        table = _find_table(content, name)
        return _raw(table, table.header, list(table.rows.values()))
    sheets = read_grids(content, name) or {"": []}
    tables = {
        title: _find_table(tabular.table_text([*map(text, row)] for row in rows).encode(), name)
        for title, rows in sheets.items()
    }
    known = [title for title, table in tables.items() if table.rows and any(map(_is_known, table.header))]
    title = choices.pick("sheet", "Which sheet holds the costs?", list(sheets), _only(known or list(sheets)))
    table, rows = tables[title], sheets[title]  # the sheet's own cells still have their types
    return _raw(table, rows[len(table.above)] if rows else [], [rows[number - 1] for number in table.rows])


def _find_table(content: bytes, name: str) -> tabular.Table:
    """The header is the row with the most known headings or, failing that, the most words and dates."""
    table = tabular.parse_table(content, name, _is_known)
    if table.header:
        return table
    return tabular.parse_table(content, name, lambda word: bool(re.search(r"\D|(19|20)\d\d", word)))


def _raw(table: tabular.Table, header: Sequence[Cell], rows: Sequence[Sequence[Cell]]) -> RawTable:
    if not (table.header and rows):
        raise BdlearnError(f"{table.name} has no header with costs under it, such as: part, month, cost.")
    names = [f"{text(cell)} (column {number})".strip() for number, cell in enumerate(header, 1)]
    body = pd.DataFrame(rows, list(table.rows), names, dtype=object)
    titles = {row: text(" ".join(line)) for row, line in enumerate(table.above, 1) if "".join(line).strip()}
    return RawTable(pd.Series(header, names, dtype=object), body, titles)


def _is_known(cell: str) -> bool:
    return any(re.fullmatch(form, tabular.heading(cell)) for forms in HEADINGS.values() for form in forms)


def _only(found: list[str]) -> str | None:
    return found[0] if len(found) == 1 else None


def choose_columns(raw: RawTable, choices: Choices) -> tuple[dict[str, str], list[str]]:
    """The column for each role and, where the months or the parts are headings, the columns of costs."""
    words = raw.header.map(lambda cell: tabular.heading(text(cell)))
    dated = [name for name, cell in raw.header.items() if is_month(cell)]
    taken: dict[str, str] = {}
    for role, forms in HEADINGS.items():
        wide = IN_HEADER in taken.values()
        if wide and role in ("cost", "quantity"):
            continue
        free = [name for name in raw.rows if name not in taken.values()]
        fits = ([name for name in free if re.fullmatch(form, words[name])] for form in forms)
        found = next(filter(None, fits), [])
        if role == "month":
            options = [*free, IN_HEADER] if dated else free
            usual = IN_HEADER if len(dated) > 1 else None
        elif role == "part" and wide:
            options, usual = free, _only([name for name in free if name not in dated])
        elif role == "part":
            numbers = all(is_amount(raw.rows[name].iloc[0]) and not _is_known(words[name]) for name in free)
            leads = not any(words[name] for name in words[: taken["month"]].index if name in free)
            a_row_a_month = numbers and leads and raw.rows[taken["month"]].is_unique
            options, usual = [*free, IN_HEADER], IN_HEADER if a_row_a_month else None
        elif role == "cost":
            options, usual = free, None
        else:
            options, usual = [*free, NO_COLUMN], NO_COLUMN
        guess = _only(found) if found else usual
        taken[role] = choices.pick(role, f"Which column holds the {role}?", options, guess)
    spread = dated if taken["month"] == IN_HEADER else []
    if taken["part"] == IN_HEADER:
        spread = [name for name in raw.rows if name not in taken.values() and words[name]]
    return {role: name for role, name in taken.items() if name in raw.rows}, spread
