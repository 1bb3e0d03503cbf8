"""Features of a row that are made from the earlier rows of its group, and from nothing else."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from bdlearn.support.errors import BdlearnError

LONGEST_HISTORY = 62  # a history is packed into the bits of one integer


class GroupHistory(TransformerMixin, BaseEstimator):
    """Describe the past of each row's group, where `by` names the column or columns that make a group.

    The features are `count`, the number of earlier rows, and, if `outcome` names a column of 0s and 1s:

    - `previous`: the last outcome;
    - `share`: the mean outcome so far;
    - `share_std`: the standard deviation (ddof 1) of the values that this share has taken;
    - `history`: the last `length` outcomes as text, oldest first, or "none".

    Earlier means a smaller `time` or, with no `time`, higher up the table. Rows with the same time do not
    see each other, and later rows see them in table order. A row with a gap in its key or time has no past
    and is nobody's past. A row whose outcome is not yet known adds to `count` alone.

    `fit` learns nothing: the past comes from the table given to `transform`. So transform the whole log, and
    split it afterwards. The result has that table's index and order.
    """

    def __init__(
        self, by: str | Sequence[str], time: str | None = None, outcome: str | None = None, length: int = 4
    ) -> None:
        self.by = by
        self.time = time
        self.outcome = outcome
        self.length = length

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self._check(X)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        self._check(X)
        rows, groups, times = self._in_order(X)
        new_group = _changes(groups)
        group_start = _start_of_run(new_group)
        moment_start = _start_of_run(new_group | _changes(times))

        count = np.zeros(len(X), dtype=np.int64)
        count[rows] = moment_start - group_start
        if self.outcome is None:
            return pd.DataFrame({"count": count}, index=X.index)

        outcomes = X[self.outcome].to_numpy(dtype=float, na_value=np.nan)[rows]
        known = ~np.isnan(outcomes)
        states = _states(outcomes[known], groups[known], self.length)
        # Each row takes the state left by its group's last known outcome before its own moment.
        known_before = np.cumsum(known) - known
        has_past = known_before[moment_start] > known_before[group_start]
        source = np.full(len(X), -1)
        source[rows] = np.where(has_past, known_before[moment_start] - 1, -1)
        features = {
            name: pd.api.extensions.take(state, source, allow_fill=True) for name, state in states.items()
        }
        features["history"] = features["history"].fillna("none")
        return pd.DataFrame({"count": count} | features, index=X.index, copy=False)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        of_outcome = [] if self.outcome is None else ["previous", "share", "share_std", "history"]
        return np.array(["count", *of_outcome], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    @property
    def _keys(self) -> list[str]:
        return [self.by] if isinstance(self.by, str) else list(self.by)

    def _check(self, X: pd.DataFrame) -> None:
        for column in [*self._keys, self.time, self.outcome]:
            if column is not None and column not in getattr(X, "columns", ()):
                raise BdlearnError(f"GroupHistory needs a DataFrame with a column {column!r}.")
        if self.time is not None and X[self.time].dtype.kind not in "iufmM":
            raise BdlearnError(f"{self.time!r} must hold numbers or times. Convert it with `pd.to_datetime`.")
        if self.outcome is not None:
            outcomes = X[self.outcome].dropna()
            if not ((outcomes == 0) | (outcomes == 1)).all():
                raise BdlearnError(f"{self.outcome!r} must hold only 0, 1 or gaps.")
        if self.length not in range(1, LONGEST_HISTORY + 1):
            raise BdlearnError(f"`length` must be a whole number from 1 to {LONGEST_HISTORY}.")

    def _in_order(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, pd.Index]:
        """The positions of the usable rows, by group and then by time, with their groups and times."""
        groups = X.groupby(self._keys, sort=False).ngroup().to_numpy(dtype=np.int64, na_value=-1)
        times = pd.RangeIndex(len(X)) if self.time is None else pd.Index(X[self.time])
        rows = np.flatnonzero((groups >= 0) & times.notna())
        moments = times[rows]
        by_time = moments.argsort(kind="stable")
        # Sorting one integer that holds both the group and the rank in time is far quicker than a lexsort.
        sorted_groups, rank = np.divmod(
            np.sort(groups[rows[by_time]] * len(X) + np.arange(len(rows))), len(X)
        )
        order = by_time[rank]
        return rows[order], sorted_groups, moments[order]


def _changes(values: np.ndarray | pd.Index) -> np.ndarray:
    changes = np.ones(len(values), dtype=bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


def _start_of_run(is_start: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(np.arange(len(is_start)) * is_start)


def _states(outcomes: np.ndarray, groups: np.ndarray, length: int) -> dict[str, Any]:
    """What is known of a group just after each of its outcomes, which come sorted by group and time."""
    seen = np.arange(len(groups)) - _start_of_run(_changes(groups)) + 1
    by_group = pd.Series(outcomes).groupby(groups, sort=False)
    share = by_group.cumsum().to_numpy() / seen
    # Measured from the group's first share, a share that never moves has a spread of exactly 0.
    offset = share - share[np.arange(len(share)) - seen + 1]
    sums = pd.DataFrame({"plain": offset, "squared": offset**2}).groupby(groups, sort=False).cumsum()
    squares = (sums["squared"] - sums["plain"] ** 2 / seen).clip(lower=0).to_numpy()
    share_std = np.sqrt(squares / np.where(seen > 1, seen - 1, np.nan))
    history = _histories(outcomes.astype(np.int64), seen, length)
    return {"previous": outcomes, "share": share, "share_std": share_std, "history": history}


def _histories(outcomes: np.ndarray, seen: np.ndarray, length: int) -> Any:
    packed = 1 << np.minimum(seen, length)  # a leading 1 keeps "0" apart from "00"
    for back in range(length):
        packed |= (np.roll(outcomes, back) * (seen > back)) << back
    codes, patterns = pd.factorize(packed)
    return pd.array([f"{pattern:b}"[1:] for pattern in patterns], dtype="str").take(codes)
