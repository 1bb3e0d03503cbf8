"""Right values in the wrong places. Each function returns the spoilt result, or None where it would do no harm."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking.comparing.comparison import Comparison

Spoiler = Callable[[Any, Sequence[Any]], Any]  # of a result and the inputs that it came from


def _rows_moved(result: Any, inputs: Sequence[Any]) -> Any:
    if isinstance(result, dict) and _differ(values := list(result.values()), values[1:] + values[:1]):
        return dict(zip(result, values[1:] + values[:1], strict=True))
    if isinstance(result, pd.Series | pd.DataFrame) and _has_row_labels(result, inputs):
        moved = result.iloc[np.roll(np.arange(len(result)), 1)].set_axis(result.index)
        return moved if _differ(result.to_numpy().tolist(), moved.to_numpy().tolist()) else None
    return None


def _has_row_labels(table: pd.Series | pd.DataFrame, inputs: Sequence[Any]) -> bool:
    """Whether the index says whose each row is. Row numbers do if they are an input's and no column does."""
    if table.index.dtype.kind != "i" or table.index.name is not None:
        return True
    columns = [column for _, column in table.items()] if isinstance(table, pd.DataFrame) else []
    # As text, since a column may hold lists.
    if any(column.dtype.kind != "f" and column.map(repr).is_unique for column in columns):
        return False
    return any(
        isinstance(given, pd.Series | pd.DataFrame) and given.index.equals(table.index) for given in inputs
    )


def _column_moved(result: Any, inputs: Sequence[Any]) -> Any:
    if not isinstance(result, pd.DataFrame) or result.shape[1] < 2:
        return None
    moved = result.copy()
    moved.isetitem(result.shape[1] - 1, np.roll(result.iloc[:, -1].to_numpy(), 1))
    before, after = (sorted(table.to_numpy().tolist(), key=repr) for table in (result, moved))
    return moved if _differ(before, after) else None


def _columns_swapped(result: Any, inputs: Sequence[Any]) -> Any:
    if not isinstance(result, pd.DataFrame) or result.shape[1] < 2:
        return None
    *rest, one, other = result.columns
    differ = _differ(*(sorted(result.iloc[:, place], key=repr) for place in (-2, -1)))
    return result.set_axis([*rest, other, one], axis="columns") if differ else None


def _differ(one: list[Any], other: list[Any]) -> bool:
    return Comparison(tolerance=0.05)(one, other) is not None


def _in_each_part(spoil: Spoiler) -> Spoiler:
    def spoil_parts(result: Any, inputs: Sequence[Any]) -> Any:
        if not isinstance(result, tuple):
            return spoil(result, inputs)
        spoilt = [spoil(part, inputs) for part in result]
        if all(part is None for part in spoilt):
            return None
        return tuple(old if new is None else new for old, new in zip(result, spoilt, strict=True))

    return spoil_parts


SPOILERS: dict[str, Spoiler] = {
    "values moved to the next label": _in_each_part(_rows_moved),
    "the last column moved down a row": _in_each_part(_column_moved),
    "the last two columns' names swapped": _in_each_part(_columns_swapped),
}
