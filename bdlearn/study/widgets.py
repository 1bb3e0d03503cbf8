"""The quiz and the exam as Jupyter widgets. Marking stays in the kernel: the page gets only what it shows."""

import threading
import time
from collections.abc import Callable
from functools import partial

import ipywidgets as widgets
from markupsafe import Markup

from bdlearn.study import links
from bdlearn.study.clicks import click_clock
from bdlearn.study.exam import Exam
from bdlearn.study.pages import LETTERS, html
from bdlearn.study.quiz import Quiz
from bdlearn.study.sitting import Sitting
from bdlearn.support.markdown import markdown

DOUBLE_CLICK = 0.4  # seconds; study.css holds the mouse off a new question for as long


def _classed(widget: widgets.DOMWidget, *classes: str) -> widgets.DOMWidget:
    for name in classes:
        widget.add_class(name)
    return widget


def _button(label: str, action: Callable[[], None], *classes: str) -> widgets.Button:
    button = widgets.Button(description=label, tooltip="")
    button.on_click(lambda _: action())
    return _classed(button, *classes)


def _toggle(widget: widgets.DOMWidget, name: str, on: bool) -> None:
    (widget.add_class if on else widget.remove_class)(name)


def _show(widget: widgets.DOMWidget, visible: bool) -> None:
    _toggle(widget, "bd-hidden", not visible)


def _focus(widget: widgets.DOMWidget) -> None:
    if hasattr(widget, "focus"):  # ipywidgets 7 cannot move the focus
        widget.focus()


def _panel() -> widgets.DOMWidget:
    """JupyterLab follows a link to another notebook only from an Output widget. HTML works on more hosts."""
    return widgets.Output() if links.course_folder() else widgets.HTML()


def _fill(panel: widgets.DOMWidget, content: str) -> None:
    framed = html("frame", Markup(content)) if content else ""
    if isinstance(panel, widgets.HTML):
        panel.value = framed
    else:
        output = {"output_type": "display_data", "data": {"text/html": framed}, "metadata": {}}
        panel.outputs = (output,) if content else ()


class View:
    """The same widgets serve every question, so the keyboard's focus always has somewhere to be."""

    def __init__(self, sitting: Sitting, choose: Callable[[int], None]) -> None:
        self.sitting = sitting
        self.clicked_at = click_clock().clicked_at
        self.shown = [(0.0, sitting.position)]  # since when, which question
        self.heading, self.question, self.notice = widgets.HTML(), widgets.HTML(), widgets.HTML()
        # Focus goes here on a new question, and not to an option, where a second Enter would answer it.
        # Only a control can take it, so an idle, see-through button lies over the question.
        self.top = _classed(widgets.Button(tooltip=""), "bd-top")
        self.top.tabbable = False
        self.stem = _classed(widgets.VBox([self.top, self.heading, self.question]), "bd-stem")
        # A button holds plain text only, so each lies, see-through, over its option's HTML.
        self.buttons = [_button(letter, partial(choose, i)) for i, letter in enumerate(LETTERS)]
        self.labels = [widgets.HTML() for _ in LETTERS]
        rows = [
            _classed(widgets.Box(pair), "bd-choice") for pair in zip(self.labels, self.buttons, strict=True)
        ]
        self.options = widgets.VBox(rows)
        self.output = _panel()

    def assemble(self, *controls: widgets.DOMWidget) -> None:
        parts = [widgets.HTML(html("style")), self.stem, self.options, self.output, *controls, self.notice]
        self.box = _classed(widgets.VBox(parts), "bd-study", "bd-widget", "jp-RenderedHTMLCommon")

    def position_at(self, moment: float) -> int:
        """A click that had to wait belongs to the question that was on the page when it was made."""
        return next(position for since, position in reversed(self.shown) if since <= moment)

    def draw(self, heading: str, output: str, asking: bool) -> None:
        sitting = self.sitting
        if sitting.position != self.shown[-1][1]:
            self.shown.append((time.time(), sitting.position))
            # Each change of class restarts the pause that keeps a double click off the new question.
            _toggle(self.box, "bd-turned", True)
            _toggle(self.box, "bd-again", len(self.shown) % 2 == 1)
        question = sitting.questions[sitting.position]
        self.heading.value = heading
        self.question.value = "" if sitting.finished else html("question", question)
        self.top.description = Markup(heading + self.question.value).striptags()  # for a screen reader
        for position, option in enumerate(question.options):
            chosen = sitting.choices.get(sitting.position) == position
            words = markdown(option.text).striptags()
            label = f"{LETTERS[position]}. {words}"
            self.buttons[position].description = f"{label} (your answer)" if chosen else label
            self.labels[position].value = html("option", position, option, chosen)
        _show(self.options, asking)
        _fill(self.output, output)
        self.notice.value = html("notice", sitting.notice)


