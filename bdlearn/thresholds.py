"""The threshold with the lowest cost of errors, found exactly: one sort of the scores, and no grid."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix_at_thresholds

from bdlearn.support.errors import BdlearnError


def cost_curve(y_true: ArrayLike, y_score: ArrayLike, *, miss: float, false_alarm: float) -> pd.Series:
    """The cost per case of flagging the scores at or above each threshold, from the highest to the lowest.

    The flags change only at a score, so the thresholds are the distinct scores, and infinity for no flags.
    """
    if not (0 <= miss < np.inf and 0 <= false_alarm < np.inf):
        raise BdlearnError("The costs of a miss and of a false alarm must be finite, and zero or more.")
    if not np.isin(y_true, [0, 1]).all():
        raise BdlearnError("`y_true` must hold only 0 and 1, with no gaps. The scores come second.")
    _, false_alarms, misses, hits, thresholds = confusion_matrix_at_thresholds(y_true, y_score, pos_label=1)
    totals = miss * np.r_[hits[-1], misses] + false_alarm * np.r_[0, false_alarms]
    index = pd.Index(np.r_[np.inf, thresholds], name="threshold")
    return pd.Series(totals / np.size(y_true), index=index, name="cost")


def cheapest_threshold(y_true: ArrayLike, y_score: ArrayLike, *, miss: float, false_alarm: float) -> float:
    """The threshold with the lowest cost on `cost_curve`. Of several equally cheap ones, the highest."""
    costs = cost_curve(y_true, y_score, miss=miss, false_alarm=false_alarm)
    # Costs such as 0.1 and 0.3 tie only up to rounding.
    return float(costs.index[np.isclose(costs, costs.min(), rtol=1e-12, atol=0)][0])
