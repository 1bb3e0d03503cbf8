"""What plotnine keeps to itself when it draws on a matplotlib figure."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array


def drawn(plot: Any) -> Any:
    """The figure of a ggplot, drawn from a copy since drawing alters it. Anything else is returned as it is."""
    if not (type(plot).__module__.startswith("plotnine") and hasattr(plot, "draw")):
        return plot
    copy = deepcopy(plot)
    for name in ("figure", "axs"):
        vars(copy).pop(name, None)
    return copy.draw()


class Ggplot:
    def __init__(self, built: Any) -> None:
        self.built = built
        self.flipped = type(built.coordinates).__name__ == "coord_flip"

    @classmethod
    def behind(cls, figure: Any) -> "Ggplot | None":
        built = getattr(figure.figure.get_layout_engine(), "plot", None)
        return None if built is None else cls(built)

    def labels(self) -> list[str]:
        titles = (getattr(self.built.theme.targets, f"axis_title_{axis}") for axis in "xy")
        return [title.get_text() if title and title.get_visible() else "" for title in titles]

    def title(self, panel: Any) -> str:
        layout = self.built.layout.layout
        facets = layout.drop(
            columns=["PANEL", "ROW", "COL", "SCALE_X", "SCALE_Y", "AXIS_X", "AXIS_Y"], errors="ignore"
        )
        return " ".join(map(str, facets.iloc[list(self.built.axs).index(panel)]))

    def scale(self, axis: int) -> Any:
        return self.built.scales.get_scales(("yx" if self.flipped else "xy")[axis])

    def is_warped(self, axis: int) -> bool:
        """On such an axis plotnine draws the logarithms, roots or negatives of the values."""
        name = type(getattr(self.scale(axis), "trans", None)).__name__ + type(self.scale(axis)).__name__
        name += str(getattr(self.scale(axis), "trans", ""))[:20]
        return any(word in name for word in ("log", "sqrt", "reverse"))

    def unwarp(self, values: np.ndarray, axis: int) -> np.ndarray:
        if not self.is_warped(axis):
            return values
        return np.asarray(self.scale(axis).inverse(values.ravel()), dtype=float).reshape(values.shape)

    def tiles(self, panel: Any) -> list[pd.DataFrame]:
        """Each heat map's values, under their places on the y axis (rows) and the x axis (columns)."""
        number, scale = list(self.built.axs).index(panel) + 1, self.built.scales.get_scales("fill")
        tiled = [one for one in self.built.layers if type(one.geom).__name__ in ("geom_tile", "geom_raster")]
        if not tiled or not hasattr(scale, "inverse"):
            return []
        # Only the colours are left, so read them off the colour bar.
        low, high = scale.final_limits
        values = np.linspace(low, high, 2001)
        shades = pd.Series(np.asarray(scale.inverse(values))).groupby(list(scale.map(values))).mean()
        colours = to_rgba_array(list(shades.index))
        tables = []
        for layer in tiled:
            cells = layer.data[layer.data["PANEL"] == number]
            read = {
                fill: shades.iloc[np.abs(colours - to_rgba_array(fill)).sum(axis=1).argmin()]
                for fill in cells["fill"].unique()
            }
            table = cells["fill"].map(read).astype(float).groupby([cells["y"], cells["x"]]).last().unstack()
            tables.append(table.T if self.flipped else table)
        return tables
