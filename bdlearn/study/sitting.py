"""What a quiz and an exam share: questions, the answers so far, and the result by topic."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from bdlearn.study import links, pages
from bdlearn.study.questions import Posed
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError


@dataclass(frozen=True)
class Marked:
    number: int
    question: Posed
    choice: int | None

    @property
    def right(self) -> bool:
        return self.choice == self.question.key

    @property
    def sections(self) -> list[links.Link]:
        return list(dict.fromkeys(map(links.section, self.question.topics)))


@dataclass(frozen=True)
class TopicResult:
    title: str
    section: links.Link
    right: int
    asked: int


class Sitting:
    def __init__(self, title: str, questions: list[Posed]) -> None:
        self.title, self.questions = title, questions
        self.choices: dict[int, int] = {}  # position of the question: position of the option
        self.position = 0
        self.finished = False
        self.notice = ""  # why progress is not being saved
        self.views: list[Callable[[], None]] = []  # each widget that shows it adds how to redraw itself
        self.lock = threading.RLock()  # clicks, cells and the exam's clock each have a thread

    def marked(self, position: int) -> Marked:
        return Marked(position + 1, self.questions[position], self.choices.get(position))

    @property
    def marks(self) -> list[Marked]:
        return [self.marked(position) for position in range(len(self.questions))]

    def by_topic(self) -> dict[str, list[TopicResult]]:
        """Under each module's title. A question counts towards every topic that it carries."""
        results: dict[str, list[TopicResult]] = {}
        marks = self.marks
        for module in course.modules().values():
            for topic, title in module.topics.items():
                if asked := [mark.right for mark in marks if topic in mark.question.topics]:
                    result = TopicResult(title, links.section(topic), sum(asked), len(asked))
                    results.setdefault(module.title, []).append(result)
        return results

    def redraw(self) -> None:
        for redraw in self.views:
            redraw()


def option_position(letter: str) -> int:
    positions = {name: position for position, name in enumerate(pages.LETTERS)}
    if (name := str(letter).strip(" .()").upper()) not in positions:
        raise BdlearnError(f'Answer with "A", "B" or "C", not {letter!r}.')
    return positions[name]


class Reply(str):
    """Text that a prompt shows as it is, without quotes."""

    __repr__ = str.__str__
