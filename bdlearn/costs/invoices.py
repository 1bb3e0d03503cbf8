"""From invoice lines to one cost for each part and month."""

from collections import defaultdict

import pandas as pd

LOOK_BACK = 100  # invoices at one price that a credit note is tried against


def by_month(lines: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The costs, averaged by quantity, and the reason for each line that has no part in them."""
    lines, why = _without_credits(lines)
    paid = (lines["cost"] > 0) & (lines["quantity"] != 0)
    idle = lines["cost"].isna() | (~paid & paid.groupby([lines["part"], lines["month"]]).transform("any"))
    why |= dict.fromkeys(lines.index[idle], "nothing was paid, or for no quantity")
    lines, keys = lines[~idle], ["part", "month"]
    if repeated := lines.duplicated(keys).sum():
        notes.append(f"Rows that repeat a part and month: {repeated:,}, averaged by quantity if given.")
        counted = (lines["quantity"] > 0).groupby([lines["part"], lines["month"]]).transform("all")
        weight = lines["quantity"].where(counted, 1)
        sums = lines.assign(cost=lines["cost"] * weight, weight=weight).groupby(keys).sum(min_count=1)
        lines = sums.assign(cost=sums["cost"] / sums["weight"]).drop(columns="weight").reset_index()
    if lines["quantity"].isna().all():
        lines = lines.drop(columns="quantity")
    return lines.sort_values(keys, ignore_index=True), pd.Series(why, dtype=object)


def _without_credits(lines: pd.DataFrame) -> tuple[pd.DataFrame, dict[int, str]]:
    """A credit note takes its units off the latest invoice at its price, first trying those of its size."""
    lines = lines.assign(credit=(lines["cost"] < 0) | (lines["quantity"] < 0))
    units = lines["quantity"].abs().fillna(1).to_dict()
    earlier: dict[tuple[str, float], list[int]] = defaultdict(list)
    why = {}
    for line in lines.sort_values(["month", "credit"]).itertuples():
        invoices, size = earlier[line.part, round(abs(line.cost), 6)], units[line.Index]
        if not line.credit:
            invoices.append(line.Index)
        elif large_enough := [index for index in reversed(invoices[-LOOK_BACK:]) if units[index] >= size]:
            invoice = min(large_enough, key=lambda index: units[index] != size)
            units[invoice] -= size
            why[line.Index] = "a credit note, taken off its invoice"
            if not units[invoice]:
                why[invoice] = "an invoice that was reversed"
        else:
            why[line.Index] = "a credit note that matches no invoice"
    left = pd.Series(units).where(lines["quantity"].notna())
    return lines.assign(quantity=left).drop(index=list(why), columns="credit"), why
