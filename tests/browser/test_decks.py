"""Exported slides in Chromium."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bdlearn.cli import main

# Every piece of text and every picture, against the room between its slide's title and its footer.
SPILLING = """() => [...document.querySelectorAll(".body")].filter(body => {
    const room = body.getBoundingClientRect(), range = document.createRange();
    range.selectNodeContents(body);
    const used = range.getBoundingClientRect();
    return used.bottom > room.bottom + 2 || used.right > room.right + 2 || room.width > 1280 || room.height > 640;
}).map(body => body.closest(".screen").id)"""
SMALLEST = """() => Math.min(
    ...[...document.querySelectorAll(".body")].map(body => parseFloat(getComputedStyle(body).fontSize)))"""


@pytest.fixture
def show(browser, tmp_path):
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    page, requests = context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))

    def show(name):
        assert main(["export", "slides", str(name), "--out", str(tmp_path / "deck.html")]) == 0
        page.goto((tmp_path / "deck.html").as_uri())
        return page

    yield show
    context.close()
    assert requests == [(tmp_path / "deck.html").as_uri()]


@pytest.mark.parametrize("module", ["04", "09", "16"])
def test_every_slide_fits_in_type_that_can_be_read(show, module):
    page = show(module)
    assert page.evaluate(SPILLING) == [] and page.evaluate(SMALLEST) >= 16
    assert page.evaluate(
        "[...document.images].every(picture => picture.naturalWidth && picture.height > 200)"
    )


def test_the_keys_turn_numbered_slides_and_each_prints_on_one_page(show):
    page = show("primer_3")
    count = page.locator("section").count()
    keys = {"ArrowRight": 2, "Space": 3, "PageUp": 2, "End": count, "PageDown": count, "Home": 1}
    for key, number in keys.items():
        page.keyboard.press(key)
        page.wait_for_url(f"**#{number}")
        assert page.evaluate("document.elementFromPoint(1200, 696).textContent") == f"{number} / {count}"
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == count


def test_a_notebook_with_large_and_active_outputs_fits_and_runs_nothing(show, tmp_path):
    active = (
        """<p>Hi<img src="logo.png" onerror="document.title = 'ran'"></p><script src="plot.js"></script>"""
    )
    outputs = [new_output("stream", text="x" * 900), new_output("display_data", {"text/html": active})]
    cells = [new_markdown_cell("word " * 900), new_code_cell("x = 1\n" * 80, outputs=outputs)]
    nbformat.write(new_notebook(cells=cells), tmp_path / "own.ipynb")
    page = show(tmp_path / "own.ipynb")
    assert page.evaluate(SPILLING) == [] and page.title() == "own"
