"""The quiz and the exam as Jupyter widgets. Marking stays in the kernel: the page gets only what it shows."""

import threading
import time
from collections.abc import Callable
from functools import partial

import ipywidgets as widgets
from markupsafe import Markup

from bdlearn.study.exam import Exam
from bdlearn.study.pages import LETTERS, html
from bdlearn.study.quiz import Quiz
from bdlearn.study.sitting import Sitting
from bdlearn.support.markdown import markdown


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


def _fill(output: widgets.Output, content: str) -> None:
    """JupyterLab follows a link to another notebook from an Output widget, but not from an HTML one."""
    data = {"text/html": html("frame", Markup(content))}
    output.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},) if content else ()


class View:
    """The same widgets serve every question, so the keyboard's focus always has somewhere to be."""

    def __init__(self, sitting: Sitting, choose: Callable[[int], None]) -> None:
        self.sitting = sitting
        self.heading, self.question, self.notice = widgets.HTML(), widgets.HTML(), widgets.HTML()
        # Focus goes here on a new question, and not to an option, where a second Enter would answer it.
        # Only a control can take it, so an idle, see-through button lies over the question.
        self.top = _classed(widgets.Button(tooltip="", tabbable=False), "bd-top")
        self.stem = _classed(widgets.VBox([self.top, self.heading, self.question]), "bd-stem")
        # A button holds plain text only, so each lies, see-through, over its option's HTML.
        self.buttons = [_button(letter, partial(choose, i)) for i, letter in enumerate(LETTERS)]
        self.labels = [widgets.HTML() for _ in LETTERS]
        rows = [
            _classed(widgets.Box(pair), "bd-choice") for pair in zip(self.labels, self.buttons, strict=True)
        ]
        self.options = widgets.VBox(rows)
        self.output = widgets.Output()

    def assemble(self, *controls: widgets.DOMWidget) -> widgets.VBox:
        parts = [widgets.HTML(html("style")), self.stem, self.options, self.output, *controls, self.notice]
        return _classed(widgets.VBox(parts), "bd-study", "bd-widget", "jp-RenderedHTMLCommon")

    def draw(self, heading: str, output: str, asking: bool) -> None:
        sitting = self.sitting
        question = sitting.questions[sitting.position]
        self.heading.value = heading
        self.question.value = "" if sitting.finished else html("question", question)
        self.top.description = Markup(heading + self.question.value).striptags()  # for a screen reader
        for position, option in enumerate(question.options):
            chosen = sitting.choices.get(sitting.position) == position
            words = markdown(option.text).striptags()
            self.buttons[position].description = f"{LETTERS[position]}. {words}{' (your answer)' * chosen}"
            self.labels[position].value = html("option", position, option, chosen)
        _show(self.options, asking)
        _fill(self.output, output)
        self.notice.value = html("notice", sitting.notice)


class QuizView(View):
    def __init__(self, quiz: Quiz) -> None:
        super().__init__(quiz, self.choose)
        self.quiz = quiz
        self.onward = _button("", self.advance, "bd-button", "bd-main")
        backlog = widgets.Output()
        _fill(backlog, html("exercises_to_fix", quiz.backlog) if quiz.backlog else "")
        self.box = self.assemble(self.onward, backlog)
        quiz.redraw = self.redraw
        self.redraw()

    def choose(self, option: int) -> None:
        self.quiz.choose(option)
        self.onward.focus()

    def advance(self) -> None:
        self.quiz.advance()
        self.top.focus()

    def redraw(self) -> None:
        quiz, output = self.quiz, ""
        if quiz.answered:
            output = (
                html("quiz_result", quiz) if quiz.finished else html("reasons", quiz.marked(quiz.position))
            )
        self.draw(html("quiz_heading", quiz), output, asking=not quiz.answered)
        self.onward.description = (
            "Next question" if quiz.position + 1 < len(quiz.questions) else "See the result"
        )
        _show(self.onward, quiz.answered and not quiz.finished)


class ExamView(View):
    def __init__(self, exam: Exam) -> None:
        super().__init__(exam, self.choose)
        self.exam = exam
        self.clock = _classed(widgets.HTML(), "bd-clock")
        self.next = _button("Next", lambda: self.turn_to(exam.position + 1), "bd-button", "bd-main")
        self.previous = _button("Previous", lambda: self.turn_to(exam.position - 1), "bd-button")
        self.skipped = _button("Next unanswered", lambda: self.turn_to(*exam.unanswered[:1]), "bd-button")
        self.finish = _button("Hand in", self.ask_to_confirm, "bd-button")
        self.confirm = _button("", self.hand_in, "bd-button", "bd-main")
        self.numbers = [
            _button(str(i + 1), partial(self.turn_to, i), "bd-number") for i in range(len(exam.questions))
        ]
        for number in self.numbers:
            number.tabbable = False  # sixty stops would bury whatever follows the exam
        rows = [[self.next, self.previous, self.skipped, self.finish, self.confirm], self.numbers]
        self.controls = widgets.VBox([_classed(widgets.Box(row), "bd-row") for row in rows])
        self.box = self.assemble(self.controls, self.clock)
        exam.redraw = self.redraw
        self.redraw()
        threading.Thread(target=self.tick, daemon=True).start()

    def tick(self) -> None:
        while self.exam.is_open():
            self.clock.value = html("clock", self.exam)
            time.sleep((self.exam.deadline - time.time()) % 1 + 0.01)

    def choose(self, option: int) -> None:
        self.exam.choose(option)
        onward = (
            self.next if not self.next.disabled else self.skipped if self.exam.unanswered else self.finish
        )
        (self.top if self.exam.finished else onward).focus()

    def turn_to(self, position: int = -1) -> None:
        self.exam.turn_to(position)
        self.top.focus()

    def ask_to_confirm(self) -> None:
        blank = len(self.exam.unanswered)
        self.confirm.description = f"Yes, hand in with {blank} unanswered" if blank else "Yes, hand in"
        _show(self.confirm, True)
        self.confirm.focus()

    def hand_in(self) -> None:
        self.exam.hand_in()
        self.top.focus()

    def redraw(self) -> None:
        exam = self.exam
        self.draw(
            html("exam_heading", exam), html("exam_result", exam) if exam.finished else "", not exam.finished
        )
        _show(self.confirm, False)
        self.previous.disabled = exam.position == 0
        self.next.disabled = exam.position + 1 == len(exam.questions)
        self.skipped.disabled = not exam.unanswered
        for position, number in enumerate(self.numbers):
            number.tooltip = f"Question {position + 1}, {'' if position in exam.choices else 'not '}answered"
            _toggle(number, "bd-answered", position in exam.choices)
            _toggle(number, "bd-current", position == exam.position)
        _show(self.controls, not exam.finished)
        _show(self.clock, not exam.finished)
