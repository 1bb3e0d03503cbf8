"""The study loop in real JupyterLab. Set BDLEARN_SCREENSHOTS to a folder to keep pictures of it."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bdlearn import exam, quiz
from bdlearn.study import links
from bdlearn.study.store import Store
from bdlearn.support import course
from bdlearn.support.markdown import markdown

AWKWARD = """
from bdlearn.study.questions import Option, Question
from bdlearn.study.quiz import Quiz
long = Option("Since $3 < $4.", "Pay $5 or $6 for `a < b` " + "and then some more words " * 14)
wrong = (Option("No.", "<img src=x>"), Option("No.", "x" * 300))
table = "| Firm | Cost |\\n|---|--:|\\n| Ash | $1 |\\n| Elm | $2 |"
Quiz("Awkward", [Question("q", "07", ("evaluation.roc",), "Is $7 under $8?", long, wrong, table).pose(0)])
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
        button(output, "Next").click()
    button(output, "1").click()
    expect(output).to_contain_text("Question 1 of 10")
    option(output, questions[0].key).click()
    expect(option(output, questions[0].key)).to_contain_text("(your answer)")
    photograph(lab, "exam")
    assert not re.search("[✓✗]", output.text_content())
    assert Store(lab.root).events() == []
    button(output, "Hand in").click()
    button(output, "Yes, hand in with 2 unanswered").click()
    expect(output).to_contain_text("✓ Passed: 70%")
    expect(output).to_contain_text(words(questions[1].options[questions[1].key].why), use_inner_text=True)
    photograph(lab, "exam-result")

    output = run("progress()")
    expect(output).to_contain_text("70% of 10 questions")
    expect(output).to_contain_text("Next:")
    photograph(lab, "progress")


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
    lab.run_cell(0, "paper.deadline -= 179")
    expect(output).to_contain_text("Time ran out")
    expect(output).to_contain_text("✗ Not passed: 50%")
    expect(option(output, 0)).to_be_hidden()


@pytest.mark.parametrize(("folder", "topic"), [("exercises", 1), ("notebooks", 3), (".", 2)])
def test_reread_links_open_the_lesson_at_the_section(lab, folder, topic):
    section = links.section(list(course.find_module(7).topics)[topic])
    lab.close_all()
    lab.new_notebook(
        "from bdlearn import exam\npaper = exam(20, modules=7)\npaper.hand_in()\npaper", folder=folder
    )
    lab.run_cell(0).get_by_title(str(section)).first.click()
    lab.wait_until_open(section.file)
    heading = lab.notebook.get_by_role("heading", name=section.label.strip('"')).first
    expect(heading).to_be_in_viewport()
    expect(lab.notebook.locator("h1").first).not_to_be_in_viewport()
