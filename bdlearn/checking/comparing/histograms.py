"""Compare histograms, whatever their bins."""

from itertools import product

import numpy as np

from bdlearn.checking.comparing import names
from bdlearn.checking.comparing.marks import NEAR, Drawing

FEWEST_BINS = 5
TAILS = 0.004  # the share of the data that a histogram's chosen range may leave out


def bins_of(drawing: Drawing) -> dict[str, np.ndarray]:
    """Each histogram by its name, as rows of a bin's two edges and its height."""
    bins: dict[str, list[list[float]]] = {}
    for panel in drawing["bars"] or drawing["steps"]:
        for span, length, series in zip(panel["spans"], panel["lengths"], panel["series"], strict=True):
            bins.setdefault(series, []).append([*span, abs(length)])
    return {series: np.array(sorted(rows)) for series, rows in bins.items()}


def histogram_fault(got: Drawing, expected: Drawing, same_words: bool) -> str | None:
    theirs, ours = bins_of(got), bins_of(expected)
    other_data = "The histogram shows other data than was asked for."
    if min(len(theirs), len(ours)) == 1:
        whole, wanted = (np.concatenate(list(side.values())) for side in (theirs, ours))
        return None if _same_distribution(whole, wanted) else other_data
    fits = np.array(
        [[_same_distribution(bins, wanted) for bins in theirs.values()] for wanted in ours.values()]
    )
    if not fits.any(axis=1).all():
        return other_data
    if names.misplaced(list(theirs), list(ours), fits, same_words):
        return "The data is right, but the histograms have the wrong names."
    return None


def _same_distribution(got: np.ndarray, expected: np.ndarray) -> bool:
    """Whether one sample could have given both: left of any point, neither has more than the other can."""
    filled = expected[expected[:, 2] > 0]
    low, high = filled[:, 0].min(), filled[:, 1].max()
    # A round end inside our range was chosen. Any other is where the learner's data ends.
    ends = (got[:, 0].min(), got[:, 1].max())
    cut_short = any(low < end < high and np.isclose(end, float(f"{end:.3g}"), rtol=1e-9) for end in ends)
    allowance = TAILS if cut_short else 1e-6
    edges = np.unique([*got[:, :2].ravel(), *expected[:, :2].ravel()])
    # Two right samples differ a little: a standard deviation over n or n - 1, or values rounded.
    slack = NEAR * np.minimum(np.abs(edges), high - low) + (high - low) / 2000
    return any(
        np.all(_share_below(one, edges, wholly=True) <= _share_below(other, edges + slack) + allowance)
        and np.all(_share_below(other, edges, wholly=True) <= _share_below(one, edges + slack) + allowance)
        for one, other in product(_readings(got), _readings(expected))
    )


def _readings(bins: np.ndarray) -> list[np.ndarray]:
    """The bins with their shares of the data, if the heights are counts and if they are densities."""
    left, right, heights = bins.T
    # Bars may be drawn thinner than their bins.
    gap = max(0, np.median(left[1:] - right[:-1])) if len(bins) > 1 else 0
    masses = (heights, heights * (right - left))
    return [np.column_stack([left - gap, right + gap, mass / (mass.sum() or 1)]) for mass in masses]


def _share_below(bins: np.ndarray, points: np.ndarray, wholly: bool = False) -> np.ndarray:
    """The share in the bins that lie `wholly`, or else at least partly, below each point."""
    edges = bins[:, 1] if wholly else bins[:, 0]
    order = np.argsort(edges)
    return np.r_[0, bins[order, 2].cumsum()][np.searchsorted(edges[order], points, side="right")]