class QuizView(View):
    def __init__(self, quiz: Quiz) -> None:
        super().__init__(quiz, self.choose)
        self.quiz = quiz
        self.onward = _button("", self.advance, "bd-button", "bd-main")
        backlog = _panel()
        _fill(backlog, html("exercises_to_fix", quiz.backlog) if quiz.backlog else "")
        self.assemble(self.onward, backlog)
        quiz.views.append(self.redraw)
        self.redraw()

    def choose(self, option: int) -> None:
        if self.position_at(self.clicked_at()) == self.quiz.position:
            self.quiz.choose(option)
            _focus(self.onward)

    def advance(self) -> None:
        self.quiz.advance()
        _focus(self.top)

    def redraw(self) -> None:
        quiz, output = self.quiz, ""
        if quiz.finished:
            output = html("quiz_result", quiz)
        elif quiz.answered:
            output = html("reasons", quiz.marked(quiz.position))
        self.draw(html("quiz_heading", quiz), output, asking=not quiz.answered)
        is_last = quiz.position + 1 == len(quiz.questions)
        self.onward.description = "See the result" if is_last else "Next question"
        _show(self.onward, quiz.answered and not quiz.finished)


class ExamView(View):
    def __init__(self, exam: Exam) -> None:
        super().__init__(exam, self.choose)
        self.exam = exam
        self.clock = _classed(widgets.HTML(), "bd-clock")
        self.last_turn = 0.0  # when a click last turned the page
        self.next = _button("Next", partial(self.step, 1), "bd-button", "bd-main")
        self.previous = _button("Previous", partial(self.step, -1), "bd-button")
        self.skipped = _button("Next unanswered", self.skip, "bd-button")
        self.finish = _button("Hand in", self.ask_to_confirm, "bd-button")
        self.confirm = _button("", self.hand_in, "bd-button", "bd-main")
        self.cancel = _button("Cancel", self.carry_on, "bd-button")
        self.confirming = _classed(widgets.Box([self.confirm, self.cancel]), "bd-row")
        self.numbers = [
            _button(str(i + 1), partial(self.turn_to, i), "bd-number") for i in range(len(exam.questions))
        ]
        for number in self.numbers:
            number.tabbable = False  # sixty stops would bury whatever follows the exam
        buttons = _classed(widgets.Box([self.next, self.previous, self.skipped, self.finish]), "bd-row")
        self.controls = widgets.VBox(
            [buttons, self.confirming, _classed(widgets.Box(self.numbers), "bd-row")]
        )
        self.greeting = widgets.HTML()
        self.assemble(self.controls, self.greeting, self.clock)
        exam.views.append(self.redraw)
        self.redraw()
        threading.Thread(target=self.tick, daemon=True).start()

    def tick(self) -> None:
        while self.exam.is_open():
            self.clock.value = html("clock", self.exam)
            time.sleep((self.exam.paper.deadline - time.time()) % 1 + 0.01)

    def choose(self, option: int) -> None:
        at = self.clicked_at()
        self.exam.choose(option, self.position_at(at), at)
        self.last_turn = 0.0
        if self.exam.finished:
            _focus(self.top)
        elif not self.next.disabled:
            _focus(self.next)
        else:
            _focus(self.skipped if self.exam.unanswered else self.finish)

    def is_repeat(self) -> bool:
        """Whether this is the second half of a double click, or was made before the last one showed any effect."""
        at = self.clicked_at()
        if 0 <= at - self.last_turn < DOUBLE_CLICK or self.position_at(at) != self.exam.position:
            return True
        self.last_turn = at
        return False

    def step(self, by: int) -> None:
        if not self.is_repeat():
            self.turn_to(self.exam.position + by)

    def skip(self) -> None:
        if not self.is_repeat() and self.exam.unanswered:
            self.turn_to(self.exam.unanswered[0])

    def turn_to(self, position: int) -> None:
        self.exam.turn_to(position)
        _focus(self.top)

    def ask_to_confirm(self) -> None:
        blank = len(self.exam.unanswered)
        self.confirm.description = f"Yes, hand in with {blank} unanswered" if blank else "Yes, hand in"
        _show(self.confirming, True)
        _focus(self.confirm)

    def carry_on(self) -> None:
        _show(self.confirming, False)
        _focus(self.finish)

    def hand_in(self) -> None:
        self.exam.close(self.clicked_at())
        _focus(self.top)

    def redraw(self) -> None:
        exam = self.exam
        output = html("exam_result", exam) if exam.finished else ""
        self.greeting.value = "" if exam.finished else html("aside", exam.greeting)
        self.draw(html("exam_heading", exam), output, asking=not exam.finished)
        _show(self.confirming, False)
        self.previous.disabled = exam.position == 0
        self.next.disabled = exam.position + 1 == len(exam.questions)
        self.skipped.disabled = not exam.unanswered
        for position, number in enumerate(self.numbers):
            number.tooltip = f"Question {position + 1}, {'' if position in exam.choices else 'not '}answered"
            _toggle(number, "bd-answered", position in exam.choices)
            _toggle(number, "bd-current", position == exam.position)
        _show(self.controls, not exam.finished)
        _show(self.clock, not exam.finished)
