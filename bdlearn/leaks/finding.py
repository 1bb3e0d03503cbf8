"""Choose the experiments that a request calls for, and report what they moved."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdlearn.leaks import experiments
from bdlearn.leaks.comparing import Moves
from bdlearn.leaks.experiments import FUTURE, HELD_OUT, NOT_YET_KNOWN, OWN_LABEL, Experiment
from bdlearn.leaks.keys import key_columns
from bdlearn.leaks.running import FeatureCode
from bdlearn.support.errors import BdlearnError
from bdlearn.support.times import flags, label_times, row_times


@dataclass(frozen=True)
class LeakReport:
    """For each thing altered, the columns that moved and their largest move (NaN if it has no size)."""

    moved: dict[str, Moves]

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
        assumes_no_delay = {OWN_LABEL, FUTURE} <= self.moved.keys() and NOT_YET_KNOWN not in self.moved
        if self.passed and assumes_no_delay:
            lines.append(
                "This takes each label as known by the next row. If it is not, give `delay` or `known_at`."
            )
        return "\n".join(lines)


def find_leaks(
    make_features: Callable[[pd.DataFrame], Any],
    table: pd.DataFrame,
    *,
    time: Hashable | None = None,
    target: Hashable | None = None,
    delay: Any = None,
    known_at: Hashable | None = None,
    held_out: ArrayLike | None = None,
    trials: int = 5,
    random_state: int | None = 0,
) -> LeakReport:
    """Run `make_features(table)`, which gives one row of features for each row, on altered copies of `table`.

    Each of these arguments switches on one test:

    - `time`, a column: the features of a row must not move when later rows are taken away;
    - `target`, a column: they must not move when that row's own label changes;
    - `delay`, how long after `time` a label is known, or `known_at`, a column that says when: they must not
      move when labels that were not yet known change;
    - `held_out`, True or False for each row: the other rows' features must not move when those rows change.

    If `make_features` sorts the rows, it must keep their index or return their key columns.
    A move proves that the code reads what was altered. No move is evidence, not proof.
    """
    _check_request(table, time, target, held_out, trials)
    comes_later = delay is not None or known_at is not None
    if comes_later and target is None:
        raise BdlearnError("`delay` and `known_at` describe the label, so name it with `target`.")
    known = label_times(table, time, delay, known_at) if comes_later else None
    code, rng = FeatureCode(make_features, table), np.random.default_rng(random_state)
    marks = None if held_out is None else np.asarray(held_out)

    @cache
    def free_columns() -> list[Hashable]:
        keys = key_columns(table, {time, known_at}, marks) - {target}
        return [name for name in table.columns if name not in keys]

    def with_all_rows(cut: Experiment) -> Experiment:
        measures = [name for name in free_columns() if name == target or table[name].dtype.kind == "f"]
        return experiments.with_all_rows(cut, table, measures or free_columns(), rng)

    moved = {}
    if time is not None:
        times = row_times(table, time)
        cuts = experiments.cut_off_the_future(table, code.features, times, trials, rng)
        moved[FUTURE] = _try(code, cuts, instead=with_all_rows)
        code.refuse_lost_order(moved[FUTURE], flags(times.rank(method="dense") <= times.nunique() / 2))
    if target is not None:
        moved[OWN_LABEL] = _try(code, experiments.alter_own_labels(table, target, trials, rng))
    if known is not None:
        moved[NOT_YET_KNOWN] = _try(
            code, experiments.alter_unknown_labels(table, target, times, known, trials, rng)
        )
    if marks is not None:
        if not (columns := free_columns()):
            raise BdlearnError(
                "Every column looks like a key or a time, so the held-out rows cannot be altered."
            )
        moved[HELD_OUT] = _try(code, experiments.alter_held_out(table, marks, columns, trials, rng))
    return LeakReport(moved)


def _try(
    code: FeatureCode,
    planned: Iterable[Experiment],
    instead: Callable[[Experiment], Experiment] | None = None,
) -> Moves:
    """Honest code may fail on some altered tables, such as a very short one. It must run on a fair share."""
    found: Moves = {}
    runs, failures = 0, []
    for experiment in planned:
        try:
            try:
                moves = code.moved_by(experiment)
            except Exception:
                if instead is None:
                    raise
                moves = code.moved_by(instead(experiment))
        except Exception as error:
            failures.append(error)
            continue
        runs += 1
        found |= {name: float(np.fmax(size, found.get(name, np.nan))) for name, size in moves.items()}
    if not found and len(failures) > 2 * runs:
        raise BdlearnError(
            f"Nothing can be said: with {experiment.cause} altered, the function fails with {failures[-1]!r}"
        ) from failures[-1]
    return found


def _check_request(table: pd.DataFrame, time: Any, target: Any, held_out: Any, trials: int) -> None:
    if trials < 1 or (time is None and target is None and held_out is None):
        raise BdlearnError("Nothing to test: give `time`, `target` or `held_out`, and one trial or more.")
    if not table.index.is_unique:
        raise BdlearnError("Rows are matched by their index, and some share one. Call `reset_index()` first.")
    if target is not None and target not in table:
        raise BdlearnError(f"The table has no column {target!r}.")
    for name in (time, target):
        if name is not None and (row_times(table, name) if name == time else table[name]).nunique() < 2:
            raise BdlearnError(f"The test needs two or more different values in {name!r}.")
    if held_out is not None:
        marks = np.asarray(held_out)
        if marks.dtype != bool or marks.shape != (len(table),) or marks.all() or not marks.any():
            raise BdlearnError("`held_out` must be True or False for each row, with some of each.")
