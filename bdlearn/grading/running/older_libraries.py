"""Bring back what Colab's libraries accept and later ones have dropped, for a second run of one notebook.

tests/installs/older_spellings.py lists what this covers, and each line is compared with the real thing.
"""

import ast
import builtins
import re
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from operator import attrgetter
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy
from pandas.core.internals.blocks import Block
from sklearn.linear_model import LogisticRegression

COLUMN, PUT_BACK = "_bdlearn_column", "_bdlearn_put_back"
TABLES = (pd.DataFrame, pd.Series)
FILLS = {"ffill": "ffill", "pad": "ffill", "bfill": "bfill", "backfill": "bfill"}
UNITS = {"H": "h", "T": "min", "S": "s", "L": "ms", "A": "YE", "Y": "YE", "AS": "YS"}
UNITS |= {period: f"{period}E" for period in ("M", "Q", "BM", "BQ", "SM")}
OLD_UNIT = re.compile(rf"^(\d*)({'|'.join(UNITS)})(?=$|-[A-Z]{{3}}$)")
TAKE_UNITS = (
    "date_range to_timedelta core.resample.TimeGrouper.__init__ DataFrame.asfreq Series.asfreq "
    "arrays.DatetimeArray._round DataFrame.rolling Series.rolling"
)
Function = Callable[..., Any]


def restore() -> ast.NodeTransformer:
    """Returns what must be done to each statement too."""
    if not pd.__version__.startswith("2."):
        _restore_pandas()
    vars(np).update(trapz=np.trapezoid, in1d=lambda values, *a, **k: np.isin(np.ravel(values), *a, **k))
    vars(plt.cm).setdefault("get_cmap", plt.get_cmap)
    for owner in (plt, plt.Axes):
        _wrap(owner, "boxplot", _box_labels)
    _wrap(LogisticRegression, "__init__", _ignoring("multi_class"))
    vars(builtins)[PUT_BACK] = _put_back
    return ReachTheTable()


def _restore_pandas() -> None:
    pd.options.future.infer_string = False  # text is `object`
    pd.DataFrame.applymap, pd.Series.ravel = pd.DataFrame.map, pd.Series.to_numpy
    pd.value_counts = lambda values, **options: pd.Series(values).value_counts(**options)
    for table in TABLES:
        table.pad, table.backfill = table.ffill, table.bfill
        _wrap(table, "fillna", _fill)
        _wrap(table, "interpolate", _fill)
        _wrap(table, "replace", _downcast)
        _wrap(table, "pct_change", _over_gaps)
        _wrap(table, "groupby", lambda new, *a, **k: new(*a, **{"observed": False} | k))
    for grouped in (DataFrameGroupBy, SeriesGroupBy):
        grouped.fillna = lambda self, *a, **k: self.transform(lambda rows: rows.fillna(*a, **k))
        _wrap(grouped, "agg", _named_statistics)
    for name in TAKE_UNITS.split():
        owner, _, function = name.rpartition(".")
        _wrap(attrgetter(owner)(pd) if owner else pd, function, _new_units)
    _wrap(pd.DataFrame, "stack", lambda new, *a, **k: new(*a, **{"future_stack": False} | k))
    _wrap(DataFrameGroupBy, "apply", _with_group_columns)
    _wrap(pd.Series, "__getitem__", _by_position)
    _wrap(pd, "to_datetime", _ignoring("infer_datetime_format"))
    _wrap(Block, "coerce_to_target_dtype", lambda new, block, other, *a, **k: new(block, other, False))


def _wrap(owner: Any, name: str, older: Function) -> None:
    """`older` is given today's function first."""
    new = getattr(owner, name)
    setattr(owner, name, wraps(new)(lambda *arguments, **options: older(new, *arguments, **options)))


def _ignoring(option: str) -> Function:
    return lambda new, *a, **options: new(*a, **{name: v for name, v in options.items() if name != option})


