"""An answer that is a scikit-learn model or pipeline, judged on rows that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from bdlearn.checking import plain
from bdlearn.checking.comparing.fault import Fault
from bdlearn.checking.containment import repeatably
from bdlearn.checking.kinds.base import Case, Kind
from bdlearn.checking.kinds.prediction_slips import prediction_slip
from bdlearn.checking.observing import predict


@dataclass(frozen=True)
class Metric:
    name: str
    score: Callable[[Any, Any], float]  # of the true values and the predictions
    higher_is_better: bool = True
    needs: Literal["predict", "probability", "rank"] = "predict"


def _from_sklearn(function: str) -> Callable[[Any, Any], float]:
    def score(actual: Any, predicted: Any) -> float:
        from sklearn import metrics

        return float(getattr(metrics, function)(actual, predicted))

    return score


METRICS = {
    metric.name: metric
    for metric in [
        Metric("AUC", _from_sklearn("roc_auc_score"), needs="rank"),
        Metric("average precision", _from_sklearn("average_precision_score"), needs="rank"),
        Metric("log loss", _from_sklearn("log_loss"), higher_is_better=False, needs="probability"),
        Metric("accuracy", _from_sklearn("accuracy_score")),
        Metric("balanced accuracy", _from_sklearn("balanced_accuracy_score")),
        Metric("F1", _from_sklearn("f1_score")),
        Metric("R²", _from_sklearn("r2_score")),
        Metric("RMSE", _from_sklearn("root_mean_squared_error"), higher_is_better=False),
        Metric("MAE", _from_sklearn("mean_absolute_error"), higher_is_better=False),
    ]
}


@dataclass(frozen=True)
class Model(Kind):
    """Passes when its `metric` comes within `margin` of the solution's.

    `rows(rng)` returns `X_test, y_test` to score the model as the learner fitted it. If it returns
    `X_train, X_test, y_train, y_test`, a copy is first refitted on those training rows: use that form
    whenever the learner could get at the test rows. With `fitted`, the answer must have been fitted all the
    same, on columns that those rows have. By default that is so if the solution's model is fitted.
    """

    rows: Callable[[np.random.Generator], tuple[Any, ...]]
    metric: str | Metric = "AUC"
    margin: float = 0.02
    seconds: float = 60.0
    fitted: bool | None = None

    action = "predict"

    @property
    def measure(self) -> Metric:
        return METRICS[self.metric] if isinstance(self.metric, str) else self.metric

    def cases(self, rng: np.random.Generator) -> list[Case]:
        match tuple(self.rows(rng)):
            case (X_train, X_test, y_train, y_test):
                return [Case((self.measure.needs, X_test, (X_train, y_train)), truth=y_test)]
            case (X_test, y_test):
                return [Case((self.measure.needs, X_test, None), truth=y_test)]
        raise TypeError("rows must return X_test, y_test or X_train, X_test, y_train, y_test")

    def score(self, predictions: Any, case: Case) -> float:
        values = np.asarray(predictions)
        if len(values) != len(case.truth):
            raise ValueError("not one prediction a row")
        return float(self.measure.score(case.truth, values.ravel() if values.size == len(values) else values))

    def bar(self, reference: float, case: Case) -> float:
        return reference - self.margin if self.measure.higher_is_better else reference + self.margin

    def remark(self, got: Any, expected: Any, case: Case) -> str:
        try:
            score = self.score(got, case)
        except (ValueError, TypeError):
            return ""
        bar = self.bar(self.score(expected, case), case)
        side = "more" if self.measure.higher_is_better else "less"
        return f"On unseen rows your {self.measure.name} is {score:,.3f}. A pass needs {bar:,.3f} or {side}."

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        try:
            score = self.score(got, case)
        except (ValueError, TypeError):
            shortfall = (
                "The predictions cannot be scored: give one a row, with no gaps, coded like the target."
            )
        else:
            bar = self.bar(self.score(expected, case), case)
            passes = score >= bar if self.measure.higher_is_better else score <= bar
            if passes:
                return None
            shortfall = "The score is not yet good enough."
            if isinstance(case, Contest) and score == case.baseline:
                shortfall = "That scores just as the baseline does."
        slip = prediction_slip(got, expected, case.truth, self.measure.needs, self.measure.name)
        return Fault(slip or shortfall)

    def echoes(self, got: Any, mistaken: Any, expected: Any, case: Case) -> bool:
        # Two fits of one wrong idea differ a little, so near enough has to do. But where rows differ far more
        # than models do, every model is near every other: it must be much nearer than the solution is.
        try:
            ours, theirs, right = (np.asarray(values, dtype=float) for values in (got, mistaken, expected))
        except (ValueError, TypeError):  # the classes are words
            return super().echoes(got, mistaken, expected, case)
        if ours.squeeze().shape != theirs.squeeze().shape:
            return False
        if np.array_equal(ours.ravel(), theirs.ravel(), equal_nan=True):
            return True
        near = 0.02 * theirs.var()
        if right.size == theirs.size:
            near = min(near, 0.1 * np.mean((right.ravel() - theirs.ravel()) ** 2))
        return bool(np.mean((ours.ravel() - theirs.ravel()) ** 2) <= near + 1e-12)


@dataclass(frozen=True)
class Contest(Case):
    baseline: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Challenge(Model):
    """Passes when it gets `share` of the way from the baseline's score to the solution's.

    The answer and `baseline` are each a model, or a function of `X_train, y_train, X_test` that returns predictions.
    """

    baseline: Any
    share: float = 0.5

    def cases(self, rng: np.random.Generator) -> list[Case]:
        [case] = super().cases(rng)
        with repeatably():
            predictions = predict(self.baseline, *plain.round_trip(case.arguments))
        return [Contest(case.arguments, case.truth, baseline=self.score(predictions, case))]

    def bar(self, reference: float, case: Case) -> float:
        assert isinstance(case, Contest)
        return case.baseline + self.share * (reference - case.baseline)

    def remark(self, got: Any, expected: Any, case: Case) -> str:
        assert isinstance(case, Contest)
        yours = super().remark(got, expected, case)
        if not yours:
            return ""
        reference = self.score(expected, case)
        return f"{yours} The baseline scores {case.baseline:,.3f} and the reference {reference:,.3f}."
