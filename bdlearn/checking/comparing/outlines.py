"""A value's form without its content, and whether an answer has that form.

An outline is the value with its data blanked and one row left. `None` stands for anything. Whatever
`Comparison` passes against a value must pass here against its outline.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from bdlearn.checking.comparing import tables
from bdlearn.checking.comparing.comparison import HAS_ROWS, SEQUENCES, Comparison, is_missing, is_number
from bdlearn.checking.comparing.fault import Fault, wrong_type

ANY_DATE = pd.Timestamp(0)
NOT_A_NUMBER = "That is NaN, not a number. If your numbers are personal, set `STUDENT_ID` first."


def outline(value: Any, comparison: Comparison, prompt: str = "") -> Any:
    """Keys and a Series' labels may be the answer, so they stay only if `prompt` quotes every one."""
    match value:
        case pd.DataFrame():
            names = sorted(range(value.shape[1]), key=lambda place: str(value.columns[place]))
            row = [_common(value.iloc[:, place]) for place in names]
            return pd.DataFrame([row], _blank_index(value.index), value.columns[names], dtype=object)
        case pd.Series():
            index = value.index.sort_values() if _quoted(value.index, prompt) else _blank_index(value.index)
            return pd.Series([_common(value)] * len(index), index, name=value.name, dtype=object)
        case dict():
            keys = sorted(value) if _quoted(value, prompt) else []
            return {key: outline(value[key], comparison, prompt) for key in keys}
        case tuple() if any(map(is_list_like, value)):
            return tuple(outline(part, comparison, prompt) for part in value)
        case set():
            return set()
        case list() | tuple() | np.ndarray() if comparison.ordered is False:
            return set()
        case tuple():
            return tuple(map(_blank, value))
        case list() | np.ndarray():
            return np.zeros((1, *shape[1:])) if len(shape := _shape(value)) > 1 else [_common(value)]
    return _blank(value)


def _blank(value: Any) -> Any:
    if is_number(value) and not is_missing(value):
        return 0.0
    return {str: "", pd.Timestamp: ANY_DATE}.get(type(value))


def _common(values: Any) -> Any:
    blanks = {_blank(value) for value in values if not is_missing(value)}
    return blanks.pop() if len(blanks) == 1 else None


def _blank_index(index: pd.Index) -> pd.Index:
    blanks = {"i": 0, "u": 0, "M": ANY_DATE}
    if index.nlevels > 1:
        return pd.MultiIndex.from_tuples([("",) * index.nlevels], names=index.names)
    return pd.Index([0 if index.empty else blanks.get(index.dtype.kind, "")], name=index.name)


def _quoted(keys: Any, prompt: str) -> bool:
    quoted = set(re.findall(r"""(?<=[`"'])[^`"'\n]+(?=[`"'])""", prompt))
    return 0 < len(keys) == len(set(keys)) and all(isinstance(key, str) and key in quoted for key in keys)


def _shape(values: Any) -> tuple[int, ...]:
    """The shape of an array of numbers, less any side of length one. Other things have none."""
    try:
        return np.asarray(values, dtype=float).squeeze().shape
    except (ValueError, TypeError):
        return ()


def form_fault(got: Any, wanted: Any) -> Fault | None:
    match wanted:
        case None:
            return None
        case pd.DataFrame():
            return _table_fault(got, wanted)
        case pd.Series():
            return _series_fault(got, wanted)
        case dict():
            return _mapping_fault(got, wanted)
        case set():
            return None if isinstance(got, (*SEQUENCES, set, str)) else wrong_type(got, "a collection")
        case tuple() | list() | np.ndarray():
            return _sequence_fault(got, wanted)
    if isinstance(got, HAS_ROWS) and len(got) == 1:
        inner = got.to_numpy() if isinstance(got, pd.Series | pd.DataFrame) else got
        return form_fault(inner[0], wanted)
    if isinstance(wanted, pd.Timestamp):
        return None if isinstance(got, pd.Timestamp | str) else wrong_type(got, "a date")
    if isinstance(wanted, str):
        return None if isinstance(got, str) else wrong_type(got, "text in quotes")
    if is_number(got):
        return Fault(NOT_A_NUMBER) if is_missing(got) else None
    return wrong_type(got, "a single number or truth value")