def _box_labels(new: Function, *arguments: Any, labels: Any = None, **options: Any) -> Any:
    return new(*arguments, **options if labels is None else options | {"tick_labels": labels})


def _fill(new: Function, table: Any, *arguments: Any, **options: Any) -> Any:
    if options.get("method") in FILLS:
        return getattr(table, FILLS[options.pop("method")])(**options)
    return _downcast(new, table, *arguments, **options)


def _downcast(new: Function, *arguments: Any, **options: Any) -> Any:
    result = new(*arguments, **options)
    return result if options.get("inplace") else result.infer_objects()


def _over_gaps(new: Function, table: Any, periods: int = 1, fill_method: Any = "pad", **options: Any) -> Any:
    return new(getattr(table, FILLS[fill_method])() if fill_method else table, periods, **options)


def _named_statistics(new: Function, grouped: Any, *arguments: Any, **options: Any) -> Any:
    """`np.std` stood for pandas' own, which divides by n - 1."""

    def named(how: Any) -> Any:
        if isinstance(how, dict):
            return {column: named(each) for column, each in how.items()}
        if isinstance(how, list | tuple):
            return type(how)(map(named, how))
        return how.__name__ if any(how is each for each in (np.std, np.var, np.median)) else how

    return new(grouped, *named(arguments), **named(options))


def _new_units(new: Function, *arguments: Any, **options: Any) -> Any:
    def renamed(value: Any) -> Any:
        return OLD_UNIT.sub(lambda old: old[1] + UNITS[old[2]], value) if isinstance(value, str) else value

    with suppress(ValueError):
        return new(*arguments, **options)
    return new(*map(renamed, arguments), **{name: renamed(value) for name, value in options.items()})


def _with_group_columns(new: Function, grouped: Any, *arguments: Any, **options: Any) -> Any:
    keeps_them = options.pop("include_groups", True) and grouped._selection is None
    return new(grouped[list(grouped.obj.columns)] if keeps_them else grouped, *arguments, **options)


def _by_position(new: Function, series: pd.Series, key: Any) -> Any:
    try:
        return new(series, key)
    except KeyError:
        if isinstance(key, int | np.integer) and series.index.dtype.kind not in "iuf":
            return series.iloc[key]
        raise


def _put_back(table: Any, name: Any, column: Any) -> None:
    if isinstance(table, pd.DataFrame) and isinstance(column, pd.Series):
        table[name] = column


class ReachTheTable(ast.NodeTransformer):
    """`t["x"].fillna(0, inplace=True)` and `t["x"][rows] = 0` changed `t`. Now they change a copy of the column."""

    def visit_Expr(self, statement: ast.Expr) -> ast.AST:
        match statement.value:
            case ast.Call(ast.Attribute() as method, _, options) if any(o.arg == "inplace" for o in options):
                return self._through(statement, method)
        return statement

    def visit_Assign(self, statement: ast.Assign) -> ast.AST:
        match statement.targets:
            case [ast.Subscript(ast.Attribute(_, "loc" | "iloc" | "at" | "iat") as indexer)]:
                return self._through(statement, indexer)
            case [ast.Subscript() as target]:
                return self._through(statement, target)
        return statement

    def _through(self, statement: ast.stmt, user: ast.Attribute | ast.Subscript) -> Any:
        match column := user.value:
            case ast.Subscript(ast.Name(table), ast.Constant() | ast.Name() as key):
                name = ast.unparse(key)
            case ast.Attribute(ast.Name(table), attribute):
                name = repr(attribute)
            case _:
                return statement
        user.value = ast.Name(COLUMN, ast.Load())
        lines = f"{COLUMN} = {ast.unparse(column)}\n{ast.unparse(statement)}\n{PUT_BACK}({table}, {name}, {COLUMN})"
        statements = ast.If(ast.Constant(True), ast.parse(lines).body, [])
        for node in ast.walk(statements):
            ast.copy_location(node, statement)
        return statements
