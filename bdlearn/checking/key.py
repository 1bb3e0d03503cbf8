"""Judge an observation. The learner's code never runs here: only plain data comes in."""

import inspect
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bdlearn.checking import plain
from bdlearn.checking.comparing.comparison import Comparison
from bdlearn.checking.comparing.fault import Fault, preview
from bdlearn.checking.containment import quietly
from bdlearn.checking.exercise import Exercise
from bdlearn.checking.kinds.base import Case
from bdlearn.checking.kinds.function import Function, Twin
from bdlearn.checking.kinds.values import Written
from bdlearn.checking.observing import Observation, Outcome, Probe, observe
from bdlearn.checking.verdict import Status, Verdict
from bdlearn.support.errors import BdlearnError

PUBLIC_SEED = 0  # the notebook's checks use this one; the grader uses another

PROBLEMS = {
    "timeout": "This ran for too long and was stopped. Is there a loop that never ends?",
    "too large": "The result is far larger, or more deeply nested, than this task calls for.",
    "not a function": "Hand over the function itself: its name, with no brackets after it.",
    "not a model": "This needs a scikit-learn model or pipeline, such as `LogisticRegression()`.",
    "not fitted": "The model has not been fitted. Call its `fit` method on the training rows first.",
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

    def __init__(self, exercise: Exercise, seed: int = PUBLIC_SEED) -> None:
        self.exercise, self.kind = exercise, exercise.kind
        with quietly():
            self.cases = self.kind.cases(np.random.default_rng([seed, zlib.crc32(exercise.id.encode())]))
        inputs = [plain.encode(case.arguments) for case in self.cases]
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
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.exercise.solution).parameters)

    def check(self, answer: Any) -> Verdict:
        return self.judge(observe(self.probe, answer))

    def judge(self, observation: Observation, *, reveal_inputs: bool = True) -> Verdict:
        """With `reveal_inputs` off, the verdict quotes neither the inputs nor anything made from them."""
        if observation is None:
            return Verdict.not_attempted(self.exercise.id)
        expected = self.expected
        try:
            results = read(observation)
            faults = [
                self._fault(result, wanted, case, results[0])
                for result, wanted, case in zip(results, expected, self.cases, strict=True)
            ]
        except Exception:  # whatever was handed in, a wrong answer never raises
            return self._verdict("failed", "This answer is not in a form that can be compared.")
        if any(faults):
            if mistake := self._known_mistake(results, faults):
                verdict = Verdict(self.exercise.id, "failed", mistake, mistake=mistake)
            else:
                verdict = self._explain(results, faults, reveal_inputs)
        elif isinstance(self.kind, Written):
            return self._written(self.kind, results[0].value)
        else:
            verdict = self._verdict("passed", self.exercise.explanation)
        remark = results[0].returned and self.kind.remark(results[0].value, expected[0].value, self.cases[0])
        return replace(verdict, summary=f"{verdict.summary}\n\n{remark}") if remark else verdict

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
            return Fault("Your code stopped with an error.", f"{outcome['error']}: {outcome['text']}")
        if isinstance(self.kind, Function):
            if result.value is None and expected.value is not None:
                if outcome.get("printed"):
                    return Fault("Your function prints its result. Use `return`, so that the caller gets it.")
                return Fault("Your function returns nothing. Does every path end in a `return`?")
            if self.kind.keep_inputs and outcome.get("changed_input"):
                return Fault("Your function changes the data that it was given. Work on a copy.")
        return self.kind.fault(result.value, expected.value, case)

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

    def _known_mistake(self, results: list[Result], faults: list[Fault | None]) -> str | None:
        """The mistake that best explains the failures. It may differ on an edge case or two."""
        failing = [index for index, fault in enumerate(faults) if fault]
        best, best_fit = None, (0, 0)
        for message, theirs in self.mistaken:
            if not theirs:
                continue
            alike = [self._alike(*trio) for trio in zip(results, theirs, self.cases, strict=True)]
            fit = (sum(alike[index] for index in failing), sum(alike))
            if 2 * fit[0] > len(failing) and 3 * fit[1] >= 2 * len(alike) and fit > best_fit:
                best, best_fit = message, fit
        return best

    def _alike(self, ours: Result, theirs: Result, case: Case) -> bool:
        if not (ours.returned and theirs.returned):
            return _failure(ours.outcome) == _failure(theirs.outcome)
        if isinstance(self.kind, Function):
            side_effects = ["changed_input"] * self.kind.keep_inputs + ["printed"] * (theirs.value is None)
            if any(ours.outcome.get(name) != theirs.outcome.get(name) for name in side_effects):
                return False
        try:
            return self.kind.alike(ours.value, theirs.value, case)
        except Exception:  # too odd a value to resemble anything
            return False

    def _explain(self, results: list[Result], faults: list[Fault | None], reveal_inputs: bool) -> Verdict:
        def priority(index: int) -> tuple[bool, int]:
            # A leak explains the wrong values that come with it. Otherwise show the smallest input.
            if isinstance(self.cases[index], Twin):
                return False, index
            return True, len(str(self.probe["inputs"][index]))

        index = min((index for index, fault in enumerate(faults) if fault), key=priority)
        fault, result, case = faults[index], results[index], self.cases[index]
        assert fault
        lines = [f"In your line:  {result.outcome['line']}"] if result.outcome.get("line") else []
        if reveal_inputs:
            lines.append(fault.detail)
            if (
                isinstance(self.kind, Function)
                and not isinstance(case, Twin)
                and "problem" not in result.outcome
            ):
                lines += self._describe_call(case, result)
        elif str(result.outcome.get("error", "")).isidentifier():
            lines.append(result.outcome["error"][:40])
        return self._verdict("failed", fault.summary, "\n".join(filter(None, lines)))

    def _describe_call(self, case: Case, result: Result) -> list[str]:
        named = zip(self.parameters, case.arguments, strict=False)
        lines = ["With this input:", *(f"  {name} = {preview(value)}" for name, value in named)]
        return lines + [f"your function returned {preview(result.value)}"] * result.returned


def _failure(outcome: Outcome) -> tuple[Any, ...]:
    # Error texts open with their kind and go on to quote the data.
    return outcome.get("problem"), outcome.get("error"), str(outcome.get("text"))[:16]
