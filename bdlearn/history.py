"""Features of a row that are made from the earlier rows of its group, and from nothing else."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from bdlearn.support.errors import BdlearnError
from bdlearn.support.times import label_times, row_times

LONGEST_HISTORY = 62  # a history is packed into the bits of one integer
NO_PAST = {"history": "none"}  # the other features are left as gaps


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

    An outcome is taken as known straight after its row. If it comes later, as a loan's default does, give
    `delay`, how long after `time`, or `known_at`, a column that says when. Outcomes then count from that
    moment on, in the order in which they became known.

    `fit` learns nothing: the past comes from the table given to `transform`. So transform the whole log, and
    split it afterwards. The result has that table's index and order.
    """

    def __init__(
        self,
        by: str | Sequence[str],
        time: str | None = None,
        outcome: str | None = None,
        length: int = 4,
        *,
        delay: Any = None,
        known_at: str | None = None,
    ) -> None:
        self.by = by
        self.time = time
        self.outcome = outcome
        self.length = length
        self.delay = delay
        self.known_at = known_at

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
        if self.delay is None and self.known_at is None:
            learnt = np.flatnonzero(known)
            # Each row takes the state left by its group's last known outcome before its own moment.
            last = (np.cumsum(known) - known)[moment_start] - 1
        else:
            known_times = pd.Index(label_times(X, self.time, self.delay, self.known_at))[rows]
            learnt, last = _as_learnt(groups, times, known_times, known & known_times.notna())
        states = _states(outcomes[learnt], groups[learnt], self.length)
        source = np.full(len(X), -1)
        source[rows] = np.where(np.append(groups[learnt], -1)[last] == groups, last, -1)
        features = {
            name: pd.Series(state, copy=False).array.take(
                source, allow_fill=True, fill_value=NO_PAST.get(name)
            )
            for name, state in states.items()
        }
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
        for column in [*self._keys, self.time, self.outcome, self.known_at]:
            if column is not None and column not in getattr(X, "columns", ()):
                raise BdlearnError(f"GroupHistory needs a DataFrame with a column {column!r}.")
        if self.outcome is not None:
            outcomes = X[self.outcome].dropna()
            if not ((outcomes == 0) | (outcomes == 1)).all():
                raise BdlearnError(f"{self.outcome!r} must hold only 0, 1 or gaps.")
        if self.length not in range(1, LONGEST_HISTORY + 1):
            raise BdlearnError(f"`length` must be a whole number from 1 to {LONGEST_HISTORY}.")

    def _in_order(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, pd.Index]:
        """The positions of the usable rows, by group and then by time, with their groups and times."""
        by_keys = X.groupby(self._keys, sort=False, observed=True)
        groups = by_keys.ngroup().to_numpy(dtype=np.int64, na_value=-1)
        times = pd.RangeIndex(len(X)) if self.time is None else pd.Index(row_times(X, self.time))
        rows = np.flatnonzero((groups >= 0) & times.notna())
        moments = times[rows]
        by_time = moments.argsort(kind="stable")
        # Sorting one integer that holds both the group and the rank in time is far quicker than a lexsort.
        packed = groups[rows[by_time]] * len(X) + np.arange(len(rows))
        sorted_groups, rank = np.divmod(np.sort(packed), len(X))
        order = by_time[rank]
        return rows[order], sorted_groups, moments[order]


def _changes(values: np.ndarray | pd.Index) -> np.ndarray:
    changes = np.ones(len(values), dtype=bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


def _start_of_run(is_start: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(np.where(is_start, np.arange(len(is_start)), 0))


def _as_learnt(
    groups: np.ndarray, times: pd.Index, known_times: pd.Index, usable: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The usable rows by group and by when they became known, and the last of them that each row can see."""
    ranks, moments = times.append(known_times).factorize(sort=True)
    asked, answered = 2 * (groups * len(moments) + ranks.reshape(2, -1))
    answered[answered == asked] += 1  # known at once is still too late for the rows of that same moment
    learnt = np.flatnonzero(usable)[np.argsort(answered[usable], kind="stable")]
    return learnt, np.searchsorted(answered[learnt], asked, side="right") - 1


def _states(outcomes: np.ndarray, groups: np.ndarray, length: int) -> dict[str, Any]:
    """What is known of a group just after each of its outcomes, which come sorted by group and as learnt."""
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
        packed |= np.where(seen > back, np.roll(outcomes, back), 0) << back
    codes, patterns = pd.factorize(packed)
    return pd.Series([f"{pattern:b}"[1:] for pattern in patterns], dtype="str").array.take(codes)
