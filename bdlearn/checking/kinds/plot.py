"""An answer that is a plot, judged on the data and the names it holds, never on its looks."""

from dataclasses import dataclass, replace
from typing import Literal, TypedDict

import numpy as np

from bdlearn.checking.comparing.curves import curves_fault, essential, series_names
from bdlearn.checking.comparing.fault import Fault
from bdlearn.checking.comparing.heat_maps import grid_fault, grid_naming
from bdlearn.checking.comparing.heights import Heights, heights_fault
from bdlearn.checking.comparing.histograms import FEWEST_BINS, bins_of, histogram_fault
from bdlearn.checking.comparing.marks import Drawing
from bdlearn.checking.kinds.base import Case, Kind
from bdlearn.support.errors import BdlearnError

UNNAMED = {
    "bars": "Give each bar its name, on the axis or in a legend.",
    "points": "Give each point its name on the axis, and each series its own in a legend.",
    "series": "Add a legend with an entry for each line or group.",
    "histograms": "Add a legend with an entry for each histogram.",
    "one side": "Put the names of the rows and the columns along the sides of the heat map.",
    "both sides": "Put the names of the rows and the columns along the sides of the heat map.",
}


class PlotForm(TypedDict):
    """What the solution asks of a plot apart from its data, so a private handout may carry it."""

    sorts: list[str]
    names: dict[str, int]  # how well each key of UNNAMED is named
    labels: list[bool]  # whether x and y are labelled, once any bars are stood upright


@dataclass(frozen=True)
class Plot(Kind):
    """Lines, dots, bars or a heat map. With `histogram`, any reasonable choice of bins passes.

    Where the solution names its marks, `names` says what the answer's must be: there but worded in any way
    ("free"), in the solution's words ("same"), or right if there at all ("optional").
    """

    histogram: bool = False
    seconds: float = 30.0
    names: Literal["free", "same", "optional"] = "free"

    action = "draw"

    def __post_init__(self) -> None:
        if self.names not in ("free", "same", "optional"):
            raise BdlearnError('a plot\'s `names` must be "free", "same" or "optional"')

    def fault(self, got: Drawing, expected: Drawing, case: Case) -> Fault | None:
        form = self.form(expected)
        if message := self._sort_fault(got, form) or self._data_fault(got, expected):
            return Fault(message)
        message = self._wording_fault(got, form)
        return Fault(f"The data is right. {message}") if message else None

    def echoes(self, got: Drawing, mistaken: Drawing, expected: Drawing, case: Case) -> bool:
        # A mistake may lie in the names or the labels alone, which the comparison below passes over.
        if self.fault(got, expected, case) != self.fault(mistaken, expected, case):
            return False
        if self._sort_fault(got, self.form(mistaken)) or self._sort_fault(mistaken, self.form(got)):
            return False
        loosely = replace(self, names="optional")
        return not loosely._data_fault(got, mistaken) and not loosely._data_fault(mistaken, got)

    def form(self, drawing: Drawing) -> PlotForm:
        marks = {
            "a histogram": self.histogram and bins_of(drawing),
            "bars": not self.histogram and drawing["bars"],
            "a heat map": drawing["grids"],
            "a line or points": essential(drawing) and not (self.histogram and drawing["steps"]),
        }
        return PlotForm(
            sorts=[sort for sort, found in marks.items() if found],
            names={} if self.names == "optional" else self._naming(drawing),
            labels=[bool(drawing["labels"][axis]) for axis in _upright(drawing)],
        )

    def form_fault(self, got: Drawing, form: PlotForm) -> Fault | None:
        message = self._sort_fault(got, form) or self._wording_fault(got, form)
        return Fault(message) if message else None

    def _naming(self, drawing: Drawing) -> dict[str, int]:
        traces = essential(drawing)
        series = len(series_names(traces))
        naming = {"series": series if series > 1 else 0}
        if self.histogram:
            histograms = len(bins_of(drawing))
            naming["histograms"] = histograms if histograms > 1 else 0
        else:
            naming["bars"] = Heights.of_bars(drawing["bars"]).naming
        if any(trace["places"] for trace in traces):
            naming["points"] = Heights.of_points(traces).naming
        naming["both sides"], naming["one side"] = max(map(grid_naming, drawing["grids"]), default=(0, 0))
        return naming

    def _sort_fault(self, got: Drawing, form: PlotForm) -> str | None:
        sorts = self.form(got)["sorts"]
        if got["traces"] or got["edges"]:
            sorts.append("a line or points")
        if not sorts:
            return "The plot is empty. Hand over the figure or the axes that you drew on."
        if absent := [sort for sort in form["sorts"] if sort not in sorts]:
            return f"This needs {' and '.join(absent)}."
        if "a histogram" in form["sorts"] and sum(map(len, bins_of(got).values())) < FEWEST_BINS:
            return "The histogram has fewer than five bins."
        return None

    def _data_fault(self, got: Drawing, expected: Drawing) -> str | None:
        sorts, same_words = self.form(expected)["sorts"], self.names == "same"
        faults = []
        with np.errstate(all="ignore"):
            if "a histogram" in sorts:
                faults.append(histogram_fault(got, expected, same_words))
            if "bars" in sorts:
                bars, wanted_bars = Heights.of_bars(got["bars"]), Heights.of_bars(expected["bars"])
                faults.append(heights_fault(bars, wanted_bars, "bars", same_words))
            faults += [grid_fault(got, expected, grid, same_words) for grid in expected["grids"]]
            if "a line or points" in sorts:
                wanted = essential(expected)
                if any(trace["places"] for trace in wanted):
                    points = Heights.of_points(essential(got))
                    faults.append(heights_fault(points, Heights.of_points(wanted), "points", same_words))
                else:
                    faults.append(curves_fault(got["traces"] + got["edges"], wanted, same_words))
        return next(filter(None, faults), None)

    def _wording_fault(self, got: Drawing, form: PlotForm) -> str | None:
        naming = self._naming(got)
        requests = [
            UNNAMED[marks] for marks, needed in form["names"].items() if naming.get(marks, 0) < needed
        ]
        needed = zip(_upright(got), form["labels"], strict=True)
        bare = sorted("xy"[axis] for axis, needs in needed if needs and not got["labels"][axis])
        enough_labels = sum(map(bool, got["labels"])) >= sum(form["labels"])
        either_will_do = form["sorts"] == ["a heat map"] and enough_labels
        if bare and not either_will_do:
            requests.append(f"Now label the {' and the '.join(bare)} axis, with units if any.")
        return " ".join(dict.fromkeys(requests)) or None


def _upright(drawing: Drawing) -> tuple[int, int]:
    """The axis that the marks stand on, then the one that shows their values."""
    lying = [bars["lying"] for bars in drawing["bars"]] or [trace["lying"] for trace in drawing["traces"]]
    return (1, 0) if any(lying) else (0, 1)
