"""`bdlearn mark` in Chromium, on a class that was really graded."""

import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from lab import PATIENCE
from PIL import Image
from playwright.sync_api import expect

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.batch import Batch, grade_class

pytestmark = pytest.mark.slow

RUBRIC = [
    "says that $\\sigma^2$ counts gains as risk;",
    "links a fall to `payments`;",
    "offers another measure.",
]
PROMPTS = ["## The rate\n\nSet `rate`.", "## Why not variance?\n\nTell the trustees what $\\sigma^2$ misses."]
CHECKER = "# CHECKER\nfrom bdlearn.authoring import *\nexercise = Exercise({})"
SHEET = Sheet(
    "hw",
    (
        Cell("markdown", PROMPTS[0]),
        Cell("code", "rate = 0.05  # SOLUTION"),
        Cell("code", 'check("hw.rate", rate)'),
        Cell("code", CHECKER.format('"hw.rate", points=2')),
        Cell("markdown", PROMPTS[1]),
        Cell("code", 'essay = "Only a fall hurts a fund that must pay."  # SOLUTION'),
        Cell("code", 'check("hw.essay", essay)'),
        Cell("code", CHECKER.format(f'"hw.essay", Written({RUBRIC!r}), points=3')),
    ),
)
NAMES = {
    "4101": "Ann Bell",
    "4102": "Zoe Cole",
    "4103": "Ravi Dutt",
    "4104": "Mara Quill",
    "4105": "Omar Reyes",
}
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def notebook(essay, rate="rate = 0.05", text=""):
    picture = io.BytesIO()
    Image.new("RGB", (120, 40), "teal").save(picture, "png")
    pasted = {"a.png": {"image/png": base64.b64encode(picture.getvalue()).decode()}}
    cells = [
        {"cell_type": "markdown", "source": PROMPTS[0]},
        *({"cell_type": "code", "source": code} for code in (rate, 'check("hw.rate", rate)')),
        {"cell_type": "markdown", "source": PROMPTS[1]},
        {"cell_type": "markdown", "source": text, "attachments": pasted},
        *(
            {"cell_type": "code", "source": code}
            for code in (f"essay = {essay!r}", 'check("hw.essay", essay)')
        ),
    ]
    return json.dumps({"cells": cells})


def grade(root):
    grade_class(Batch([root / "in"], root / "out", [SHEET], root / "roster.csv", workers=1))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    (root / "in").mkdir()
    (root / "roster.csv").write_text("id,name\n" + "".join(f"{n},{name}\n" for n, name in NAMES.items()))
    for name, content in {
        "4101_Ann_Bell": notebook(f"Gains are no risk. {MARKUP} Ann Bell, 4101"),
        "4102": notebook("See below.", text=f"It is $\\frac{{a}}{{b}}$. {MARKUP}\n\n![](attachment:a.png)"),
        "4103": notebook("Falls matter.", rate="import ravi_dutt\nrate = ravi_dutt.RATE"),
        "4104_quill": "{",
    }.items():
        (root / "in" / f"{name}.ipynb").write_text(content)
    grade(root)
    return root


