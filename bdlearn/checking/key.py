"""Judge an observation. The learner's code never runs here: only plain data comes in."""

import inspect
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bdlearn.checking import plain
from bdlearn.checking.comparing.comparison import Comparison
from bdlearn.checking.comparing.fault import Fault, preview
from bdlearn.checking.containment import quietly
from bdlearn.checking.credit import Part, credit_for, share_out
from bdlearn.checking.detail import describe_call, on_a_screen
from bdlearn.checking.diagnosis import SELDOM, Resemblance, best_match, chance, further_cases
from bdlearn.checking.exercise import Exercise
from bdlearn.checking.kinds.base import Case
from bdlearn.checking.kinds.function import Function, Twin
from bdlearn.checking.kinds.method import Method
from bdlearn.checking.kinds.model import Model
from bdlearn.checking.kinds.values import Written
from bdlearn.checking.observing import RUNAWAYS, Observation, Outcome, Probe, observe
from bdlearn.checking.python_errors import explain_error
from bdlearn.checking.verdict import Status, Verdict
from bdlearn.support.errors import BdlearnError

PUBLIC_SEED = 0  # the notebook's checks use this one; the grader uses another

OUTDATED = (
    "**Change one thing before you hand this in.** It uses something that a newer version of a library treats "
    "differently, and your work may be graded on that version. The library's own advice is below."
)
SECOND_ANSWER = "This is not the model answer, but the question allows it."
PROBLEMS = {
    "timeout": "This ran for too long and was stopped. Is there a loop that never ends?",
    "memory": "This took too much memory and was stopped. Does something grow without end?",
    "input": "Your code waits for someone to type. Use the function's arguments in place of `input()`.",
    "too large": "The result is far larger, or more deeply nested, than this task calls for.",
    "not a function": "Hand over the function itself: its name, with no brackets after it.",
    "not a model": "This needs a scikit-learn model or pipeline, such as `LogisticRegression()`.",
    "not fitted": "The model has not been fitted. Call its `fit` method on the training rows first.",
    "extra columns": "The model was fitted on a column that new rows do not have. Fit it on the features "
    "alone, without the target.",
    "no probabilities": "This task needs probabilities, and the model has no `predict_proba` method.",
    "not a plot": "This needs a plot: a matplotlib figure or axes, or a plotnine `ggplot`.",
}


@dataclass(frozen=True)
class Result:
    """An outcome with its value decoded."""

    outcome: Outcome
    value: Any

    @property
    def returned(self) -> bool:
        return "value" in self.outcome


def read(observation: list[Outcome]) -> list[Result]:
    return [Result(outcome, plain.decode(outcome.get("value"))) for outcome in observation]


