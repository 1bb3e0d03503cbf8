"""A lesson's figures in real JupyterLab, as stored (so untrusted) and as freshly drawn."""

from playwright.sync_api import expect

DRAW = """import matplotlib.pyplot as plt
from bdlearn.plots import show
plt.plot([1, 2])
show("Costs rise from $1 to $2 <b>.")"""


def assert_seen_and_described(output, description):
    expect(output.locator("img")).to_be_visible()
    words = output.get_by_text(f"Figure: {description}")
    expect(words).to_have_css("opacity", "0")
    assert words.bounding_box()["height"] <= 1
    assert description in output.aria_snapshot()


def test_a_figure_is_described_to_a_screen_reader_fresh_and_untrusted(lab):
    lab.close_all()
    path = lab.new_notebook(DRAW)
    assert_seen_and_described(lab.run_cell(0), "Costs rise from $1 to $2 <b>.")
    lab.page.evaluate("async () => { await jupyterapp.shell.currentWidget.context.save() }")
    # A changed copy has no signature, like a lesson that has just been handed out.
    (lab.root / "copy.ipynb").write_text((lab.root / path).read_text().replace("[1, 2]", "[1, 3]"))
    lab.close_all()
    lab.open("copy.ipynb")
    assert not lab.page.evaluate("jupyterapp.shell.currentWidget.model.cells.get(0).trusted")
    assert_seen_and_described(lab.cell(0).locator(".jp-Cell-outputArea"), "Costs rise from $1 to $2 <b>.")
