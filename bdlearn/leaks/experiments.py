"""The altered tables that a leak cannot survive, and that are still sound input for honest code."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdlearn.leaks.altering import alter_label, alter_rows, stretch_rows
from bdlearn.support.times import flags

FUTURE, OWN_LABEL, HELD_OUT = "later rows", "a row's own label", "the held-out rows"
NOT_YET_KNOWN = "labels not yet known"
AIMED = 6  # for each trial, the most extra ones that are aimed at unusual rows


class Experiment(NamedTuple):
    cause: str
    table: pd.DataFrame
    watched: np.ndarray  # True for each row of the original table whose features must not move
    kept: np.ndarray | slice = slice(None)  # the rows of the original that are in `table`


def cut_off_the_future(
    table: pd.DataFrame, features: pd.DataFrame, times: pd.Series, trials: int, rng: np.random.Generator
) -> Iterator[Experiment]:
    """The table as it stood at some moment. No key changes, and no row moves."""
    moments = _moments(times)[:-1]
    usable = flags(times < times.max())
    by_time = times[usable].sort_values(kind="stable").index.to_numpy()
    unusual = [
        rows for frame in (table, features) for _, values in frame.items() for rows in _unusual(values)
    ]
    aimed = times.iloc[_aim(unusual, by_time, trials, rng)]
    for now in dict.fromkeys([moments[0], *_spread(moments, trials, rng), *aimed]):
        kept = ~flags(times > now)
        yield Experiment(FUTURE, table[kept], flags(times <= now), kept)


def with_all_rows(
    cut: Experiment, table: pd.DataFrame, columns: Sequence[Hashable], rng: np.random.Generator
) -> Experiment:
    """A weaker stand-in, for code that fails on the shorter table: the later rows stay, with other values."""
    later = np.ones(len(table), dtype=bool)
    later[cut.kept] = False
    return Experiment(FUTURE, alter_rows(table, later, rng, columns), cut.watched)


def alter_own_labels(
    table: pd.DataFrame, target: Hashable, trials: int, rng: np.random.Generator
) -> Iterator[Experiment]:
    labelled = rng.permutation(np.flatnonzero(table[target].notna()))
    gaps = [values.isna().to_numpy() for _, values in table.items()]
    for row in dict.fromkeys([*labelled[:trials], *_aim(gaps, labelled, trials, rng)]):
        yield Experiment(OWN_LABEL, alter_label(table, target, row, rng), np.arange(len(table)) == row)


def alter_unknown_labels(
    table: pd.DataFrame,
    target: Hashable,
    times: pd.Series,
    known: pd.Series,
    trials: int,
    rng: np.random.Generator,
) -> Iterator[Experiment]:
    for now in _spread(_moments(times[table[target].notna().to_numpy()]), 2 * trials, rng):
        past = flags(times <= now)
        unknown = past & ~flags((known <= now) & (times < now))
        yield Experiment(NOT_YET_KNOWN, alter_rows(table, _most_of(unknown, rng), rng, [target]), past)


def alter_held_out(
    table: pd.DataFrame,
    held_out: np.ndarray,
    columns: Sequence[Hashable],
    trials: int,
    rng: np.random.Generator,
) -> Iterator[Experiment]:
    numbers = [name for name in columns if table[name].dtype.kind in "iuf"]
    for trial in range(trials):
        # Every other trial spares the categories, in case the code needs them as they are.
        chosen = numbers if trial % 2 and numbers else columns
        yield Experiment(HELD_OUT, alter_rows(table, _most_of(held_out, rng), rng, chosen), ~held_out)
    if numbers:  # values from inside a column's range would seldom move its minimum or maximum
        for way in (1, -1):
            yield Experiment(HELD_OUT, stretch_rows(table, held_out, numbers, way), ~held_out)


def _moments(times: pd.Series) -> list:
    return times.dropna().drop_duplicates().sort_values().tolist()


def _spread(moments: list, count: int, rng: np.random.Generator) -> list:
    """One moment from each of `count` equal stretches."""
    stretches = np.array_split(np.arange(len(moments)), count)
    return [moments[rng.choice(stretch)] for stretch in stretches if len(stretch)]


def _unusual(values: pd.Series) -> Iterator[np.ndarray]:
    """The rows where a rare leak would show: gaps, rare events, and repeats among distinct numbers."""
    yield values.isna().to_numpy()
    if values.dtype.kind in "biuf" and values.notna().any():
        counts = values.value_counts()
        if counts.iloc[0] > len(values) / 2:
            yield flags(values != counts.index[0])
        elif len(counts) > len(values) / 2:  # such as -999 for a gap, or a value that was copied into one
            yield flags(values.duplicated(keep="last") & values.notna())


def _aim(kinds: list[np.ndarray], usable: np.ndarray, trials: int, rng: np.random.Generator) -> list[int]:
    """Up to three of the usable rows of each kind, the first among them. The kinds take turns."""
    members = [rows for kind in kinds if len(rows := usable[kind[usable]])]
    picks = [[rng.choice(rows), rows[0], rng.choice(rows)] for rows in members]
    in_turn = dict.fromkeys(row for turn in zip(*picks, strict=True) for row in turn)
    return list(in_turn)[: AIMED * trials]


def _most_of(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A different part each time: flipping every label of a balanced set would leave its mean alone."""
    return rows & (rng.random(len(rows)) < 0.8)
