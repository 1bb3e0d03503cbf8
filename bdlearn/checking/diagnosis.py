"""Decide whether a wrong answer made a known mistake, or only resembles it by chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import prod
from numbers import Real
from typing import Any

import numpy as np

from bdlearn.checking.kinds.base import Case, Kind
from bdlearn.checking.kinds.function import Twin

# Roughly how often two unrelated wrong answers give the same result, by the sort of result.
ALWAYS = 1.0  # there is only one way to get True or False wrong
OFTEN = 1 / 3  # a small count, a short label
SELDOM = 1 / 100  # a decimal, a table, a sentence

CONVINCING = 1 / 50
DOUBT = 10  # what it costs when the answer is right on an input that the mistake gets wrong
FURTHER_DRAWS = 5
MOST_NEIGHBOURS = 40


def chance(result: Any) -> float:
    """How likely another wrong answer is to give this very result."""
    if result is None or isinstance(result, bool | np.bool_):
        return ALWAYS
    if isinstance(result, Real):
        number = float(result)
        if not np.isfinite(number):
            return ALWAYS
        return OFTEN if number.is_integer() and abs(number) < 50 else SELDOM
    if isinstance(result, str):
        return OFTEN if len(result) < 12 else SELDOM
    if isinstance(result, list | tuple | set) and len(result) < 4:
        return max(SELDOM, prod(map(chance, result)))
    return SELDOM if not hasattr(result, "__len__") or len(result) else ALWAYS


@dataclass(frozen=True)
class Resemblance:
    """An answer beside one known mistake. Each sequence has an item for every input."""

    message: str
    results: Sequence[Any]  # the answer's, with None where it gave none
    failed: Sequence[bool]
    alike: Sequence[bool]

    @property
    def shared(self) -> list[int]:
        """The inputs on which both are wrong in the same way."""
        return [index for index, failed in enumerate(self.failed) if failed and self.alike[index]]

    @property
    def convincing(self) -> bool:
        if all(self.alike):
            return True
        # The two part somewhere, perhaps on an edge case, so the agreement must be more than luck.
        distinct = {repr(self.results[index]): self.results[index] for index in self.shared}
        spared = sum(not failed and not alike for failed, alike in zip(self.failed, self.alike, strict=True))
        luck = prod(map(chance, distinct.values())) * DOUBT**spared
        return 2 * len(self.shared) > sum(self.failed) and luck <= CONVINCING


def best_match(matches: Sequence[Resemblance]) -> Resemblance | None:
    convincing = (match for match in matches if match.convincing)
    return max(convincing, key=lambda match: (len(match.shared), sum(match.alike)), default=None)


def further_cases(kind: Kind, cases: list[Case], rng: np.random.Generator) -> list[Case]:
    """More inputs to tell two answers apart on: fresh draws, and the whole numbers next to the author's."""
    drawn = [case for _ in range(FURTHER_DRAWS) for case in kind.cases(rng) if not isinstance(case, Twin)]
    return drawn + list(islice(_neighbours([case.arguments for case in cases]), MOST_NEIGHBOURS))


def _neighbours(calls: list[tuple[Any, ...]]) -> Iterator[Case]:
    if len({len(call) for call in calls}) > 1 or any(type(n) not in (int, float) for c in calls for n in c):
        return
    for call in calls:
        for place, used in enumerate(zip(*calls, strict=True)):
            for number in (call[place] + 1, call[place] - 1):
                if type(number) is int and min(used) < number < max(used):  # never outside the author's range
                    yield Case((*call[:place], number, *call[place + 1 :]))
