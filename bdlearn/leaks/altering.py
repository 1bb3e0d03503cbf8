"""Copies of a table in which chosen cells hold other values."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdlearn.support.times import flags


def alter_rows(
    table: pd.DataFrame, rows: ArrayLike, rng: np.random.Generator, columns: Sequence[Hashable] | None = None
) -> pd.DataFrame:
    """A copy in which each cell of the rows marked True holds another of its column's values.

    So a 0/1 label is flipped and a category stays a category. Gaps and constant columns stay as they are.
    """
    altered = table.copy()
    for column in table.columns if columns is None else columns:
        codes, levels = _factorize(table[column])
        chosen = np.flatnonzero(np.asarray(rows) & (codes >= 0))
        if len(levels) > 1:
            others = (codes[chosen] + rng.integers(1, len(levels), len(chosen))) % len(levels)
            altered.iloc[chosen, table.columns.get_loc(column)] = levels[others]
    return altered


def hashable(values: pd.Series) -> pd.Series:
    """The column or, if it holds lists such as each document's tokens, its text. Only that can be counted."""
    if values.dtype == object and not all(map(pd.api.types.is_hashable, values)):
        return values.map(repr, na_action="ignore")
    return values


def _factorize(values: pd.Series) -> tuple[np.ndarray, Any]:
    if (countable := hashable(values)) is values:
        return values.factorize()
    firsts = countable.notna() & ~countable.duplicated()
    return countable.factorize()[0], values.to_numpy()[firsts]


def alter_future(table: pd.DataFrame, time: Hashable, now: Any, rng: np.random.Generator) -> pd.DataFrame:
    """A copy in which the rows after `now` keep their time and nothing else."""
    return alter_rows(table, flags(table[time] > now), rng, table.columns.drop(time))


def alter_label(table: pd.DataFrame, target: Hashable, row: int, rng: np.random.Generator) -> pd.DataFrame:
    """A copy in which one row, counted from 0, has another label."""
    return alter_rows(table, np.arange(len(table)) == row, rng, [target])


def stretch_rows(
    table: pd.DataFrame, rows: np.ndarray, columns: Sequence[Hashable], way: int
) -> pd.DataFrame:
    """A copy in which those rows' numbers lie above (`way` 1) or below (-1) all the others in their column."""
    altered = table.copy()
    for column in columns:
        values = table[column]
        if values.dtype.kind in "iuf" and values.nunique() > 2:
            if values.dtype.kind != "f":  # room to grow, and still whole numbers
                values = values.astype("Int64" if values.hasnans else "int64")
            finite = values[flags(values.abs() < np.inf)]
            altered[column] = values.mask(rows, values + way * 2 * (finite.max() - finite.min()))
    return altered
