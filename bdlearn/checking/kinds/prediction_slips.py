"""The classic slips that show in a set of predictions, whatever model made them.

Each sentence first states what the predictions show, and only then what usually lies behind it.
"""

from typing import Any

import numpy as np

BEYOND_CHANCE = 4  # standard errors
ALL_THE_SAME = "Every row gets the same prediction, so the features play no part."


def prediction_slip(got: Any, reference: Any, truth: Any, needs: str, metric: str) -> str | None:
    """What is plainly wrong with predictions that do not pass, if anything is."""
    try:
        got, reference, truth = (np.asarray(values, dtype=float) for values in (got, reference, truth))
    except (ValueError, TypeError):  # the classes are words
        return None
    if got.ndim == 0 or truth.ndim != 1:
        return None
    if len(got) != len(truth):
        amount = "many" if len(got) > len(truth) else "few"
        return f"There are too {amount} predictions. Give one prediction for each test row, in their order."
    if got.shape == (len(truth), 2) and np.allclose(got.sum(axis=1), 1):
        return "These are both columns of `predict_proba`. The chance of a 1 is the second: `[:, 1]`."
    if got.size != truth.size:
        return None
    got = got.ravel()
    if not np.isfinite(got).all():
        return "Some predictions are missing (NaN) or infinite. Every row needs a number."
    if not _yes_or_no(truth):
        return _amount_slip(got, truth) if needs == "predict" else None
    if needs != "predict":
        return _chance_slip(got, truth, needs)
    return _decision_slip(got, reference, truth, metric) if _yes_or_no(reference) else None


def _yes_or_no(values: np.ndarray) -> bool:
    return bool(np.isin(values, [0, 1]).all())


def _fractions(values: np.ndarray) -> bool:
    return bool(values.min() >= 0 and values.max() <= 1)


def _backwards(got: np.ndarray, truth: np.ndarray) -> bool:
    varies = np.ptp(got) > 0 and np.ptp(truth) > 0
    return bool(varies and np.corrcoef(got, truth)[0, 1] * np.sqrt(len(got)) < -BEYOND_CHANCE)


def _chance_slip(got: np.ndarray, truth: np.ndarray, needs: str) -> str | None:
    if _yes_or_no(got):
        return (
            "Every prediction is exactly 0 or 1, as from `predict` or from a fully grown tree. This score "
            "needs a chance for each row, such as `predict_proba(X)[:, 1]` gives."
        )
    if _backwards(got, truth):
        slip = "Your predictions run backwards: they are higher where the outcome is 0."
        advice = "Column 0 of `predict_proba` is the chance of a 0: take `[:, 1]`."
        return f"{slip} {advice}" if _fractions(got) else slip
    if needs == "probability" and not _fractions(got):
        return "Some predictions lie outside 0 to 1, and this score needs probabilities."
    if np.ptp(got) == 0:
        return ALL_THE_SAME
    return None


def _decision_slip(got: np.ndarray, reference: np.ndarray, truth: np.ndarray, metric: str) -> str | None:
    if not _yes_or_no(got):
        return "These are scores, and the task needs decisions. Turn each into 0 or 1 with a threshold."
    if _backwards(got, truth):
        return "Your decisions run backwards: a row that you flag is less often a 1 than a row that you pass."
    if got.all():
        return "You flag every row."
    if metric == "accuracy":  # here 0.5 is the right cut
        return None
    # Too high a cut keeps only the surest of the rows that the reference flags, or hardly any.
    hardly_any = got.sum() < 0.1 * reference.sum()
    if hardly_any or (0 < got.sum() < 0.7 * reference.sum() and reference[got == 1].mean() > 0.8):
        return (
            "You flag too few rows. `predict` makes a cut at 0.5, and this score rewards a lower one: lower "
            "your threshold, or give the 1s more weight."
        )
    return None


def _amount_slip(got: np.ndarray, truth: np.ndarray) -> str | None:
    if np.ptp(got) == 0:
        return ALL_THE_SAME
    if np.isin(got, truth).all():  # numbered classes, which have no scale
        return None
    if truth.min() < 0 or np.median(truth) == 0 or 0.5 < np.median(got) / np.median(truth) < 2:
        return None
    # Near 1 a logarithm is also the size of a rate of change, so the two cannot be told apart.
    if np.median(truth) > 5 and abs(np.median(got) - np.log(np.median(truth))) < 0.5:
        return "Your predictions are the size of the target's logarithm. Turn them back with `np.exp`."
    size = "larger" if np.median(got) > np.median(truth) else "smaller"
    return (
        f"Your predictions are far {size} than the target. If you modelled a logarithm, a ratio or a "
        "change, turn it back into the target's own units."
    )
