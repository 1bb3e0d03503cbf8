"""Numbers that differ from student to student."""

import hashlib
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any


class Numbers(SimpleNamespace):
    def __repr__(self) -> str:
        if all(value != value for value in vars(self).values()):
            return "Set STUDENT_ID above and run both cells to get your numbers."
        return "\n".join(f"{name} = {value!r}" for name, value in vars(self).items())


def personal_numbers(student_id: Any, /, **choices: Sequence[Any]) -> Numbers:
    """Pick one of each list of `choices` for this student: the same on every machine, whatever the id's case.

    Until the id is filled in they are all NaN, so that nobody works a problem on numbers that are not theirs.
    """
    student = "" if student_id is ... else str(student_id).strip().casefold()
    if not student:
        return Numbers(**dict.fromkeys(choices, float("nan")))
    numbers = {}
    for name, options in choices.items():
        # Answered notebooks depend on this recipe, so it must never change.
        digest = hashlib.sha256(f"{student}\n{name}".encode()).digest()
        numbers[name] = options[int.from_bytes(digest) % len(options)]
    return Numbers(**numbers)
