"""The picture of mastery, and the one thing to do next."""

import time
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from bdlearn.study import links, mastery
from bdlearn.study.backlog import Backlog
from bdlearn.study.mastery import Standing
from bdlearn.study.pages import Page
from bdlearn.study.records import PASS_PERCENT, Event, Paper
from bdlearn.study.store import NO_WORKSPACE, Store, StoreError
from bdlearn.support import course


class NextStep(NamedTuple):
    words: str
    link: links.Link | None = None  # follows the words
    run: str = ""  # follows the link


class PastExam(NamedTuple):
    at: float
    questions: str
    percent: int | None  # none if it was left unfinished
    number: int | None  # what `past_exam` knows it by, if its questions were stored

    @property
    def day(self) -> date:
        return date.fromtimestamp(self.at)

    @property
    def passed(self) -> bool:
        return (self.percent or 0) >= PASS_PERCENT


@dataclass(frozen=True)
class Progress:
    modules: list[Standing]
    capstone: Standing
    exams: list[PastExam]
    step: NextStep
    notice: str
    rule = mastery.RULE
    section = staticmethod(links.section)

    @classmethod
    def of(cls, store: Store) -> "Progress":
        events, papers = store.events(), [paper for paper in store.papers() if paper.final_answers]
        items = mastery.items(events)
        modules, capstone = mastery.standings(items), mastery.capstone(items)
        exams = _past_exams(events, papers)
        marked = [exam for exam in exams if exam.percent is not None]
        step = _next_step(events, [capstone, *modules], marked)
        if under_way := [paper for paper in papers if time.time() < paper.ends and not paper.handed_in]:
            step = NextStep("Finish your mock exam, whose clock is running", run=under_way[-1].call)
        return cls(modules, capstone, exams, step, store.read_only_notice())


def _past_exams(events: list[Event], papers: list[Paper]) -> list[PastExam]:
    numbers = {paper.id: number for number, paper in enumerate(papers, start=1)}
    marked = [
        PastExam(event.at, event.item, int(round(100 * event.score, 6)), numbers.get(event.paper))
        for event in events
        if event.kind == "exam"
    ]
    unfinished = [
        PastExam(paper.answers[-1].at, str(len(paper.questions)), None, numbers[paper.id])
        for paper in papers
        if paper.unfinished and paper.deadline <= time.time()
    ]
    return sorted(marked + unfinished, key=lambda exam: exam.at)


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
    parts = {module.id: module.part for module in modules}
    same_part = [name for name, part in parts.items() if worked_on and part == parts[worked_on[-1]]]
    for name in [*worked_on[-1:], *same_part, *(module.id for module in course.core_modules())]:
        if name in unmastered:
            return _step_within(unmastered[name], begun=name in worked_on)
    if not (exams and exams[-1].passed):
        return NextStep("You have mastered the core modules. Sit the mock exam", run="exam()")
    for name, module in unmastered.items():
        if module.part != course.PRIMER:
            return _step_within(module, begun=name in worked_on)
    return NextStep(
        "You have mastered the course. To keep it fresh, come back every few days", run="review()"
    )


def _step_within(module: Standing, begun: bool) -> NextStep:
    if not begun and module.id == course.CAPSTONE:
        return NextStep("Take your own data through the five steps. Begin with", links.WORKED_PROJECT)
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
