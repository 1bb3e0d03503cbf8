"""Try mutants of a function: on the check's inputs, and then, if they pass, on further ones."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking import plain
from bdlearn.checking.comparing.fault import preview
from bdlearn.checking.containment import TookTooLong, TookTooMuchMemory, quietly, repeatably, time_limit
from bdlearn.checking.exercise import Exercise
from bdlearn.checking.key import Key
from bdlearn.checking.kinds.function import Function, Twin
from bdlearn.checking.kinds.values import Value
from bdlearn.checking.mutating import results
from bdlearn.checking.mutating.code import AnswerCode, in_turns
from bdlearn.checking.mutating.effort import affordable_runs, most_mutants
from bdlearn.checking.mutating.findings import CAUGHT, EQUIVALENT, Fate, Unrepeatable
from bdlearn.checking.mutating.inputs import Arguments, Input, derived
from bdlearn.checking.mutating.siblings import sibling_arguments, sibling_columns
from bdlearn.checking.observing import observe
from bdlearn.checking.verdict import Verdict

OTHER_SEEDS = range(1, 7)
MOST_INPUTS, FEWEST_INPUTS = 400, 10
SECONDS_A_MUTANT = 30  # a last resort: the count of work keeps a hunt far below it


class OutOfTime(Exception):
    """The mutant was stopped. It may only be slow, and pass on another machine, so that is no evidence."""


def _verdict_on(mutant: Any, key: Key) -> Verdict:
    observation = observe(key.probe, mutant)
    if any(outcome.get("problem") == "timeout" for outcome in observation or []):
        raise OutOfTime
    return key.judge(observation)


class Trial:
    """The exercise's check on one input alone."""

    def __init__(self, exercise: Exercise, source: Input) -> None:
        self.exercise, self.source = exercise, source

    @cached_property
    def arguments(self) -> Arguments:
        return self.source.make()

    @cached_property
    def key(self) -> Key:
        alone = copy(self.exercise)
        assert isinstance(alone.kind, Function)
        alone.kind = replace(alone.kind, inputs=lambda rng: [self.arguments], leaks=(), examples=())
        alone.mistakes, alone.parts = [], []
        return Key(alone)

    @cached_property
    def runs(self) -> bool:
        try:
            return bool(self.key.expected)
        except Exception:  # the solution refuses this input
            return False

    def refuses(self, answer: Any) -> bool:
        return self.runs and not self.key.check(answer).passed

    def catches(self, mutant: Any) -> bool:
        return self.runs and not _verdict_on(mutant, self.key).passed

    @cached_property
    def is_fair(self) -> bool:
        """Whether the task settles the result: the right answers agree, and an edit has not broken them."""
        rights = [self.exercise.solution, *(right.answer for right in self.exercise.alternatives)]
        if any(map(self.refuses, rights)):
            return False
        if self.source.base is None or self.source.origin.startswith("a gap"):
            return True
        before, after = (self.outcome(rights[0], given) for given in (self.source.base, self.arguments))
        return _is_undefined(before) or not _is_undefined(after)

    def outcome(self, function: Any, arguments: Arguments) -> Any:
        try:
            with quietly(), repeatably(), time_limit(self.exercise.kind.seconds, gigabytes=1):
                return plain.round_trip(function(*plain.round_trip(arguments)))
        except (Exception, TookTooLong, TookTooMuchMemory) as error:
            return error

    @cached_property
    def evidence(self) -> str:
        names = inspect.signature(self.exercise.solution).parameters
        lines = [f"but is wrong on {self.source.origin}"]
        lines += [f"  {name} = {_brief(value)}" for name, value in zip(names, self.arguments, strict=False)]
        return "\n".join([*lines, f"  where the solution gives {_brief(self.key.expected[0].value)}"])


def _outcomes(function: Any, trials: Sequence[Trial]) -> list[str | None]:
    """Each result as text, or None for an error. Far quicker than a check, which only a difference needs."""
    found: list[str | None] = []
    with suppress(TookTooLong, TookTooMuchMemory), time_limit(SECONDS_A_MUTANT, gigabytes=1):
        for trial in trials:
            found.append(None)
            with suppress(Exception), repeatably():
                found[-1] = repr(plain.encode(function(*deepcopy(trial.arguments))))
    return found


def _is_undefined(result: Any) -> bool:
    if isinstance(result, pd.DataFrame | pd.Series | np.ndarray):
        result = np.asarray(result).tolist()
    return bool(re.search(r"\b(nan|inf)\b", repr(result)))


def _brief(value: Any) -> str:
    if isinstance(value, pd.DataFrame | pd.Series):
        narrow = value.iloc[:, :8] if isinstance(value, pd.DataFrame) else value
        return ("\n" + narrow.to_string(max_rows=8)).replace("\n", "\n    ")
    text = preview(value)
    return (text if len(text) <= 300 else text[:300] + " ...").replace("\n", "\n    ")


