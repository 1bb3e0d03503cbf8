"""Where each exercise and question stands, and from that each topic and module."""

from dataclasses import dataclass
from typing import Literal

from bdlearn.checking.catalogue import built_in_sheets, built_in_steps
from bdlearn.study import bank
from bdlearn.study.records import Event
from bdlearn.support import course

MASTERY_PERCENT = 80
RULE = (
    "An exercise counts as right once you have passed it, and a question while your latest answer to it is "
    f"right. A topic is mastered when {MASTERY_PERCENT}% of its exercises and questions are right, and a "
    "module when all its topics are."
)

State = Literal["right", "missed", "untried"]


@dataclass(frozen=True)
class Item:
    kind: str
    id: str
    module: str
    topics: tuple[str, ...]
    state: State


def known_questions(events: list[Event]) -> set[str]:
    latest = {event.item: event.score for event in events if event.kind == "question"}
    return {question for question, score in latest.items() if score}


def items(events: list[Event]) -> list[Item]:
    """Every question and automatically checked exercise. Events about anything else are passed over."""
    states: dict[tuple[str, str], State] = {}
    for event in events:
        passed_before = event.kind == "exercise" and states.get((event.kind, event.item)) == "right"
        states[event.kind, event.item] = "right" if event.score or passed_before else "missed"
    exercises = [
        ("exercise", card.id, sheet.id, card.topics)
        for sheet in built_in_sheets()
        if sheet.id in course.modules() or sheet.id == course.CAPSTONE
        for card in sheet.cards.values()
        if not card.written
    ]
    # A lesson's step counts once it is tried, so that nobody has to go back for one that they read past.
    exercises += [
        ("exercise", card.id, sheet.id, card.topics)
        for sheet in built_in_steps()
        for card in sheet.cards.values()
        if ("exercise", card.id) in states
    ]
    questions = [("question", q.id, q.module, q.topics) for q in bank.all_questions().values()]
    return [
        Item(kind, name, module, topics, states.get((kind, name), "untried"))
        for kind, name, module, topics in exercises + questions
    ]


@dataclass(frozen=True)
class Standing:
    """A topic, a module with its topics, or the capstone."""

    id: str
    title: str
    items: list[Item]
    topics: tuple["Standing", ...] = ()
    part: str = ""  # of the course

    def count(self, state: State) -> int:
        return sum(item.state == state for item in self.items)

    @property
    def started(self) -> bool:
        return self.count("untried") < len(self.items)

    @property
    def mastered(self) -> bool:
        if self.topics:
            return all(topic.mastered for topic in self.topics)
        return 100 * self.count("right") >= MASTERY_PERCENT * len(self.items)

    @property
    def status(self) -> str:
        if self.mastered:
            return "mastered"
        return "under way" if self.started else "not started"


def standings(all_items: list[Item]) -> list[Standing]:
    """One for each module that has anything to answer."""
    found = []
    for module in course.modules().values():
        own = [item for item in all_items if item.module == module.id]
        topics = [
            Standing(topic, title, [item for item in own if topic in item.topics])
            for topic, title in module.topics.items()
        ]
        if own:
            title = f"{module.number} {module.title}"
            found.append(Standing(module.id, title, own, tuple(t for t in topics if t.items), module.part))
    return found


def capstone(all_items: list[Item]) -> Standing:
    checks = [item for item in all_items if item.module == course.CAPSTONE]
    return Standing(course.CAPSTONE, "A project on your own data", checks, part="Capstone")
