"""Which rows of a table of costs a screening can use."""

from typing import Any

import numpy as np
import pandas as pd

from bdlearn.support.errors import BdlearnError

MAX_MONTHS = 120
TOO_OLD = f"over {MAX_MONTHS} months old"
THIN = 1 / 4  # of the usual number of costs a month


def in_scope(costs: pd.DataFrame, until: Any = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The usable rows up to the month `until`, in plain dtypes, and the other rows with `why`."""
    costs = _plain(costs)
    nameless = costs["part"].isna() | (costs["part"].astype(str).str.strip() == "")
    end = last_month(costs[~nameless]) if until is None else pd.Period(until, "M").to_timestamp()
    reasons = {
        "no part's name": nameless,
        "no month": costs["month"].isna(),
        f"dated after {end:%B %Y}": costs["month"] > end,
        TOO_OLD: costs["month"] <= end - pd.DateOffset(months=MAX_MONTHS),
    }
    why = np.select(list(reasons.values()), list(reasons), "")
    kept = costs[why == ""]
    if kept.empty or kept.duplicated(["part", "month"]).any():
        raise BdlearnError("The table needs some costs, and at most one row for each part and month.")
    return kept, costs.assign(why=why)[why != ""]


def last_month(costs: pd.DataFrame) -> pd.Timestamp:
    """The last month in which anything was paid, unless a gap and then very few costs mark it as a stray.

    The review covers the last months, so one mistyped year would otherwise leave every other cost out of it.
    """
    counts = costs.loc[costs["cost"] > 0, "month"].value_counts().sort_index()
    if counts.empty:
        raise BdlearnError("The table needs some costs above zero, each with a part and a month.")
    gaps = pd.Series(counts.index.year * 12 + counts.index.month, counts.index).diff().shift(-1)
    later, usual = counts.sum() - counts.cumsum(), counts.tail(12).median()
    strays_follow = (gaps > 1) & (later <= usual) & (later / gaps < THIN * usual / gaps.median())
    return strays_follow.idxmax() if strays_follow.any() else counts.index[-1]


def _plain(costs: pd.DataFrame) -> pd.DataFrame:
    if missing := [name for name in ("part", "month", "cost") if name not in costs]:
        raise BdlearnError(f"The table needs the columns part, month and cost, and has no {missing[0]}.")
    costs = costs.filter(["part", "month", "cost", "quantity"]).reset_index(drop=True)
    for name in costs:
        column = costs[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object).infer_objects()
        try:
            if isinstance(column.dtype, pd.PeriodDtype):
                column = column.dt.to_timestamp()
            if name == "month":
                dates = pd.DatetimeIndex(pd.to_datetime(column)).tz_localize(None)
                column = dates.to_period("M").to_timestamp()
            elif name != "part" and column.dtype != np.int64:
                column = pd.to_numeric(column).astype(float)
        except (TypeError, ValueError) as error:
            raise BdlearnError(f"The column {name} cannot be read: {error}") from None
        costs[name] = column
    return costs
