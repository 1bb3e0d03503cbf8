"""Keep a check from changing the learner's variables."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from itertools import tee
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parent))
LONG = 10**7  # a range of more items than this is walked in Python


def in_library(file: str) -> bool:
    return file.startswith(LIBRARY_FOLDERS) or "-packages" in file or file.endswith((".pyx", ".pxi"))


@contextmanager
def borrowed(answer: Any) -> Iterator[Any]:
    """Give the answer to run. A function works on copies of the notebook's variables that it names."""
    if _is_used_up_by_reading(answer):
        yield _spare_iterator(answer)
        return
    if not isinstance(answer, FunctionType) or in_library(answer.__code__.co_filename):
        yield answer
        return
    variables, names = answer.__globals__, _names_used(answer)
    kept = {name: variables[name] for name in names if name in variables}
    try:
        copies: dict[int, Any] = {}  # two names for one list stay two names for one list
        for name, value in kept.items():
            if _is_used_up_by_reading(value):
                kept[name], variables[name] = tee(value)
            else:
                variables[name] = copies.setdefault(id(value), _copy_of(value))
        if "range" in names:
            variables.setdefault("range", StoppableRange)
        yield answer
    finally:
        for name in names - kept.keys():
            variables.pop(name, None)
        variables.update(kept)


def _is_used_up_by_reading(value: Any) -> bool:
    return type(value).__module__ in ("builtins", "itertools") and isinstance(value, Iterator)


def _spare_iterator(iterator: Iterator[Any]) -> Iterator[Any]:
    """A generator cannot be rewound, so the variables that hold it get a twin with the same items to come."""
    theirs, ours = tee(iterator)
    callers = [frame.f_globals for frame, _ in traceback.walk_stack(None)]
    for variables in [vars(sys.modules["__main__"]), *callers]:
        variables.update({name: theirs for name, value in variables.items() if value is iterator})
    return ours


def _names_used(function: FunctionType) -> set[str]:
    """The names in a function, and in the learner's other functions that it calls."""
    names: set[str] = set()
    pending = [function.__code__]
    while pending:
        code = pending.pop()
        pending += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        for name in set(code.co_names) - names:
            names.add(name)
            helper = function.__globals__.get(name)
            if isinstance(helper, FunctionType) and helper.__globals__ is function.__globals__:
                pending.append(helper.__code__)
    return names


def _copy_of(value: Any) -> Any:
    with suppress(Exception):  # what cannot be copied is shared
        if isinstance(value, list | dict | set | pd.DataFrame | pd.Series) or type(value) is np.ndarray:
            return copy(value)
        if isinstance(value, np.random.Generator) or hasattr(type(value), "get_params"):
            return deepcopy(value)
    return value


class _LikeRange(type):
    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, range)

    def __call__(cls, *bounds: int) -> Sequence[int]:
        numbers = range(*bounds)
        return _LongRange(numbers) if numbers[LONG:] else numbers


class StoppableRange(metaclass=_LikeRange):
    """Stands in for `range`. Nothing can stop `sum(range(10**12))`, as it never returns to Python code."""


class _LongRange(Sequence[int]):
    def __init__(self, numbers: range) -> None:
        self.numbers = numbers

    def __iter__(self) -> Iterator[int]:
        for start in range(self.numbers.start, self.numbers.stop, self.numbers.step * 1000):
            yield from range(start, self.numbers.stop, self.numbers.step)[:1000]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        return self.numbers[index]

    def __contains__(self, number: object) -> bool:
        return number in self.numbers
