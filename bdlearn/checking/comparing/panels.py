"""Read the marks of one set of axes, each with the names that its ticks and legend give it."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.dates import date2num
from matplotlib.patches import Polygon, Rectangle, StepPatch

from bdlearn.checking.comparing.ggplots import Ggplot
from bdlearn.checking.comparing.legends import Legend, Look, looks_of
from bdlearn.checking.comparing.marks import Bars, Curve, Drawing, Grid
from bdlearn.checking.comparing.names import pairing
from bdlearn.checking.comparing.ticks import Ticks

Box = tuple[np.ndarray, Look, str]  # two opposite corners, the look, and the artist's own label


class Panel:
    """Adds the marks of one set of axes to `drawing`."""

    def __init__(self, axes: Axes, drawing: Drawing, titled: bool, named: list[bool]) -> None:
        self.axes, self.drawing = axes, drawing
        figure: Any = axes.figure
        self.ggplot = Ggplot.behind(figure)
        self.legend = Legend(axes.get_legend() or figure)
        self.ticks = [Ticks(axes.xaxis, named[0]), Ticks(axes.yaxis, named[1])]
        self.title = ""
        if titled and self.ggplot:
            self.title = self.ggplot.title(axes)
        elif titled:
            self.title = axes.get_title() or axes.get_title("left")
        for axis, ticks in enumerate(self.ticks):
            if self.ggplot and self.ggplot.is_warped(axis):
                ticks.words = None
            elif self.ggplot and "date" in type(self.ggplot.scale(axis)).__name__:
                ticks.words, ticks.dated = None, True

    def read(self) -> None:
        if grids := self._grids():
            self.drawing["grids"] += grids
        else:
            self._add_bars(self._boxes(), "bars")
        traces = self._lines() + self._dots()
        edges = self._edges()
        self._read_categories(traces + edges)
        self._name_by_notes(traces)
        self.drawing["traces"] += traces
        self.drawing["edges"] += edges

    def _series(self, look: Look, label: Any) -> str:
        return f"{self.title} {self.legend.name(look, str(label))}".strip()

    def _unwarp(self, values: np.ndarray, axis: int) -> np.ndarray:
        return self.ggplot.unwarp(values, axis) if self.ggplot else values

    def _collections(self, sort: type) -> list[Any]:
        return [one for one in self.axes.collections if isinstance(one, sort) and one.get_visible()]

    def _boxes(self) -> list[Box]:
        boxes: list[Box] = []
        for patch in self.axes.patches:
            # axvspan and its kin are guides, not data
            if patch.get_visible() and patch.get_data_transform() == self.axes.transData:
                style = looks_of(patch)[0], str(patch.get_label())
                if isinstance(patch, Rectangle) and (patch.get_width() or patch.get_height()):
                    boxes.append((patch.get_bbox().get_points(), *style))
                elif isinstance(patch, Polygon | StepPatch):
                    boxes += [(corners, *style) for corners in _stairs(patch.get_path().vertices)]
        for collection in self._collections(PolyCollection):
            looks = looks_of(collection)
            for number, path in enumerate(collection.get_paths()):
                if len(path.vertices) == 5:
                    corners = np.array([path.vertices.min(axis=0), path.vertices.max(axis=0)])
                    boxes.append((corners, looks[number % len(looks)], ""))
        return boxes

    def _add_bars(self, boxes: list[Box], into: Literal["bars", "steps"]) -> None:
        if not (boxes := [box for box in boxes if np.isfinite(box[0]).all()]):
            return
        corners = np.array([box[0] for box in boxes], dtype=float)
        lying = _are_lying(corners)
        base, along = (1, 0) if lying else (0, 1)
        starts, ends = corners[:, :, along].T
        lengths = self._unwarp(np.abs(ends - starts) * np.sign(starts + ends), along)
        if self.ggplot and self.ggplot.is_warped(along) and starts[0] and np.all(starts == starts[0]):
            lengths = np.where(ends == starts, 0, self._unwarp(ends, along))  # from the foot of a log axis
        spans = np.sort(self._unwarp(corners[:, :, base], base))
        series = {style: self._series(*style) for style in dict.fromkeys(box[1:] for box in boxes)}
        ticks = self.ticks[base]
        notes = self._notes()
        if not ticks.words and len(notes) == len(boxes):  # the names are written on the bars
            ticks.words = {place[base]: text for place, text in notes}
        bars = Bars(
            spans=spans,
            lengths=lengths,
            places=ticks.names(spans.mean(axis=1), [str(box[1]) for box in boxes]),
            series=[series[box[1:]] for box in boxes],
            lying=lying,
        )
        self.drawing[into].append(bars)

    def _trace(self, points: Any, joined: bool, series: str, period: float = 0) -> Curve:
        points = _filled(points).reshape(-1, 2)
        points = points[np.isfinite(points).all(axis=1)]
        points = np.column_stack([self._unwarp(points[:, axis], axis) for axis in (0, 1)])
        return Curve(points=points, joined=joined, series=series, places=[], lying=False, period=period)

    def _lines(self) -> list[Curve]:
        traces = []
        for line in self.axes.lines:
            points, [look] = _filled(line.get_xydata()).copy(), looks_of(line)
            # axhline and its kin are guides, not data
            if not (len(points) and line.get_visible() and line.get_transform() == self.axes.transData):
                continue
            if _is_error_bar(points, line.get_marker()):
                continue
            if line.get_drawstyle() != "default":
                stairs = _stairs(line.get_path().vertices)
                self._add_bars([(corners, look, str(line.get_label())) for corners in stairs], "steps")
            period = 0.0
            if freq := getattr(self.axes, "freq", None):  # pandas counts months, say, and not days
                periods = pd.PeriodIndex.from_ordinals(points[:, 0].astype("int64"), freq=freq)
                starts, ends = (date2num(periods.to_timestamp(how=end)) for end in ("start", "end"))
                points[:, 0], period = (starts + ends) / 2, float((ends - starts).max())
            series = self._series(look, line.get_label())
            traces.append(self._trace(points, look.pattern != "None", series, period))
        return [trace for trace in traces if len(trace["points"])]

    def _dots(self) -> list[Curve]:
        traces = []
        for collection in self._collections(PathCollection):
            points, looks = _filled(collection.get_offsets()), looks_of(collection)
            named = {look: self._series(look, collection.get_label()) for look in dict.fromkeys(looks)}
            if self.title in named.values():  # a scale of colours, of which a legend shows a few at most
                named = dict.fromkeys(named, self.title)
            series = np.resize([named[look] for look in looks], len(points))
            traces += [
                self._trace(points[series == name], False, name) for name in dict.fromkeys(named.values())
            ]
        return [trace for trace in traces if len(trace["points"])]

    def _edges(self) -> list[Curve]:
        """`fill_between` goes out along one edge and back along the other."""
        edges = []
        for collection in self._collections(PolyCollection):
            style = looks_of(collection)[0], str(collection.get_label())
            for outline in (path.vertices for path in collection.get_paths() if len(path.vertices) > 5):
                half = len(outline) // 2
                for edge in (outline[1:half], outline[-2:half:-1]):
                    if np.ptp(edge, axis=0).all():  # otherwise it is the baseline
                        edges.append(self._trace(edge, True, self._series(*style)))
                        self._add_bars([(corners, *style) for corners in _stairs(edge)], "steps")
        return edges

    def _read_categories(self, traces: list[Curve]) -> None:
        for axis, ticks in enumerate(self.ticks):
            if not traces or not ticks.are_categories(np.concatenate([t["points"][:, axis] for t in traces])):
                continue
            for trace in traces:
                places = trace["points"][:, axis].round()
                if (numbers := ticks.numbers_at(places)) is not None:
                    trace["points"][:, axis] = numbers
                elif not trace["places"]:
                    trace["places"] = [(ticks.words or {}).get(place, "") for place in places]
                    trace["lying"] = axis == 1

    def _notes(self) -> list[tuple[np.ndarray, str]]:
        """Words written on the panel, each with the place that it points to."""
        notes = []
        for text in self.axes.texts:
            on_data = getattr(text, "xycoords", None) == "data" or text.get_transform() == self.axes.transData
            if on_data and any(map(str.isalpha, text.get_text())):
                x, y = getattr(text, "xy", text.get_position())
                place = np.array([self.axes.convert_xunits(x), self.axes.convert_yunits(y)], dtype=float)
                notes.append((place.ravel(), text.get_text()))
        return notes

    def _name_by_notes(self, traces: list[Curve]) -> None:
        """Lines may have their names written beside them, in place of a legend."""
        lines = [trace for trace in traces if trace["joined"] and len(trace["points"]) > 2]
        if self.legend.entries or len(lines) < 2 or len(notes := self._notes()) != len(lines):
            return
        scale = np.ptp(np.concatenate([line["points"] for line in lines]), axis=0) + 1e-12
        gaps = [
            [np.hypot(*((line["points"] - place) / scale).T).min() for place, _ in notes] for line in lines
        ]
        for line, note in zip(lines, pairing(-np.array(gaps)), strict=True):
            line["series"] = notes[note][1]

    def _grids(self) -> list[Grid]:
        if self.ggplot:
            tables = self.ggplot.tiles(self.axes)
            return [self._grid(table.to_numpy(), table.columns, table.index) for table in tables]
        grids = []
        for mesh in self.axes.collections:
            if hasattr(mesh, "get_coordinates"):  # pcolor and pcolormesh
                xs, ys = mesh.get_coordinates()[0, :, 0], mesh.get_coordinates()[:, 0, 1]
                values = _filled(mesh.get_array())
                if values.size != len(xs) * len(ys):  # with smooth shading, the values are at the corners
                    xs, ys = _middles(xs), _middles(ys)
                grids.append(self._grid(values.reshape(len(ys), len(xs), -1).mean(axis=2), xs, ys))
        for image in self.axes.images:
            values = np.atleast_3d(_filled(image.get_array())).mean(axis=2)
            left, right, bottom, top = image.get_extent()
            first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
            xs, ys = np.linspace(left, right, values.shape[1] + 1), np.linspace(first, last, len(values) + 1)
            grids.append(self._grid(values, _middles(xs), _middles(ys)))
        return grids

    def _grid(self, values: np.ndarray, xs: Any, ys: Any) -> Grid:
        names = []
        for ticks, places in zip(self.ticks, map(_filled, (xs, ys)), strict=True):
            if ticks.words is None and places.min() == 0.5:  # cells that were given no coordinates
                places = places - 0.5
            names.append(ticks.names(places, [""] * len(places)))
        return Grid(values=values, columns=names[0], rows=names[1])


def _are_lying(corners: np.ndarray) -> bool:
    from_y_axis, from_x_axis = (corners == 0).any(axis=1).sum(axis=0)
    if from_y_axis != from_x_axis:
        return bool(from_y_axis > from_x_axis)
    widths, heights = np.abs(corners[:, 1] - corners[:, 0]).T
    return np.allclose(heights, heights[0]) and not np.allclose(widths, widths[0])


def _stairs(outline: Any) -> list[np.ndarray]:
    """A histogram drawn as an outline has a level stretch on top of each bar, running forwards."""
    outline = _filled(outline)
    if (np.diff(outline, axis=0) != 0).all(axis=1).any():
        return []
    standing = [np.array([[x0, 0], [x1, y1]]) for (x0, _), (x1, y1) in pairwise(outline) if x1 > x0]
    lying = [np.array([[0, y0], [x1, y1]]) for (_, y0), (x1, y1) in pairwise(outline) if y1 > y0]
    return max(standing, lying, key=len)


def _is_error_bar(points: np.ndarray, marker: Any) -> bool:
    """Its caps are either markers, or strokes with gaps between them."""
    gaps = np.flatnonzero(np.isnan(points).any(axis=1))
    in_strokes = len(gaps) > 0 and np.diff([-1, *gaps, len(points)]).max() <= 3
    return str(marker) in (("_", "|", "None", "") if in_strokes else ("_", "|"))


def _middles(edges: np.ndarray) -> np.ndarray:
    return (edges[1:] + edges[:-1]) / 2


def _filled(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
