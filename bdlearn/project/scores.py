"""The choice was made on validation, the reported scores are true, and the saved model is the one scored."""

import math
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from numbers import Real
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.metrics import get_scorer, get_scorer_names, roc_auc_score
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, check_cv, cross_val_score

from bdlearn.project.fitting import alike, behaviour, learned_from, usable
from bdlearn.project.splits import keep_apart
from bdlearn.project.work import Mistake, Project, Unclear, column_or_index, listed

NEARLY = 0.02  # of the best score: a simpler model this close to it is a fair choice
OTHER_METRICS = ("accuracy", "f1", "r2", "neg_mean_squared_error", "neg_root_mean_squared_error")
LOGARITHMS: dict[Any, Any] = {np.log: np.exp, np.log1p: np.expm1, np.log10: lambda power: 10.0**power}


class _Given(BaseEstimator):
    """Takes predictions in place of features and hands them back, so that a scorer can score them."""

    def predict(self, predictions: Any) -> Any:
        return predictions


def _scorer(metric: Any) -> Any:
    if not callable(metric) and not (isinstance(metric, str) and metric in get_scorer_names()):
        raise Mistake('`metric` must be one of scikit-learn\'s names for `scoring`, such as `"roc_auc"`.')
    return get_scorer(metric)


def _score(project: Project, model: Any, rows: pd.DataFrame, metric: Any = None) -> float:
    """Higher is better."""
    return float(_scorer(metric or project.metric)(model, project.inputs(rows), rows[project.target]))


def _agrees(reported: Any, true: float, metric: Any, fewest_digits: int = 2) -> bool:
    """It may be rounded, a percentage, or an error without the minus sign that scikit-learn gives it."""
    if isinstance(reported, bool) or not isinstance(reported, Real):
        raise Mistake("A score must be one number.", f"You gave {str(reported)[:100]}")
    if not math.isfinite(true):
        raise Unclear("The metric has no value on these rows. Does each set hold every class?")
    is_error = "greater_is_better=False" in repr(_scorer(metric))
    given, true = (abs(float(reported)), abs(true)) if is_error else (float(reported), true)
    is_share = abs(true) <= 1 and (not is_error or "percentage" in str(metric))
    for value in [true, 100 * true] if is_share else [true]:
        fewest = min(fewest_digits, fewest_digits - 1 - math.floor(math.log10(abs(value) or 1)))
        for digits in range(fewest, 12):
            is_rounded = math.isclose(given, round(given, digits), rel_tol=1e-12)
            if is_rounded and abs(given - value) <= 0.5001 * 10.0**-digits:
                return True
        if math.isclose(given, value, rel_tol=1e-6):
            return True
    return False


def check_choice(project: Project) -> str:
    project.need("candidates", "validation_scores", "chosen", "metric", "features")
    candidates, reported = project.candidates, project.validation_scores
    if not isinstance(candidates, Mapping) or len(candidates) < 2:
        raise Mistake("`candidates` must be a dictionary of at least two models, each under a name.")
    if not isinstance(reported, Mapping | pd.Series) or not set(candidates) <= set(reported.keys()):
        raise Mistake("`validation_scores` must be a dictionary with a score for each name in `candidates`.")
    if not isinstance(project.chosen, Hashable) or project.chosen not in candidates:
        raise Mistake("`chosen` must be the name of one candidate.", f"They are {listed(candidates)}.")
    _scorer(project.metric)
    for source, scores in _likely_scores(project):
        is_right = source in ("validation score", "cross-validation")
        digits = 2 if is_right else 3  # chance must not make an accusation
        if all(_agrees(reported[name], scores[name], project.metric, digits) for name in candidates):
            break
    else:
        raise Unclear(
            "These scores cannot be repeated. Fit each candidate on the training set, with a `random_state`, "
            "and score it on the validation set with `metric`. If you cross-validated, give your `cv` to "
            "`plus` too, as in `folds=TimeSeriesSplit(4)`. Folds must respect time or groups as your split does."
        )
    if not is_right:
        raise Mistake(
            f"The candidates were compared on the {source}. The winner may only have been lucky on those "
            "rows, or have memorised them. Fit them on the training set, and compare them on the validation set."
        )
    best = max(scores, key=scores.__getitem__)
    evidence = f"The best by {source} is {best!r}, and you chose {project.chosen!r}."
    if scores[project.chosen] < scores[best] - NEARLY * abs(scores[best]):
        raise Unclear(
            "You chose a model that is clearly not the best on validation. For an error, lower is better. If "
            "you have a reason, such as a model that is easier to explain, give it in your report.",
            evidence,
        )
    return evidence