class Marking:
    def __init__(self, root, context, stack):
        self.root, self.out, self.context, self.stack = root, root / "out", context, stack

    def start(self, *options):
        command = [sys.executable, "-m", "bdlearn", "mark", str(self.out), "--no-browser", *options]
        self.server = self.stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.stack.callback(self.server.kill)
        self.address = self.server.stdout.readline().split()[-1]
        return self.tab()

    def tab(self):
        page = self.context.new_page()
        page.goto(self.address)
        expect(page.locator("#answer")).not_to_be_empty()
        return page

    def kill(self):
        self.server.kill()
        self.server.wait()

    def table(self, name):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def marks(self):
        return {
            (line["student"].lstrip("'"), line["exercise"]): (line["points"], line["comment"])
            for line in self.table("marks.csv")
            if line["points"] or line["comment"]
        }

    def edit_by_hand(self, student, **cells):
        lines = self.table("marks.csv")
        next(line for line in lines if student in line["student"] and "essay" in line["exercise"]).update(
            cells
        )
        with (self.out / "marks.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(lines[0]))
            writer.writeheader()
            writer.writerows(lines)


@pytest.fixture
def marking(browser, graded, tmp_path):
    """The test fails on any error in a script, and on any request that leaves the marking server."""
    shutil.copytree(graded, tmp_path, dirs_exist_ok=True)
    expect.set_options(timeout=PATIENCE * 1000)
    context, errors, asked = browser.new_context(viewport={"width": 1366, "height": 700}), [], []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("request", lambda request: asked.append(request.url))
    with ExitStack() as stack:
        stack.callback(context.close)
        yield Marking(tmp_path, context, stack)
    assert not errors and all(url.startswith("http://127.0.0.1:") for url in asked)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_contain_text("✓ Saved")


def photograph(page, name):
    if folder := os.environ.get("BDLEARN_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"marking-{name}.png", full_page=True)


def test_a_class_is_marked_by_keyboard_and_the_gradebook_follows(marking):
    page = marking.start()
    expect(page.locator("#answer")).to_contain_text(MARKUP)
    expect(page.locator("#model")).to_have_text("Only a fall hurts a fund that must pay.")
    press(page, "1", "3", "c")
    page.keyboard.type("=Say who is paid.")
    press(page, "Enter")
    expect(page.locator("#answer mfrac")).to_be_visible()
    assert (
        page.locator("#answer img").evaluate("picture => picture.decode().then(() => picture.naturalWidth)")
        == 120
    )
    expect(page.locator("#answer")).to_contain_text(MARKUP)
    press(page, "p", "9", "Enter")
    expect(page.locator("#problem")).to_contain_text("between 0 and 3")
    expect(page.locator("#saved")).to_have_text("1 change NOT saved")
    press(page, "Backspace", "1", ",", "5", "Escape", "r", "1")
    saved(page)
    photograph(page, "written")
    press(page, "Enter", "f", "0", "u", "f", "Enter", "Enter")
    expect(page.locator("#answer")).to_contain_text(re.compile("In doubt.*rate = ravi_dutt.RATE", re.S))
    photograph(page, "doubt")
    press(page, "2", "Enter", "Enter")
    expect(page.locator("#ticks")).to_contain_text("Could not grade 4104_quill.ipynb")
    photograph(page, "flag")
    press(page, "1", "p", "4", "Enter")
    expect(page.locator("#notice")).to_have_text("Everything is marked.")
    expect(page.locator("#saved")).to_contain_text("gradebook up to date")
    assert marking.marks() == {
        ("4101", "hw.essay"): ("2", "'=Say who is paid."),
        ("4102", "hw.essay"): ("1.5", "'=Say who is paid."),
        ("4103", "hw.essay"): ("3", ""),
        ("4103", "hw.rate"): ("2", ""),
        ("4104", "total"): ("4", ""),
    }
    book = marking.table("gradebook.csv")
    assert [row["total"] for row in book] == ["4", "3.5", "5", "4", ""]
    assert not any(row["needs_a_look"] for row in book)

    press(
        page, ">", "s", "Z", "Enter", "e", "ArrowUp", "ArrowUp", "Enter", "1"
    )  # Zoe's rate, which nothing flagged
    saved(page)
    marking.server.terminate()
    if os.name != "nt":  # where `terminate` gives no notice
        assert marking.server.wait(PATIENCE) == 0
        assert marking.table("gradebook.csv")[1]["total"] == "2.5"


def test_ticks_and_the_place_survive_a_reload_and_names_can_be_hidden(marking):
    page = marking.start()
    press(page, "j", "2")
    page.reload()
    expect(page.locator("#who :checked")).to_have_text("Zoe Cole · 4102")
    expect(page.locator("#ticks input").nth(1)).to_be_checked()
    expect(page.locator("#points")).to_have_value("1")
    press(page, "h")
    page.reload()
    for answers in (3, 1, 1, 5):
        for _ in range(answers):
            expect(page.locator("#answer")).not_to_be_empty()
            assert not re.search(r"(?i)\b(410\d|ann|zoe|ravi|mara|omar)(\b|_)|quill", page.inner_text("body"))
            press(page, "j")
        press(page, ">")
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.locator("#answer")).not_to_be_empty()
    photograph(page, "phone")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_another_tab_and_a_hand_edit_show_up_and_are_never_overwritten_unasked(marking):
    one = marking.start()
    other = marking.tab()
    press(one, "f")
    expect(other.locator("#points")).to_have_value("3")
    other.route("**/state", lambda route: route.abort())  # as if the next edit fell between two looks
    expect(other.locator("#alerts")).to_contain_text("not answering")
    marking.edit_by_hand("4101", points="0.5", comment="By hand")
    expect(one.locator("#comment")).to_have_value("By hand")
    press(other, "0")
    expect(other.locator("#problem")).to_contain_text("marks.csv has 0.5 points and “By hand”")
    other.unroute("**/state")
    photograph(other, "conflict")
    assert marking.marks() == {("4101", "hw.essay"): ("0.5", "By hand")}
    press(other, "n")
    expect(other.locator("#points")).to_have_value("0.5")
    other.route("**/state", lambda route: route.abort())
    expect(other.locator("#alerts")).to_contain_text("not answering")
    press(one, "0")
    saved(one)
    press(other, "p", ".", "7", "Escape")
    expect(other.locator("#problem")).to_contain_text("marks.csv has 0 points")
    press(other, "y")
    expect(one.locator("#points")).to_have_value("0.7")

    marking.edit_by_hand("4102", points="lots")
    press(one, "ArrowLeft", "1")
    expect(one.locator("#alerts")).to_contain_text("row 4: `lots` is not a plain number")
    expect(one.locator("#saved")).to_have_text("1 change NOT saved")
    marking.edit_by_hand("4102", points="2")
    saved(one)
    marking.edit_by_hand("4103", points="")  # a spreadsheet's older copy
    one.get_by_role("button", name="Put them back").click()
    saved(one)
    assert [points for points, _ in marking.marks().values()] == ["0.7", "2", "1"]


@pytest.mark.parametrize("tab_is_closed", [False, True])
def test_nothing_is_lost_when_the_server_is_killed(marking, tab_is_closed):
    page = marking.start()
    press(page, "f", "Enter")
    saved(page)
    marking.kill()
    press(page, "1", "Shift+T")
    page.keyboard.type("yped in the dark")
    expect(page.locator("#saved")).to_have_text("1 change NOT saved")
    photograph(page, "killed")
    assert marking.marks() == {("4101", "hw.essay"): ("3", "")}
    if tab_is_closed:
        page.close()
    expect(marking.start().locator("#progress")).to_have_text("2 of 3 done")
    saved(marking.context.pages[0])
    assert marking.marks()["4102", "hw.essay"] == ("1", "Typed in the dark")


def test_a_regrade_shows_up_and_a_changed_answer_waits_to_be_confirmed(marking):
    page = marking.start()
    press(page, "f")
    saved(page)
    (marking.root / "in/4101_Ann_Bell.ipynb").write_text(notebook("Second thoughts."))
    grade(marking.root)
    expect(page.locator("#answer")).to_have_text("Second thoughts.")
    press(page, "c", "x", "Escape")
    saved(page)
    expect(page.locator("#problem")).to_contain_text("has changed since this mark")
    press(page, "y")
    expect(page.locator("#problem")).to_be_empty()
    expect(page.locator("#saved")).to_contain_text("gradebook up to date")
    assert [marking.table("gradebook.csv")[0][name] for name in ("total", "unmarked")] == ["5", "0"]


def test_going_back_to_an_exercise_that_is_in_no_list_shows_its_own_student(marking):
    page = marking.start()
    page.select_option("#exercise", "hw.rate")
    press(page, "j", "b")
    expect(page.locator("#exercise")).to_have_value("hw.rate")
    expect(page.locator("#who :checked")).to_have_text("Ann Bell · 4101")


def test_the_page_stays_on_an_answer_that_has_lost_its_reason_to_be_listed(marking):
    page = marking.start()
    press(page, ">")
    expect(page.locator("#answer")).to_contain_text("In doubt")
    (marking.root / "in/4103.ipynb").write_text(notebook("Falls matter."))
    grade(marking.root)
    expect(page.locator("#answer")).to_contain_text("Passed, 2 of 2")
    expect(page.locator("#who :checked")).to_have_text("Ravi Dutt · 4103")


def test_undo_leaves_a_mark_from_elsewhere_and_one_out_of_range_is_not_summed(marking):
    page = marking.start()
    marking.edit_by_hand("4101", points="30")
    expect(page.locator("#points")).to_have_value("30")
    press(page, "u")
    page.select_option("#exercise", "total")
    expect(page.locator("#hint")).to_contain_text("now 2 before")
    saved(page)
    assert marking.marks() == {("4101", "hw.essay"): ("30", "")}


def test_a_mark_that_is_put_back_is_not_given_to_a_newer_answer_unasked(marking):
    page = marking.start()
    press(page, "f")
    saved(page)
    marking.edit_by_hand("4101", points="")
    (marking.root / "in/4101_Ann_Bell.ipynb").write_text(notebook("Second thoughts."))
    grade(marking.root)
    expect(page.locator("#answer")).to_have_text("Second thoughts.")
    page.get_by_role("button", name="Put them back").click()
    expect(page.locator("#problem")).to_contain_text("graded again meanwhile")
    assert marking.marks() == {}
