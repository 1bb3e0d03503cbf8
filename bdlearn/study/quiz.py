"""A quiz: one question at a time, each explained as soon as it is answered."""

import time
from contextlib import suppress

from bdlearn.study import bank, choosing, mastery, pages, store
from bdlearn.study.backlog import Backlog
from bdlearn.study.questions import Posed
from bdlearn.study.records import Event
from bdlearn.study.sitting import Reply, Sitting, option_position
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError


class Quiz(Sitting):
    def __init__(self, title: str, questions: list[Posed], backlog: Backlog | None = None) -> None:
        super().__init__(title, questions)
        self.backlog = backlog  # in a review, what else is waiting

    @property
    def answered(self) -> bool:
        return self.position in self.choices

    def choose(self, option: int) -> None:
        """Only the first choice counts, so a double click does no harm."""
        with self.lock:
            if not self.answered:
                self.choices[self.position] = option
                mark = self.marked(self.position)
                self.notice = store.save([Event(time.time(), "question", mark.question.id, mark.right)])
                self.redraw()

    def advance(self) -> None:
        with self.lock:
            if self.answered:
                self.finished = self.position + 1 == len(self.questions)
                if not self.finished:
                    self.position += 1
                self.redraw()

    def answer(self, letter: str) -> Reply:
        """Answer without the widget. Returns the reasons, and the next question under them."""
        option = option_position(letter)
        if self.finished:
            raise BdlearnError("This quiz is finished. Start another for fresh questions.")
        self.choose(option)
        reasons = pages.text("reasons", self.marked(self.position))
        self.advance()
        return Reply(f"{reasons}\n\n{self!r}")

    def __repr__(self) -> str:
        return pages.text("quiz_result" if self.finished else "quiz", self)


def start(name: str | int, count: int, seed: int | str | None) -> Quiz:
    module = course.find_module(name)
    if not (questions := bank.module_questions(module.id)):
        raise BdlearnError(f"{module.id} has no quiz questions.")
    known: set[str] = set()
    if seed is None:  # a seeded quiz is the same for everyone, whatever they have done
        with suppress(store.StoreError):  # saving the first answer reports it
            known = mastery.known_questions(store.history())
    return Quiz(f"Quiz: {module.title}", choosing.draw(questions, count, seed, known))
