"""Find the columns that say which row is which, such as firm and day. Altering those would upset honest code."""

from collections.abc import Hashable
from itertools import combinations

import numpy as np
import pandas as pd

from bdlearn.leaks.altering import hashable


def key_columns(table: pd.DataFrame, times: set[Hashable], held_out: np.ndarray | None) -> set[Hashable]:
    table = table.apply(hashable)
    times = times | {
        name for name, kind in table.dtypes.items() if kind.kind == "M" or isinstance(kind, pd.PeriodDtype)
    }
    keys, repeating = set(times), {}
    for name, values in table.items():
        if values.dtype.kind == "f" and (values.dropna() % 1 != 0).any():
            continue
        if values.dtype.kind in "iuf" and values.is_monotonic_increasing:
            keys.add(name)
        codes, levels = values.factorize()
        if len(levels) <= len(table) / 2:
            repeating[name] = len(levels)
            runs = np.count_nonzero(np.diff(codes)) + 1
            in_blocks = runs == len(levels) or runs < min(len(table) / 10, len(levels) ** 2)
            makes_the_split = held_out is not None and not np.isin(codes[held_out], codes[~held_out]).any()
            if in_blocks or makes_the_split:
                keys.add(name)
    # One of a pair that fills a grid may be a time, and a row that was given an earlier one would join the past.
    for first, second in combinations(repeating.keys() - times, 2):
        fills_a_grid = len(table) <= repeating[first] * repeating[second] <= 10 * len(table)
        if fills_a_grid and not table.duplicated([first, second]).any():
            keys |= {first, second}
    # What follows from a key is one too, as a month follows from its day.
    for key in keys & repeating.keys():
        others = [name for name in repeating if name not in keys]
        kinds = table.groupby(key, observed=True)[others].nunique()
        keys |= {name for name in others if kinds[name].max() <= 1}
    return keys
