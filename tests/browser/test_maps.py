"""The choropleth, drawn in Chromium with the network cut off."""

import json
import os
import subprocess
import sys
from urllib.parse import urlsplit

import folium
import pytest
from folium.plugins import HeatMap
from playwright.sync_api import expect

from bdlearn.maps import offline_page
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

MAKE_MAP = """
import folium
from bdlearn.data import load_state_borders, load_state_murders
from bdlearn.maps import offline_page, show_map

states = load_state_murders().set_index("code")
chart = folium.Map([38, -96], zoom_start=4, tiles=None)
layer = folium.Choropleth(
    load_state_borders(), states.eval("1e5 * murders / residents"), key_on="feature.properties.code",
    bins=[0, 1, 2, 4, 8, 17], fill_color="Blues", legend_name="Rate <b>& more</b>", highlight=True,
).add_to(chart)
folium.GeoJsonTooltip(["state"], labels=False).add_to(layer.geojson)
"""
STATES = "path.leaflet-interactive"


@pytest.fixture
def chart():
    exec(MAKE_MAP, names := {})
    return names["chart"]


def block(page, allowed=lambda url: False):
    """Refuse the page's requests, and return the list in which they are noted."""
    refused = []

    def refuse(route):
        refused.append(route.request.url)
        route.abort()

    page.route(lambda url: not allowed(url), refuse)
    return refused


def test_a_saved_page_draws_every_state_and_asks_for_nothing(browser, chart, tmp_path):
    file = tmp_path / "map.html"
    folium.CircleMarker([38.9, -77], tooltip="The capital", color="red").add_to(chart)
    chart.fit_bounds([[18, -170], [71, -66]])
    file.write_text(offline_page(chart), encoding="utf-8")
    with browser.new_page() as page:
        refused, errors = block(page, lambda url: url == file.as_uri()), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        expect(page.locator(STATES)).to_have_count(51 + 1)
        shapes = page.locator(f"{STATES}:not([stroke=red])")
        assert all(shapes.evaluate_all("all => all.map(shape => shape.getTotalLength() > 0)"))

        swatches = page.locator(".legend i").evaluate_all("all => all.map(i => i.style.backgroundColor)")
        fills = shapes.evaluate_all("all => all.map(shape => getComputedStyle(shape).fill)")
        rates = {"VT": 0.3, "MN": 0.99, "OR": 0.9, "WA": 1.4, "CA": 3.4, "LA": 7.7, "DC": 16.5}
        codes = [
            feature["properties"]["code"]
            for feature in next(iter(chart._children.values())).geojson.data["features"]
        ]
        assert [swatches.index(fills[codes.index(code)]) for code in rates] == [0, 0, 0, 1, 2, 3, 4]
        expect(page.locator(".legend")).to_contain_text("Rate <b>& more</b>0 to 11 to 2")

        shapes.nth(codes.index("CO")).hover()
        expect(page.locator(".leaflet-tooltip")).to_have_text("Colorado")
    assert refused == [] and errors == []


def test_foliums_own_page_fails_the_same_test(browser, chart):
    with browser.new_page() as page:
        refused = block(page)
        page.set_content(chart.get_root().render())
        assert refused and page.locator(STATES).count() == 0


def test_the_map_is_drawn_in_jupyterlab(lab):
    refused = block(lab.page, lambda url: urlsplit(url).netloc == urlsplit(lab.address).netloc)
    lab.new_notebook(MAKE_MAP + "show_map('Rates by \"state\"', chart)")
    frame = lab.run_cell(0).get_by_title('Rates by "state"').content_frame
    expect(frame.locator(STATES)).to_have_count(51)
    expect(frame.locator(".legend")).to_be_visible()
    assert refused == []


def test_the_lessons_stored_map_is_drawn_and_small(browser):
    lesson = course.ROOT / "notebooks" / "16_case_public_safety.ipynb"
    outputs = [
        output for cell in json.loads(lesson.read_bytes())["cells"] for output in cell.get("outputs", [])
    ]
    [stored] = [
        text
        for output in outputs
        if "<iframe" in (text := "".join(output.get("data", {}).get("text/html", "")))
    ]
    with browser.new_page() as page:
        refused = block(page)
        page.set_content(stored)
        expect(page.frame_locator("iframe").locator(STATES)).to_have_count(51)
    assert refused == [] and lesson.stat().st_size < 1_500_000


def test_the_page_is_the_same_in_every_run_and_the_map_is_left_alone(chart):
    script = MAKE_MAP + "import json; print(json.dumps(offline_page(chart)))"
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    assert offline_page(chart) == offline_page(chart) == json.loads(elsewhere)


@pytest.mark.parametrize(
    "layer, name",
    [
        (folium.TileLayer(), "TileLayer"),
        (folium.Marker([40, -100]), "Marker"),
        (folium.CircleMarker([40, -100], popup="Here"), "Popup"),
        (HeatMap([[40, -100]]), "HeatMap"),
    ],
)
def test_what_needs_the_network_is_refused_by_name(chart, layer, name):
    with pytest.raises(BdlearnError, match=f"map's {name} cannot"):
        offline_page(chart.add_child(layer))
