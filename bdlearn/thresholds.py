"""The threshold with the lowest cost of errors, found exactly: one sort of the scores, and no grid."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdlearn.support.errors import BdlearnError


def cost_curve(
    y_true: ArrayLike, y_score: ArrayLike, *, miss: ArrayLike, false_alarm: ArrayLike
) -> pd.Series:
    """The cost per case of flagging the scores at or above each threshold, from the highest to the lowest.

    Each cost is one number, or one for each case. The flags change only at a score, so the thresholds are the
    distinct scores, and infinity for no flags.
    """
    actual, scores = _numbers(y_true, "y_true"), _numbers(y_score, "y_score")
    if not np.isin(actual, [0, 1]).all():
        raise BdlearnError("`y_true` must hold only 0 and 1, with no gaps. The scores come second.")
    if len(scores) != len(actual) or not len(actual):
        raise BdlearnError(f"Give a score for each label, not {len(scores):,} for {len(actual):,}.")
    if not np.isfinite(scores).all():
        raise BdlearnError("`y_score` has gaps or infinite values. Leave those cases out, or score them.")
    if_flagged = _costs(false_alarm, "false_alarm", y_true, can_arise=actual == 0)
    if_passed = _costs(miss, "miss", y_true, can_arise=actual == 1)

    thresholds, place = np.unique(scores, return_inverse=True)
    false_alarms = np.r_[0, np.bincount(place, if_flagged)[::-1].cumsum()]
    misses = np.r_[0, np.bincount(place, if_passed).cumsum()][::-1]
    index = pd.Index(np.r_[np.inf, thresholds[::-1]], name="threshold")
    return pd.Series((misses + false_alarms) / len(actual), index=index, name="cost")


def cheapest_threshold(
    y_true: ArrayLike, y_score: ArrayLike, *, miss: ArrayLike, false_alarm: ArrayLike
) -> float:
    """The threshold with the lowest cost on `cost_curve`. Of several equally cheap ones, the highest."""
    costs = cost_curve(y_true, y_score, miss=miss, false_alarm=false_alarm)
    # Costs such as 0.1 and 0.3 tie only up to rounding.
    return float(costs.index[np.isclose(costs, costs.min(), rtol=1e-11, atol=0)][0])


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    table = pd.DataFrame(values if np.ndim(values) else [values])
    if table.shape[1] > 1:
        raise BdlearnError(f"`{name}` must be one column. Of `predict_proba`, take `[:, 1]`.")
    try:
        return np.where(table.isna(), np.nan, table).astype(float).ravel()
    except (TypeError, ValueError):
        raise BdlearnError(
            f"`{name}` must hold numbers. Labels must be 0 and 1, or False and True."
        ) from None


def _costs(cost: ArrayLike, name: str, y_true: ArrayLike, can_arise: np.ndarray) -> np.ndarray:
    """What this error would cost in each case: 0 where it cannot arise, so a gap does no harm there."""
    costs = _numbers(cost, name)
    if np.ndim(cost) and len(costs) != len(can_arise):
        raise BdlearnError(f"`{name}` must be one number, or one for each of the {len(can_arise):,} cases.")
    if isinstance(cost, pd.Series) and isinstance(y_true, pd.Series) and not cost.index.equals(y_true.index):
        raise BdlearnError(f"`{name}` and `y_true` have different indexes. Put their rows in the same order.")
    costs = np.where(can_arise, costs, 0)
    if not (np.isfinite(costs) & (costs >= 0)).all():
        raise BdlearnError(f"The costs in `{name}` must be finite, and zero or more, with no gaps.")
    return costs
