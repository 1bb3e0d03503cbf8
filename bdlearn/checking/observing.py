"""Run an answer and write down what it did. Nothing here knows the solution.

A probe and an observation are both JSON-ready, so this half can run inside the grader's confined process.
"""

import builtins
import linecache
import re
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any, Literal, NotRequired, TypedDict

from bdlearn.checking import plain
from bdlearn.checking.containment import (
    AskedForInput,
    TookTooLong,
    TookTooMuchMemory,
    quietly,
    repeatably,
    time_limit,
    unattended,
)
from bdlearn.checking.variables import borrowed, in_library

Action = Literal["read", "call", "predict", "draw", "examine"]
RUNAWAYS = ("timeout", "memory")  # after one of these, the remaining inputs are not tried
GIGABYTES: dict[Action, float] = {"read": 1, "call": 1, "draw": 1, "predict": 3, "examine": 3}


class Probe(TypedDict):
    action: Action
    inputs: list[Any]  # one encoded tuple of arguments for each case
    seconds: float


class Outcome(TypedDict):
    """What happened in one case: a value, a problem that bdlearn words, or the answer's own error."""

    value: NotRequired[Any]
    printed: NotRequired[bool]
    changed_input: NotRequired[bool]
    handed_in: NotRequired[str]  # the state of a model before it was refitted: see `fitted_state`
    outdated: NotRequired[str]  # a library's warning that a line of the answer will not work so for long
    problem: NotRequired[str]
    error: NotRequired[str]
    text: NotRequired[str]
    line: NotRequired[str]
    shadowed: NotRequired[str]  # the built-in that the line calls, if a variable has taken its name


Observation = list[Outcome] | None  # None: not attempted


class Unusable(Exception):
    """The answer is the wrong sort of thing. The argument is a key of `key.PROBLEMS`."""


def observe(probe: Probe, answer: Any) -> Observation:
    if answer is ...:
        return None
    outcomes: list[Outcome] = []
    try:
        with unattended(), borrowed(answer) as ours:
            for encoded in probe["inputs"]:
                stuck = outcomes and outcomes[-1].get("problem") in RUNAWAYS
                outcomes.append(outcomes[-1] if stuck else _run_case(probe, ours, encoded))
    except plain.Blank:
        return None
    has_blanks = any(constant is ... for constant in getattr(_code_of(answer), "co_consts", ()))
    return None if has_blanks and all("error" in outcome for outcome in outcomes) else outcomes


def _code_of(answer: Any) -> Any:
    return answer.__code__ if isinstance(answer, type(observe)) else None


def _run_case(probe: Probe, answer: Any, encoded: Any) -> Outcome:
    action, arguments = probe["action"], plain.decode(encoded)
    try:
        with quietly() as printed, repeatably(), time_limit(probe["seconds"], gigabytes=GIGABYTES[action]):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("default", FutureWarning)
                warnings.simplefilter("default", DeprecationWarning)
                outcome = Outcome(value=plain.encode(ACTIONS[action](answer, *arguments)))
            if own := [warning for warning in caught if not in_library(warning.filename)]:
                outcome["outdated"] = str(own[0].message).strip()[:400]
            if action == "call":
                # Compared as text because NaN differs from itself.
                outcome["changed_input"] = repr(plain.encode(arguments)) != repr(encoded)
                outcome["printed"] = printed.used
            elif action == "predict" and hasattr(answer, "fit"):
                with suppress(Exception):  # an odd model that the refit could use is not at fault
                    outcome["handed_in"] = fitted_state(answer, *arguments[1:])
        return outcome
    except plain.Blank:
        raise
    except plain.TooLarge:
        return Outcome(problem="too large")
    except TookTooLong:
        return Outcome(problem="timeout")
    except (TookTooMuchMemory, MemoryError):
        return Outcome(problem="memory")
    except AskedForInput:
        return Outcome(problem="input")
    except Unusable as problem:
        return Outcome(problem=problem.args[0])
    except (Exception, SystemExit) as error:
        return _stopped_by(error)


def _stopped_by(error: BaseException) -> Outcome:
    outcome = Outcome(error=type(error).__name__, text=str(error)[:400], line="")
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        if not in_library(file) and (line := linecache.getline(file, number).strip()):
            outcome["line"] = line[:200]
            if name := _shadowed(error, frame, line):
                outcome["shadowed"] = name
            break
    return outcome


def _shadowed(error: BaseException, frame: FrameType, line: str) -> str | None:
    variables = frame.f_globals | dict(frame.f_locals)
    for name in re.findall(r"(?<![\w.])(\w+)\(", line):
        if name not in vars(builtins):
            continue
        if isinstance(error, UnboundLocalError) and f"'{name}'" in str(error):  # as in `sum = sum(prices)`
            return name
        if name in variables and f"{type(variables[name]).__name__}' object is not callable" in str(error):
            return name
    return None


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


def fitted_state(model: Any, rows: Any, training: Any) -> str:
    """What a refit would hide: "fitted", "not fitted", "extra columns" (than `rows` have), or "unclear"."""
    from sklearn.utils.validation import check_is_fitted

    predicts = not training or _succeeds(
        lambda: model.predict(rows[:5])
    )  # with no refit, it has just predicted
    says_so = _succeeds(lambda: check_is_fitted(model))
    if predicts:
        return "fitted" if says_so else "unclear"  # a fixed rule, or a model from another library
    names = getattr(model, "feature_names_in_", ())
    unknown_names = hasattr(rows, "columns") and not set(names) <= set(rows.columns)
    too_wide = len(getattr(rows, "shape", ())) == 2 and getattr(model, "n_features_in_", 0) > rows.shape[1]
    if unknown_names or too_wide:
        return "extra columns"
    return "unclear" if says_so else "not fitted"


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except Exception:
        return False
    return True


def _draw(plot: Any) -> Any:
    from bdlearn.checking.comparing.figures import read_plot

    if (content := read_plot(plot)) is None:
        raise Unusable("not a plot")
    return content


def _examine(project: Any, name: str) -> Any:
    from bdlearn.project.checks import examine

    return examine(project, name)


ACTIONS: dict[Action, Callable[..., Any]] = {
    "read": lambda answer: answer,
    "call": _call,
    "predict": predict,
    "draw": _draw,
    "examine": _examine,
}
