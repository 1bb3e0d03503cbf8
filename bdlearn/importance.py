"""Permutation importance that shuffles collinear features as one group, and feature elimination by it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from bdlearn.support.errors import BdlearnError

# A name for each group, and its columns: labels, or an array's positions.
Groups = Mapping[Any, Sequence[Any]]


def correlated_groups(X: Any, threshold: float = 0.8) -> dict[Hashable, list[Hashable]]:
    """Group numeric columns so that, within a group, every pair's rank correlation reaches `threshold` in size.

    Each group is named after its first column. A gap counts as a middling value, and text stays alone.
    """
    table = pd.DataFrame(X).infer_objects()
    ranks = table.select_dtypes(["number", "bool"]).astype(float).rank().reindex(columns=table.columns)
    if ranks.shape[1] < 2:
        return {column: [column] for column in ranks}
    centred = (ranks - ranks.mean()).fillna(0).to_numpy()
    lengths = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(lengths > 0, lengths, 1)  # a constant column correlates with nothing
    distances = squareform(1 - np.abs(unit.T @ unit).clip(max=1), checks=False)
    clusters = fcluster(linkage(distances, "complete"), 1 - threshold + 1e-9, "distance")
    members = (list(ranks.columns[clusters == cluster]) for cluster in pd.unique(clusters))
    return {columns[0]: columns for columns in members}


def grouped_permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    feature_groups: Groups | None = None,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    random_state: Any = None,
) -> pd.DataFrame:
    """How far a fitted model's score falls when a group's columns are shuffled together.

    Returns one row a group and one column a repeat. A column in no group is a group of its own. Pass rows
    that the model was not fitted on.
    """
    X = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    positions = _positions(X, feature_groups)
    scorer = check_scoring(estimator, scoring)
    orders = list(_orders(len(X), n_repeats, random_state))
    intact = scorer(estimator, X, y)
    # One working copy serves every group: only that group's columns are overwritten, then put back.
    shuffled = X.copy()
    falls = np.empty((len(positions), n_repeats))
    for row, columns in enumerate(positions.values()):
        for repeat, order in enumerate(orders):
            _copy_columns(X, shuffled, columns, order)
            falls[row, repeat] = intact - scorer(estimator, shuffled, y)
        _copy_columns(X, shuffled, columns, slice(None))
    return pd.DataFrame(falls, index=list(positions)).rename_axis(index="group", columns="repeat")


class PermutationEliminator(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Drop the least important groups of features, refit, and repeat until few enough columns are left.

    Importance is measured on the held-out rows of each split of `cv`. A round drops about the share `step` of
    the columns. Groups stay or go whole, so a few less than `n_features_to_select` may be left; the best
    group always stays, however large.

    After `fit`, `importances_` has one row a group and one column a round, headed by the number of features
    in that round, and `scores_` has each round's held-out score. The last round is that of the survivors.
    """

    def __init__(
        self,
        estimator: Any,
        n_features_to_select: int = 50,
        *,
        feature_groups: Groups | None = None,
        step: float = 0.5,
        cv: Any = 3,
        scoring: Any = None,
        n_repeats: int = 2,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.feature_groups = feature_groups
        self.step = step
        self.cv = cv
        self.scoring = scoring
        self.n_repeats = n_repeats
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`X` may hold whatever the estimator takes. `groups` labels its rows for a splitter such as `GroupKFold`."""
        if not 0 < self.step < 1 or self.n_features_to_select < 1:
            raise BdlearnError("`step` must lie between 0 and 1, and `n_features_to_select` be 1 or more.")
        allow_nan = get_tags(self).input_tags.allow_nan
        # An array is quicker, but has no categories and no names for a pipeline to choose columns by.
        if _chooses_columns(self.estimator) or not _all_numbers(X):
            values, y = validate_data(self, X, np.asarray(y), skip_check_array=True)
        else:
            values, y = validate_data(self, X, y, ensure_all_finite=not allow_nan)
        kept = _positions(X if isinstance(X, pd.DataFrame) else values, self.feature_groups)
        splits = list(check_cv(self.cv, y, classifier=is_classifier(self.estimator)).split(values, y, groups))
        importances, scores = {}, {}
        while True:
            width = sum(map(len, kept.values()))
            importances[width], scores[width] = self._measure(values, y, kept, splits)
            if width <= self.n_features_to_select or len(kept) == 1:
                break
            room = max(self.n_features_to_select, int(width * (1 - self.step)))
            ranked = importances[width].sort_values(ascending=False, kind="stable").index
            fitting = (np.cumsum([len(kept[name]) for name in ranked]) <= room).sum()
            best = set(ranked[: max(fitting, 1)])
            kept = {name: columns for name, columns in kept.items() if name in best}
        self.importances_ = pd.concat(importances, axis=1).rename_axis(columns="features")
        self.scores_ = pd.Series(scores, name="score").rename_axis("features")
        self.support_ = np.isin(np.arange(values.shape[1]), np.concatenate(list(kept.values())))
        return self

    def _measure(self, X: Any, y: np.ndarray, kept: Groups, splits: list[Any]) -> tuple[pd.Series, float]:
        columns = np.sort(np.concatenate(list(kept.values())))
        X = _safe_indexing(X, columns, axis=1)
        labels = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(columns))
        renumbered = {name: list(labels[np.searchsorted(columns, members)]) for name, members in kept.items()}
        scorer, rng = check_scoring(self.estimator, self.scoring), check_random_state(self.random_state)
        falls, scores = [], []
        for train, held_out in splits:
            model = clone(self.estimator).fit(_safe_indexing(X, train), y[train])
            rows = _safe_indexing(X, held_out), y[held_out]
            scores.append(scorer(model, *rows))
            falls.append(
                grouped_permutation_importance(
                    model, *rows, renumbered, scoring=scorer, n_repeats=self.n_repeats, random_state=rng
                )
            )
        return pd.concat(falls, axis=1).mean(axis=1), float(np.mean(scores))

    def transform(self, X: Any) -> Any:
        """The surviving columns. A table with text or categories stays a table, to keep their types."""
        if _all_numbers(X):
            return super().transform(X)
        check_is_fitted(self)
        return validate_data(self, X, skip_check_array=True, reset=False).loc[:, self.support_]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        # A pipeline's tags do not say whether it fills gaps, so it is left to try.
        has_pipeline = any(isinstance(part, Pipeline) for part in _parts(self.estimator))
        tags.input_tags.allow_nan = has_pipeline or get_tags(self.estimator).input_tags.allow_nan
        return tags


def _all_numbers(X: Any) -> bool:
    return not isinstance(X, pd.DataFrame) or all(map(pd.api.types.is_numeric_dtype, X.dtypes))


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params().values()]


def _chooses_columns(estimator: Any) -> bool:
    choosers = [part for part in _parts(estimator) if isinstance(part, ColumnTransformer)]
    if not all(callable(columns) for chooser in choosers for *_, columns in chooser.transformers):
        raise BdlearnError(
            "The pipeline lists its columns, and some will be dropped. Choose them with "
            "`make_column_selector`, or put the ColumnTransformer before the selector."
        )
    return bool(choosers)


def _positions(X: Any, groups: Groups | None) -> dict[Hashable, list[int]]:
    """Every column's position, under the name of its group."""
    labels = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(X.shape[1])
    if labels.has_duplicates:
        raise BdlearnError(f"Two columns are both called {labels[labels.duplicated()][0]!r}.")
    free = {label: position for position, label in enumerate(labels)}
    positions: dict[Hashable, list[int]] = {}
    for name, members in (groups or {}).items():
        if isinstance(members, str) or len(members) == 0:
            raise BdlearnError(f"The group {name!r} must be a list of one or more columns.")
        positions[name] = []
        for member in members:
            if member not in free:
                problem = "is listed twice" if member in labels else "is not a column of X"
                raise BdlearnError(f"{member!r}, in the group {name!r}, {problem}.")
            positions[name].append(free.pop(member))
    if clashes := [label for label in free if label in positions]:
        raise BdlearnError(f"The group {clashes[0]!r} has the name of a column that is in no group.")
    return positions | {label: [position] for label, position in free.items()}


def _orders(rows: int, repeats: int, random_state: Any) -> Iterator[np.ndarray]:
    """The shuffles that scikit-learn's `permutation_importance` draws, so that the two give the same numbers."""
    if repeats < 1:
        raise BdlearnError("`n_repeats` must be 1 or more.")
    rng = check_random_state(check_random_state(random_state).randint(2**31, dtype=np.int64))
    step, order = np.arange(rows), np.arange(rows)
    for _ in range(repeats):
        rng.shuffle(step)
        order = order[step]
        yield order


def _copy_columns(source: Any, target: Any, columns: list[int], order: np.ndarray | slice) -> None:
    if isinstance(source, pd.DataFrame):
        for column in columns:
            target.iloc[:, column] = source.iloc[:, column].array[order]
    else:
        target[:, columns] = source[:, columns][order]
