"""Turn a folium map into a page that needs no network, to save or to show in a notebook."""

import html
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import pairwise

import folium
from bs4 import BeautifulSoup
from IPython.display import display

from bdlearn.data.packaged import packaged_file
from bdlearn.support.errors import BdlearnError

# What is drawn with Leaflet alone. Tiles, pins, pop-ups and plugins all fetch something.
SELF_CONTAINED = (
    folium.Choropleth,
    folium.GeoJson,
    folium.GeoJsonTooltip,
    folium.Tooltip,
    folium.CircleMarker,
    folium.FitBounds,
)
STYLE = """
.leaflet-container { background: white }
.legend { position: fixed; right: 8px; bottom: 24px; z-index: 1000; padding: 6px; max-width: 10em;
          background: white; font: 13px/1.4 sans-serif }
.legend i { display: inline-block; width: 1em; height: 1em; margin-right: 6px; border: 1px solid #777 }
"""


def offline_page(chart: folium.Map) -> str:
    """The map as one HTML page with Leaflet inside it. The same map always gives the same text.

    The map must have `tiles=None`, and may hold choropleths, GeoJSON, tooltips and circle markers.
    """
    chart = deepcopy(chart)
    legends = "".join(map(_take_legend, chart._children.values()))
    layers = list(_descendants(chart))
    for layer in layers:
        if type(layer) not in SELF_CONTAINED or not getattr(layer, "embed", True):
            raise BdlearnError(
                f"This map's {type(layer).__name__} cannot go on an offline page. Use `folium.Map(tiles=None)` "
                "with choropleths, embedded GeoJSON, tooltips and circle markers."
            )
    page = BeautifulSoup(_renumber(chart.get_root().render(), [chart, *layers]), "html.parser")
    for link in page.select("script[src], link[href]"):
        link.decompose()
    for style in page.select("style"):
        if "@font-face" in style.text:  # the icon font of pins
            style.decompose()

    script, style_sheet = (
        packaged_file("xstatic-leaflet", f"xstatic/pkg/leaflet/data/leaflet.{kind}").read_text("utf-8")
        for kind in ("js", "css")
    )
    inline = f"<style>{style_sheet}{STYLE}</style><script>{script}</script></head>"
    legend = f'<div class="legend">{legends}</div>' if legends else ""
    return str(page).replace("</head>", inline, 1).replace("<body>", f"<body>{legend}", 1)


def show_map(description: str, chart: folium.Map, height: int = 450) -> None:
    """Show the map in a notebook, `height` pixels tall, with `description` for screen readers."""
    frame = (
        f'<iframe title="{html.escape(description)}" sandbox="allow-scripts" width="100%" height="{height}" '
        f'style="border: 0" srcdoc="{html.escape(offline_page(chart))}"></iframe>'
    )
    display({"text/html": frame, "text/plain": description}, raw=True)


def _take_legend(layer: folium.Element) -> str:
    """Remove a choropleth's legend, which folium draws with the D3 library, and return it as plain HTML."""
    if not isinstance(layer, folium.Choropleth) or (scale := layer.color_scale) is None:
        return ""
    del layer._children[scale.get_name()]
    layer.color_scale = None
    rows = (
        f'<div><i style="background: {scale.rgb_hex_str((low + high) / 2)}"></i>{low:,.6g} to {high:,.6g}</div>'
        for low, high in pairwise(scale.index)
    )
    return f"<b>{html.escape(scale.caption)}</b>{''.join(rows)}"


def _descendants(parent: folium.Element) -> Iterator[folium.Element]:
    for child in parent._children.values():
        yield child
        yield from _descendants(child)


def _renumber(page: str, elements: list[folium.Element]) -> str:
    """folium ends each element's name with random digits. Number the names in order of appearance instead."""
    numbers: dict[str, int] = {}
    random_ids = "|".join(element._id for element in elements)
    return re.sub(random_ids, lambda found: str(numbers.setdefault(found[0], len(numbers))), page)
