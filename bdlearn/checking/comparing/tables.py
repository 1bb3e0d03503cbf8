"""Line up two Series or DataFrames, so that row order, column order and the index do not matter."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking.comparing.fault import Fault, preview

CompareValues = Callable[[Any, Any], Fault | None]


def label(value: Any) -> Any:
    """A hashable form under which " Bad", "bad" and ("bad",) are one label."""
    if isinstance(value, str):
        return " ".join(value.casefold().split())
    if isinstance(value, list | tuple | np.ndarray):
        parts = tuple(label(part) for part in value)
        return parts[0] if len(parts) == 1 else parts
    if isinstance(value, set):
        return frozenset(map(label, value))
    if isinstance(value, dict | pd.Series | pd.DataFrame):
        return repr(value)
    return None if pd.isna(value) else value


def as_series(value: Any) -> Any:
    """A dictionary, a lone column, or a column of labels beside a column of values all mean a Series."""
    if isinstance(value, dict):
        return pd.Series(value)
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
        return value.iloc[:, 0]
    if isinstance(value, pd.DataFrame) and value.shape[1] == 2 and _only_numbers_rows(value.index):
        return pd.Series(value.iloc[:, 1].to_numpy(), index=value.iloc[:, 0])
    return value


def series_fault(got: pd.Series, expected: pd.Series, ordered: bool, compare: CompareValues) -> Fault | None:
    if len(got) != len(expected):
        return _wrong_length(got, expected)
    positions = _positions(got.index, expected.index)
    if positions is None:
        if _only_numbers_rows(got.index) or _only_numbers_rows(expected.index):
            return compare(got, expected)
        return Fault(
            "The labels in the index are not the expected ones.", f"Yours: {preview(list(got.index))}"
        )
    fault = compare(got.iloc[positions], expected)
    if fault and _renumbered(got.index, expected.index):
        return compare(got, expected) and fault
    if not fault and ordered and compare(got, expected):  # tied values may come either way round
        return Fault("The values are right, but the rows are in the wrong order.")
    return fault


def frame_fault(
    got: pd.DataFrame, expected: pd.DataFrame, ordered: bool, compare: CompareValues
) -> Fault | None:
    if (
        _positions(got.columns, expected.index) is not None
        and _positions(got.columns, expected.columns) is None
    ):
        return Fault("Rows and columns are swapped.")
    got_flat, expected_flat = _flatten(got, expected)
    columns = _positions(got_flat.columns, expected_flat.columns)
    if columns is None:
        return _wrong_columns(got_flat, expected_flat)
    if len(got) != len(expected):
        return _wrong_length(got, expected)
    got_flat = got_flat.iloc[:, columns]
    as_given = _column_fault(got_flat, expected_flat, compare)
    if not as_given:
        return None
    reordered = _column_fault(_sorted_rows(got_flat), _sorted_rows(expected_flat), compare)
    if not reordered:
        return Fault("The rows are right, but their order is not.") if ordered else None
    rows = _positions(got.index, expected.index)
    if rows is None or _only_numbers_rows(got.index):
        return as_given
    by_label = _column_fault(got_flat.iloc[rows], expected_flat, compare)
    return by_label or (as_given if ordered else None)


def _only_numbers_rows(index: pd.Index) -> bool:
    return index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or index.empty)


def _renumbered(*indexes: pd.Index) -> bool:
    return any(_only_numbers_rows(index) and index.equals(pd.RangeIndex(len(index))) for index in indexes)


def _positions(got: pd.Index, expected: pd.Index) -> list[int] | None:
    """Where each expected label stands in `got`, if both hold the same labels."""
    if len(got) != len(expected):
        return None
    if got.equals(expected):
        return list(range(len(got)))
    for simplify in (lambda name: name, label):
        places = {simplify(name): place for place, name in enumerate(got)}
        wanted = [simplify(name) for name in expected]
        if len(places) == len(got) and places.keys() == set(wanted):
            return [places[name] for name in wanted]
    return None


def _flatten(got: pd.DataFrame, expected: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Turn an index that carries meaning into columns, so that it makes no difference where it is kept."""
    got_plain, expected_plain = _only_numbers_rows(got.index), _only_numbers_rows(expected.index)
    same_width = got.shape[1] == expected.shape[1]
    if same_width and (expected_plain or (got_plain and expected.index.dtype.kind in "iuM")):
        return got, expected
    if not got_plain and not expected_plain and got.index.nlevels == expected.index.nlevels:
        got = got.rename_axis(expected.index.names)
    return (
        got if got_plain else got.reset_index(allow_duplicates=True),
        expected if expected_plain else expected.reset_index(allow_duplicates=True),
    )


def _sorted_rows(frame: pd.DataFrame) -> pd.DataFrame:
    # Labels sort before decimals, whose last digits may differ between two right answers.
    columns = sorted((column for _, column in frame.items()), key=lambda column: column.dtype.kind == "f")
    keys = [
        column.to_numpy(dtype="float32") if column.dtype.kind in "biuf" else [str(label(v)) for v in column]
        for column in columns
    ]
    return frame.iloc[np.lexsort(keys[::-1])]


def _column_fault(got: pd.DataFrame, expected: pd.DataFrame, compare: CompareValues) -> Fault | None:
    for (_, column), (name, wanted) in zip(got.items(), expected.items(), strict=True):
        if not column.equals(wanted) and (fault := compare(column, wanted)):
            return Fault(f"A column is off. {fault.summary}", f"Look at {name!r}. {fault.detail}".strip())
    return None


def _wrong_columns(got: pd.DataFrame, expected: pd.DataFrame) -> Fault:
    have, want = set(map(label, got.columns)), set(map(label, expected.columns))
    absent = [name for name in expected.columns if label(name) not in have]
    extra = [name for name in got.columns if label(name) not in want]
    notes = [
        f"{title}: {preview(names)}" for title, names in [("Missing", absent), ("Surplus", extra)] if names
    ]
    return Fault("The columns are not the expected ones.", "\n".join(notes))


def _wrong_length(got: pd.Series | pd.DataFrame, expected: pd.Series | pd.DataFrame) -> Fault:
    amount = "many" if len(got) > len(expected) else "few"
    return Fault(
        f"There are too {amount} rows.", f"You have {len(got):,}; there should be {len(expected):,}."
    )
