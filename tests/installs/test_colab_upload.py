"""A notebook uploaded alone to a host that has Colab's versions, and its widgets in the classic Notebook."""

import json
import os
import re
import socket
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import pytest
from colab import Colab, listed_versions, needs_micromamba
from lab import PATIENCE, chromium_path, running
from playwright.sync_api import expect, sync_playwright

from bdlearn import exam, quiz
from bdlearn.checking.sheets.installing import install_address, install_cell
from bdlearn.study.store import Store
from bdlearn.support import course

pytestmark = needs_micromamba


def upload(name, colab, folder):
    """A copy of one of the course's notebooks, as it is built when `install_from` names the wheel."""
    notebook = nbformat.read(course.ROOT / name, 4)
    [cell] = [cell for cell in notebook.cells if cell.source == install_cell(install_address()).source]
    cell.source = install_cell(str(colab.wheel)).source
    nbformat.write(notebook, path := folder / Path(name).name)
    return path


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    """After a lesson's first cell has installed bdlearn with pip, and the lesson has gone on with no restart."""
    colab = Colab(tmp_path_factory.mktemp("colab"))
    colab.before = colab.versions()
    colab.execute(upload("notebooks/00_start_here.ipynb", colab, tmp_path_factory.mktemp("content")))
    return colab


def test_the_first_cell_installs_bdlearn_and_changes_no_version(colab):
    after = colab.versions()
    assert "bdlearn" in after and "bdlearn" not in colab.before
    assert listed_versions().items() <= colab.before.items() <= after.items()


def test_a_handout_alone_checks_answers_and_installs_nothing_more(colab, tmp_path):
    path = upload("exercises/07_training_evaluation.ipynb", colab, tmp_path)
    path.write_text(path.read_text("utf-8").replace("precision = ...", "precision = 18 / 29", 1), "utf-8")
    shown = colab.execute(path)
    assert "✓ Correct (dividend_cut.precision)" in shown and "○ Not attempted" in shown
    assert "updated packages" not in shown  # what %pip always prints
    assert list(tmp_path.iterdir()) == [path]


@pytest.fixture(scope="module")
def page(colab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("content")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "alone.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = f"--port={free.getsockname()[1]}"
    command = [colab.python, "-m", "notebook", "--ip=127.0.0.1", port, "--no-browser", "--allow-root"]
    log = colab.folder / "server.log"
    with running(command, folder, colab.variables, log) as server, sync_playwright() as playwright:
        details = _started(server, Path(colab.variables["JUPYTER_RUNTIME_DIR"]), log)
        page = playwright.chromium.launch(executable_path=chromium_path()).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.goto(f"http://127.0.0.1:{details['port']}/notebooks/alone.ipynb?token={details['token']}")
        page.wait_for_function(
            "window.Jupyter?.notebook?.kernel?.info_reply.status && Jupyter.notebook.kernel.widget_manager"
        )
        yield page


def _started(server, runtime, log):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(StopIteration, ValueError):  # not there yet, or half written
            return json.loads(next(runtime.glob("nbserver-*.json")).read_bytes())
        time.sleep(0.1)
    raise RuntimeError(f"The Notebook did not start:\n{log.read_text(errors='replace')}")


def run(page, code):
    script = "code => { const cell = Jupyter.notebook.get_cell(0); cell.set_text(code); cell.execute() }"
    page.evaluate(script, f"from bdlearn import *\n{code}")
    return page.locator(".output")


def photograph(page, name):
    if folder := os.environ.get("BDLEARN_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"classic-{name}.png")


def test_the_quiz_works_on_ipywidgets_7_and_keeps_progress_in_a_named_folder(page, tmp_path):
    first, second = quiz(7, 2, seed=1).questions
    output = run(page, f"keep_progress({str(tmp_path)!r})\nquiz(7, 2, seed=1)")
    options = output.locator(".bd-choice button")
    expect(output).to_contain_text("Question 1 of 2")
    photograph(page, "asked")
    options.nth((first.key + 1) % 3).click()
    expect(output).to_contain_text("✗ Your answer")
    photograph(page, "answered")
    output.get_by_role("button", name="Next question").click()
    expect(output).to_contain_text("Question 2 of 2")
    options.nth(second.key).click()
    output.get_by_role("button", name="See the result").click()
    expect(output).to_contain_text("1 of 2 right")
    photograph(page, "result")
    expect(output.get_by_role("link")).to_have_count(0)  # there is no lesson beside it to link to
    assert [(event.item, event.score) for event in Store(tmp_path).events()] == [
        (first.id, 0),
        (second.id, 1),
    ]


def test_the_exam_works_on_ipywidgets_7(page, tmp_path):
    first, *_ = exam(3, 30, seed=1).questions
    output = run(page, f"keep_progress({str(tmp_path)!r})\nexam(3, 30, seed=1)")
    expect(output.locator(".bd-clock")).to_contain_text(re.compile(r"2\d:\d\d"))
    output.locator(".bd-choice button").nth(first.key).click()
    expect(output.locator(".bd-answered")).to_have_count(1)
    photograph(page, "exam")
    output.get_by_role("button", name="Hand in", exact=True).click()
    output.get_by_role("button", name="Yes, hand in with 2 unanswered").click()
    expect(output).to_contain_text("1 of 3")
