"""Partial credit: the share of an exercise's points that a wrong answer still earns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from bdlearn.checking.kinds.base import Case
from bdlearn.checking.kinds.function import Twin
from bdlearn.support.errors import BdlearnError

THE_REST = "the other inputs"


@dataclass(frozen=True)
class Part:
    """Some of a function's inputs: those for which `holds(*arguments)` is true, and that no earlier part took."""

    name: str
    holds: Callable[..., Any]
    credit: float


def as_credit(credit: Any) -> float:
    if type(credit) not in (int, float) or not 0 <= credit < 1:
        raise BdlearnError("`credit` is a share of the exercise's points, below 1: write 0.5 for half")
    return credit


def share_out(parts: Sequence[Part], cases: Sequence[Case]) -> dict[Part, list[int]]:
    """The positions of each part's inputs. The inputs left over are a part too, worth what is left of the credit."""
    rest = Part(THE_REST, lambda *arguments: True, round(1 - sum(part.credit for part in parts), 9))
    found: dict[Part, list[int]] = {part: [] for part in [*parts, rest]}
    for position, case in enumerate(cases):
        arguments = (
            cases[0] if isinstance(case, Twin) else case
        ).arguments  # a leak's test is of the first input
        found[next(part for part in found if part.holds(*arguments))].append(position)
    for part in parts:
        if not found[part]:
            raise BdlearnError(f'no input belongs to the part "{part.name}"')
    if rest.credit < 0 or bool(rest.credit) != bool(found[rest]):
        raise BdlearnError(
            "the parts' credit must add up to 1 if they take every input, and to less if they do not"
        )
    return {part: positions for part, positions in found.items() if positions}


def credit_for(parts: dict[Part, list[int]], failed: Sequence[bool]) -> tuple[float, str]:
    """The share earned, and a sentence on it. A part counts only if the answer is right on all of it."""
    right = [part for part, positions in parts.items() if not any(failed[position] for position in positions)]
    names = [
        ", ".join(part.name for part in parts if (part in right) == is_right) for is_right in (True, False)
    ]
    return sum(part.credit for part in right), f"It is right on {names[0]}, but not on {names[1]}."
