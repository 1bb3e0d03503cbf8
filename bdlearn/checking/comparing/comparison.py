"""Compare an answer with the expected value by what they hold, whatever container they come in."""

import numbers as number_types
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from bdlearn.checking.comparing import numbers, parts, tables
from bdlearn.checking.comparing.fault import Fault, preview, wrong_type

SEQUENCES = (list, tuple, np.ndarray, pd.Series)
HAS_ROWS = (*SEQUENCES, pd.DataFrame)


@dataclass(frozen=True)
class Comparison:
    tolerance: float = 1e-4
    ordered: bool | None = None  # None: lists and arrays keep their order; sets and tables need not
    rounding: bool = True  # whether the right value, properly rounded, passes
    exact_text: bool = False  # whether case and spacing count

    def __call__(self, got: Any, expected: Any) -> Fault | None:
        match expected:
            case None:
                return None if is_missing(got) else wrong_type(got, "`None`")
            case pd.DataFrame():
                return self._frame(got, expected)
            case pd.Series():
                return self._series(got, expected)
            case dict():
                return self._mapping(got, expected)
            case set():
                return self._members(got, list(expected))
            case list() | tuple() | np.ndarray():
                several_results = isinstance(expected, tuple) and any(map(is_list_like, expected))
                unordered = self.ordered is False and not several_results
                return self._members(got, list(expected)) if unordered else self._sequence(got, expected)
        return self._single(got, expected)

    def accepts(self, got: Any, expected: Any) -> bool:
        quick = _Unexplained(self.tolerance, self.ordered, self.rounding, self.exact_text)
        return quick(got, expected) is None

    def _single(self, got: Any, expected: Any) -> Fault | None:
        if isinstance(got, HAS_ROWS) and len(got) == 1:
            inner = got.to_numpy() if isinstance(got, pd.Series | pd.DataFrame) else got
            return self._single(inner[0], expected)
        if is_missing(expected) and is_missing(got):
            return None
        if isinstance(expected, bool | np.bool_):
            if not is_number(got):
                return wrong_type(got, "`True` or `False`")
            return None if got == expected else Fault("That is not the right truth value.")
        if is_number(expected):
            several = _as_numbers(got) if isinstance(got, list | np.ndarray | pd.Series) else None
            if (summary := parts.which_summary(expected, several, self.accepts)) in ("mean", "sum"):
                return Fault(f"This needs a single number. Take the {summary} of those values.")
            return self._numbers(np.array(got), np.array(expected)) if is_number(got) else _no_number(got)
        if isinstance(expected, str) and not isinstance(got, str):
            return wrong_type(got, "text in quotes")
        if isinstance(expected, pd.Timestamp) and isinstance(got, str):
            with suppress(ValueError):
                got = pd.Timestamp(got)
        if not isinstance(got, HAS_ROWS) and self._label(got) == self._label(expected):
            return None
        if isinstance(got, str) and tables.label(got) == tables.label(expected):
            return Fault("The words are right, but capitals or spaces differ.", preview(got))
        return Fault("That is not the expected value.", f"You gave {preview(got)}")

    def _numbers(self, got: np.ndarray, expected: np.ndarray) -> Fault | None:
        with np.errstate(all="ignore"):
            if numbers.agree(got, expected, self.tolerance, self.rounding):
                return None
            if numbers.agree(got, expected, self.tolerance):
                return Fault("That has been rounded. This task needs every digit.")
            return Fault(numbers.what_is_off(got, expected, self.tolerance))

    def _sequence(self, got: Any, expected: Any) -> Fault | None:
        if isinstance(got, set):
            return Fault("A set has no order, and here the order matters. Use a list.")
        if not isinstance(got, HAS_ROWS):
            several = _as_numbers(expected) if is_number(got) and not isinstance(expected, tuple) else None
            if summary := parts.which_summary(got, several, self.accepts):
                return Fault(f"That is only the {summary} of the values. This needs all of them.")
            wanted = f"{len(expected)} results" if isinstance(expected, tuple) else "a list or an array"
            return wrong_type(got, wanted)
        is_cut_short = len(got) < len(expected) and not isinstance(expected, tuple)
        if is_cut_short and (part := parts.which_part(_items(got), _items(expected), self.accepts)):
            return Fault(part)
        got_numbers, expected_numbers = _as_numbers(got), _as_numbers(expected)
        # The parts of a tuple are separate results, each with a scale of its own.
        if got_numbers is not None and expected_numbers is not None and not isinstance(expected, tuple):
            if got_numbers.squeeze().shape != expected_numbers.squeeze().shape:
                return _wrong_shape(got_numbers.shape, expected_numbers.shape)
            return self._numbers(got_numbers.reshape(expected_numbers.shape), expected_numbers)
        items = _items(got)
        if len(items) != len(expected):
            return _wrong_shape((len(items),), (len(expected),))
        for position, (item, wanted_item) in enumerate(zip(items, _items(expected), strict=True), start=1):
            if fault := self(item, wanted_item):
                if isinstance(wanted_item, str) and not self._members(items, _items(expected)):
                    return Fault("The items are right, but their order is not.")
                return fault.within(f"Item {position} of {len(items)}")
        return None

    def _members(self, got: Any, expected: list[Any]) -> Fault | None:
        if not isinstance(got, (*SEQUENCES, set)):
            return self._members([got], expected) if isinstance(got, str) else wrong_type(got, "a collection")
        items = _items(got)
        got_numbers, expected_numbers = _as_numbers(items), _as_numbers(expected)
        if got_numbers is not None and expected_numbers is not None:
            alike = got_numbers.shape == expected_numbers.shape == (len(items),)
            if alike and not self._numbers(np.sort(got_numbers), np.sort(expected_numbers)):
                return None
        have, want = (Counter(map(self._label, side)) for side in (items, expected))
        extra, absent = list((have - want).elements()), (want - have).total()
        if not extra and not absent:
            return None
        if have.keys() == want.keys() and not absent:
            return Fault("The items are right, but some are repeated.", f"Surplus: {preview(extra)}")
        counts = {"missing": absent, "too many": len(extra)}
        differences = " and ".join(f"{count} {what}" for what, count in counts.items() if count)
        return Fault(f"The items differ: {differences}.", f"Surplus: {preview(extra)}" if extra else "")

    def _mapping(self, got: Any, expected: dict[Any, Any]) -> Fault | None:
        if not isinstance(got, dict | pd.Series):
            return wrong_type(got, "a dictionary")
        if fault := self._members(list(got.keys()), list(expected)):
            part = parts.which_part(list(got.keys()), list(expected), self.accepts)
            return Fault(part) if part else fault.within("Keys")
        by_label = {self._label(key): value for key, value in got.items()}
        for key, value in expected.items():
            if fault := self(by_label[self._label(key)], value):
                return Fault(
                    f"One entry is off. {fault.summary}", f"Look at {preview(key)}. {fault.detail}".strip()
                )
        return None

    def _series(self, got: Any, expected: pd.Series) -> Fault | None:
        got = tables.as_series(got, expected)
        values = replace(self, ordered=None)._sequence
        if not isinstance(got, pd.Series):
            return values(got, expected) if isinstance(got, SEQUENCES) else wrong_type(got, "a Series")
        return tables.series_fault(got, expected, bool(self.ordered), values)

    def _frame(self, got: Any, expected: pd.DataFrame) -> Fault | None:
        values = replace(self, ordered=None)._sequence
        if isinstance(got, np.ndarray | list):
            return values(got, expected.to_numpy())
        if isinstance(got, pd.Series) and expected.shape[1] == 1:
            return self._series(got, expected.iloc[:, 0])
        if not isinstance(got, pd.DataFrame):
            return wrong_type(got, "a DataFrame")
        return tables.frame_fault(got, expected, self.ordered, values)

    def _label(self, value: Any) -> Any:
        return value if self.exact_text and isinstance(value, str) else tables.label(value)


