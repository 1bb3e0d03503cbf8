"""Name the shape of a flagged part's excess. A shape suggests what to ask the supplier, and proves nothing."""

import numpy as np

QUESTIONS = {
    "season": "It rose in this month of earlier years too. Is there a seasonal surcharge in the contract?",
    "level shift": "It stepped up and stayed up. Was a price rise agreed?",
    "trend": "It is climbing month by month. Is an index clause being applied correctly?",
    "one-off": "It jumped and fell back. Was there a rush order, or an error on the invoice?",
    "new this month": "It has only just jumped. Next month will tell a one-off from a level shift.",
}


def likely_reason(logs: np.ndarray, excess: np.ndarray, flagged: np.ndarray) -> str:
    """`logs` holds all the part's log costs. `excess` (over the forecast) and `flagged` cover the last few."""
    months = (len(logs) - len(excess) + np.flatnonzero(flagged)).tolist()
    earlier = [np.mean([_bump(logs, month - 12 * years) for month in months]) for years in (1, 2)]
    if all(bump > excess[flagged].mean() / 2 for bump in earlier):
        return "season"

    seen = ~np.isnan(excess)
    month, excess = np.flatnonzero(seen), excess[seen]
    shapes = [("new this month", month == month[-1])]
    for start in month[:-1]:
        shapes += [("one-off", month == start), ("level shift", month >= start)]
    shapes += [("trend", (month - start + 1).clip(0)) for start in month[:-2]]
    # Scaled to fit by least squares, the best shape is the one at the smallest angle to the excess.
    return max(shapes, key=lambda named: excess @ named[1] / np.linalg.norm(named[1]))[0]


def _bump(logs: np.ndarray, month: int) -> float:
    """How far a month stood above the median of the year around it. NaN if it has no cost."""
    if month < 0 or np.isnan(logs[month]):
        return np.nan
    return logs[month] - np.nanmedian(logs[max(month - 6, 0) : month + 7])
