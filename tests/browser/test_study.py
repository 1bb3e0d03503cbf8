"""The study loop in real JupyterLab. Set BDLEARN_SCREENSHOTS to a folder to keep pictures of it."""

import json
import os
import re
import time
from pathlib import Path

import pytest
from lab import PATIENCE
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from bdlearn import exam, quiz
from bdlearn.study import links
from bdlearn.study.store import Store
from bdlearn.support.markdown import markdown

AWKWARD = """
from bdlearn.study.questions import Option, Question
from bdlearn.study.display import with_widget
from bdlearn.study.quiz import Quiz
long = Option("Since $3 < $4.", "Pay $5 or $6 for `a < b` " + "and then some more words " * 14)
wrong = (Option("No.", "<img src=x>"), Option("No.", "x" * 300))
table = "| Firm | Cost |\\n|---|--:|\\n| Ash | $1 |\\n| Elm | $2 |"
with_widget(Quiz("Awkward", [Question("q", "07", ("evaluation.roc",), "Is $7 under $8?", long, wrong, table).pose(0)]))
"""


@pytest.fixture(scope="module")
def scratch(lab):
    path = lab.new_notebook("from bdlearn import *", "", folder="exercises")
    lab.run_cell(0)
    return path


@pytest.fixture
def run(lab, scratch):
    lab.open(scratch)
    Store(lab.root).path.unlink(missing_ok=True)
    return lambda code: lab.run_cell(1, code)


def option(output, position):
    return output.locator(".bd-choice button").nth(position)


def button(output, name):
    return output.get_by_role("button", name=name, exact=True)


