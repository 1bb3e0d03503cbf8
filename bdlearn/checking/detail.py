"""The plain text under a verdict: the failing call, kept to what fits on a screen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking.comparing.fault import LONGEST, preview, shortened

DETAIL_LINES = 28
OTHER_LINES = 4  # the heading, the learner's line and the fault's own detail
TABLE_TRIMMINGS = 3  # a table's header, its index's name and the `...` row


def describe_call(parameters: Sequence[str], arguments: Sequence[Any], returned: Sequence[Any]) -> list[str]:
    """`returned` holds the result, or nothing if the call gave none."""
    values = [*arguments, *returned]
    tables = sum(isinstance(value, pd.DataFrame | pd.Series | np.ndarray) for value in values)
    room = (DETAIL_LINES - OTHER_LINES - len(values)) // max(1, tables) - TABLE_TRIMMINGS
    rows = min(12, max(2, room))
    named = zip(parameters, arguments, strict=False)
    return [
        "With this input:",
        *(f"  {name} = {preview(value, rows)}" for name, value in named),
        *(f"your function returned {preview(value, rows)}" for value in returned),
    ]


def on_a_screen(parts: Sequence[str]) -> str:
    lines = [shortened(line.rstrip(), LONGEST + 40) for part in parts for line in part.splitlines()]
    return "\n".join(lines if len(lines) <= DETAIL_LINES else [*lines[: DETAIL_LINES - 1], "..."])
