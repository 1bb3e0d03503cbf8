"""Test feature code for leaks: alter what it must not use, run it again, and see which columns move."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdlearn.support.errors import BdlearnError

FUTURE, OWN_LABEL, HELD_OUT = "later rows", "a row's own label", "the held-out rows"


def alter_rows(
    table: pd.DataFrame, rows: ArrayLike, rng: np.random.Generator, columns: Sequence[Hashable] | None = None
) -> pd.DataFrame:
    """A copy in which each cell of the rows marked True holds another of its column's values.

    So a 0/1 label is flipped and a category stays a category. Gaps and constant columns stay as they are.
    """
    altered = table.copy()
    for column in table.columns if columns is None else columns:
        codes, levels = table[column].factorize()
        chosen = np.flatnonzero(np.asarray(rows) & (codes >= 0))
        if len(levels) > 1:
            others = (codes[chosen] + rng.integers(1, len(levels), len(chosen))) % len(levels)
            altered.iloc[chosen, table.columns.get_loc(column)] = levels[others]
    return altered


def alter_future(table: pd.DataFrame, time: Hashable, now: Any, rng: np.random.Generator) -> pd.DataFrame:
    """A copy in which the rows after `now` keep their time and nothing else."""
    return alter_rows(table, _flags(table[time] > now), rng, table.columns.drop(time))


def alter_label(table: pd.DataFrame, target: Hashable, row: int, rng: np.random.Generator) -> pd.DataFrame:
    """A copy in which one row, counted from 0, has another label."""
    return alter_rows(table, np.arange(len(table)) == row, rng, [target])


@dataclass(frozen=True)
class LeakReport:
    """For each thing altered, the columns that moved and their largest move (NaN if it has no size)."""

    moved: dict[str, dict[Hashable, float]]

    @property
    def passed(self) -> bool:
        return not any(self.moved.values())

    def __repr__(self) -> str:
        lines = []
        for cause, columns in self.moved.items():
            moves = [
                str(name) if np.isnan(size) else f"{name} (by up to {size:.2g})"
                for name, size in columns.items()
            ]
            start = "LEAK. Altering" if moves else "Altering"
            lines.append(f"{start} {cause} moved {', '.join(moves) or 'nothing'}.")
        return "\n".join(lines)


def find_leaks(
    make_features: Callable[[pd.DataFrame], Any],
    table: pd.DataFrame,
    *,
    time: Hashable | None = None,
    target: Hashable | None = None,
    held_out: ArrayLike | None = None,
    trials: int = 5,
    random_state: int | None = 0,
) -> LeakReport:
    """Run `make_features(table)`, which gives one row of features for each row, on altered copies of `table`.

    Each of these arguments switches on one test:

    - `time`, a column: the features of a row must not move when later rows change;
    - `target`, a column: they must not move when that row's own label changes;
    - `held_out`, True or False for each row: the other rows' features must not move when those rows change.

    If `make_features` sorts the rows, it must keep their index.
    A move proves that the code reads what was altered. No move in `trials` tries is evidence, not proof.
    """
    _check_request(table, time, target, held_out, trials)
    before = _features(make_features, table)
    if unsteady := _moves(before, _features(make_features, table)):
        raise BdlearnError(
            f"{list(unsteady)} changed between two runs on the same rows. Fix the random seed."
        )

    rng = np.random.default_rng(random_state)
    moved: dict[str, dict[Hashable, float]] = {}
    for cause, altered, were, are in _experiments(table, time, target, held_out, trials, rng):
        found = moved.setdefault(cause, {})
        for column, size in _moves(before[were], _features(make_features, altered)[are]).items():
            found[column] = float(np.fmax(size, found.get(column, np.nan)))
    return LeakReport(moved)


def _check_request(table: pd.DataFrame, time: Any, target: Any, held_out: Any, trials: int) -> None:
    if trials < 1 or (time is None and target is None and held_out is None):
        raise BdlearnError("Nothing to test: give `time`, `target` or `held_out`, and one trial or more.")
    if not table.index.is_unique:
        raise BdlearnError("Rows are matched by their index, and some share one. Call `reset_index()` first.")
    for column in (name for name in (time, target) if name is not None):
        if column not in table:
            raise BdlearnError(f"The table has no column {column!r}.")
        if table[column].nunique() < 2:
            raise BdlearnError(f"The test needs two or more different values in {column!r}.")
    if held_out is not None:
        marks = np.asarray(held_out)
        if marks.dtype != bool or marks.shape != (len(table),) or marks.all() or not marks.any():
            raise BdlearnError("`held_out` must be True or False for each row, with some of each.")


def _experiments(
    table: pd.DataFrame, time: Any, target: Any, held_out: Any, trials: int, rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame, np.ndarray, np.ndarray]]:
    """What is altered, the altered table, and where the rows to watch are: in `table`, and in the copy."""
    if time is not None:
        moments = table[time].dropna().drop_duplicates().sort_values().iloc[:-1]
        for now in moments.sample(min(trials, len(moments)), random_state=rng):
            # The future goes to the bottom. In a table sorted by firm, a later row that was given another
            # firm's name could otherwise sit above that firm's past, and a sound `shift` would read it.
            past = _flags(table[time] <= now)
            order = np.argsort(~past, kind="stable")
            yield (
                FUTURE,
                alter_future(table.iloc[order].set_axis(table.index), time, now, rng),
                past,
                past[order],
            )
    if target is not None:
        for row in rng.permutation(np.flatnonzero(table[target].notna()))[:trials]:
            own = np.arange(len(table)) == row
            yield OWN_LABEL, alter_label(table, target, row, rng), own, own
    if held_out is not None:
        columns = table.columns
        if time is not None and not table[time].is_monotonic_increasing:
            # These rows must stay in place, so for the same reason spare whatever may be a key.
            columns = [name for name in columns if name == target or table[name].dtype.kind == "f"]
        kept = ~np.asarray(held_out)
        for _ in range(trials):
            # A different part each time: flipping every label of a balanced set would leave its mean alone.
            part = ~kept & (rng.random(len(table)) < 0.8)
            yield (
                HELD_OUT,
                alter_rows(table, part, rng, [name for name in columns if name != time]),
                kept,
                kept,
            )


def _flags(comparison: pd.Series) -> np.ndarray:
    return comparison.to_numpy(dtype=bool, na_value=False)


def _features(make_features: Callable[[pd.DataFrame], Any], table: pd.DataFrame) -> pd.DataFrame:
    result = make_features(table.copy())
    if np.ndim(result) == 0 or np.shape(result)[0] != len(table):
        raise BdlearnError(
            f"The function must return one row of features for each of the {len(table):,} rows."
        )
    features = pd.DataFrame(result)
    if not features.columns.is_unique:
        raise BdlearnError("Two of the features share a name. Give each its own.")
    # The function may have sorted the rows. If it kept their labels, they can be put back.
    labelled = isinstance(result, pd.Series | pd.DataFrame) and table.index.isin(features.index).all()
    return features.loc[table.index] if labelled else features


def _moves(before: pd.DataFrame, after: pd.DataFrame) -> dict[Hashable, float]:
    moves = dict.fromkeys(before.columns.symmetric_difference(after.columns, sort=False), np.nan)
    for column in before.columns.intersection(after.columns):
        pair = before[column], after[column]
        if all(map(pd.api.types.is_numeric_dtype, pair)):
            old, new = (values.to_numpy(dtype=float, na_value=np.nan) for values in pair)
            differs = ~np.isclose(old, new, rtol=1e-9, atol=1e-12, equal_nan=True)
            if differs.any():
                moves[column] = np.fmax.reduce(np.abs(new[differs] - old[differs]))
        elif not np.array_equal(*(values.astype(object).to_numpy(na_value=None) for values in pair)):
            moves[column] = np.nan
    return moves
