"""The mock exam: timed, and silent until it is handed in."""

import math
import time
import uuid
from collections.abc import Iterable
from typing import Any

from bdlearn.study import bank, choosing, pages, store
from bdlearn.study.questions import Posed
from bdlearn.study.sitting import Reply, Sitting, option_position
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

PASS_PERCENT = 70
MINUTES_A_QUESTION = 1.5
MAX_MINUTES = 24 * 60
PRIMER = "Python primer"  # the part of the course that only beginners need


class Exam(Sitting):
    pass_percent = PASS_PERCENT

    def __init__(self, questions: list[Posed], minutes: float) -> None:
        super().__init__("Mock exam", questions)
        self.deadline = time.time() + 60 * minutes
        self.timed_out = False
        self._paper = uuid.uuid4().hex

    @property
    def clock(self) -> str:
        minutes, seconds = divmod(max(0, math.ceil(self.deadline - time.time())), 60)
        return f"{minutes}:{seconds:02}"

    @property
    def percent(self) -> int:
        """Rounded down, so that a fail never reads as the pass mark."""
        if self.is_open():
            raise BdlearnError("There is no result until you hand the paper in.")
        return 100 * sum(mark.right for mark in self.marks) // len(self.questions)

    @property
    def passed(self) -> bool:
        return self.percent >= PASS_PERCENT

    @property
    def unanswered(self) -> list[int]:
        """Their positions, counting onward from the current question and round to it again."""
        onward = [*range(self.position + 1, len(self.questions)), *range(self.position + 1)]
        return [position for position in onward if position not in self.choices]

    def is_open(self) -> bool:
        """Every action asks this first, so the deadline holds whatever the page shows."""
        with self.lock:
            if not self.finished and time.time() >= self.deadline:
                self.timed_out = True
                self._close(self.deadline)
            return not self.finished

    def choose(self, option: int) -> None:
        with self.lock:
            if self.is_open():
                self.choices[self.position] = option
                # Dated at the deadline, the paper hands itself in even if this kernel dies first.
                self._save(self.deadline)
                self.redraw()

    def turn_to(self, position: int) -> None:
        with self.lock:
            if self.is_open() and 0 <= position < len(self.questions):
                self.position = position
                self.redraw()

    def answer(self, letter: str) -> Reply:
        """Answer without the widget. Returns the next unanswered question."""
        self.choose(option_position(letter))
        if self.finished:
            return Reply(f"The paper is closed, so that answer does not count.\n\n{self!r}")
        self.turn_to(next(iter(self.unanswered), self.position))
        return Reply(repr(self))

    def go(self, number: int) -> Reply:
        """Turn to a question, counting from 1, to read it or to change its answer."""
        if not isinstance(number, int) or not 1 <= number <= len(self.questions):
            raise BdlearnError(f"The questions are numbered 1 to {len(self.questions)}, so not {number!r}.")
        self.turn_to(number - 1)
        return Reply(repr(self))

    def hand_in(self) -> pages.Page:
        with self.lock:
            if self.is_open():
                self._close(time.time())
        return pages.Page("exam_result", self)

    def _close(self, at: float) -> None:
        self.finished = True
        self._save(at)
        self.redraw()

    def _save(self, at: float) -> None:
        # A question never reached costs its mark, but says nothing about what the learner knows.
        marks = [self.marked(position) for position in self.choices]
        if marks:
            share = sum(mark.right for mark in marks) / len(self.questions)
            answers = [
                store.Event(at, "question", mark.question.id, mark.right, self._paper) for mark in marks
            ]
            total = store.Event(at, "exam", str(len(self.questions)), share, self._paper)
            self.notice = store.save([*answers, total])

    def __repr__(self) -> str:
        return pages.text("exam" if self.is_open() else "exam_result", self)

    def _make_widget(self) -> Any:
        from bdlearn.study.widgets import ExamView

        return ExamView(self).box


def core_modules() -> list[course.Module]:
    return [module for module in course.modules().values() if not module.extra and module.part != PRIMER]


def start(
    count: int, minutes: float | None, names: Iterable[str | int] | str | int | None, seed: int | str | None
) -> Exam:
    if minutes is not None and not (isinstance(minutes, int | float) and 0 < minutes <= MAX_MINUTES):
        raise BdlearnError(f"`minutes` must be a number above 0 and up to {MAX_MINUTES}, not {minutes!r}.")
    if names is None:
        modules = core_modules()
    else:
        listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        modules = [course.find_module(name) for name in listed]
    pool = [
        question for module in sorted({m.id for m in modules}) for question in bank.module_questions(module)
    ]
    if not pool:
        raise BdlearnError('Those modules have no questions. Name others, as in exam(modules=["06", "07"]).')
    questions = choosing.draw(pool, count, seed)
    return Exam(questions, minutes or MINUTES_A_QUESTION * len(questions))
