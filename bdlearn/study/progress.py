"""The picture of mastery, and the one thing to do next."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from bdlearn.study import links, mastery
from bdlearn.study.exam import PASS_PERCENT, PRIMER, core_modules
from bdlearn.study.mastery import Standing
from bdlearn.study.pages import Page
from bdlearn.study.review import Backlog
from bdlearn.study.store import NO_WORKSPACE, Event, Store, StoreError
from bdlearn.support import course


class NextStep(NamedTuple):
    words: str
    link: links.Link | None = None  # follows the words
    run: str = ""  # follows the link


class PastExam(NamedTuple):
    day: date
    questions: str
    percent: int

    @property
    def passed(self) -> bool:
        return self.percent >= PASS_PERCENT


@dataclass(frozen=True)
class Progress:
    modules: list[Standing]
    exams: list[PastExam]
    step: NextStep
    notice: str
    rule = mastery.RULE
    section = staticmethod(links.section)

    @classmethod
    def of(cls, store: Store) -> "Progress":
        events = store.events()
        modules = mastery.standings(mastery.items(events))
        exams = [
            PastExam(date.fromtimestamp(event.at), event.item, int(round(100 * event.score, 6)))
            for event in events
            if event.kind == "exam"
        ]
        return cls(modules, exams, _next_step(events, modules, exams), store.read_only_notice())


def show() -> Page:
    try:
        store = Store.here()
        return Page("progress", Progress.of(store)) if store else Page("notice", NO_WORKSPACE)
    except StoreError as error:
        return Page("notice", str(error))


def _next_step(events: list[Event], modules: list[Standing], exams: list[PastExam]) -> NextStep:
    """Reviews first; then the module last worked on, its part of the course, the core, the exam, the rest."""
    if due := len(Backlog.of(events).due):
        return NextStep(
            f"Go over the {due} missed {'question' if due == 1 else 'questions'} now due", run="review()"
        )
    unmastered = {module.id: module for module in modules if not module.mastered}
    owners = {(item.kind, item.id): module.id for module in modules for item in module.items}
    worked_on = [owners[e.kind, e.item] for e in events if not e.paper and (e.kind, e.item) in owners]
    same_part = [m.id for m in modules if worked_on and m.part == course.modules()[worked_on[-1]].part]
    for name in [*worked_on[-1:], *same_part, *(module.id for module in core_modules())]:
        if name in unmastered:
            return _step_within(unmastered[name], begun=name in worked_on)
    if not (exams and exams[-1].passed):
        return NextStep("You have mastered the core modules. Sit the mock exam", run="exam()")
    for name, module in unmastered.items():
        if module.part != PRIMER:
            return _step_within(module, begun=name in worked_on)
    return NextStep(
        "You have mastered the course. To keep it fresh, come back every few days", run="review()"
    )


def _step_within(module: Standing, begun: bool) -> NextStep:
    if not begun:
        return NextStep("Read the lesson", links.lesson(course.modules()[module.id]))
    for state, words in (("missed", "Have another go at"), ("untried", "Try the exercise")):
        for item in module.items:
            if item.kind == "exercise" and item.state == state:
                return NextStep(words, links.exercise(module.id, item.id))
    quiz = f'quiz("{module.id}")'
    weakest = max((topic for topic in module.topics if not topic.mastered), key=lambda t: t.count("missed"))
    if weakest.count("missed"):
        return NextStep("Reread", links.section(weakest.id), quiz)
    return NextStep("Answer the questions that you have not met yet", run=quiz)
