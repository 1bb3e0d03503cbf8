"""The helper package of the bdlearn course. These are the names that a learner types.

Each function imports its machinery only when it is called, which keeps `import bdlearn` instant.
"""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from bdlearn.checking.personal import personal_numbers
from bdlearn.support.errors import BdlearnError
from bdlearn.support.extras import needs

if TYPE_CHECKING:
    from pathlib import Path

    from bdlearn.checking.verdict import Note, Verdict
    from bdlearn.study.exam import Exam
    from bdlearn.study.pages import Page
    from bdlearn.study.quiz import Quiz

__all__ = [
    "BdlearnError",
    "check",
    "exam",
    "hint",
    "keep_progress",
    "load_checks",
    "needs",
    "outcomes",
    "past_exam",
    "personal_numbers",
    "progress",
    "quiz",
    "review",
    "solution",
]

_hints_shown: Counter[str] = Counter()


def check(exercise_id: str, answer: Any = ...) -> "Verdict":
    """Judge an answer. The verdict has `.passed` and `.message`; a wrong answer never raises."""
    from bdlearn.checking import catalogue
    from bdlearn.study import store

    verdict = catalogue.find(exercise_id).check(answer)
    if verdict.status in ("passed", "failed"):
        store.save_verdict(exercise_id, verdict.passed)
    return verdict


def hint(exercise_id: str) -> "Note":
    """Show the next hint, under the ones already shown."""
    from bdlearn.checking import catalogue
    from bdlearn.checking.verdict import Note

    hints = catalogue.find(exercise_id).hints
    if not hints:
        return Note("No hint", exercise_id, "This exercise has no hints.")
    shown = _hints_shown[exercise_id] = min(_hints_shown[exercise_id] + 1, len(hints))
    text = "\n".join(f"{number}. {words}" for number, words in enumerate(hints[:shown], start=1))
    onward = (
        "Run this again for the next one."
        if shown < len(hints)
        else f'Last resort: `solution("{exercise_id}")`.'
    )
    return Note(f"Hint {shown} of {len(hints)}", exercise_id, f"{text}\n\n{onward}")


def solution(exercise_id: str) -> "Note":
    """Show the worked solution with its reasoning."""
    from bdlearn.checking import catalogue

    return catalogue.find(exercise_id).solution()


def quiz(module: str | int = "", questions: int = 10, *, seed: int | str | None = None) -> "Quiz":
    """Ask questions on one module, such as `quiz("07")`, and explain each answer.

    Questions that you have not yet got right are chosen first. A `seed` gives the same quiz every time.
    """
    from bdlearn.study.display import with_widget
    from bdlearn.study.quiz import start

    return with_widget(start(module, questions, seed))


def exam(
    questions: int = 60,
    minutes: float | None = None,
    *,
    modules: Iterable[str | int] | str | int | None = None,
    outcomes: Iterable[str] | None = None,
    seed: int | str | None = None,
) -> "Exam":
    """Start a timed mock exam on the core modules, on `modules`, or on learning `outcomes` ("all", or "ac").

    The clock starts at once, and allows 90 seconds a question unless you give `minutes`. The pass mark is 70%.
    Until the paper is handed in or time runs out, the same call resumes it.
    """
    from bdlearn.study.display import with_widget
    from bdlearn.study.papers import PaperRequest, start

    return with_widget(start(PaperRequest.of(questions, minutes, modules, outcomes, seed)))


def past_exam(number: int | None = None) -> "Page":
    """Show a finished paper again, with its explanations: the latest, or the one that `progress()` numbers so."""
    from bdlearn.study.papers import reopen

    return reopen(number)


def outcomes() -> "Page":
    """Show the exam's seven learning outcomes, with the lesson sections and the questions for each."""
    from bdlearn.study.outcomes import show

    return show()


def review() -> "Quiz | Page":
    """Ask again the missed questions that are due, and list the exercises that you have yet to put right."""
    from bdlearn.study.display import with_widget
    from bdlearn.study.review import start

    return with_widget(start())


def progress() -> "Page":
    """Show your mastery by module and topic, and what to do next."""
    from bdlearn.study.progress import show

    return show()


def keep_progress(folder: "str | Path") -> None:
    """Keep progress in `folder`, such as one on your Drive. Call it at the top of each notebook."""
    from bdlearn.study.store import keep_in

    print(f"Your progress is kept in {keep_in(folder).path}")


def load_checks(sealed: str) -> None:
    """Load the checks of an instructor's assignment. The handout's first cell calls this."""
    from bdlearn.checking import catalogue
    from bdlearn.teaching.sealed import unseal

    catalogue.registered.update(unseal(sealed))
