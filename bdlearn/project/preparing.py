"""No feature was made or picked with the help of the test rows."""

import inspect
from collections.abc import Hashable

import numpy as np
import pandas as pd

from bdlearn.project.features import MOST_CLASSES
from bdlearn.project.work import Mistake, Project, Unclear, fingerprints, follows_index, listed

IN_PIPELINE = "Put each step that learns (imputer, scaler, encoder, vectoriser, selection) in the pipeline."


def check_preparation(project: Project) -> None:
    """Run `prepare` without the test rows: the other rows must get the same features as before."""
    raw, seen, test, columns = project.raw, project.seen, project.test, project.columns
    table = project.prepared(raw)
    if not _holds(table, pd.concat([seen, test]), columns).all():
        _refuse_scaling_with_test(project)
        advice = f"Move each fixed rule, such as a ratio, into `prepare`. {IN_PIPELINE}"
        raise Unclear(f"The features were changed outside `prepare`, so they cannot be tested. {advice}")
    kept = [name for name in raw if name in test and name in table and _is_kept(name, raw, table)]
    telling = [[name] for name in kept if table[name].nunique() > len(table) / 2] or [kept]
    by_index = any(
        key and follows_index(table, raw, key) and follows_index(test, raw, key) for key in telling
    )
    in_test = raw.index.isin(test.index) if by_index else _holds(test, raw, kept) & ~_holds(seen, raw, kept)
    if in_test.sum() < len(test) / 2:
        raise Unclear("The test rows cannot be traced back to `raw`. Keep the index, or a column of ids.")
    if by_index:  # shared rows are a mistake of the split, and not of `prepare`
        seen = seen[~seen.index.isin(test.index)]
    without = project.prepared(raw[~in_test])
    # `get_dummies` makes no column for a category that only the test rows have.
    columns = [name for name in columns if name in without or table[name].nunique() > 2]
    lost = seen[~_holds(without, seen, columns)]
    vanished = len(table) - len(test) - len(without)
    if len(lost) and vanished > 0 and project.time is not None:
        # A target that looks ahead costs the last rows. So keep the test rows, and give them other numbers.
        numbers = raw.select_dtypes("number").columns.difference([project.time, project.group], sort=False)
        altered = raw.copy()
        altered[numbers] = raw[numbers].mul(np.where(in_test, 2, 1), axis=0)
        without, vanished = project.prepared(altered), 0
        lost = seen[~_holds(without, seen, columns)]
    if len(lost) and vanished and not (by_index and lost.index.isin(without.index).any()):
        raise Unclear(
            "Without the test rows, `prepare` keeps other rows than before. Drop rows by fixed limits. "
            "If you take a sample, take it where you read `raw`."
        )
    if len(lost):
        moved = [name for name in columns if not _holds(without, lost, [name]).all()]
        filled = [name for name in columns if name in raw and raw[name].hasnans and not seen[name].hasnans]
        raise Mistake(
            f"`prepare` learns from the test rows. {IN_PIPELINE}",
            f"Without the test rows, it gives {len(lost):,} other rows different features. "
            f"Look at {listed(moved or filled or columns)}.",
        )
    _doubt_what_was_learned_elsewhere(project, table)
    _doubt_features_made_from_target(project, table, np.flatnonzero(in_test)[in_test.sum() // 2])


def _doubt_features_made_from_target(project: Project, table: pd.DataFrame, position: int) -> None:
    """Nudge the target of one row of `raw`. The features of that same row must stay as they were."""
    target = project.target
    if target not in project.raw.select_dtypes("number") or project.raw[target].nunique() <= MOST_CLASSES:
        return
    values = project.raw[target].to_numpy(float, copy=True, na_value=np.nan)
    values[position] += np.nanstd(values) / 7
    nudged = project.raw.copy()
    nudged[target] = values
    row = project.prepared(nudged).loc[lambda rows: rows[target] == values[position]]
    if moved := [name for name in project.columns if not _holds(table, row, [name]).all()]:
        raise Unclear(
            "A feature is worked out from its own row's target, which is nearly always **target leakage**. "
            "For a mean of earlier rows, use `shift` before `rolling`.",
            f"Look at {listed(moved)}.",
        )


def _holds(table: pd.DataFrame, rows: pd.DataFrame, columns: list[Hashable]) -> np.ndarray:
    if not set(columns) <= set(table):
        return np.zeros(len(rows), bool)
    return fingerprints(rows, columns).isin(fingerprints(table, columns)).to_numpy()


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


def _refuse_scaling_with_test(project: Project) -> None:
    """A standardised column has a mean of exactly 0 on the rows that its scaler was fitted on."""

    def is_standard(values: pd.Series) -> bool:
        spreads = [values.std(ddof=0), values.std(ddof=1)]
        return abs(values.mean()) < 1e-9 and bool(np.isclose(spreads, 1, rtol=0, atol=1e-9).any())

    for name in project.test[project.columns].select_dtypes("floating"):
        if name in project.raw and project.raw[name].dtype.kind == "f" and is_standard(project.raw[name]):
            continue  # it came so
        if is_standard(project.test[name]) or is_standard(
            pd.concat([project.seen[name], project.test[name]])
        ):
            raise Mistake(
                f"A scaler was fitted on the test rows. {IN_PIPELINE}",
                f"{name!r} has a mean of 0 and a standard deviation of 1 on rows that include them.",
            )
