"""A matplotlib backend whose `show` closes the figures, as a notebook's does, and draws nothing."""

from typing import Any

from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

__all__ = ["FigureCanvas", "show"]


def show(*arguments: Any, **options: Any) -> None:
    pyplot.close("all")
