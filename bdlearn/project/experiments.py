"""Change a few cells of `raw`, run `prepare` again, and see what else changes."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from bdlearn.project.features import MOST_CLASSES
from bdlearn.project.work import Mistake, Project, Unclear, column_or_index, fingerprints, holds, listed
from bdlearn.support.times import as_times


def refuse_learned_limits(
    project: Project, table: pd.DataFrame, in_test: np.ndarray, kept: list[Hashable]
) -> None:
    """Make the test rows extreme. A fixed limit still drops the other outliers, and a quantile lets them in."""
    raw = project.raw
    names = [name for name in raw[kept].select_dtypes("number") if name not in (project.time, project.group)]
    # A column that orders the rows is a clock, and lags cost its first values.
    names = [name for name in names if not table[name].is_monotonic_increasing]
    names = [name for name in names if project.test[name].min() < project.seen[name].max()]
    for end in ("max", "min"):
        limits = {name: sorted([table[name].agg(end), raw[name].agg(end)]) for name in names}
        dropped = {name: raw[name][~in_test].between(*limits[name], "neither").sum() for name in names}
        extreme = raw.copy()
        for name in (trimmed := [name for name in names if dropped[name] > 2]):
            extreme.loc[in_test, name] = raw[name].agg(end)
        after = project.prepared(extreme) if trimmed else table
        for name in trimmed:
            let_in = after[name].between(*limits[name], "neither").sum()
            if let_in > dropped[name] / 2 and holds(after, project.seen, [name]).all():
                raise Mistake(
                    "`prepare` drops outliers by a limit that it learns from the test rows. Use a fixed limit.",
                    f"With other values of {name!r} in the test rows, it keeps {let_in:,} rows that it dropped.",
                )


def doubt_features_made_from_target(project: Project, table: pd.DataFrame, position: int) -> None:
    """Nudge the target of one row of `raw`. The features of that same row must stay as they were."""
    raw, target, moved = project.raw, project.target, []
    if target in raw.select_dtypes("number") and raw[target].nunique() > MOST_CLASSES:
        values = raw[target].to_numpy(float, copy=True, na_value=np.nan)
        values[position] += np.nanstd(values) / 7
        nudged = raw.copy()
        nudged[target] = values
        row = project.prepared(nudged).loc[lambda rows: rows[target] == values[position]]
        moved = [name for name in project.columns if not holds(table, row, [name]).all()]
    if project.time is not None and not moved:
        moved = _windows_on_target(project, table, position)
    if moved:
        raise Unclear(
            "A feature is worked out from its own row's target, which is nearly always **target leakage**. "
            "For a mean of earlier rows, use `shift` before `rolling`.",
            f"Look at {listed(moved)}.",
        )


def _windows_on_target(project: Project, table: pd.DataFrame, position: int) -> list[Hashable]:
    """Features that move with the earliest target that a change reaches, whichever column the change is in."""
    raw, target, times = project.raw, project.target, column_or_index(table, project.time)
    if table[target].nunique() > MOST_CLASSES:
        numbers = [name for name in raw.select_dtypes("number") if name not in (project.time, project.group)]
        changes = ((name, raw[name].astype(float) * factor) for name in numbers for factor in (1.25, 0.8))
    elif target in raw and raw[target].nunique() <= MOST_CLASSES:
        changes = ((target, other) for other in raw[target].dropna().unique())
    else:
        return []
    suspects: list[Hashable] = []
    for source, values in changes:
        changed = raw.copy()
        column = raw[source].astype(float) if isinstance(values, pd.Series) else raw[source]
        changed[source] = column.mask(np.arange(len(raw)) == position, values)
        after = project.prepared(changed)
        if not column_or_index(after, project.time).equals(times):
            continue
        reached = np.flatnonzero(_differs(table, after, target))
        if len(reached):
            first = reached[as_times(times.iloc[reached]).argmin()]
            moves = {name: _differs(table, after, name) for name in suspects or project.columns}
            suspects = [name for name, rows in moves.items() if rows[first] and rows.sum() > 1]
            if not suspects:
                break
    return suspects


def _differs(one: pd.DataFrame, other: pd.DataFrame, name: Hashable) -> np.ndarray:
    if name not in one or name not in other:
        return np.zeros(len(one), bool)
    return fingerprints(one, [name]).to_numpy() != fingerprints(other, [name]).to_numpy()
