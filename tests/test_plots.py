import base64

import matplotlib.pyplot as plt
import pytest

from bdlearn import plots


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_a_figure_is_stored_once_and_its_description_stays_text(monkeypatch):
    shown = []
    monkeypatch.setattr(plots, "display", lambda formats, **options: shown.append(formats))
    plots.diagram("Empty", 1, 1)
    plots.show("a <b> c")
    words, picture = shown
    assert base64.b64decode(picture["image/png"]).startswith(b"\x89PNG")
    assert str(shown).count(picture["image/png"]) == 1
    assert "a &lt;b&gt; c" in words["text/html"]


def test_an_arrow_runs_between_the_edges_of_its_boxes():
    plots.diagram("Two boxes", 4, 1)
    start, end = plots.box(1, 0.5, "a wide box"), plots.box(3, 0.5, "end")
    plots.arrow(start, end)
    plt.gcf().canvas.draw()
    drawn = plt.gca().texts[-1].arrow_patch.get_window_extent()
    assert 0 <= drawn.x0 - start.get_bbox_patch().get_window_extent().x1 < 8
    assert 0 <= end.get_bbox_patch().get_window_extent().x0 - drawn.x1 < 8
