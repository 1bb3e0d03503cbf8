"""Line up two Series or DataFrames, so that each value is compared under its own row and column labels."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking.comparing.fault import Fault, preview

CompareValues = Callable[[Any, Any], Fault | None]
WRONG_ROWS = Fault("The values are right, but they are on the wrong rows.")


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


def as_series(value: Any, expected: pd.Series) -> Any:
    """A dictionary, a lone column, or columns of labels beside a column of values all mean a Series."""
    if isinstance(value, dict):
        return pd.Series(value)
    if not isinstance(value, pd.DataFrame):
        return value
    if value.shape[1] == 1:
        return value.iloc[:, 0]
    if value.shape[1] == expected.index.nlevels + 1 and only_numbers_rows(value.index):
        values_first = value.columns[0] == expected.name or value.columns[-1] == expected.index.name
        labels = value.columns[1:] if values_first else value.columns[:-1]
        return value.set_index(list(labels)).iloc[:, 0] if value.columns.is_unique else value
    return value


def series_fault(got: pd.Series, expected: pd.Series, ordered: bool, compare: CompareValues) -> Fault | None:
    if len(got) != len(expected):
        return _wrong_length(got, expected)
    positions = _positions(got.index, expected.index)
    if positions is None:
        numbered = only_numbers_rows(got.index) or only_numbers_rows(expected.index)
        if numbered and not _shifted(got.index, expected.index):
            return compare(got, expected)
        return _wrong_labels(got.index)
    fault = compare(got.iloc[positions], expected)
    if fault and _renumbered(got.index, expected.index):
        return fault if compare(got, expected) else None
    if not fault and ordered and compare(got, expected):  # tied values may come either way round
        return Fault("The values are right, but the rows are in the wrong order.")
    return fault


def frame_fault(
    got: pd.DataFrame, expected: pd.DataFrame, ordered: bool | None, compare: CompareValues
) -> Fault | None:
    lined_up = same_columns(got, expected)
    if isinstance(lined_up, Fault):
        return lined_up
    if len(got) != len(expected):
        return _wrong_length(got, expected)
    labels_became_columns = lined_up[1].shape[1] > expected.shape[1]
    got, expected = lined_up
    if _shifted(got.index, expected.index):
        return _wrong_labels(got.index)

    as_given = _column_fault(got, expected, compare)
    rows = _positions(got.index, expected.index)
    labels_bind = rows is not None and expected.index.is_unique and not _renumbered(got.index, expected.index)
    if not as_given and not labels_bind:
        return None
    wrong_order = Fault("The rows are right, but their order is not.") if ordered and as_given else None
    by_label = as_given if rows is None else _column_fault(got.iloc[rows], expected, compare)
    if not by_label:
        return wrong_order
    if _column_fault(_sorted_rows(got), _sorted_rows(expected), compare):
        return by_label if labels_bind else as_given or by_label
    # The same rows, under other row labels. That matters unless those labels say nothing.
    if labels_bind and not _counts_rows(expected.index):
        return WRONG_ROWS
    if labels_became_columns or ordered is not None or _rows_name_themselves(expected):
        return wrong_order
    if rows is None and not _column_fault(got, expected.sort_index(), compare):
        return None
    return WRONG_ROWS


def same_columns(got: pd.DataFrame, expected: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame] | Fault:
    """Both tables with the same columns in the same order, or why that cannot be."""
    has_rows_for_columns = _positions(got.columns, expected.index) is not None
    if has_rows_for_columns and _positions(got.columns, expected.columns) is None:
        return Fault("Rows and columns are swapped.")
    got, expected = _flatten(_labels_to_index(got, expected), expected)
    columns = _positions(got.columns, expected.columns)
    return _wrong_columns(got, expected) if columns is None else (got.iloc[:, columns], expected)


def only_numbers_rows(index: pd.Index) -> bool:
    return index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or index.empty)


def _counts_rows(index: pd.Index) -> bool:
    """Whether the labels are 0, 1, 2 and so on in some order, as sorting a fresh table leaves them."""
    return only_numbers_rows(index) and index.sort_values().equals(pd.RangeIndex(len(index)))


def _renumbered(got: pd.Index, expected: pd.Index) -> bool:
    """Whether one side may have had its index reset, so that only the order of the rows is left."""
    in_order = any(index.equals(pd.RangeIndex(len(index))) for index in (got, expected))
    return in_order and only_numbers_rows(expected)


def _shifted(got: pd.Index, expected: pd.Index) -> bool:
    """Whether numbered labels that mean something, such as years, are there in part only."""
    if expected.name is None or not (expected.dtype.kind in "iu" and got.dtype.kind in "iu"):
        return False
    return not _counts_rows(got) and 0 < got.isin(expected).mean() < 1


def _rows_name_themselves(table: pd.DataFrame) -> bool:
    """Whether a reader could tell the rows apart without their places: by a name, a date or a key."""
    for _, column in table.items():
        if column.dtype.kind not in "biuf":  # before anything is counted, as lists cannot be
            return True
        is_key = column.dtype.kind in "iu" and column.is_unique
        is_monotonic = column.is_monotonic_increasing or column.is_monotonic_decreasing
        is_sorted = is_monotonic and column.nunique() > max(1, len(column) / 2)
        if is_key or is_sorted:
            return True
    leading = (pd.MultiIndex.from_frame(table.iloc[:, :width]) for width in range(2, min(4, table.shape[1])))
    return any(keys.is_unique and keys.is_monotonic_increasing for keys in leading)


def _positions(got: pd.Index, expected: pd.Index) -> list[int] | None:
    """Where each expected label stands in `got`, if both hold the same labels."""
    if len(got) != len(expected):
        return None
    if got.equals(expected):
        return list(range(len(got)))
    for simplify in (lambda name: name, label):
        places, wanted = (_places(map(simplify, index)) for index in (got, expected))
        if places.keys() == wanted.keys():
            return [places[name] for name in wanted]
    return None


def _places(names: Iterable[Any]) -> dict[tuple[Any, int], int]:
    """The place of each name, with repeats told apart by their turn."""
    seen: Counter[Any] = Counter()
    places = {}
    for place, name in enumerate(names):
        seen[name] += 1
        places[name, seen[name]] = place
    return places


def _labels_to_index(got: pd.DataFrame, expected: pd.DataFrame) -> pd.DataFrame:
    """Where the expected index has no name, the column that holds its labels may have any."""
    known = set(map(label, expected.columns))
    surplus = [name for name in got.columns if label(name) not in known]
    if not only_numbers_rows(got.index) or list(expected.index.names) != [None] or len(surplus) != 1:
        return got
    if only_numbers_rows(expected.index) and surplus != ["index"]:
        return got
    return got.set_index(surplus).rename_axis(None)


def _flatten(got: pd.DataFrame, expected: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Turn an index that carries meaning into columns, so that it makes no difference where it is kept."""
    got_plain, expected_plain = only_numbers_rows(got.index), only_numbers_rows(expected.index)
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
            return Fault(
                f"A column is off. {fault.summary}", f"Look at {preview(name)}. {fault.detail}".strip()
            )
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


def _wrong_labels(index: pd.Index) -> Fault:
    return Fault("The labels in the index are not the expected ones.", f"Yours: {preview(list(index))}")