def eventually(lab, condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        lab.page.wait_for_timeout(100)


def words(text):
    return markdown(text).striptags()


def tab_to(lab, target):
    for _ in range(25):
        if target.evaluate("element => element === document.activeElement"):
            return
        lab.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def photograph(lab, name):
    if folder := os.environ.get("BDLEARN_SCREENSHOTS"):
        for theme in ("dark", "light"):
            lab.theme(theme)
            lab.page.screenshot(path=Path(folder) / f"{name}-{theme}.png")


def test_quiz_by_mouse(lab, run):
    first, second = quiz(7, 2, seed=1).questions
    output = run("quiz(7, 2, seed=1)")
    expect(output).to_contain_text("Question 1 of 2")
    photograph(lab, "quiz-asked")
    assert not any(words(each.why) in output.text_content() for each in first.options)
    wrong, other = (first.key + 1) % 3, (first.key + 2) % 3
    option(output, wrong).click()
    expect(output).to_contain_text("✗ Your answer")
    for shown in (wrong, first.key):
        expect(output).to_contain_text(words(first.options[shown].why), use_inner_text=True)
    photograph(lab, "quiz-answered")
    assert words(first.options[other].why) not in output.inner_text()
    output.get_by_text("Why not").click()
    expect(output).to_contain_text(words(first.options[other].why), use_inner_text=True)
    button(output, "Next question").click()
    expect(output).to_contain_text("Question 2 of 2")
    option(output, second.key).click()
    button(output, "See the result").click()
    expect(output).to_contain_text("1 of 2 right")
    photograph(lab, "quiz-result")
    assert [(event.item, event.score) for event in Store(lab.root).events()] == [
        (first.id, 0),
        (second.id, 1),
    ]


def test_quiz_by_keyboard_never_loses_the_focus(lab, run):
    output, press = run("quiz(7, 3, seed=2)"), lab.page.keyboard.press
    tab_to(lab, option(output, 0))
    for number, question in enumerate(quiz(7, 3, seed=2).questions, start=1):
        expect(output).to_contain_text(f"Question {number} of 3")
        expect(option(output, 0)).to_be_focused()
        for _ in range(question.key):
            press("Tab")
        press("Enter" if number % 2 else "Space")
        expect(output.locator(".bd-main")).to_be_focused()
        press("Enter")
        expect(output.locator(".bd-top")).to_be_focused()
        press("Enter")  # one too many must answer nothing
        press("Tab")
    expect(output).to_contain_text("3 of 3 right")


def test_awkward_text_stays_text_and_wraps_in_both_themes(lab, run):
    output = run(AWKWARD)
    expect(output.get_by_role("cell", name="$2")).to_be_visible()
    photograph(lab, "awkward")
    for label in output.locator(".bd-option").all():
        assert label.evaluate(
            "e => e.scrollWidth <= e.clientWidth && e.getBoundingClientRect().right < innerWidth"
        )
    colours = []
    for theme in ("dark", "light"):
        lab.theme(theme)
        colours.append(output.locator(".bd-option p").first.evaluate("e => getComputedStyle(e).color"))
    on_dark, on_light = (int(re.search(r"\d+", colour)[0]) for colour in colours)
    assert on_dark > 200 and on_light < 60
    option(output, 0).click()
    for text in ("Is $7 under $8?", "Since $3 < $4.", "Pay $5 or $6 for a < b", "<img src=x>"):
        expect(output).to_contain_text(text, use_inner_text=True)
    expect(output.locator("img, mjx-container")).to_have_count(0)


def test_exam_by_mouse_then_progress(lab, run):
    questions = exam(10, seed=3).questions
    output = run("exam(10, seed=3)")
    clock = output.get_by_role("timer")
    expect(clock).to_have_text(re.compile(r"1[2-5]:\d\d left"))
    expect(clock).not_to_have_text(clock.inner_text())
    for number, question in enumerate(questions[:8], start=1):
        expect(output).to_contain_text(f"Question {number} of 10")
        option(output, (question.key + (number <= 2)) % 3).click()
        button(output, "Next").dblclick(delay=40)
    button(output, "1").click()
    expect(output).to_contain_text("Question 1 of 10")
    option(output, questions[0].key).click()
    expect(option(output, questions[0].key)).to_contain_text("(your answer)")
    photograph(lab, "exam")
    assert not re.search("[✓✗]", output.text_content())
    assert Store(lab.root).events() == []
    button(output, "Hand in").dblclick()
    expect(button(output, "Cancel")).to_be_visible()
    photograph(lab, "exam-confirm")
    button(output, "Cancel").click()
    expect(button(output, "Cancel")).to_be_hidden()
    button(output, "Hand in").click()
    button(output, "Yes, hand in with 2 unanswered").click()
    expect(output).to_contain_text("✓ Passed: 70%")
    expect(output).to_contain_text(words(questions[1].options[questions[1].key].why), use_inner_text=True)
    photograph(lab, "exam-result")

    output = run("progress()")
    expect(output).to_contain_text("70% of 10 questions")
    expect(output).to_contain_text("Next:")
    photograph(lab, "progress")
    lab.page.set_viewport_size({"width": 683, "height": 1000})
    lab.page.evaluate("jupyterapp.shell.expandLeft()")
    lab.page.wait_for_function("document.querySelector('.bd-standing').clientWidth < 400")
    photograph(lab, "progress-narrow")
    fits = output.locator(".bd-standing").evaluate_all(
        "rows => rows.map(e => e.scrollWidth <= e.clientWidth)"
    )
    lab.page.evaluate("jupyterapp.shell.collapseLeft()")
    lab.page.set_viewport_size({"width": 1280, "height": 1000})
    assert fits and all(fits)


def test_exam_by_keyboard(lab, run):
    output, press = run("exam(2, seed=4)"), lab.page.keyboard.press
    for question, onward in zip(exam(2, seed=4).questions, ["Next", "Hand in"], strict=True):
        tab_to(lab, option(output, question.key))
        press("Enter")
        expect(button(output, onward)).to_be_focused()
        press("Enter")
        expect(
            output.locator(".bd-top") if onward == "Next" else button(output, "Yes, hand in")
        ).to_be_focused()
    press("Enter")
    expect(output).to_contain_text("✓ Passed: 100%")
    expect(output.locator(".bd-top")).to_be_focused()


def test_the_paper_closes_by_itself_and_keeps_its_answers(lab, run):
    output = run("paper = exam(2, seed=5)\npaper")
    option(output, exam(2, seed=5).questions[0].key).click()
    expect(output).to_contain_text("1 answered")
    lab.run_cell(0, "paper.paper.deadline = __import__('time').time()")
    expect(output).to_contain_text("Time ran out")
    expect(output).to_contain_text("✗ Not passed: 50%")
    expect(option(output, 0)).to_be_hidden()


def test_a_paper_survives_a_rerun_a_reload_and_a_restart_and_can_be_reopened(lab):
    call = "from bdlearn import exam\nexam(4, outcomes='all', seed=6)"
    questions = exam(4, outcomes="all", seed=6).questions
    Store(lab.root).path.unlink(missing_ok=True)
    lab.close_all()
    path = lab.new_notebook(call)

    def reload():
        lab.reload()
        lab.open(path)

    def restart():
        lab.restart_kernel()
        expect(lab.cell(0).get_by_text("A paper with time left resumes")).to_be_visible()

    deadlines = set()
    for number, interrupt in enumerate([lambda: None, lambda: None, reload, restart]):
        interrupt()
        output = lab.run_cell(0)
        expect(output).to_contain_text(f"{number} answered")
        expect(output.locator(".bd-asleep")).to_be_hidden()
        photograph(lab, f"exam-resumed-{number}")
        button(output, str(number + 1)).click()
        expect(output).to_contain_text(f"Question {number + 1} of 4")
        option(output, (questions[number].key + (number == 0)) % 3).click()
        expect(output).to_contain_text(f"{number + 1} answered")
        deadlines |= {paper.deadline for paper in Store(lab.root).papers()}
    assert len(deadlines) == 1
    lab.command("docmanager:save")
    reload()  # once the notebook is saved, the paper is there without running anything
    expect(output).to_contain_text("4 answered")
    button(output, "Hand in").click()
    button(output, "Yes, hand in").click()
    expect(output).to_contain_text("✓ Passed: 75%")

    lab.command("docmanager:save")
    lab.close_all()
    lab.open(path)
    expect(lab.cell(0).get_by_text("past_exam()").first).to_be_visible()
    expect(lab.cell(0)).to_contain_text("model not found")
    expect(lab.cell(0).get_by_text("model not found")).to_be_hidden()
    photograph(lab, "exam-reopened")
    output = lab.run_cell(0, "from bdlearn import past_exam; past_exam()")
    for text in ("✓ Passed: 75%", "Learning outcome", words(questions[0].options[questions[0].key].why)):
        expect(output).to_contain_text(text, use_inner_text=True)
    photograph(lab, "past-exam")


BUSY = """import pathlib, time
def wait_for(name):
    while not pathlib.Path(name).exists():
        time.sleep(0.05)
print("busy", flush=True)
wait_for("clicked")
paper.paper.deadline = time.time()
wait_for("time-is-up")
"""


def test_a_click_made_in_time_while_another_cell_runs_is_marked(lab):
    lab.close_all()
    lab.new_notebook("from bdlearn import exam\npaper = exam(1, seed=7)\npaper", BUSY)
    output = lab.run_cell(0)
    expect(output).to_contain_text("0 answered")
    lab.start_cell(1)
    expect(lab.cell(1).locator(".jp-Cell-outputArea")).to_contain_text("busy")
    option(output, exam(1, seed=7).questions[0].key).click()
    lab.page.wait_for_timeout(1000)
    (lab.root / "clicked").touch()
    expect(output).to_contain_text("Time ran out")
    (lab.root / "time-is-up").touch()
    expect(output).to_contain_text("✓ Passed: 100%")


def test_an_answer_is_saved_unasked_and_no_pop_up_asks_about_news(lab):
    lab.close_all()
    path = lab.root / lab.new_notebook("")
    lab.run_cell(0, "balance = 1102.5")
    eventually(lab, lambda: b"1102.5" in path.read_bytes())  # Jupyter's own two minutes would outlast this
    expect(lab.page.get_by_text("Jupyter news")).to_have_count(0)


@pytest.mark.parametrize(
    ("folder", "heading"), [("exercises", "Does 95% mean 95%?"), (".", "Why, and when?")]
)
def test_a_link_opens_the_lesson_at_its_section_in_the_same_jupyterlab(lab, folder, heading):
    filler = [new_markdown_cell("Words.\n\n" * 20) for _ in range(4)]
    section = new_markdown_cell(f"## {heading}")
    lesson = f"notebooks/{section.id}.ipynb"
    notebook = new_notebook(
        cells=[new_markdown_cell("# Top"), *filler, section, new_markdown_cell("Words.\n\n" * 20)]
    )
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    (lab.root / lesson).write_text(json.dumps(notebook))
    lab.close_all()
    show_link = f"""from pathlib import Path
from IPython.display import HTML
from bdlearn.study import links, pages
from bdlearn.support.notebooks import read_cells
cell = read_cells(Path({str(lab.root / lesson)!r}).read_bytes())[5]
HTML(pages.html("link", links.heading_link({lesson!r}, cell)))"""
    lab.new_notebook(show_link, folder=folder)
    follow(lab, lab.run_cell(0).get_by_role("link"), lesson, heading)


def test_a_results_link_and_the_candidates_map_lead_to_the_lesson(lab):
    section = links.section("evaluation.roc")
    lab.close_all()
    lab.new_notebook("from bdlearn import exam\npaper = exam(99, modules=7)\npaper.hand_in()\npaper")
    follow(lab, lab.run_cell(0).get_by_title(str(section)).first, section.file, section.label.strip('"'))
    lab.close_all()
    lab.open("notebooks/exam_weekend.ipynb")
    lab.run_cell(lab.find_cell("import exam"))
    lab.run_cell(lab.find_cell("outcomes()"))
    lab.notebook.get_by_title(str(section)).scroll_into_view_if_needed()
    photograph(lab, "outcomes")
    follow(lab, lab.notebook.get_by_title(str(section)), section.file, section.label.strip('"'))


def follow(lab, link, file, heading):
    link.click()
    lab.wait_until_open(file)
    expect(lab.notebook.get_by_role("heading", name=heading).first).to_be_in_viewport()
    expect(lab.notebook.locator("h1").first).not_to_be_in_viewport()
    assert len(lab.page.context.pages) == 1
