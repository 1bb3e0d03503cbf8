"""Find the rows that a model learned from: fit a fresh copy on each likely set, and see which behaves alike."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from bdlearn.project.preparing import check_preparation
from bdlearn.project.work import Mistake, Project, Unclear

PROBES = 500  # rows on which two models are compared
FEWEST_LEAVES = 10  # other rows might fill fewer leaves alike by chance


def check_baseline(project: Project) -> str:
    project.need("baseline", "features")
    if callable(project.baseline) and not hasattr(project.baseline, "fit"):
        raise Unclear("A rule of your own cannot be refitted. Say in your report which rows it was based on.")
    baseline = usable(project, project.baseline, "baseline")
    constant: Any = getattr(baseline, "constant", None)
    truth = project.test[project.target]
    if isinstance(constant, float) and truth.dtype.kind in "iuf":
        for values in (truth, pd.concat([truth, project.seen[project.target]])):
            if np.isclose(constant, values.mean(), rtol=1e-12, atol=0) and constant != round(constant, 4):
                raise Mistake('The baseline was fitted on test rows. Use `DummyRegressor(strategy="mean")`.')
    if getattr(baseline, "strategy", None) == "constant":
        _doubt_absurd_constant(project, np.ravel(constant)[0], has_classes=hasattr(baseline, "classes_"))
    learned_from(project, baseline, "baseline")
    return f"It is a {type(baseline).__name__}."


def _doubt_absurd_constant(project: Project, constant: Any, *, has_classes: bool) -> None:
    truth = project.train[project.target]
    if has_classes:  # by F1 or recall, the rare class is the one to beat
        is_absurd = (
            project.metric == "accuracy" and (truth == constant).sum() < 0.8 * truth.value_counts().max()
        )
    else:
        is_absurd = not truth.quantile(0.05) <= constant <= truth.quantile(0.95)
    if is_absurd:
        raise Unclear(
            "The baseline's constant is far from a usual target, so it is too easy to beat. Use the default "
            "`strategy`, or say in your report why this constant is what people use today."
        )


def check_fitting(project: Project) -> str:
    project.need("model", "features")
    rows = learned_from(project, usable(project, project.model, "model"), "model")
    check_preparation(project)
    return f"The model behaves as one fitted on {rows}. The test rows do not change the other rows' features."


def usable(project: Project, model: Any, name: str) -> Any:
    """The model, if it can predict for new rows."""
    rows = project.inputs(project.test.head(PROBES))
    if isinstance(model, type) or not hasattr(model, "predict"):
        raise Mistake(f"`{name}` must be a fitted scikit-learn model or pipeline.")
    try:
        model.predict(rows)
    except NotFittedError:
        raise Mistake(f"`{name}` has not been fitted. Call its `fit` method on the training rows.") from None
    except Exception as error:
        raise Mistake(
            f"`{name}` cannot predict from `test[features]`. Fit it on `train[features]`, with all of the "
            "preprocessing inside one pipeline.",
            f"{type(error).__name__}: {str(error)[:300]}",
        ) from None
    return getattr(model, "best_estimator_", model)  # a search need not be repeated


def behaviour(model: Any, inputs: Any) -> Any:
    """The most detailed thing that a model or a step gives for these rows."""
    methods = ("predict_proba", "decision_function", "predict", "transform")
    return next(getattr(model, name) for name in methods if hasattr(model, name))(inputs)


def alike(one: Any, other: Any) -> bool:
    if one.shape != other.shape:
        return False
    if sparse.issparse(one) or sparse.issparse(other):
        return abs(sparse.csr_array(one) - sparse.csr_array(other)).max() < 1e-9
    try:
        one, other = np.asarray(one, float), np.asarray(other, float)
    except (TypeError, ValueError):
        return pd.DataFrame(one).astype(str).equals(pd.DataFrame(other).astype(str))
    return np.allclose(one, other, rtol=1e-7, atol=1e-9, equal_nan=True)


def _likely_rows(project: Project, *, with_test: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    """A forest depends on the order of its rows, so some sets come in several orders."""
    sets, seen = project.sets, project.seen
    if with_test:
        yield "the whole table", project.prepared(project.raw)
        yield "the test set", project.test
        yield "all of the sets", pd.concat(sets.values())
        yield "the training and test sets", pd.concat([project.train, project.test])
        return
    both = "the training and validation sets"
    if "validation" in sets:
        yield both, seen
    yield "the training set", project.train
    if "validation" in sets:
        table = project.prepared(project.raw)
        if table.index.is_unique and seen.index.is_unique and seen.index.isin(table.index).all():
            yield both, seen.loc[table.index[table.index.isin(seen.index)]]
        yield both, pd.concat([project.validation, project.train])


def learned_from(project: Project, model: Any, name: str) -> str:
    def matches(steps: list[Any], part: Any, with_test: bool) -> str:
        def inputs(rows: pd.DataFrame) -> Any:
            values = project.inputs(rows)
            for step in steps:
                values = step.transform(values)
            return values

        probe = inputs(pd.concat([project.test.head(PROBES), project.train.head(PROBES)]))
        theirs = behaviour(part, probe)
        for label, rows in _likely_rows(project, with_test=with_test):
            with suppress(Exception):  # what cannot be fitted on these rows did not learn from them
                fresh = clone(part).fit(inputs(rows), rows[project.target])
                if alike(behaviour(fresh, probe), theirs) or _fills_leaves(part, inputs(rows)):
                    return label
        return ""

    if not _has_frozen_part(model) and (label := matches([], model, with_test=False)):
        return label
    steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    steps = [step for step in steps if step not in (None, "passthrough")]
    steps = [step.estimator if isinstance(step, FrozenEstimator) else step for step in steps]
    known, leaks = [], []
    for position, step in enumerate(steps):
        fair = leak = ""
        if not _has_frozen_part(step) and not (fair := matches(steps[:position], step, with_test=False)):
            leak = matches(steps[:position], step, with_test=True)
        known.append(fair or leak)
        leaks += [f"Its {type(step).__name__} behaves as one fitted on {leak}."] if leak else []
    # A median can match by chance, so an early step proves nothing while the last one's rows are unknown.
    if leaks and known[-1]:
        raise Mistake(
            f"The {name} was fitted on test rows. Its test score then says too little about new rows. Fit "
            "the whole of it on the training set, or on the training and validation sets together.",
            " ".join(leaks),
        )
    if all(known):
        return known[-1]
    raise Unclear(
        f"A fresh copy of the {name} comes out differently, so its rows are unknown. Set every `random_state`, "
        "and fit on `train` or on `pd.concat([train, validation])`. If you need other rows or weights, say so "
        "in your report.",
        " ".join([f"The part that differs is its {type(steps[known.index('')]).__name__}.", *leaks]),
    )


def _fills_leaves(model: Any, inputs: Any) -> bool:
    """A tree records how many rows reached each leaf, and a forest which it drew. That needs no seed."""
    trees = getattr(model, "estimators_", [model])
    drawn = [np.arange(model.tree_.n_node_samples[0])] if trees[0] is model else model.estimators_samples_
    if len(drawn[0]) != inputs.shape[0] or sum(tree.get_n_leaves() for tree in trees) < FEWEST_LEAVES:
        return False
    for tree, rows, leaves in zip(
        trees, drawn, model.apply(inputs).reshape(len(drawn[0]), -1).T, strict=True
    ):
        reached, counts = np.unique(leaves[np.unique(rows)], return_counts=True)
        if not np.array_equal(counts, tree.tree_.n_node_samples[reached]):
            return False
    return True


def _has_frozen_part(model: Any) -> bool:
    """A frozen part ignores `fit`, so a refit says nothing about it."""
    return any(isinstance(part, FrozenEstimator) for part in [model, *model.get_params().values()])
