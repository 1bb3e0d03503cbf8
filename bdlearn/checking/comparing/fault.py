"""What is wrong with an answer, in words."""

import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking.plain import Opaque

_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxset = _SHORT.maxdict = 12
_SHORT.maxstring = _SHORT.maxother = 160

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


def preview(value: Any) -> str:
    if isinstance(value, pd.DataFrame | pd.Series):
        return "\n" + value.to_string(max_rows=12)
    if isinstance(value, np.ndarray):
        return np.array2string(value, threshold=24, precision=4, separator=", ")
    return _SHORT.repr(value)


def wrong_type(got: Any, wanted: str) -> Fault:
    if got is None:
        return Fault(f"The result is `None`, where {wanted} is needed.")
    if isinstance(got, Opaque) and "method" in got.type_name:
        return Fault("That is a method that has not been called. Put `()` after its name.")
    found = TYPE_NAMES.get(type(got), "another kind of object")
    return Fault(f"This needs {wanted}, and you gave {found}.", f"You gave {preview(got)}")
