"""An answer that is a plot, judged on the data and the labels it holds, never on its looks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bdlearn.checking.comparing.comparison import Comparison
from bdlearn.checking.comparing.fault import Fault
from bdlearn.checking.kinds.base import Case, Kind

NEAR = 0.01  # as a share of each axis
Content = dict[str, Any]


@dataclass(frozen=True)
class Plot(Kind):
    """Lines, dots, bars or a heat map. With `histogram`, any reasonable choice of bins passes."""

    histogram: bool = False
    seconds: float = 30.0

    action = "draw"

    def fault(self, got: Content, expected: Content, case: Case) -> Fault | None:
        if message := self._data_fault(got, expected):
            return Fault(message)
        if expected["bars"] and sum(got["labels"]) >= sum(expected["labels"]):
            return None  # bars may stand or lie, so either axis may carry the label
        pairs = zip("xy", got["labels"], expected["labels"], strict=True)
        if bare := [axis for axis, has, needs in pairs if needs and not has]:
            return Fault(
                f"The data is right. Now label the {' and the '.join(bare)} axis, with units if any."
            )
        return None

    def alike(self, got: Content, mistaken: Content, case: Case) -> bool:
        same_data = not self._data_fault(got, mistaken) and not self._data_fault(mistaken, got)
        return same_data and (all(mistaken["labels"]) or got["labels"] == mistaken["labels"])

    def _data_fault(self, got: Content, expected: Content) -> str | None:
        if not any(len(marks) for name in ("lines", "dots", "bars", "grids") for marks in got[name]):
            return "The plot is empty. Hand over the figure or the axes that you drew on."
        if expected["bars"]:
            if not got["bars"]:
                return "This needs a histogram." if self.histogram else "This needs bars."
            bars, wanted = np.concatenate(got["bars"]), np.concatenate(expected["bars"])
            if self.histogram and not _same_distribution(bars, wanted):
                return "The histogram shows other data than was asked for, or has fewer than five bins."
            if not self.histogram and (message := _bars_fault(got, expected)):
                return message
        for grid in expected["grids"]:
            same = Comparison(NEAR)
            if all(same(np.sort(own, axis=None), np.sort(grid, axis=None)) for own in got["grids"]):
                return "The plot has no heat map of the expected values."
        return _points_fault(got, expected)


def _named_bars(content: Content) -> list[tuple[str, float]]:
    """Each bar's signed length, with the nearest name on the axis that it stands on."""
    named = []
    for bars, ticks in zip(content["bars"], content["ticks"], strict=True):
        widths, heights = (bars[:, 1] - bars[:, 0]).T
        along = 0 if np.allclose(heights, heights[0]) and not np.allclose(widths, widths[0]) else 1
        for bar in bars:
            centre, (start, end) = bar[:, 1 - along].mean(), bar[:, along]
            _, name = min(ticks[1 - along], key=lambda tick: abs(tick[0] - centre), default=(0, ""))
            if start != end:
                named.append((name.casefold(), abs(end - start) * np.sign(start + end)))
    return sorted(named)


def _bars_fault(got: Content, expected: Content) -> str | None:
    (names, lengths), (wanted_names, wanted) = (
        ([name for name, _ in bars], [length for _, length in bars])
        for bars in map(_named_bars, (got, expected))
    )
    if Comparison(NEAR)(sorted(lengths), sorted(wanted)):
        return "The bars do not have the expected lengths."
    # A learner may word the names freely, but where they are ours, each must have its own bar.
    if names == wanted_names and Comparison(NEAR)(lengths, wanted):
        return "The lengths are right, but the bars stand over the wrong names."
    return None


def _cumulative(bars: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bars = bars[np.argsort(bars[:, 1, 0])]
    heights = np.abs(bars[:, 1, 1] - bars[:, 0, 1])
    return np.r_[bars[0, 0, 0], bars[:, 1, 0]], np.r_[0, heights.cumsum()] / (heights.sum() or 1)


def _same_distribution(bars: np.ndarray, wanted: np.ndarray) -> bool:
    """At every bin edge of one histogram, the share to its left must be possible under the other."""

    def fits(one: np.ndarray, other: np.ndarray) -> bool:
        (edges, shares), (other_edges, other_shares) = _cumulative(one), _cumulative(other)
        slack = np.ptp(other_edges) * 1e-6
        least = other_shares[(np.searchsorted(other_edges, edges - slack) - 1).clip(0)]
        most = other_shares[np.searchsorted(other_edges, edges + slack).clip(max=len(other_edges) - 1)]
        return bool(np.all((shares >= least - 0.004) & (shares <= most + 0.004)))

    return len(bars) >= 5 and fits(bars, wanted) and fits(wanted, bars)


def _points_fault(got: Content, expected: Content) -> str | None:
    curves = [line for line in expected["lines"] if len(line) > 2]  # a two-point line is a guide
    wanted = [marks for marks in curves + expected["dots"] if len(marks)]
    if not wanted:
        return None
    drawn = [marks for marks in got["lines"] + got["dots"] if len(marks)]
    if not drawn:
        return "This needs a line or points."
    scale = np.ptp(np.concatenate(wanted), axis=0)
    scale[scale == 0] = 1
    points = np.concatenate(drawn) / scale
    # A curve may be sampled at other places than ours, so compare with the whole of each drawn line.
    paths = np.concatenate([points] + [_along(line / scale) for line in got["lines"] if len(line) > 1])
    for index, marks in enumerate(wanted):
        if _share_near(marks / scale, paths if index < len(curves) else points) < 0.98:
            if _share_near(marks / scale, np.concatenate(drawn)[:, ::-1] / scale) >= 0.98:
                return "The x and y axes are swapped."
            return "Some of the expected data is not on the plot. Check which values go on each axis."
    known = np.concatenate([marks / scale for marks in wanted] + [_along(line / scale) for line in curves])
    for marks in drawn:
        holds_wanted = any(
            _share_near(part / scale, marks / scale) >= 0.98 for part in wanted if len(part) > 2
        )
        if holds_wanted and _share_near(marks / scale, known) < 0.8:
            return "The plot holds more data than was asked for."
    return None


def _along(line: np.ndarray) -> np.ndarray:
    distance = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
    stops = np.linspace(0, distance[-1], 2000)
    return np.column_stack([np.interp(stops, distance, line[:, axis]) for axis in (0, 1)])


def _share_near(points: np.ndarray, others: np.ndarray) -> float:
    from scipy.spatial import KDTree

    return float(np.mean(KDTree(others).query(points)[0] <= NEAR))
