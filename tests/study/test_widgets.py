"""Clicks as a kernel gets them: dated by the browser's clock, and late if a cell was running."""

import time
from datetime import UTC, datetime
from types import SimpleNamespace

import ipywidgets
import pytest

from bdlearn import exam, quiz
from bdlearn.study import widgets
from bdlearn.study.clicks import ClickClock


class Browser:
    def __init__(self, ahead):
        self.ahead, self.hooks = ahead, {}
        self.handling = self.message()
        self.clock = ClickClock(
            SimpleNamespace(kernel=self, events=SimpleNamespace(register=self.hooks.setdefault))
        )

    def get_parent(self):
        return self.handling

    def message(self):
        return {"header": {"date": datetime.fromtimestamp(time.time() + self.ahead, UTC)}}

    def click(self, button, message=None):
        self.handling = message or self.message()
        button.click()


@pytest.fixture(params=[0, 3600, -3600], ids=["same clock", "an hour ahead", "an hour behind"])
def browser(request, home, monkeypatch):
    # The clock moves only when a test waits, and by a millisecond at each reading.
    readings = iter(range(10**9))
    monkeypatch.setattr(time, "time", lambda: 1.8e9 + next(readings) / 1000)
    browser = Browser(request.param)
    monkeypatch.setattr(widgets, "click_clock", lambda: browser.clock)
    monkeypatch.setattr(widgets.ExamView, "tick", lambda self: None)
    return browser


def click_while_a_cell_runs(browser, wait, buttons, minutes_apart):
    queued = []
    for button in buttons:
        wait(minutes_apart)
        queued.append((button, browser.message()))
    wait(minutes_apart)
    browser.hooks["post_run_cell"](None)
    for button, message in queued:
        browser.click(button, message)


def test_a_queued_click_counts_only_if_it_was_made_in_time(browser, wait):
    view = widgets.ExamView(exam(2, minutes=3))
    click_while_a_cell_runs(browser, wait, [view.buttons[1], view.buttons[2]], minutes_apart=2)
    assert view.exam.timed_out and view.exam.choices == {0: 1}


def test_queued_clicks_belong_to_the_question_that_was_on_the_page(browser, wait):
    view = widgets.ExamView(exam(9))
    click_while_a_cell_runs(browser, wait, [view.buttons[0], view.next, view.next, view.buttons[2]], 1)
    assert (view.exam.position, view.exam.choices) == (1, {0: 2})
    view = widgets.QuizView(quiz(7))
    click_while_a_cell_runs(browser, wait, [view.buttons[0], view.onward, view.buttons[2]], 1)
    assert (view.quiz.position, view.quiz.choices) == (1, {0: 0})


@pytest.mark.parametrize("name", ["next", "skipped"])
def test_a_double_click_turns_one_page(browser, wait, name):
    view = widgets.ExamView(exam(9))
    for position in (1, 2):
        browser.click(getattr(view, name))
        browser.click(getattr(view, name))
        assert view.exam.position == position
        wait(1 / 60)


def test_a_browser_clock_that_is_put_back_misplaces_no_answer(browser, wait):
    view = widgets.ExamView(exam(9))
    browser.click(view.next)
    wait(1)
    browser.ahead -= 600
    browser.click(view.buttons[1])
    assert view.exam.choices == {1: 1}


def test_the_exam_needs_no_focus_method_and_no_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    monkeypatch.delattr(ipywidgets.DOMWidget, "focus", raising=False)  # as in ipywidgets 7
    view = widgets.ExamView(exam(1))
    for button in (
        view.buttons[view.exam.questions[0].key],
        view.finish,
        view.cancel,
        view.finish,
        view.confirm,
    ):
        assert view.exam.is_open()
        button.click()
    assert "Passed: 100%" in view.output.value
