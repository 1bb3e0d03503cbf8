"""Set an exam paper, resume the one under way, or reopen a past one."""

import re
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from bdlearn.study import bank, choosing
from bdlearn.study.exam import Exam
from bdlearn.study.pages import Page
from bdlearn.study.questions import Question
from bdlearn.study.records import Paper
from bdlearn.study.store import Store, StoreError
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

MINUTES_A_QUESTION = 1.5
MAX_MINUTES = 24 * 60
RESUMED = "This is the paper that you began earlier. For a fresh one, hand it in and run the cell again."
RAN_OUT = "This is a fresh paper, as time ran out on your last. `from bdlearn import past_exam; past_exam()` marks it."
NOT_KEPT = (
    "No progress is kept here, so this paper will not outlive the kernel. "
    '`keep_progress("a folder")`, from bdlearn, changes that.'
)

_in_this_kernel: list[Exam] = []  # a rerun finds its paper here even where nothing can be stored


@dataclass(frozen=True)
class PaperRequest:
    """The arguments of `exam`, checked, and in one spelling."""

    count: int
    minutes: float | None
    modules: list[str] | None
    outcomes: str | None
    seed: str | None

    @classmethod
    def of(
        cls,
        count: int,
        minutes: float | None,
        modules: Iterable[str | int] | str | int | None,
        outcomes: Iterable[str] | None,
        seed: int | str | None,
    ) -> "PaperRequest":
        if minutes is not None and not (isinstance(minutes, int | float) and 0 < minutes <= MAX_MINUTES):
            raise BdlearnError(
                f"`minutes` must be a number above 0 and up to {MAX_MINUTES}, not {minutes!r}."
            )
        if modules is not None and outcomes is not None:
            raise BdlearnError("Give `modules` or `outcomes`, not both.")
        return cls(
            count,
            minutes,
            None if modules is None else sorted({course.find_module(name).id for name in _listed(modules)}),
            None if outcomes is None else _outcome_letters(outcomes),
            None if seed is None else str(seed),
        )

    @property
    def call(self) -> str:
        named = {
            "minutes": self.minutes,
            "modules": self.modules,
            "outcomes": self.outcomes,
            "seed": self.seed,
        }
        given = [f"{name}={value!r}" for name, value in named.items() if value is not None]
        return f"exam({', '.join([repr(self.count), *given])})"

    def pool(self) -> list[Question]:
        if self.outcomes:
            return bank.outcome_questions(self.outcomes)
        modules = sorted(m.id for m in course.core_modules()) if self.modules is None else self.modules
        return [question for module in modules for question in bank.module_questions(module)]


def _listed(value: object) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(each) for each in value]
    return [str(value)]


def _outcome_letters(outcomes: Iterable[str]) -> str:
    known = "".join(course.outcomes())
    letters = re.sub(r"[\s,]", "", "".join(_listed(outcomes)).lower())
    if letters == "all":
        return known
    if not letters or not set(letters) <= set(known):
        raise BdlearnError(
            f'`outcomes` takes "all", or letters from {known[0]} to {known[-1]} such as "ac", not {outcomes!r}.'
        )
    return "".join(sorted(set(letters)))


def start(request: PaperRequest) -> Exam:
    """The open paper that the same request set, or else a new one."""
    store = Store.here()
    try:
        exams = _exams(store)
    except StoreError:  # saving the paper reports it
        exams = _live(store)
    earlier = [exam for exam in exams if exam.paper.call == request.call]
    if earlier:
        earlier[-1].store = store
        earlier[-1].save()  # another notebook may have handed it in
    if earlier and earlier[-1].is_open():
        exam = earlier[-1]
        exam.greeting = RESUMED
    else:
        exam = Exam(_new_paper(request), store)
        exam.save()
        if earlier and earlier[-1].timed_out and earlier[-1].choices:
            exam.greeting = RAN_OUT
        elif not store:
            exam.greeting = NOT_KEPT
    if exam not in _in_this_kernel:
        _in_this_kernel.append(exam)
    return exam


def _new_paper(request: PaperRequest) -> Paper:
    if not (pool := request.pool()):
        raise BdlearnError('Those modules have no questions. Name others, as in exam(modules=["06", "07"]).')
    questions = choosing.draw(pool, request.count, request.seed)
    minutes = request.minutes or MINUTES_A_QUESTION * len(questions)
    return Paper(
        uuid.uuid4().hex, request.call, questions, time.time() + 60 * minutes, request.outcomes or ""
    )


def _live(store: Store | None) -> list[Exam]:
    return [exam for exam in _in_this_kernel if exam.store in (store, None)]


def _exams(store: Store | None) -> list[Exam]:
    """Every paper, in the order that they were set."""
    stored = {paper.id: Exam(paper, store) for paper in (store.papers() if store else [])}
    return list((stored | {exam.paper.id: exam for exam in _live(store)}).values())


def reopen(number: int | None) -> Page:
    """Papers with an answer are numbered from 1. With no number, the one that ended last."""
    answered = [exam for exam in _exams(Store.here()) if exam.choices]
    past = {n: exam for n, exam in enumerate(answered, start=1) if not exam.is_open()}
    if not past:
        raise BdlearnError(
            "There is no past paper here yet. One is kept when you hand it in or time runs out."
        )
    if number is None:
        number = max(past, key=lambda n: past[n].paper.ends)
    if not isinstance(number, int) or number not in past:
        raise BdlearnError(f"There is no past paper {number!r}. Yours are: {', '.join(map(str, past))}.")
    return Page("exam_result", past[number])
