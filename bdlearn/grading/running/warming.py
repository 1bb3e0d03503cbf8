"""Do once, before forking, the slow first steps that every submission would otherwise take for itself.

Only imports, bdlearn's own functions and `practice` run here. `opening` runs the handout's first statements.
"""

import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import pandas as pd

from bdlearn.grading.running.practice import practise
from bdlearn.grading.running.protocol import Warmth
from bdlearn.grading.running.scipy_help import skip_scipy_help
from bdlearn.grading.running.stand_ins import stop_rendering

MAX_REVIEWS = 5_000


class _Ahead:
    """Results of seeded or pure functions, each handed over once. A fork has its own copy of them to give away."""

    def __init__(self) -> None:
        self.results: dict[tuple[Any, ...], Any] = {}
        self.covered: set[tuple[Any, str]] = set()
        self.is_preparing = False

    def cover(self, module: Any, name: str, setting: Callable[[], object] = lambda: None) -> None:
        """`setting` gives whatever else the result depends on."""
        function = getattr(module, name)

        @wraps(function)
        def covered(*arguments: Any, **options: Any) -> Any:
            values = (*arguments, *options.values())
            if not all(type(value) in (str, int, float, bool) for value in values):
                return function(*arguments, **options)
            key = (function, values, tuple(map(type, values)), tuple(options), setting())
            result = self.results.pop(key) if key in self.results else function(*arguments, **options)
            if self.is_preparing:
                self.results[key] = result
            return result

        if (module, name) not in self.covered:
            self.covered.add((module, name))
            covered.__module__ = module.__name__  # where pickle looks for it
            setattr(module, name, covered)


_ahead = _Ahead()


def warm(warmth: Warmth, for_a_class: bool = False) -> None:
    """Whatever fails here fails again in the student's cell, where it is reported."""
    gc.disable()
    skip_scipy_help()
    for statement in warmth["imports"]:
        with suppress(Exception):
            exec(statement, {})
    _ahead.is_preparing = True
    for call in dict.fromkeys([*(f"{name}()" for name in warmth["loaders"]), *warmth["calls"]]):
        with suppress(Exception):
            _load(call, for_a_class)
    _ahead.is_preparing = False
    practise()
    stop_rendering()
    # A collection would write to every object, and so make each fork copy all of this memory.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


def _load(call: str, for_a_class: bool) -> None:
    data = sys.modules["bdlearn.data"]
    _ahead.cover(data, call.partition("(")[0], lambda: pd.options.future.infer_string)
    table = eval(call, vars(data).copy())
    if for_a_class and (cleaner := sys.modules.get("bdlearn.text.cleaner")) and "review" in table:
        _ahead.cover(cleaner, "token_text")
        cleaner.TextCleaner(roots="stem").transform(table["review"][:MAX_REVIEWS])
