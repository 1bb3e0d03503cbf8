"""Read the data and the axis labels out of a matplotlib or plotnine figure."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection, PolyCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle, StepPatch
from matplotlib.ticker import LogFormatter, ScalarFormatter


def read_plot(plot: Any) -> dict[str, Any] | None:
    """Return lines, dots, bars, colour grids and labels, or None if `plot` is no plot."""
    is_plotnine = type(plot).__module__.startswith("plotnine") and hasattr(plot, "draw")
    axes = _axes_of(plot.draw() if is_plotnine else plot)
    if not axes:
        return None
    content: dict[str, Any] = {"lines": [], "dots": [], "bars": [], "grids": [], "ticks": []}
    for panel in axes:
        _read_panel(panel, content)
    if is_plotnine:
        # plotnine names an axis after its column unless told otherwise, and keeps log axes as exponents.
        labels = {name: getattr(plot.labels, name) for name in "xy"}
        content["labels"] = [label is None or bool(label) for label in labels.values()]
        _undo_transforms(plot, content)
    else:
        figure: Any = axes[0].figure
        content["labels"] = [
            any(panel.get_xlabel() for panel in axes) or bool(figure.get_supxlabel()),
            any(panel.get_ylabel() for panel in axes) or bool(figure.get_supylabel()),
        ]
    return content


def _axes_of(plot: Any) -> list[Axes]:
    if isinstance(plot, Figure):
        return [panel for panel in plot.axes if panel.get_label() != "<colorbar>"]
    if isinstance(plot, Artist):
        return [plot.axes] if isinstance(plot.axes, Axes) else []
    if isinstance(plot, list | tuple | np.ndarray):
        parts = plot.flat if isinstance(plot, np.ndarray) else plot
        # `plt.hist` returns its bars inside a tuple, beside arrays of numbers.
        found = [
            panel for part in parts if isinstance(part, Artist | list | tuple) for panel in _axes_of(part)
        ]
        return list(dict.fromkeys(found))
    return _axes_of(plot.ax_) if hasattr(plot, "ax_") else []  # scikit-learn's displays


def _read_panel(panel: Axes, content: dict[str, Any]) -> None:
    for line in panel.lines:
        if line.get_transform() == panel.transData:  # axhline and its kin are guides, not data
            content["dots" if line.get_linestyle() == "None" else "lines"].append(_finite(line.get_xydata()))
    corners = [patch.get_bbox().get_points() for patch in panel.patches if isinstance(patch, Rectangle)]
    for patch in panel.patches:
        if isinstance(patch, Polygon | StepPatch):
            corners += _steps_as_bars(np.asarray(patch.get_path().vertices))
    for collection in panel.collections:
        if isinstance(collection, PathCollection):
            content["dots"].append(_finite(collection.get_offsets()))
        elif isinstance(collection, QuadMesh):
            content["grids"].append(_filled(collection.get_array()))
        elif isinstance(collection, PolyCollection):
            boxes = [path for path in collection.get_paths() if len(np.asarray(path.vertices)) == 5]
            corners += [path.get_extents().get_points() for path in boxes]
    content["grids"] += [_filled(image.get_array()) for image in panel.images]
    if corners:
        content["bars"].append(np.array(corners, dtype=float))
        content["ticks"].append([_ticks(panel.xaxis), _ticks(panel.yaxis)])


def _steps_as_bars(outline: np.ndarray) -> list[np.ndarray]:
    """A histogram drawn as an outline has a level stretch, running rightwards, on top of each bar."""
    return [np.array([[x0, 0], [x1, y1]]) for (x0, y0), (x1, y1) in pairwise(outline) if x1 > x0 and y0 == y1]


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    """The names along an axis of categories. A numeric axis has none."""
    if isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatter):
        return []
    places = list(map(float, axis.get_majorticklocs()))
    return list(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))


def _filled(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)


def _finite(points: Any) -> np.ndarray:
    points = _filled(points).reshape(-1, 2)
    return points[np.isfinite(points).all(axis=1)]


def _undo_transforms(plot: Any, content: dict[str, Any]) -> None:
    for column, name in enumerate("xy"):
        scale = plot.scales.get_scales(name)
        if scale is not None and any(word in type(scale).__name__ for word in ("log", "sqrt")):
            for marks in content["lines"] + content["dots"] + content["bars"]:
                marks[..., column] = scale.inverse(marks[..., column])
