"""Bound a hunt by counting work, not by timing it, so that a busy machine finds the same survivors."""

import sys
from collections.abc import Callable
from typing import Any

from bdlearn.checking.containment import quietly, repeatably

CALLS_AN_EXERCISE = 2_000_000  # function calls: a second or two
MOST_MUTANTS, FEWEST_MUTANTS = 80, 8


def affordable_runs(run: Callable[[], Any]) -> int:
    """How many times one exercise's hunt may do as much as `run` does."""
    calls = 0

    def count(frame: Any, event: str, argument: Any) -> None:
        nonlocal calls
        if event in ("call", "c_call"):
            calls += 1

    with quietly(), repeatably():
        run()  # the first run pays for imports and caches
        previous = sys.getprofile()
        sys.setprofile(count)
        try:
            run()
        finally:
            sys.setprofile(previous)
    rounded_down = 2 ** (calls.bit_length() - 1)  # to a power of two, so that a stray call changes nothing
    return CALLS_AN_EXERCISE // rounded_down


def most_mutants(runs: int) -> int:
    return min(max(runs // 2, FEWEST_MUTANTS), MOST_MUTANTS)
