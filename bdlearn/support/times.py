"""When each row of a table happened, and when its label became known."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from bdlearn.support.errors import BdlearnError


def as_times(values: pd.Series) -> pd.Series:
    """Values whose order is that of time. Text must be year first, as 03/04/2025 has two readings."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.cat.codes.where(values.notna()) if values.cat.ordered else values.astype(object)
    values = values.infer_objects()
    if values.dtype.kind in "iufmM" or isinstance(values.dtype, pd.PeriodDtype):
        return values
    try:
        return pd.to_datetime(values, format="ISO8601")
    except (TypeError, ValueError):
        raise BdlearnError(
            f"{values.name!r} must hold numbers or times. Convert it with `pd.to_datetime`."
        ) from None


def row_times(table: pd.DataFrame, time: Hashable) -> pd.Series:
    """The times in a column or a level of the index, numbered from 0."""
    if time in table:
        return as_times(table[time].reset_index(drop=True))
    if time in table.index.names:
        return as_times(pd.Series(table.index.get_level_values(table.index.names.index(time))))
    raise BdlearnError(f"The table has no column {time!r}.")


def label_times(table: pd.DataFrame, time: Hashable, delay: Any, known_at: Hashable) -> pd.Series:
    """When each row's label became known: `delay` after its time, or at the time in the column `known_at`."""
    if time is None or (delay is None) == (known_at is None):
        raise BdlearnError(
            "For a label that is known only later, give `time` and one of `delay` and `known_at`."
        )
    times = row_times(table, time)
    try:
        if known_at is None:
            known = times + (pd.Timedelta(delay) if isinstance(delay, str) else delay)
        else:
            known = row_times(table, known_at)
        too_early = (known < times).any()
    except BdlearnError:
        raise
    except (TypeError, ValueError):
        raise BdlearnError(
            f"{known_at!r} must hold the same kind of time as {time!r}."
            if delay is None
            else f"{delay!r} cannot be added to {time!r}. Numbers take a number, and dates take a length of "
            'time such as "90D" or `pd.DateOffset(months=12)`.'
        ) from None
    if too_early:
        raise BdlearnError(
            f"Some labels would be known before their own {time!r}. Check `delay` or `known_at`."
        )
    return known


def flags(comparison: pd.Series) -> Any:
    """A comparison as an array, in which a gap is False."""
    return comparison.to_numpy(dtype=bool, na_value=False)