def _likely_scores(project: Project) -> Iterator[tuple[str, dict[Any, float]]]:
    """The candidates' scores, by each way in which they may have been compared. The right ways come first."""
    sets = project.sets

    def on(rows: pd.DataFrame, models: Mapping[str, Any]) -> dict[str, float]:
        return {name: _score(project, model, rows) for name, model in models.items()}

    # Fresh copies, because the winner may have been refitted since, or all may have learned the validation rows.
    inputs, truth = project.inputs(project.train), project.train[project.target]
    plain = {name: getattr(model, "best_estimator_", model) for name, model in project.candidates.items()}
    fresh = {name: clone(model).fit(inputs, truth) for name, model in plain.items()}
    if "validation" in sets:
        yield "validation score", on(project.validation, fresh)
    for models in (fresh, project.candidates):
        with suppress(ValueError, AttributeError):  # the learner's own may not be fitted
            yield "test set", on(project.test, models)
            yield "training set", on(project.train, models)
    if "validation" in sets:
        inputs, truth = project.inputs(project.seen), project.seen[project.target]
        refitted = {name: clone(model).fit(inputs, truth) for name, model in plain.items()}
        yield "rows that they were fitted on", on(project.validation, refitted)
        yield "test set", on(project.test, refitted)
    kind = int if project.group is None else GroupKFold
    kind = kind if project.time is None else TimeSeriesSplit
    usual = [kind(count) for count in (5, 3, 10)] if project.folds is None else [project.folds]
    for cv, rows in product(usual, [project.train, project.seen][: len(sets) - 1]):
        with suppress(ValueError, Mistake):  # too few rows, or folds that share groups or the future
            yield (
                "cross-validation",
                {name: _in_folds(project, model, rows, cv) for name, model in plain.items()},
            )
    with suppress(
        ValueError, AttributeError, Mistake, Unclear
    ):  # with no seed, only the learner's own will do
        rows_learned = (learned_from(project, model, "candidate") for model in plain.values())
        if "validation" in sets and all(each == "the training set" for each in rows_learned):
            yield "validation score", on(project.validation, project.candidates)


def _in_folds(project: Project, model: Any, rows: pd.DataFrame, cv: Any) -> float:
    inputs, truth = project.inputs(rows), rows[project.target]
    by_group = project.group is not None and project.time is None
    groups = column_or_index(rows, project.group) if by_group else None
    folds = list(check_cv(cv, truth, classifier=is_classifier(model)).split(inputs, truth, groups))
    for learned, held_out in folds:
        keep_apart(project, {"learned": rows.iloc[learned], "held out": rows.iloc[held_out]})
    return float(cross_val_score(model, inputs, truth, scoring=project.metric, cv=folds).mean())


def check_score(project: Project) -> str:
    project.need("test_score", "baseline_score", "model", "baseline", "metric", "features")
    found = []
    for name, reported in {"model": project.test_score, "baseline": project.baseline_score}.items():
        model = getattr(project, name)
        if name == "baseline" and callable(model) and not hasattr(model, "fit"):
            found.append(f"The baseline is a rule, whose score of {reported} was not checked.")
            continue
        usable(project, model, name)
        true = _score(project, model, project.test)
        found.append(f"The {name} scores {true:.5g}.")
        if not _agrees(reported, true, project.metric):
            evidence = f"You gave {float(reported):.5g}. {found[-1]}"
            if any(_score(project, model, project.test) != true for _ in range(3)):
                raise Unclear(f"The {name} guesses anew each time. Set its `random_state`.", evidence)
            cause = _diagnosis(project, model, reported)
            raise Mistake(f"The reported score is not the {name}'s test score. {cause}", evidence)
    _refuse_another_candidate(project)
    if hasattr(project.baseline, "fit") and not type(project.baseline).__name__.startswith("Dummy"):
        inputs = project.inputs(project.test)
        if alike(behaviour(project.baseline, inputs), behaviour(project.model, inputs)):
            raise Unclear("The baseline is the model itself. Compare it with a dummy model or a simple rule.")
    return f"By {project.metric} on {len(project.test):,} test rows: {' '.join(found)}"


