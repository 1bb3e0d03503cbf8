"""An answer that is a scikit-learn model or pipeline, judged on rows that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bdlearn.checking.fault import Fault
from bdlearn.checking.kinds.base import Case, Kind

# name: (what to ask the model for, function in sklearn.metrics, +1 if more is better)
METRICS = {
    "AUC": ("rank", "roc_auc_score", 1),
    "average precision": ("rank", "average_precision_score", 1),
    "log loss": ("probability", "log_loss", -1),
    "accuracy": ("predict", "accuracy_score", 1),
    "balanced accuracy": ("predict", "balanced_accuracy_score", 1),
    "F1": ("predict", "f1_score", 1),
    "R²": ("predict", "r2_score", 1),
    "RMSE": ("predict", "root_mean_squared_error", -1),
    "MAE": ("predict", "mean_absolute_error", -1),
}


@dataclass(frozen=True)
class Model(Kind):
    """Passes when its `metric` comes within `margin` of the solution's.

    `rows(rng)` returns `X_test, y_test` to score the model as the learner fitted it. If it returns
    `X_train, X_test, y_train, y_test`, a copy is first refitted on those training rows: use that form
    whenever the learner could get at the test rows.
    """

    rows: Callable[[np.random.Generator], tuple[Any, ...]]
    metric: str = "AUC"
    margin: float = 0.02
    seconds: float = 60.0

    action = "predict"

    def cases(self, rng: np.random.Generator) -> list[Case]:
        method = METRICS[self.metric][0]
        match tuple(self.rows(rng)):
            case (X_train, X_test, y_train, y_test):
                return [Case((method, X_test, (X_train, y_train)), truth=y_test)]
            case (X_test, y_test):
                return [Case((method, X_test, None), truth=y_test)]
        raise TypeError("rows must return X_test, y_test or X_train, X_test, y_train, y_test")

    def score(self, predictions: Any, case: Case) -> float:
        from sklearn import metrics

        return float(getattr(metrics, METRICS[self.metric][1])(case.truth, predictions))

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        try:
            score = self.score(got, case)
        except (ValueError, TypeError):
            return Fault(
                "The predictions cannot be scored: there must be one per row, coded like the target."
            )
        better = METRICS[self.metric][2]
        bar = self.score(expected, case) - better * self.margin
        if better * (score - bar) >= 0:
            return None
        side = "more" if better > 0 else "less"
        return Fault(f"On unseen rows your {self.metric} is {score:.3f}. A pass needs {bar:.3f} or {side}.")

    def alike(self, got: Any, mistaken: Any, case: Case) -> bool:
        # Two fits of one wrong idea differ in their last digits, so near enough has to do.
        try:
            ours, theirs = np.asarray(got, dtype=float), np.asarray(mistaken, dtype=float)
        except (ValueError, TypeError):
            return super().alike(got, mistaken, case)
        return ours.shape == theirs.shape and np.abs(ours - theirs).mean() <= 0.1 * theirs.std() + 1e-9
