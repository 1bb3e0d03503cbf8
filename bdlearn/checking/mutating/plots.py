"""Put a plot's names on the wrong marks, and tell whether two plots show other data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

VISIBLE = 0.03  # as a share of the range of the values


def panels(plot: Any) -> list[Axes]:
    """The panels of a matplotlib answer."""
    figure = getattr(np.ravel(plot)[0] if isinstance(plot, np.ndarray) else plot, "figure", None)
    if not isinstance(figure, Figure):
        return []
    return [panel for panel in figure.axes if panel.get_label() != "<colorbar>"]


def _swap_legend(panel: Axes) -> bool:
    marks, names = panel.get_legend_handles_labels()
    if len(set(names)) < 2 or not panel.get_legend():
        return False
    for mark, name in zip(marks, names[::-1], strict=True):
        mark.set_label(name)
    panel.legend()
    return True


def _move_names(panel: Axes) -> bool:
    for axis in (panel.xaxis, panel.yaxis):
        names = [label.get_text() for label in axis.get_ticklabels()]
        if len(set(names)) > 1 and all(name[:1].isalpha() for name in names):
            axis.set_ticks(axis.get_ticklocs(), names[1:] + names[:1])
            return True
    return False


def _move_cells(panel: Axes) -> bool:
    grids = _grids(panel)
    for grid in grids:
        grid.set_array(np.roll(grid.get_array(), 1, axis=0))
    return bool(grids)


def _grids(panel: Axes) -> list[Any]:
    return [*panel.images, *(marks for marks in panel.collections if isinstance(marks, QuadMesh))]


# Each alters a panel in place, and says whether it found anything to alter.
SPOILERS: dict[str, Callable[[Axes], bool]] = {
    "names swapped in the legend": _swap_legend,
    "names moved to the next tick": _move_names,
    "cells moved down a row": _move_cells,
}


def show_other_data(one: Any, other: Any) -> bool:
    """Read apart from the check's own reader, whose blind spots it must not share. Order and sampling are free."""
    ours, theirs = _outline(one), _outline(other)
    return len(ours) != len(theirs) or any(
        np.abs(mine - yours).max() > VISIBLE * (np.ptp(yours) or np.abs(yours).max())
        for mine, yours in zip(ours, theirs, strict=True)
    )


def _outline(plot: Any) -> list[np.ndarray]:
    """Quantiles of each coordinate of each sort of mark."""
    coordinates: list[Any] = []
    for panel in panels(plot.draw() if type(plot).__module__.startswith("plotnine") else plot):
        points = [line.get_xydata() for line in panel.lines if np.size(line.get_xdata()) > 2]
        points += [marks.get_offsets() for marks in panel.collections if isinstance(marks, PathCollection)]
        corners = [bar.get_bbox().max for bar in panel.patches if isinstance(bar, Rectangle)]
        for marks in [*points, corners]:
            coordinates += list(np.asarray(marks, dtype=float).T)
        coordinates += [np.ma.filled(grid.get_array().astype(float), np.nan) for grid in _grids(panel)]
    return [
        np.nanquantile(values, np.linspace(0, 1, 11)) for values in coordinates if np.isfinite(values).any()
    ]
