"""Sitting a mock exam: timed, and silent until it is handed in."""

import math
import time
from typing import NamedTuple

from bdlearn.study import pages
from bdlearn.study.records import PASS_PERCENT, Answer, Paper
from bdlearn.study.sitting import Reply, Sitting, option_position
from bdlearn.study.store import Store, StoreError
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError


class OutcomeResult(NamedTuple):
    outcome: course.LearningOutcome
    right: int
    asked: int


class Exam(Sitting):
    pass_percent = PASS_PERCENT

    def __init__(self, paper: Paper, store: Store | None) -> None:
        super().__init__("Mock exam", paper.questions)
        self.paper, self.store = paper, store
        self.greeting = ""  # shown until the next answer
        self._read_paper()
        if paper.answers:
            self.position = paper.answers[-1].position
            self.position = next(iter(self.unanswered), self.position)

    @property
    def clock(self) -> str:
        minutes, seconds = divmod(max(0, math.ceil(self.paper.deadline - time.time())), 60)
        return f"{minutes}:{seconds:02}"

    @property
    def timed_out(self) -> bool:
        return self.finished and not self.paper.handed_in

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

    def by_outcome(self) -> list[OutcomeResult]:
        """A question counts towards every outcome that one of its topics belongs to."""
        results = []
        for outcome in course.outcomes().values():
            if outcome.letter in self.paper.outcomes:
                asked = [mark.right for mark in self.marks if set(mark.question.topics) & set(outcome.topics)]
                results.append(OutcomeResult(outcome, sum(asked), len(asked)))
        return results

    def is_open(self) -> bool:
        with self.lock:
            if not self.finished and time.time() >= self.paper.ends:
                self.save()
            return not self.finished

    def choose(self, option: int, position: int, at: float) -> None:
        """An answer given `at` a time before the end counts, however late it gets here."""
        with self.lock:
            if at < self.paper.ends:
                self.paper.answers.append(Answer(at, position, option))
                self.greeting = ""
            self.save()

    def close(self, at: float) -> None:
        with self.lock:
            if at < self.paper.ends:
                self.paper.handed_in = at
            self.save()

    def turn_to(self, position: int) -> None:
        with self.lock:
            if self.is_open() and 0 <= position < len(self.questions):
                self.position = position
                self.redraw()

    def answer(self, letter: str) -> Reply:
        """Answer without the widget. Returns the next unanswered question."""
        self.choose(option_position(letter), self.position, time.time())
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
        self.close(time.time())
        return pages.Page("exam_result", self)

    def save(self) -> None:
        """Store the paper, and show it as it now stands. The exam goes on even if it cannot be stored."""
        with self.lock:
            try:
                if self.store:
                    self.store.keep(self.paper)
                self.notice = ""
            except (StoreError, OSError) as error:
                self.notice = str(error)
            self._read_paper()
            self.redraw()

    def _read_paper(self) -> None:
        self.choices = {position: answer.option for position, answer in self.paper.final_answers.items()}
        self.finished = bool(self.paper.handed_in) or time.time() >= self.paper.deadline

    def __repr__(self) -> str:
        return pages.text("exam" if self.is_open() else "exam_result", self)
