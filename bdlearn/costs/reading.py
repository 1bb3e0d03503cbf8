"""A buyer's file, long or wide, as one tidy table of costs, with an account of all that is not in it."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.costs import cells, invoices
from bdlearn.costs.choices import Choices
from bdlearn.costs.columns import RawTable, choose_columns, read_raw
from bdlearn.support.errors import BdlearnError

MAX_PARTS, MAX_COSTS, LONGEST_NAME = 5_000, 600_000, 300
TOTAL = re.compile(r"\b((grand|sub)\W?)?(totals?|sum|average|avg|mean)\b( (for|of|all|costs?|spend)\b)*")
PER = ["one unit", "the whole quantity"]
UNREAD = {
    "cost": "the cost is not a number such as 1250.75",
    "month": "no month such as 2025-03",
    "part": f"no part's name of up to {LONGEST_NAME} characters",
    "rounded": "a spreadsheet rounded the part's number: export that column as text",
}


@dataclass(frozen=True)
class CostFile:
    costs: pd.DataFrame  # part, month, cost and, if the file has it, quantity: one row a part and month
    notes: list[str]  # which column was taken for what, and what was left out or combined
    left_out: pd.DataFrame  # each such cost or row as it was written: row, why, part, month, cost, quantity
    unread: int = 0  # how many of them may be real costs


def read_costs(content: bytes, name: str, choices: Mapping[str, Any] | Choices | None = None) -> CostFile:
    """Read CSV or .xlsx. Raises `Ambiguous` with a question whose answer belongs in `choices`."""
    choices = choices if isinstance(choices, Choices) else Choices(choices or {})
    raw = read_raw(content, name, choices)
    notes: list[str] = []
    table = _entries(raw, choices, notes)
    table["why"] = _why_unusable(table, choices)
    unread, usable = table[table["why"].isin(UNREAD.values())], table[table["why"] == ""]
    if len(usable) < max(len(unread), 1):
        causes = " ".join(_account(table[table["why"] != ""]))
        raise BdlearnError(
            f"Most of {name} cannot be read. {causes} If costs are formulas, save it in Excel."
        )
    costs, set_aside = invoices.by_month(_typed(usable, choices, notes), notes)
    table.update(set_aside.rename("why"))
    titles = [{"row": row, "why": "above the header", "part": line} for row, line in raw.titles.items()]
    left_out = pd.DataFrame(titles + table[table["why"] != ""].to_dict("records"), dtype=object)
    left_out = left_out.reindex(columns=["row", "why", *costs])
    left_out = left_out.map(lambda cell: "" if pd.isna(cell) else cells.text(cell))
    if len(unread):
        warnings.warn(" ".join(_account(unread)), stacklevel=2)
    notes = [choices.summary(), *notes, *_account(left_out)]
    return CostFile(costs, notes, left_out.astype({"row": int}), len(unread))


def _account(left_out: pd.DataFrame) -> list[str]:
    lines = []
    for why, rows in left_out.groupby("why", sort=False):
        first = ", ".join(
            cells.quoted(cell) for cell in rows[["part", "month", "cost"]].iloc[0] if cell != ""
        )
        lines.append(f"Left out ({why}): {len(rows):,}, first in row {rows['row'].iloc[0]}: {first}.")
    return lines


def _entries(raw: RawTable, choices: Choices, notes: list[str]) -> pd.DataFrame:
    """A row for each cost, whatever the layout, with the cells as they were written."""
    taken, spread = choose_columns(raw, choices)
    table = raw.rows[list(taken.values())].set_axis(list(taken), axis=1)
    if "cost" not in taken:
        role = "part" if "month" in taken else "month"
        wide = {"cost": raw.rows[spread].to_numpy().ravel(), role: np.tile(raw.header[spread], len(table))}
        table = pd.DataFrame(wide, table.index.repeat(len(spread)), dtype=object).join(table)
        filled = table["cost"] != ""  # an empty cell is a gap, and a row of them is listed once
        table = table[filled | ~(filled.groupby(level=0).transform("any") | table.index.duplicated())]
    if len(unused := raw.header.index.difference([*taken.values(), *spread], sort=False)):
        notes.append(f"Columns left out: {'; '.join(unused)}.")
    table = table.assign(part=table["part"].map(cache(cells.text))).reset_index(names="row")
    if len(table) > MAX_COSTS or table["part"].nunique() > MAX_PARTS:
        raise BdlearnError(f"The limits are {MAX_PARTS:,} parts and {MAX_COSTS:,} costs. Split the file.")
    if "year" in table:
        month = table["month"].map(cells.text)
        bare = month.str.fullmatch(r"\d\d?|[A-Za-z]+")
        table["month"] = table["month"].mask(bare, table["year"].map(cells.text) + " " + month)
    return table


def _why_unusable(table: pd.DataFrame, choices: Choices) -> pd.Series:
    part, dated = table["part"], table["month"].map(cache(cells.is_month))
    names = {"", *part.str.casefold()}
    # "00417 Total" sums a part that is there, and "Total Quartz 5W-30" is a part.
    rests = {name: TOTAL.subn("", name.casefold()) for name in part.unique()}
    likely = [name for name, (rest, found) in rests.items() if found and rest.strip(" :-()") in names]
    if totals := [name for name, (_, found) in rests.items() if found]:
        totals = choices.pick("totals", "Which of these are totals rather than parts?", totals, likely)
    named_total = table["month"].map(cache(lambda cell: bool(TOTAL.search(str(cell).casefold()))))
    faults = {
        "no cost": table["cost"].map(cache(lambda cell: cells.text(cell).casefold() in cells.BLANKS)),
        "a total or remark": part.isin(totals) | named_total | ((part == "") & ~dated),
        UNREAD["month"]: ~dated,
        UNREAD["part"]: ~part.str.len().between(1, LONGEST_NAME),
        UNREAD["rounded"]: part.str.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+"),
        UNREAD["cost"]: ~table["cost"].map(cache(cells.is_amount)),
    }
    return pd.Series(np.select(np.array(list(faults.values()), bool), list(faults), ""), table.index, object)


def _typed(table: pd.DataFrame, choices: Choices, notes: list[str]) -> pd.DataFrame:
    signs = {sign for cell in table["cost"].unique() for sign in cells.CURRENCY.findall(str(cell))}
    codes = {cells.text(cell).upper() for cell in set(table.get("currency", []))} - {""}
    found = sorted(codes if len(codes) > len(signs) else signs)
    if len(found) > 1:
        raise BdlearnError(f"The costs are in several currencies ({', '.join(found[:5])}). Convert them.")
    by_row = table.set_index("row")
    month = pd.to_datetime(cells.read_column(by_row["month"], "dates", choices)).to_numpy()
    quantity = by_row.get("quantity", pd.Series("", by_row.index))
    if not (readable := quantity.map(cache(cells.is_amount))).all():
        notes.append(f"Quantities that are no numbers: {sum(~readable):,}, first in row {readable.idxmin()}.")
    numbers = cells.read_column(pd.concat([by_row["cost"], quantity.where(readable, "")]), "numbers", choices)
    cost, units = np.split(numbers.to_numpy(float), 2)
    part = table["part"].groupby(table["part"].str.casefold()).transform("first")
    if len(others := table["part"][part != table["part"]].unique()):
        question = f"Names such as {cells.quoted(others[0])} differ only in letter case. What are they?"
        if choices.pick("spellings", question, ["one part", "different parts"], "one part") != "one part":
            part = table["part"]
    if "quantity" in table:
        is_sum = re.search("(?i)total|amount|value|spend|line|extended", choices.made["cost"].answer)
        if choices.pick("per", "What is each cost for?", PER, None if is_sum else PER[0]) == PER[1]:
            cost = cost / np.where(units == 0, np.nan, np.abs(units))
    return pd.DataFrame({"part": part, "month": month, "cost": cost, "quantity": units})