class Key:
    """One exercise with one set of inputs. Make it once, then judge any number of answers."""

    def __init__(self, exercise: Exercise, seed: int = PUBLIC_SEED, *, wider: bool = False) -> None:
        self.exercise, self.kind, self.seed = exercise, exercise.kind, seed
        rng = np.random.default_rng([seed, zlib.crc32(exercise.id.encode())])
        with quietly():
            self.cases = self.kind.cases(rng)
            further = further_cases(self.kind, self.cases, rng) if wider else []
        inputs = [plain.encode(case.arguments) for case in self.cases]
        for case in further:
            if (encoded := plain.encode(case.arguments)) not in inputs:
                self.cases.append(case)
                inputs.append(encoded)
        self.probe = Probe(action=self.kind.action, inputs=inputs, seconds=self.kind.seconds)

    @cached_property
    def expected(self) -> list[Result]:
        results = read(observe(self.probe, self.exercise.solution) or [])
        failures = [result.outcome for result in results if not result.returned]
        if failures or not results:
            cause = " ".join(map(str, failures[0].values())) if failures else "it is blank"
            raise BdlearnError(f"The solution to {self.exercise.id} does not run: {cause}")
        return results

    @cached_property
    def mistaken(self) -> list[tuple[str, list[Result]]]:
        mistakes = self.exercise.mistakes
        return [(known.message, read(observe(self.probe, known.answer) or [])) for known in mistakes]

    @cached_property
    def second_answers(self) -> list[list[Result]]:
        found = [read(observe(self.probe, second.answer) or []) for second in self.exercise.second_answers]
        if not all(results and all(result.returned for result in results) for results in found):
            raise BdlearnError(f"An answer that {self.exercise.id} also accepts does not run.")
        return found

    @cached_property
    def parts(self) -> dict[Part, list[int]]:
        try:
            return share_out(self.exercise.parts, self.cases) if self.exercise.parts else {}
        except Exception as error:  # the author's own test may fail too
            raise BdlearnError(f"The parts of {self.exercise.id} do not work: {error}") from None

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.exercise.solution).parameters)

    @cached_property
    def _wider(self) -> "Key | None":
        """This key with more inputs, if its results are so few in kind that two answers may agree by luck."""
        if not isinstance(self.kind, Function) or not self.exercise.mistakes:
            return None
        if any(chance(result.value) <= SELDOM for result in self.expected):
            return None
        return Key(self.exercise, self.seed, wider=True)

    def check(self, answer: Any) -> Verdict:
        observation = observe(self.probe, answer)
        verdict = self.judge(observation)
        ran_away = any(outcome.get("problem") in RUNAWAYS for outcome in observation or [])
        if verdict.mistake and not ran_away and self._wider:
            with suppress(BdlearnError):  # the solution was proved only on the build's draws
                closer_look = self._wider.judge(observe(self._wider.probe, answer))
                return (
                    replace(closer_look, credit=verdict.credit) if closer_look.status == "failed" else verdict
                )
        outdated = [outcome["outdated"] for outcome in observation or [] if "outdated" in outcome]
        if outdated and verdict.status in ("passed", "recorded"):
            return replace(verdict, summary=f"{OUTDATED}\n\n{verdict.summary}", detail=outdated[0])
        return verdict

    def judge(self, observation: Observation, *, reveal_inputs: bool = True) -> Verdict:
        """With `reveal_inputs` off, the verdict quotes neither the inputs nor anything made from them."""
        if observation is None:
            return Verdict.not_attempted(self.exercise.id)
        if isinstance(self.kind, Method):
            return self.kind.verdict(self.exercise.id, self.exercise.explanation, observation[0])
        expected, second_answers = self.expected, self.second_answers
        try:
            results = read(observation)
            faults = self._faults(results, expected)
            if any(faults) and any(not any(self._faults(results, other)) for other in second_answers):
                return self._verdict("passed", SECOND_ANSWER)
        except Exception:  # whatever was handed in, a wrong answer never raises
            return self._verdict("failed", "This answer is not in a form that can be compared.")
        if any(faults):
            verdict = self._with_credit(self._explain(results, faults, reveal_inputs), faults)
        elif isinstance(self.kind, Written):
            return self._written(self.kind, results[0].value)
        else:
            verdict = self._verdict("passed", self.exercise.explanation)
        if not results[0].returned or self._conduct(results[0], expected[0]):
            return verdict
        remark = self.kind.remark(results[0].value, expected[0].value, self.cases[0])
        return replace(verdict, summary=f"{verdict.summary}\n\n{remark}") if remark else verdict

    def _faults(self, results: list[Result], expected: list[Result]) -> list[Fault | None]:
        each_input = zip(results, expected, self.cases, strict=True)
        return [self._fault(result, wanted, case, results[0]) for result, wanted, case in each_input]

    def _with_credit(self, verdict: Verdict, faults: list[Fault | None]) -> Verdict:
        """For the parts that it gets right, or for its known mistake, whichever is more."""
        credit, sentence = credit_for(self.parts, [fault is not None for fault in faults])
        if credit:
            verdict = replace(verdict, summary=f"{verdict.summary}\n\n{sentence}")
        named = (known.credit for known in self.exercise.mistakes if known.message == verdict.mistake)
        return replace(verdict, credit=max(credit, next(named, 0)))

    def _verdict(self, status: Status, summary: str, detail: str = "") -> Verdict:
        return Verdict(self.exercise.id, status, summary, detail)

    def _written(self, kind: Written, text: str) -> Verdict:
        if not text.strip(" .\n"):
            return self.judge(None)
        rubric = "".join(f"\n- {line}" for line in kind.rubric)
        slips = "".join(f"\n- {mistake.message}" for mistake in self.exercise.mistakes)
        summary = f"A program cannot judge prose. A good answer:\n{rubric}"
        return self._verdict("recorded", summary + (f"\n\nCommon slips:\n{slips}" if slips else ""))

    def _fault(self, result: Result, expected: Result, case: Case, first: Result) -> Fault | None:
        if isinstance(case, Twin):
            return self._twin_fault(result, case, first)
        outcome = result.outcome
        if "problem" in outcome:
            return Fault(PROBLEMS[outcome["problem"]])
        if not result.returned:
            return Fault(explain_error(outcome), f"{outcome['error']}: {outcome['text']}")
        return self._conduct(result, expected) or self.kind.fault(result.value, expected.value, case)

    def _conduct(self, result: Result, expected: Result) -> Fault | None:
        """What is wrong with an answer that ran, whatever its values."""
        outcome = result.outcome
        if isinstance(self.kind, Function):
            if result.value is None and expected.value is not None:
                if outcome.get("printed"):
                    return Fault("Your function prints its result. Use `return`, so that the caller gets it.")
                return Fault("Your function returns nothing. Does every path end in a `return`?")
            if self.kind.keep_inputs and outcome.get("changed_input"):
                return Fault("Your function changes the data that it was given. Work on a copy.")
        if isinstance(self.kind, Model) and outcome.get("handed_in") in ("not fitted", "extra columns"):
            solution_is_fitted = expected.outcome.get("handed_in") == "fitted"
            if solution_is_fitted if self.kind.fitted is None else self.kind.fitted:
                return Fault(PROBLEMS[outcome["handed_in"]])
        return None

    def _twin_fault(self, result: Result, twin: Twin, first: Result) -> Fault | None:
        if not first.returned:
            return None
        if not result.returned:
            return self._fault(result, first, Case(twin.arguments), first)
        if twin.leak:
            moved = twin.leak.moved(first.value, result.value, self.cases[0].arguments)
            return Fault(twin.leak.message) if moved else None
        if Comparison(1e-7)(result.value, first.value):
            return Fault("The same input gave two different results. Fix the seed of whatever is random.")
        return None

    def _known_mistake(self, results: list[Result], faults: list[Fault | None]) -> Resemblance | None:
        values, failed = [result.value for result in results], [fault is not None for fault in faults]
        matches = [
            Resemblance(
                message, values, failed, list(map(self._alike, results, theirs, self.expected, self.cases))
            )
            for message, theirs in self.mistaken
            if theirs
        ]
        return best_match(matches)

    def _alike(self, ours: Result, theirs: Result, expected: Result, case: Case) -> bool:
        if not (ours.returned and theirs.returned):
            return _failure(ours.outcome) == _failure(theirs.outcome)
        # An author may leave a mistaken model unfitted. It stands for the same model, fitted.
        conduct = self._conduct(ours, expected)
        if conduct != self._conduct(theirs, expected) and (conduct or not isinstance(self.kind, Model)):
            return False
        try:
            return self.kind.echoes(ours.value, theirs.value, expected.value, case)
        except Exception:  # too odd a value to resemble anything
            return False

    def _explain(self, results: list[Result], faults: list[Fault | None], reveal_inputs: bool) -> Verdict:
        match = self._known_mistake(results, faults)
        failing = match.shared if match else [index for index, fault in enumerate(faults) if fault]
        # Rows that come back in another order also move a leak's test, with no leak.
        is_shuffled = bool(faults[0]) and _same_but_for_order(results[0].value, self.expected[0].value)
        index = self._clearest(failing, results, leak_first=not match and not is_shuffled)
        fault, result, case = faults[index], results[index], self.cases[index]
        assert fault
        lines = [f"In your line:  {result.outcome['line']}"] if result.outcome.get("line") else []
        if reveal_inputs:
            input_matters = result.outcome.get("problem") not in ("not a function", "input")
            shows_call = isinstance(self.kind, Function) and not isinstance(case, Twin) and input_matters
            repeats_call = shows_call and fault.detail == f"You gave {preview(result.value)}"
            if not repeats_call and not (match and result.returned):  # a mistake's message says it better
                lines.append(fault.detail)
            if shows_call:
                lines += describe_call(
                    self.parameters, case.arguments, [result.value] if result.returned else []
                )
        elif str(result.outcome.get("error", "")).isidentifier():
            lines.append(result.outcome["error"][:40])
        mistake = match.message if match else None
        return Verdict(self.exercise.id, "failed", mistake or fault.summary, on_a_screen(lines), mistake)

    def _clearest(self, failing: list[int], results: list[Result], leak_first: bool) -> int:
        """The failure to show: the smallest input, unless a leak explains the wrong values that come with it."""
        ran_away = [index for index in failing if results[index].outcome.get("problem") in RUNAWAYS]
        tried = [index for index in failing if index not in ran_away[1:]]
        twins = [index for index in tried if isinstance(self.cases[index], Twin)]
        ordinary = [index for index in tried if index not in twins]
        if twins and (leak_first or not ordinary):
            return twins[0]
        return min(ordinary, key=lambda index: len(json.dumps(self.probe["inputs"][index])))


def _same_but_for_order(got: Any, expected: Any) -> bool:
    with suppress(ValueError, TypeError):
        got, expected = (np.sort(np.asarray(each, dtype=float), axis=0) for each in (got, expected))
        return got.shape == expected.shape and np.allclose(got, expected, equal_nan=True)
    return False


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def _failure(outcome: Outcome) -> tuple[Any, ...]:
    # Whose variable it was makes no difference; any other error must read the same.
    text = "" if outcome.get("error") == "UnboundLocalError" else _first_line(outcome.get("text", ""))
    return outcome.get("problem"), outcome.get("error"), text, outcome.get("shadowed")
