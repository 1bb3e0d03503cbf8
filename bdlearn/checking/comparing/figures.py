"""Read what a figure shows, whether matplotlib, pandas, seaborn or plotnine drew it. Nothing is rendered."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from bdlearn.checking.comparing.ggplots import Ggplot, drawn
from bdlearn.checking.comparing.marks import Drawing
from bdlearn.checking.comparing.panels import Panel


def read_plot(plot: Any) -> Drawing | None:
    """Return the marks with their names, and the axis labels, or None if `plot` is no plot."""
    axes = _axes_of(drawn(plot))
    if not axes:
        return None
    drawing = Drawing(bars=[], steps=[], traces=[], edges=[], grids=[], labels=_labels(axes))
    named = [_shows_names(axes[0].figure, name) for name in ("xaxis", "yaxis")]
    for panel in axes:
        Panel(panel, drawing, titled=len(axes) > 1, named=named).read()
    return drawing


def _axes_of(plot: Any) -> list[Axes]:
    if isinstance(plot, FigureBase):
        panels: Any = plot.axes
        return [panel for panel in panels if not hasattr(panel, "_colorbar")]
    if isinstance(plot, Artist):
        if not isinstance(plot.axes, Axes):
            return []
        own: Any = plot.axes
        sharing = own.get_shared_x_axes().get_siblings(own)
        twins = [other for other in sharing if other.get_position().bounds == own.get_position().bounds]
        return list(dict.fromkeys([own, *twins]))
    if isinstance(plot, list | tuple | np.ndarray | pd.Series):
        parts = plot.flat if isinstance(plot, np.ndarray) else plot
        # `plt.hist` returns its bars inside a tuple, beside arrays of numbers.
        found = [
            panel for part in parts if isinstance(part, Artist | list | tuple) for panel in _axes_of(part)
        ]
        return list(dict.fromkeys(found))
    # scikit-learn's displays, then seaborn's grids
    holder = next((name for name in ("ax_", "ax_heatmap", "ax_joint", "figure") if hasattr(plot, name)), None)
    return _axes_of(getattr(plot, holder)) if holder else []


def _labels(axes: list[Axes]) -> list[str]:
    figure: Any = axes[0].figure
    if ggplot := Ggplot.behind(figure):
        return ggplot.labels()
    across = [*(panel.get_xlabel() for panel in axes), figure.get_supxlabel()]
    up = [*(panel.get_ylabel() for panel in axes), figure.get_supylabel()]
    return [next(filter(None, map(str.strip, labels)), "") for labels in (across, up)]


def _shows_names(figure: Any, name: str) -> bool:
    """Panels in a grid may leave the names to the outermost."""
    shown = (getattr(axes, name) for axes in _axes_of(figure) if axes.axison)
    ticks = (axis.majorTicks[0] for axis in shown if axis.get_visible())
    return any(tick.label1.get_visible() or tick.label2.get_visible() for tick in ticks)
