"""No feature gives the target away."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bdlearn.project.work import Mistake, Project, Unclear, fingerprints, listed

SAMPLE = 5_000  # rows, which are plenty to see a feature that gives the target away
MOST_CLASSES = 20


def check_features(project: Project) -> str:
    columns = project.columns
    if project.target in columns:
        raise Mistake("The target is among the features. It is not known when the prediction is needed.")
    rows = project.train.dropna(subset=[project.target])
    target = rows[project.target]
    has_classes = target.dtype.kind not in "iuf" or target.nunique() <= MOST_CLASSES
    labels = fingerprints(rows, [project.target]).to_numpy()
    for name in columns:
        codes = _codes(rows[name])
        if has_classes:
            differing = len(codes) - codes.value_counts().max()
            is_copy = differing >= 5 and codes.groupby(labels).nunique().max() == 1
            is_copy = is_copy and target.nunique() < len(rows) / 5
        else:
            is_copy = (codes >= 0).all() and abs(codes.corr(target.rank(method="dense"))) > 1 - 1e-9
            # Over time, two different quantities may both only ever rise.
            is_copy = is_copy and (project.time is None or np.array_equal(rows[name], target))
        if is_copy:
            raise Mistake(
                "A feature is a copy of the target. Remove it: it is not known when the prediction is needed.",
                f"In the training set, {name!r} follows exactly from {project.target!r}.",
            )
    rows = rows.sample(min(SAMPLE, len(rows)), random_state=0)
    if strong := [name for name in columns if _predicts_alone(rows[name], rows[project.target], has_classes)]:
        raise Unclear(
            "One feature alone predicts the target almost perfectly, which often means **target leakage**. If "
            "it is recorded after the outcome, remove it. If it is known in time, say so in your report.",
            f"Look at {listed(strong)}.",
        )
    return f"Features: {listed(columns)}."


def _codes(values: pd.Series) -> pd.Series:
    """Whole numbers in the order of the values, with -1 for a gap."""
    plain = values if values.dtype.kind in "biufM" else values.astype(str).where(values.notna())
    return pd.Series(pd.factorize(plain, sort=True)[0], values.index)


def _predicts_alone(feature: pd.Series, target: pd.Series, has_classes: bool) -> bool:
    """Whether a small tree, fitted on half of the rows, removes nearly all of a baseline's error on the others."""
    if len(target) < 40:
        return False
    inputs = _codes(feature).to_numpy()[:, None]
    truth = (_codes(target) if has_classes else target.astype(float)).to_numpy()
    tree = (DecisionTreeClassifier if has_classes else DecisionTreeRegressor)(
        max_leaf_nodes=32, random_state=0
    )
    predicted, truth = tree.fit(inputs[::2], truth[::2]).predict(inputs[1::2]), truth[1::2]
    if has_classes:
        return np.mean(predicted != truth) < 0.15 * np.mean(truth != np.bincount(truth).argmax())
    return np.mean((predicted - truth) ** 2) < 0.02 * np.var(truth)
