"""Run an answer and write down what it did. Nothing here knows the solution.

A probe and an observation are both JSON-ready, so this half can run inside the grader's confined process.
"""

import linecache
import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from bdlearn.checking import plain
from bdlearn.checking.containment import TookTooLong, quietly, repeatably, time_limit

Action = Literal["read", "call", "predict", "draw"]
LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parent))


class Probe(TypedDict):
    action: Action
    inputs: list[Any]  # one encoded tuple of arguments for each case
    seconds: float


class Outcome(TypedDict):
    """What happened in one case: a value, a problem that bdlearn words, or the answer's own error."""

    value: NotRequired[Any]
    printed: NotRequired[bool]
    changed_input: NotRequired[bool]
    problem: NotRequired[str]
    error: NotRequired[str]
    text: NotRequired[str]
    line: NotRequired[str]


Observation = list[Outcome] | None  # None: not attempted


class Unusable(Exception):
    """The answer is the wrong sort of thing. The argument is a key of `key.PROBLEMS`."""


def observe(probe: Probe, answer: Any) -> Observation:
    if answer is ...:
        return None
    outcomes: list[Outcome] = []
    try:
        for encoded in probe["inputs"]:
            stuck = outcomes and outcomes[-1].get("problem") == "timeout"
            outcomes.append(outcomes[-1] if stuck else _run_case(probe, answer, encoded))
    except plain.Blank:
        return None
    has_blanks = any(constant is ... for constant in getattr(_code_of(answer), "co_consts", ()))
    return None if has_blanks and all("error" in outcome for outcome in outcomes) else outcomes


def _code_of(answer: Any) -> Any:
    return answer.__code__ if isinstance(answer, type(observe)) else None


def _run_case(probe: Probe, answer: Any, encoded: Any) -> Outcome:
    arguments = plain.decode(encoded)
    try:
        with quietly() as printed, repeatably(), time_limit(probe["seconds"]):
            outcome = Outcome(value=plain.encode(ACTIONS[probe["action"]](answer, *arguments)))
            if probe["action"] == "call":
                # Compared as text because NaN differs from itself.
                outcome["changed_input"] = repr(plain.encode(arguments)) != repr(encoded)
                outcome["printed"] = printed.used
        return outcome
    except plain.Blank:
        raise
    except plain.TooLarge:
        return Outcome(problem="too large")
    except TookTooLong:
        return Outcome(problem="timeout")
    except Unusable as problem:
        return Outcome(problem=problem.args[0])
    except (Exception, SystemExit) as error:
        return Outcome(error=type(error).__name__, text=str(error)[:400], line=_learners_line(error))


def _learners_line(error: BaseException) -> str:
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        in_library = (
            file.startswith(LIBRARY_FOLDERS) or "-packages" in file or file.endswith((".pyx", ".pxi"))
        )
        if not in_library and (line := linecache.getline(file, number).strip()):
            return line[:200]
    return ""


def _call(function: Any, *arguments: Any) -> Any:
    if not callable(function):
        raise Unusable("not a function")
    return function(*arguments)


def predict(model: Any, method: str, rows: Any, training: tuple[Any, Any] | None) -> Any:
    if training and _code_of(model):
        return model(*training, rows)
    from sklearn.base import clone
    from sklearn.exceptions import NotFittedError

    if isinstance(model, type) or not hasattr(model, "fit"):
        raise Unusable("not a model")
    if training:
        model = clone(model).fit(*training)
    try:
        if method == "predict":
            return model.predict(rows)
        if hasattr(model, "predict_proba"):
            return model.predict_proba(rows)[:, 1]
        if method == "rank" and hasattr(model, "decision_function"):
            return model.decision_function(rows)
    except NotFittedError:
        raise Unusable("not fitted") from None
    raise Unusable("no probabilities")


def _draw(plot: Any) -> Any:
    from bdlearn.checking.comparing.figures import read_plot

    if (content := read_plot(plot)) is None:
        raise Unusable("not a plot")
    return content


ACTIONS: dict[Action, Callable[..., Any]] = {
    "read": lambda answer: answer,
    "call": _call,
    "predict": predict,
    "draw": _draw,
}