class FunctionHunt:
    def __init__(self, keys: Sequence[Key], code: AnswerCode, prompt: str) -> None:
        self.keys, self.code, self.prompt = keys, code, prompt
        self.exercise = keys[0].exercise
        self.names = list(inspect.signature(self.exercise.solution).parameters)
        origins = ("one of the notebook's inputs", "one of the grader's inputs")
        self.own = [self._trials(key, origin) for key, origin in zip(keys, origins, strict=True)]
        self.bases = sorted((trial.arguments for trial in self.own[0]), key=_size)

    def _trials(self, key: Key, origin: str) -> list[Trial]:
        cases = [case.arguments for case in key.cases if not isinstance(case, Twin)]
        copies = (partial(plain.decode, plain.encode(arguments)) for arguments in cases)
        return [Trial(self.exercise, Input(origin, make)) for make in copies]

    def fates(self) -> Iterator[tuple[str, Fate]]:
        first = self.own[0][0]
        unchanged = self.code.answer()
        if any(trial.refuses(unchanged) for trial in self.own[0][:2]):
            raise Unrepeatable
        runs = affordable_runs(lambda: first.refuses(unchanged))
        tables = (value for base in self.bases[::-1] for value in base)
        changes = self.code.changes(sibling_columns(tables), sibling_arguments(self.names, first.arguments))
        passing = []
        for change in changes[: most_mutants(runs)]:
            mutant = self.code.attempt(change, self.exercise.kind.seconds)
            try:
                in_notebook, for_grader = self._refusal(mutant, 0), self._refusal(mutant, 1)
            except OutOfTime:
                yield change.name, CAUGHT
                continue
            if in_notebook and for_grader:
                yield change.name, CAUGHT
            elif in_notebook:
                yield change.name, Fate(in_notebook, "(for the grader, not in the notebook)")
            elif for_grader:
                yield change.name, Fate(for_grader, "(in the notebook, not for the grader)")
            else:
                passing.append((change.name, mutant))
        further = self._further(runs // (len(passing) + 1)) if passing else []
        usual = _outcomes(unchanged, further)
        for name, mutant in passing:
            outcomes = zip(further, _outcomes(mutant, further), usual, strict=False)
            suspects = [trial for trial, theirs, ours in outcomes if ours is not None and theirs != ours]
            proof = None
            with suppress(OutOfTime):
                proof = next((trial for trial in suspects if trial.catches(mutant) and trial.is_fair), None)
            yield name, Fate(proof.evidence) if proof else EQUIVALENT
        yield from self._spoilt_results()

    def _refusal(self, mutant: Any, place: int) -> str | None:
        """Why the notebook's check, or the grader's, refuses the mutant. One input is enough for most."""
        trials, key = self.own[place], self.keys[place]
        if failed := next((trial for trial in trials if trial.catches(mutant)), None):
            return failed.evidence
        if len(key.cases) > len(trials) and not (verdict := _verdict_on(mutant, key)):
            return f"but the other check says: {verdict.summary}"
        return None

    def _further(self, runs: int) -> list[Trial]:
        """The smallest first, since the first that tells a mutant from the solution is shown."""
        task = f"{self.prompt}\n{self.code.cell.source}"
        fresh = [
            trial for seed in OTHER_SEEDS for trial in self._trials(Key(self.exercise, seed), "another draw")
        ]
        known = {_text(trial.arguments) for own in self.own for trial in own}
        fresh = [trial for trial in fresh if _text(trial.arguments) not in known]
        edits = derived(self.bases, self.names, self._landmarks, task)
        # Three edits take their turn for each fresh draw.
        turns = [(str(number % 3), Trial(self.exercise, edit)) for number, edit in enumerate(edits)]
        turns += [("fresh", trial) for trial in fresh]
        chosen = in_turns(turns)[: min(max(runs, FEWEST_INPUTS), MOST_INPUTS)]
        return sorted(chosen, key=lambda trial: _size(trial.source.base or trial.arguments))

    def _landmarks(self, arguments: Arguments) -> list[float]:
        """The solution's constants, and the numbers that it compares on this input."""
        met: list[Any] = [node.value for node in self.code.nodes if isinstance(node, ast.Constant)]

        def see(side: Any) -> Any:
            if len(met) < 200:
                with suppress(Exception):
                    met.extend(np.ravel(side)[:4].tolist())
            return side

        self.own[0][0].outcome(self.code.watched(see), arguments)
        numbers = [float(value) for value in met if type(value) in (int, float) and abs(value) < 1e15]
        return list(dict.fromkeys(number for number in numbers if round(number, 6) == number))[:20]

    def _spoilt_results(self) -> Iterator[tuple[str, Fate]]:
        if not isinstance(getattr(self.exercise.kind, "returns", None), Value):
            return  # under a rule, another arrangement may be right too
        for name, spoil in results.SPOILERS.items():
            mutant = _spoiling(self.exercise.solution, spoil)
            harmed = [
                [trial for trial in own if spoil(trial.key.expected[0].value, trial.arguments) is not None]
                for own in self.own
            ]
            missed = [own[0] for own in harmed if own and not any(trial.refuses(mutant) for trial in own)]
            if any(harmed):
                yield name, Fate(missed[0].evidence) if missed else CAUGHT


def _spoiling(solution: Any, spoil: results.Spoiler) -> Callable[..., Any]:
    def mutant(*inputs: Any) -> Any:
        result = solution(*inputs)
        spoilt = spoil(result, inputs)
        return result if spoilt is None else spoilt

    return mutant


def _text(arguments: Arguments) -> str:
    return json.dumps(plain.encode(arguments))


def _size(arguments: Arguments) -> int:
    return sum(value.size if hasattr(value, "shape") else len(repr(value)) // 4 for value in arguments)
