"""Recognise a wrong answer that is a part or a summary of the right one, as a faulty loop leaves it."""

from collections.abc import Callable
from typing import Any

import numpy as np

Same = Callable[[Any, Any], bool]

# One input cannot show why a part is missing, so these say what is so and only suggest a cause.
ONLY_FIRST = "Only the first item is there. If a loop makes them, check that `return` comes after it."
ONLY_LAST = "Only the last item is there. If a loop makes them, check that it keeps each one."
NO_LAST = "The last item is missing."
NO_FIRST = "The first item is missing."


def which_part(got: list[Any], expected: list[Any], same: Same) -> str | None:
    """What is missing from a list that is right as far as it goes. None if that could be two things."""
    parts = {
        ONLY_FIRST: expected[:1],
        ONLY_LAST: expected[-1:],
        NO_LAST: expected[:-1],
        NO_FIRST: expected[1:],
    }
    found = [message for message, part in parts.items() if len(part) == len(got) and same(got, part)]
    return found[0] if len(found) == 1 else None


def which_summary(number: Any, values: np.ndarray | None, same: Same) -> str | None:
    """What `number` is to `values`. None if it is nothing to them, or could be two things."""
    if values is None or values.ndim != 1 or len(values) < 3:
        return None
    with np.errstate(all="ignore"):
        summaries = {"mean": values.mean(), "sum": values.sum(), "first": values[0], "last": values[-1]}
    found = [name for name, summary in summaries.items() if same(number, summary)]
    return found[0] if len(found) == 1 else None