class _Unexplained(Comparison):
    """Does not work out how two numbers differ, which takes many times as long as seeing that they do."""

    def _numbers(self, got: np.ndarray, expected: np.ndarray) -> Fault | None:
        with np.errstate(all="ignore"):
            agree = numbers.agree(got, expected, self.tolerance, self.rounding)
        return None if agree else Fault("They differ.")


def is_number(value: Any) -> bool:
    return isinstance(value, number_types.Real | np.bool_) and not isinstance(value, np.timedelta64)


def is_missing(value: Any) -> bool:
    return value is None or value is pd.NaT or (isinstance(value, float) and value != value)


def _items(values: Any) -> list[Any]:
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM" and values.ndim == 1:
        return list(pd.Series(values))
    return list(values.to_numpy() if isinstance(values, pd.DataFrame) else values)


def _as_numbers(values: Any) -> np.ndarray | None:
    if isinstance(values, list) and any(isinstance(item, pd.Series | pd.DataFrame | str) for item in values):
        return None
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = np.array(array.tolist())
    except ValueError:  # ragged
        return None
    if isinstance(values, list) and array.dtype.kind == "f" and {type(item) for item in values} == {int}:
        return np.array(values, dtype=object)  # too wide for one integer type
    return array if array.dtype.kind in "biuf" else None


def _no_number(got: Any) -> Fault:
    if isinstance(got, str) and got.strip().endswith("%"):
        return Fault(
            "That is text. Give a number, with no quotes and no `%`, in the unit that the task asks for."
        )
    if isinstance(got, str):
        return Fault('That is text, and a number is needed: `3`, not `"3"`.', f"You gave {preview(got)}")
    if isinstance(got, tuple) and len(got) == 2 and all(isinstance(part, int) for part in got):
        return Fault("A comma makes a pair of numbers in Python. Write `0.5` and `1200`, with no comma.")
    return wrong_type(got, "a single number")


def _wrong_shape(got: tuple[int, ...], expected: tuple[int, ...]) -> Fault:
    if len(got) == len(expected) == 1:
        amount = "many" if got > expected else "few"
        return Fault(
            f"There are too {amount} values.", f"You gave {got[0]:,}; there should be {expected[0]:,}."
        )
    turned = " Rows and columns are swapped." if got == expected[::-1] else ""
    return Fault(f"The shape is wrong.{turned}", f"Yours is {got}; it should be {expected}.")
