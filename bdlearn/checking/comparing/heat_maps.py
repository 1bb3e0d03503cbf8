"""Compare heat maps cell by cell, in any order that their names bear out."""

from itertools import product

import numpy as np

from bdlearn.checking.comparing import names, numbers
from bdlearn.checking.comparing.marks import NEAR, Drawing, Grid


def grid_naming(grid: Grid) -> list[int]:
    return sorted(names.naming(grid[side]) for side in ("rows", "columns"))


def grid_fault(got: Drawing, expected: Drawing, wanted: Grid, same_words: bool) -> str | None:
    # Where rows and columns have the same names, only the axis labels can say which is which.
    labels = names.likeness(got["labels"], expected["labels"])
    straight, crossed = np.trace(labels), np.trace(labels[::-1])
    views = list(got["grids"]) if straight >= crossed else []
    if crossed >= straight:
        views += [
            Grid(values=one["values"].T, rows=one["columns"], columns=one["rows"]) for one in got["grids"]
        ]
    if any(_same_grid(view, wanted, same_words) for view in views):
        return None
    values = np.sort(wanted["values"], axis=None)
    if any(_same_cells(np.sort(one["values"], axis=None), values) for one in got["grids"]):
        return "The values are right, but the cells are not under the right names, or not in their places."
    return "The heat map does not show the expected values."


def _same_cells(got: np.ndarray, expected: np.ndarray) -> bool:
    if got.shape != expected.shape:
        return False
    shade = NEAR * min(np.nanmax(np.abs(expected)), 3 * (np.nanmax(expected) - np.nanmin(expected)))
    same_shades = np.allclose(got, expected, rtol=0, atol=shade, equal_nan=True)
    return same_shades or numbers.agree(got, expected, NEAR)


def _same_grid(got: Grid, expected: Grid, same_words: bool) -> bool:
    if got["values"].shape != expected["values"].shape:
        return False
    row_orders = _orders(got["values"], expected["values"], got["rows"], expected["rows"], same_words)
    column_orders = _orders(
        got["values"].T, expected["values"].T, got["columns"], expected["columns"], same_words
    )
    # With no names to go by, the rows and columns of a matrix such as a correlation must keep in step.
    in_step = expected["rows"] == expected["columns"] and grid_naming(got) < grid_naming(expected)
    for rows, columns in product(row_orders, column_orders):
        if in_step and not (np.array_equal(rows, columns) or np.all(rows + columns == len(rows) - 1)):
            continue
        if _same_cells(got["values"][np.ix_(rows, columns)], expected["values"]):
            return True
    return False


def _orders(
    got: np.ndarray, expected: np.ndarray, got_names: list[str], expected_names: list[str], same_words: bool
) -> list[np.ndarray]:
    """The ways in which the learner's rows might line up with ours, and have names that allow it."""
    from scipy.spatial.distance import cdist

    as_drawn = np.arange(len(got))
    by_values = names.pairing(-cdist(*(np.nan_to_num(np.sort(side)) for side in (expected, got))))
    orders = [as_drawn, as_drawn[::-1], by_values, names.pairing(names.likeness(got_names, expected_names))]
    if names.naming(got_names) < names.naming(expected_names):
        return orders
    return [
        order
        for order in orders
        if not names.misplaced(got_names, expected_names, order[:, None] == as_drawn, same_words)
    ]
