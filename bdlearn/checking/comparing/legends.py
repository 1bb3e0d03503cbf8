"""Name a mark as a reader does: by the legend entry that looks like it."""

from collections import Counter
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.offsetbox import DrawingArea, PackerBase, TextArea
from matplotlib.patches import Patch
from matplotlib.path import Path


class Look(NamedTuple):
    colour: str
    pattern: str = ""  # dashes or hatching
    marker: bytes = b""


def looks_of(artist: Any) -> list[Look]:
    """One look, or one for each member of a collection."""
    if isinstance(artist, Line2D):
        hollow = artist.get_markerfacecolor() == "none"
        only_markers = artist.get_linestyle() == "None" or np.size(artist.get_xdata()) == 1
        colour = artist.get_markerfacecolor() if only_markers and not hollow else artist.get_color()
        marker = MarkerStyle(artist.get_marker())
        shape = _shape(marker.get_path().transformed(marker.get_transform()))
        return [Look(to_hex(colour), str(artist.get_linestyle()), shape)]
    if isinstance(artist, Patch):
        colour = artist.get_facecolor() if artist.get_fill() else artist.get_edgecolor()
        return [Look(to_hex(colour), artist.get_hatch() or "")]
    if not isinstance(artist, Collection):
        return []
    artist.update_scalarmappable()  # otherwise done only when the figure is drawn
    colours: Any = artist.get_facecolor() if len(artist.get_facecolor()) else artist.get_edgecolor()
    codes = {colour: to_hex(colour) for colour in set(map(tuple, colours))}
    fills = [codes[tuple(colour)] for colour in colours] or [""]
    shapes = list(map(_shape, artist.get_paths())) if isinstance(artist, PathCollection) else []
    count = max(len(fills), len(shapes))
    return [
        Look(fill, "None" if shapes else "", shape)
        for fill, shape in islice(zip(cycle(fills), cycle(shapes or [b""])), count)
    ]


def _shape(marker: Path) -> bytes:
    return np.asarray(marker.vertices, dtype=float).round(3).tobytes()


class Legend:
    """Every entry that shows within `holder`. matplotlib and plotnine both pack a swatch beside its text."""

    def __init__(self, holder: Artist) -> None:
        self.entries: list[tuple[str, Look]] = []
        self.turns: Counter[tuple[str, ...]] = Counter()
        self._collect(holder)

    def _collect(self, artist: Artist) -> None:
        parts = artist.get_children() if artist.get_visible() and not isinstance(artist, Axis) else []
        texts = [part for part in parts if isinstance(part, TextArea)]
        swatches = [part for part in parts if isinstance(part, DrawingArea)]
        if isinstance(artist, PackerBase) and len(texts) == len(swatches) == 1:
            looks = [look for mark in swatches[0].get_children() for look in looks_of(mark)]
            self.entries += [(texts[0].get_text(), look) for look in looks]
        else:
            for part in parts:
                self._collect(part)

    def name(self, look: Look, label: str = "") -> str:
        alike = [(text, own) for text, own in self.entries if own.colour == look.colour]
        for feature in ("pattern", "marker"):
            closer = [(text, own) for text, own in alike if getattr(own, feature) == getattr(look, feature)]
            alike = closer or alike
        names = tuple(dict.fromkeys(text for text, _ in alike))
        if label in names:
            return label
        if len(names) < 2:
            return names[0] if names else ""
        # They differ in something finer, such as the length of a dash. Legends list marks as they were drawn.
        self.turns[names] += 1
        return names[(self.turns[names] - 1) % len(names)]
