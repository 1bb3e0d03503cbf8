"""Try mutants of an answer that takes no inputs: a value, a plot or a model."""

import ast
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from bdlearn.checking import plain
from bdlearn.checking.comparing.fault import preview
from bdlearn.checking.key import Key
from bdlearn.checking.kinds.base import Kind
from bdlearn.checking.kinds.values import Value
from bdlearn.checking.mutating import results
from bdlearn.checking.mutating.code import AnswerCode, Change
from bdlearn.checking.mutating.effort import affordable_runs, most_mutants
from bdlearn.checking.mutating.findings import CAUGHT, EQUIVALENT, Fate, Unrepeatable
from bdlearn.checking.mutating.siblings import sibling_columns


def value_fates(key: Key, code: AnswerCode) -> Iterator[tuple[str, Fate]]:
    """A slip that gives the same value is no wrong answer. One that hides in a widened tolerance is."""
    assert isinstance(key.kind, Value)
    strict = _without_mistakes(key, replace(key.kind, tolerance=min(key.kind.tolerance, Value().tolerance)))
    key, expected = _without_mistakes(key, key.kind), key.expected[0].value
    for name, mutant in _mutants(key, code):
        if not key.check(mutant):
            yield name, CAUGHT
        elif strict.check(mutant):
            yield name, EQUIVALENT
        else:
            got = preview(plain.round_trip(mutant))
            yield name, Fate(f"but gives {got}, where the solution gives {preview(expected)}")
    for name, spoil in results.SPOILERS.items():
        if (spoilt := spoil(expected, list(code.variables.values()))) is not None:
            yield name, Fate("but its values stand under the wrong labels") if key.check(spoilt) else CAUGHT


def plot_fates(key: Key, code: AnswerCode) -> Iterator[tuple[str, Fate]]:
    from bdlearn.checking.mutating import plots

    key = _without_mistakes(key, key.kind)
    for name, mutant in _mutants(key, code):
        if not key.check(mutant):
            yield name, CAUGHT
        else:
            differs = plots.show_other_data(mutant, key.exercise.solution)
            yield name, Fate("but shows other data than the solution") if differs else EQUIVALENT
    for name, spoil in plots.SPOILERS.items():
        plot = code.attempt(None, key.kind.seconds)
        if any(map(spoil, plots.panels(plot))):
            yield name, Fate("but its marks stand under the wrong names") if key.check(plot) else CAUGHT


def model_fates(keys: Sequence[Key]) -> Iterator[tuple[str, Fate]]:
    """Any model that scores well enough is right, so the code is left alone and the predictions are spoilt."""
    passes = []
    for key in keys:
        [expected] = key.expected
        shuffled = plain.encode(np.random.default_rng(0).permutation(np.asarray(expected.value)))
        passes.append(key.judge([{**expected.outcome, "value": shuffled}]).passed)
    fate = Fate("but knows nothing of any row") if any(passes) else CAUGHT
    yield "predictions shuffled among the rows", fate


def _without_mistakes(key: Key, kind: Kind) -> Key:
    """A key that spends no time on naming what went wrong."""
    exercise = copy(key.exercise)
    exercise.kind, exercise.mistakes = kind, []
    return Key(exercise)


def _mutants(key: Key, code: AnswerCode) -> Iterator[tuple[str, Any]]:
    if not key.check(code.attempt(None, key.kind.seconds)):
        raise Unrepeatable
    tables = (code.variables.get(name) for name in sorted(code.cell.uses))
    if changes := [change for change in code.changes(sibling_columns(tables), {}) if not _mistypes(change)]:
        runs = affordable_runs(lambda: key.check(code.answer()))
        for change in changes[: most_mutants(runs)]:
            yield change.name, code.attempt(change, key.kind.seconds)


def _mistypes(change: Change) -> bool:
    """A figure a little off, or cut short, is no slip of method: a tolerance is meant to allow it."""
    if isinstance(change.new, ast.BinOp) and isinstance(change.new.op, ast.FloorDiv):
        return isinstance(change.new.right, ast.Constant)
    value = change.old.value if isinstance(change.old, ast.Constant) else None
    return isinstance(value, float) or (isinstance(value, int) and value >= 20)
