"""No feature was made or picked with the help of the test rows."""

import inspect
from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd

from bdlearn.project.experiments import doubt_features_made_from_target, refuse_learned_limits
from bdlearn.project.features import MOST_CLASSES
from bdlearn.project.work import (
    AS_READ,
    Mistake,
    Project,
    Unclear,
    fingerprints,
    follows_index,
    holds,
    listed,
    signature,
)

IN_PIPELINE = "Put each step that learns (imputer, scaler, encoder, vectoriser, selection) in the pipeline."


def check_preparation(project: Project) -> None:
    """Run `prepare` without the test rows: the other rows must get the same features as before."""
    own_project, project = project, project.plus(prepare=partial(_with_dummies, project))
    raw, seen, test, columns = project.raw, project.seen, project.test, project.columns
    table = project.prepared(raw)
    if not holds(table, pd.concat([seen, test]), columns).all():
        _refuse_scaling_with_test(project)
        advice = f"Move each fixed rule, such as a ratio, into `prepare`. {IN_PIPELINE}"
        raise Unclear(f"The features were changed outside `prepare`, so they cannot be tested. {advice}")
    kept = [
        name for name in raw if name in test and name in seen and name in table and _is_kept(name, raw, table)
    ]
    telling = [[name] for name in kept if table[name].nunique() > len(table) / 2] or [kept]
    by_index = any(
        key and follows_index(table, raw, key) and follows_index(test, raw, key) for key in telling
    )
    in_test = raw.index.isin(test.index) if by_index else holds(test, raw, kept) & ~holds(seen, raw, kept)
    if in_test.sum() < len(test) / 2:
        raise Unclear("The test rows cannot be traced back to `raw`. Keep the index, or a column of ids.")
    if by_index:  # shared rows are a mistake of the split, and not of `prepare`
        seen = seen[~seen.index.isin(test.index)]
    refuse_learned_limits(project, table, in_test, kept)
    without = project.prepared(raw[~in_test])
    # `get_dummies` makes no column for a category that only the test rows have.
    columns = [name for name in columns if name in without or table[name].nunique() > 2]
    lost = seen[~holds(without, seen, columns)]
    vanished = len(table) - len(test) - len(without)
    if len(lost) and vanished > 0 and project.time is not None:
        # A target that looks ahead costs the last rows. So keep the test rows, and give them other numbers.
        numbers = raw.select_dtypes("number").columns.difference([project.time, project.group], sort=False)
        altered = raw.copy()
        altered[numbers] = raw[numbers].mul(np.where(in_test, 2, 1), axis=0)
        without, vanished = project.prepared(altered), 0
        lost = seen[~holds(without, seen, columns)]
    if len(lost) and vanished and not (by_index and lost.index.isin(without.index).any()):
        raise Unclear(
            "Without the test rows, `prepare` keeps other rows than before. Drop rows by fixed limits. "
            "If you take a sample, take it where you read `raw`."
        )
    if len(lost):
        moved = [name for name in columns if not holds(without, lost, [name]).all()]
        filled = [name for name in columns if name in raw and raw[name].hasnans and not seen[name].hasnans]
        raise Mistake(
            f"`prepare` learns from the test rows. {IN_PIPELINE}",
            f"Without the test rows, it gives {len(lost):,} other rows different features. "
            f"Look at {listed(moved or filled or columns)}.",
        )
    _refuse_changes_to_raw(project, in_test)
    _doubt_what_was_learned_elsewhere(own_project, table)
    doubt_features_made_from_target(project, table, np.flatnonzero(in_test)[in_test.sum() // 2])


def _with_dummies(project: Project, raw: pd.DataFrame) -> pd.DataFrame:
    """`prepare(raw)`, with any features that `get_dummies` made from it afterwards."""
    table = project.prepared(raw)
    absent = [str(name) for name in project.columns if name not in table]
    sources = [name for name in table if any(each.startswith(f"{name}_") for each in absent)]
    sources = [name for name in sources if table[name].nunique() <= len(absent) + 1]
    return pd.get_dummies(table, columns=sources).assign(**table[sources]) if sources else table


def _is_kept(name: Hashable, raw: pd.DataFrame, table: pd.DataFrame) -> bool:
    """Whether `prepare` leaves this column as it is, so that it helps to trace a row."""
    before, after = (fingerprints(each, [name]).value_counts() for each in (raw, table))
    return len(after) > 1 and bool((after <= before.reindex(after.index, fill_value=0)).all())


def _doubt_what_was_learned_elsewhere(project: Project, table: pd.DataFrame) -> None:
    """The experiment cannot see a value that was computed before `prepare` ran, or a choice made after it."""
    outside = inspect.getclosurevars(project.prepare) if inspect.isfunction(project.prepare) else None
    for name, value in ({**outside.globals, **outside.nonlocals} if outside else {}).items():
        is_fitted = hasattr(value, "transform") and hasattr(value, "fit") and not isinstance(value, type)
        if is_fitted or isinstance(value, np.floating | pd.Series) or value is project.raw:
            raise Unclear(
                f"`prepare` uses a value from outside, which may come from the test rows. {IN_PIPELINE}",
                f"It uses {name!r}.",
            )

    def strongest(rows: pd.DataFrame) -> set[Hashable]:
        target = rows[project.target]
        target = target if target.dtype.kind in "iuf" else target == table[project.target].iloc[0]
        numbers = rows.select_dtypes("number").drop(columns=project.target, errors="ignore")
        return set(numbers.corrwith(target.astype(float)).abs().nlargest(len(project.columns)).index)

    if strongest(table) == set(project.columns) not in (strongest(project.train), strongest(project.seen)):
        raise Unclear(
            "Your features are the strongest ones in the whole table, but not in the training set. If you "
            "selected them on the whole table, select them again on the training set."
        )


def _is_standard(values: pd.Series) -> bool:
    """A standardised column has a mean of exactly 0 on the rows that its scaler was fitted on."""
    spreads = [values.std(ddof=0), values.std(ddof=1)]
    return abs(values.mean()) < 1e-9 and bool(np.isclose(spreads, 1, rtol=0, atol=1e-9).any())


def _refuse_changes_to_raw(project: Project, in_test: np.ndarray) -> None:
    """A step that ran on `raw` itself cannot be run again, but scaling and filling leave marks."""
    as_read = project.raw.attrs.get(AS_READ)
    for name, column in project.raw.select_dtypes("floating").items():
        if name not in project.columns or column.nunique() < 3 or signature(column) in (as_read or ""):
            continue
        values = column.dropna().astype(float)
        counts, mean, median = values.value_counts(), values.mean(), values.median()
        # Scaling within each date or group also gives the test rows a mean of 0, and is fair.
        is_scaled = _is_standard(values) and abs(column[in_test].astype(float).mean()) > 1e-9
        is_mean = np.isclose(values, mean, rtol=1e-12, atol=0).sum() > 1 and mean != round(mean, 4)
        is_certain = is_scaled or (is_mean and not np.isclose(mean, median, rtol=1e-12, atol=0))
        is_halved = abs((values < median).sum() - (values > median).sum()) <= counts.iloc[1]
        is_median = median != 0 and counts.get(median, 0) > 3 * counts.iloc[1] and is_halved
        is_unit = values.min() == 0 and np.isclose(values.max(), 1) and counts[values.max()] == 1
        evidence = f"Look at {name!r}."
        if is_certain and as_read:
            raise Mistake(
                f"`raw` was scaled or filled with the help of the test rows. {IN_PIPELINE}", evidence
            )
        if is_certain or (len(counts) > MOST_CLASSES and (is_median or is_unit)):
            advice = f"If the file came so, say so in your report. {IN_PIPELINE}"
            raise Unclear(f"`raw` seems to have been scaled or filled as a whole. {advice}", evidence)


def _refuse_scaling_with_test(project: Project) -> None:
    for name in project.test[project.columns].select_dtypes("floating"):
        if name in project.raw and project.raw[name].dtype.kind == "f" and _is_standard(project.raw[name]):
            continue  # it came so
        if _is_standard(project.test[name]) or _is_standard(
            pd.concat([project.seen[name], project.test[name]])
        ):
            raise Mistake(
                f"A scaler was fitted on the test rows. {IN_PIPELINE}",
                f"{name!r} has a mean of 0 and a standard deviation of 1 on rows that include them.",
            )
