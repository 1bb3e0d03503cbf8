"""What is wrong with an answer, in words."""

import reprlib
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking.plain import Opaque

WIDTH = 100  # characters in a line of a verdict's detail
LONGEST = 2 * WIDTH  # characters for one value that is not a table

TYPE_NAMES = {
    bool: "a truth value",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a list",
    tuple: "a tuple",
    set: "a set",
    dict: "a dictionary",
    np.ndarray: "an array",
    pd.Series: "a Series",
    pd.DataFrame: "a DataFrame",
}


@dataclass(frozen=True)
class Fault:
    summary: str  # Markdown in our own words. It quotes no data, so graded feedback may always show it.
    detail: str = ""  # Plain text that may quote the answer and its inputs.

    def within(self, place: str) -> "Fault":
        return Fault(f"{place}: {self.summary}", self.detail)


class _Readable(reprlib.Repr):
    """Short, and with numbers and dates as a person writes them."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 12
        self.maxstring = self.maxother = 160

    def repr1(self, x: Any, level: int) -> str:
        match x:
            case np.datetime64():
                return self.repr1(pd.Timestamp(x), level)
            case pd.Timestamp() | pd.Timedelta() | np.timedelta64():
                return str(x).removesuffix(" 00:00:00")
            case np.generic():
                return self.repr1(x.item(), level)
            case float():
                return _decimal(x)
            case np.ndarray() if x.ndim == 0:
                return self.repr1(x[()], level)
            case np.ndarray() | pd.Index() | pd.Series():
                return self.repr1(list(islice(x, self.maxlist + 1)), level)
            case pd.DataFrame():
                return f"<a table, {len(x):,} by {x.shape[1]:,}>"
            case dict() if level > 0:  # in its own order, where `reprlib` would sort it
                pairs = [
                    f"{self.repr1(key, level - 1)}: {self.repr1(value, level - 1)}"
                    for key, value in islice(x.items(), self.maxdict)
                ]
                return "{" + ", ".join(pairs) + (", ...}" if len(x) > len(pairs) else "}")
        return super().repr1(x, level)


def _decimal(number: float) -> str:
    if number != number:
        return "NaN"
    if len(repr(number)) <= 12:  # as somebody typed it
        return repr(number)
    return repr(round(number, 2) if 1e4 <= abs(number) < 1e12 else float(f"{number:.6g}"))


def preview(value: Any, rows: int = 12) -> str:
    """A value in a line or two. A table starts on a new line, and shows at most `rows` of its rows."""
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.size:
        value = pd.DataFrame(value)
    if not isinstance(value, pd.DataFrame | pd.Series):
        return shortened(_Readable().repr(value), LONGEST)
    if value.empty:
        return f"an empty {type(value).__name__}"
    table = value
    if isinstance(value, pd.Series):
        table = value.to_frame("" if value.name is None else value.name)
    text = table.to_string(max_rows=rows, max_cols=8, max_colwidth=max(16, (WIDTH - 20) // table.shape[1]))
    size = f"({len(table):,} rows)" if len(table) > rows else ""
    return "\n".join(
        [size, *(f"    {shortened(line, WIDTH - 4)}" for line in text.splitlines() if line.strip())]
    )


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[: characters - 3]}..."


def wrong_type(got: Any, wanted: str) -> Fault:
    if got is None:
        return Fault(f"The result is `None`, where {wanted} is needed.")
    if isinstance(got, Opaque) and "method" in got.type_name:
        return Fault("That is a method that has not been called. Put `()` after its name.")
    if "number" in wanted and _split_by_commas(got):
        return Fault(
            "That is more than one number, because in Python a comma separates values. Write `1102.50`, "
            "not `1,102.50`.",
            f"You gave {preview(got)}",
        )
    found = TYPE_NAMES.get(type(got), "another kind of object")
    return Fault(f"This needs {wanted}, and you gave {found}.", f"You gave {preview(got)}")


def _split_by_commas(got: Any) -> bool:
    """Whether this is what Python makes of a number typed with commas between its thousands."""
    if not isinstance(got, tuple) or len(got) < 2 or not all(type(part) is int for part in got[:-1]):
        return False
    return type(got[-1]) in (int, float) and all(abs(part) < 1000 for part in got)
