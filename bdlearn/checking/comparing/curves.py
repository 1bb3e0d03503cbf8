"""Compare lines and dots by where they lie, and by the legend entry that each falls under."""

import numpy as np

from bdlearn.checking.comparing import names
from bdlearn.checking.comparing.marks import NEAR, Curve, Drawing

NEARLY_ALL = 0.98


def essential(drawing: Drawing) -> list[Curve]:
    """Beside other marks, a two-point line is a guide and a filled area is a band of uncertainty."""
    traces = [trace for trace in drawing["traces"] if not trace["joined"] or len(trace["points"]) > 2]
    if traces or drawing["bars"] or drawing["grids"]:
        return traces
    return drawing["edges"] or drawing["traces"]


def series_names(traces: list[Curve]) -> list[str]:
    return list(dict.fromkeys(trace["series"] for trace in traces if trace["series"]))


def curves_fault(drawn: list[Curve], wanted: list[Curve], same_words: bool) -> str | None:
    ruler = Ruler(wanted, drawn)
    for trace in wanted:
        if ruler.share(trace, drawn) < NEARLY_ALL:
            turned = [Curve(**{**own, "points": own["points"][:, ::-1]}) for own in drawn]
            if ruler.share(trace, turned) >= NEARLY_ALL:
                return "The x and y axes are swapped."
            return _near_miss(trace, drawn) or "Some of the expected data is not on the plot."
        plain = [own for own in drawn if not _zigzags(own)]
        if not trace["joined"] and (not plain or ruler.share(trace, plain) < NEARLY_ALL):
            return "The data is right, but a line runs back and forth through it. Draw separate points."
    for own in drawn:
        holds_wanted = any(ruler.share(one, [own]) >= NEARLY_ALL for one in wanted if len(one["points"]) > 2)
        if holds_wanted and ruler.share(own, wanted, along_lines=True) < 0.8:
            return "The plot holds more data than was asked for."

    theirs, ours = series_names(drawn), series_names(wanted)
    if not 1 < len(ours) <= len(theirs):
        return None
    fits = np.ones((len(ours), len(theirs)), dtype=bool)
    groups = [[own for own in drawn if own["series"] == name] for name in theirs]
    for trace in wanted:
        if trace["series"]:
            fits[ours.index(trace["series"])] &= [ruler.share(trace, group) >= NEARLY_ALL for group in groups]
    if names.misplaced(theirs, ours, fits, same_words):
        return "The data is right, but the legend gives it the wrong names."
    return None


def _zigzags(trace: Curve) -> bool:
    steps = np.diff(trace["points"], axis=0)
    goes_both_ways = (steps.max(axis=0, initial=0) > 0) & (steps.min(axis=0, initial=0) < 0)
    return trace["joined"] and bool(goes_both_ways.all())


def _near_miss(wanted: Curve, drawn: list[Curve]) -> str | None:
    """How a line that has the right heights differs from the one that is wanted."""
    x, y = wanted["points"].T
    if len(y) <= 3 or not np.ptp(y):
        return None
    for own in drawn:
        own_x, own_y = own["points"].T
        if len(own_y) == len(y) and _lie_together(own_y, y):
            if _lie_together(own_x, np.arange(len(x))):
                return "The heights are right, but x only counts 0, 1, 2 and so on. Give the x values too."
            return "The heights are right, but the x values are not."
        if len(own_y) == len(y) - 1:
            for end, rest in {"last": slice(-1), "first": slice(1, None)}.items():
                if _lie_together(own_x, x[rest]) and _lie_together(own_y, y[rest]):
                    return f"The {end} point is missing. Check where your range starts and stops."
    return None


def _lie_together(got: np.ndarray, expected: np.ndarray) -> bool:
    return bool(np.allclose(got, expected, rtol=0, atol=NEAR * np.ptp(expected) / 2))


class Ruler:
    """Measures distances as shares of the range that the solution's data covers on each axis."""

    def __init__(self, wanted: list[Curve], drawn: list[Curve]) -> None:
        self.scale = np.ptp(np.concatenate([trace["points"] for trace in wanted]), axis=0)
        self.scale[self.scale == 0] = 1
        # A month's value may be drawn at any day of that month.
        self.scale[0] = max(self.scale[0], 0.6 * max(trace["period"] for trace in wanted + drawn) / NEAR)

    def share(self, trace: Curve, others: list[Curve], along_lines: bool = False) -> float:
        """How many of the points of `trace` lie on `others`."""
        from scipy.spatial import KDTree

        places = [other["points"] / self.scale for other in others]
        if along_lines or trace["joined"]:  # a curve may be sampled at other places than ours
            places += [_along(other["points"] / self.scale) for other in others if other["joined"]]
        distances, _ = KDTree(np.concatenate(places)).query(
            trace["points"] / self.scale, distance_upper_bound=NEAR
        )
        return float(np.isfinite(distances).mean())


def _along(line: np.ndarray) -> np.ndarray:
    distance = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
    stops = np.linspace(0, distance[-1], int(np.clip(2 * distance[-1] / NEAR, 2000, 50_000)))
    return np.column_stack([np.interp(stops, distance, line[:, axis]) for axis in (0, 1)])