def _items_fault(items: Any, wanted: Any) -> Fault | None:
    first = next((item for item in items if not is_missing(item)), None)
    fault = None if first is None or isinstance(first, np.datetime64) else form_fault(first, wanted)
    return fault.within("Each value") if fault else None


def _sequence_fault(got: Any, wanted: Any) -> Fault | None:
    if not isinstance(got, HAS_ROWS):
        needed = f"{len(wanted)} results" if isinstance(wanted, tuple) else "a list or an array"
        return wrong_type(got, needed)
    items = got.to_numpy() if isinstance(got, pd.DataFrame) else got
    if isinstance(wanted, tuple):
        if len(items) != len(wanted):
            return Fault(f"This needs {len(wanted)} results, and you gave {len(items)}.")
        for place, (item, part) in enumerate(zip(items, wanted, strict=True), start=1):
            if not is_missing(item) and (fault := form_fault(item, part)):
                return fault.within(f"Item {place}")
        return None
    if isinstance(wanted, np.ndarray):
        if _shape(got)[1:] == wanted.shape[1:]:
            return None
        return Fault(f"The shape is wrong. It should be (rows, {', '.join(map(str, wanted.shape[1:]))}).")
    if is_number(wanted[0]) and len(shape := _shape(got)) > 1:
        return Fault(f"The shape is wrong. Yours is {shape}, and this needs one row of values.")
    return _items_fault(np.ravel(items) if is_number(wanted[0]) and _shape(got) else items, wanted[0])


def _mapping_fault(got: Any, wanted: dict[str, Any]) -> Fault | None:
    if not isinstance(got, dict | pd.Series):
        return wrong_type(got, "a dictionary")
    if wanted and Comparison()(list(got.keys()), set(wanted)):
        return Fault("The keys are not the ones that the task names.", f"Expected: {', '.join(wanted)}")
    by_label = {tables.label(key): value for key, value in got.items()}
    faults = (_items_fault([by_label[tables.label(key)]], part) for key, part in wanted.items())
    return next(filter(None, faults), None)


def _series_fault(got: Any, wanted: pd.Series) -> Fault | None:
    got = tables.as_series(got, wanted)
    if not isinstance(got, SEQUENCES):
        return wrong_type(got, "a Series")
    labels_given = all(isinstance(key, str) and key for key in wanted.index)
    if labels_given and isinstance(got, pd.Series) and got.index.dtype.kind not in "iu":
        return _mapping_fault(got, wanted.to_dict())
    return _sequence_fault(got, [wanted.iloc[0]])


def _table_fault(got: Any, wanted: pd.DataFrame) -> Fault | None:
    width = wanted.shape[1]
    if isinstance(got, pd.Series | np.ndarray | list) and width == 1:
        return _series_fault(got, wanted.iloc[:, 0])
    if isinstance(got, np.ndarray | list):
        shape = np.array(got, dtype=object).squeeze().shape
        return None if shape[-1:] == (width,) else Fault(f"This needs a table of {width} columns.")
    if not isinstance(got, pd.DataFrame):
        return wrong_type(got, "a DataFrame")
    lined_up = tables.same_columns(got, wanted)
    if isinstance(lined_up, Fault):
        return lined_up
    # Any columns before the last `width` hold row labels, whose sort the outline does not keep.
    for place in range(-width, 0):
        column, blank = (table.iloc[:, place] for table in lined_up)
        if fault := _items_fault(column, blank.iloc[0]):
            return Fault(fault.summary, f"Look at {column.name}.")
    return None