def _refuse_another_candidate(project: Project) -> None:
    def settings(model: Any) -> object:
        return type(model), {k: v for k, v in model.get_params().items() if isinstance(v, str | Real | None)}

    candidates = project.candidates if isinstance(project.candidates, Mapping) else {}
    same = [name for name, each in candidates.items() if settings(each) == settings(project.model)]
    if same and project.chosen not in same:
        raise Mistake(
            "The scored model is not the one that you chose on validation.",
            f"You chose {project.chosen!r}, and `model` is {same[0]!r}.",
        )


def _diagnosis(project: Project, model: Any, reported: float) -> str:
    others = {"training set": project.train, "validation set": project.validation, "refit": project.seen}
    for name, rows in others.items():
        if rows is not None and _agrees(reported, _score(project, model, rows), project.metric, 3):
            return f"It is the score on {'rows that it learned' if name == 'refit' else f'the {name}'}."
    for metric in OTHER_METRICS:
        with suppress(ValueError, TypeError, Unclear):  # not a metric for this kind of target
            if _agrees(reported, _score(project, model, project.test, metric), metric, 3):
                return f"It is `{metric.removeprefix('neg_')}`, which is not your `metric`."
    with suppress(ValueError, TypeError, AttributeError, Unclear):
        flagged = model.predict(project.inputs(project.test)) == model.classes_[1]
        if _agrees(reported, roc_auc_score(project.test[project.target], flagged), "roc_auc", 3):
            return "It is an AUC of predicted labels, and the AUC needs probabilities."
    if len(getattr(model, "classes_", ())) == 2 and "method='predict'" in repr(_scorer(project.metric)):
        raise Unclear(
            "The reported score is not the one that `predict` gives. If you use a threshold of your own, put "
            "it inside the model with `FixedThresholdClassifier`, so that the saved model has it too."
        )
    if not hasattr(model, "classes_") and _may_undo_logarithm(project, model, reported):
        raise Unclear(
            "This score may come from undoing a logarithm by hand. Put that step inside the model with "
            "`TransformedTargetRegressor`, so that the saved model has it too."
        )
    return "Compute it again, and keep at least two digits."


def _may_undo_logarithm(project: Project, model: Any, reported: float) -> bool:
    """The target may be the logarithm or the amount, and the predictions may be corrected for their bias."""
    predicted, truth = model.predict(project.inputs(project.test)), project.test[project.target].to_numpy()
    score = _scorer(project.metric)
    given = -abs(reported) if "greater_is_better=False" in repr(score) else reported
    for log, undo in LOGARITHMS.items():
        with np.errstate(all="ignore"):
            for amounts in (undo(truth), truth):
                with suppress(ValueError, TypeError, Unclear):  # too large, or below zero
                    corrections = np.linspace(0, 2 * np.nanvar(log(amounts) - predicted), 9)
                    scores = [score(_Given(), undo(predicted + each), amounts) for each in corrections]
                    if min(scores) <= given <= max(scores) or _agrees(reported, scores[0], project.metric):
                        return True
    return False


def check_saved(project: Project) -> str:
    project.need("model_file", "model", "features")
    usable(project, project.model, "model")
    try:
        saved = joblib.load(project.model_file)
    except Exception as error:  # unpickling can raise anything
        raise Mistake(
            "The saved model cannot be opened. `model_file` is the path that you gave to `joblib.dump`.",
            f"{type(error).__name__}: {str(error)[:300]}",
        ) from None
    usable(project, saved, "joblib.load(model_file)")
    inputs = project.inputs(project.test)
    same_labels = alike(np.asarray(saved.predict(inputs)), np.asarray(project.model.predict(inputs)))
    if not same_labels or not alike(behaviour(saved, inputs), behaviour(project.model, inputs)):
        raise Mistake("The saved model is not the one that you scored. Save `model` again.")
    return "The saved model gives the same predictions as the one that was scored."
