"""A learner's project as the checks see it, and the two ways in which a check can end without a pass."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

AS_READ = "columns as read"  # in the `attrs` of what `read_file` returns: their signatures


class Mistake(Exception):
    """Proof of a wrong method. The arguments are a message, whose first sentence names it, and the evidence."""


class Unclear(Exception):
    """The method may be right or wrong. The arguments are as for `Mistake`."""


class NotAttempted(Exception):
    pass


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Project:
    """Each step of the notebook adds its results with `plus`."""

    raw: Any = ...  # the file as it was read
    prepare: Callable[[Any], Any] | Any = ...  # makes the table that is split, from `raw`
    target: Any = ...
    metric: Any = ...  # what scikit-learn takes as `scoring`
    time: Hashable = None
    group: Hashable = None
    train: Any = ...
    validation: Any = ...  # None with cross-validation
    test: Any = ...
    features: Any = ...  # a list of columns, or the one column of texts
    baseline: Any = ...
    candidates: Mapping[str, Any] | Any = ...
    validation_scores: Mapping[str, float] | Any = ...
    folds: Any = None  # what scikit-learn took as `cv`, if the candidates were cross-validated
    chosen: Any = ...
    model: Any = ...
    test_score: Any = ...
    baseline_score: Any = ...
    model_file: Any = ...

    def plus(self, **results: Any) -> "Project":
        return replace(self, **results)

    def need(self, *names: str) -> None:
        """The step's own results come first."""
        if blank := [name for name in names if getattr(self, name) is ...]:
            raise NotAttempted(f"Replace the `...` of `{blank[0]}`, and run the cells from there to here.")

    @property
    def sets(self) -> dict[str, pd.DataFrame]:
        self.need("train", "validation", "test", "target")
        sets = {"train": self.train, "validation": self.validation, "test": self.test}
        if self.validation is None:
            del sets["validation"]
        for name, rows in sets.items():
            if not isinstance(rows, pd.DataFrame) or rows.empty:
                raise Mistake("Each set must be a DataFrame with some rows.", f"`{name}` is not.")
            require_columns(rows, name, [self.target])
        return sets

    @property
    def seen(self) -> pd.DataFrame:
        """The rows that a final model may learn from."""
        return pd.concat([rows for name, rows in self.sets.items() if name != "test"])

    @property
    def columns(self) -> list[Hashable]:
        self.need("features")
        names = list(self.features) if pd.api.types.is_list_like(self.features) else [self.features]
        if not names or isinstance(self.features, pd.DataFrame):
            raise Mistake("`features` must be a list of column names, or the name of the column of texts.")
        for name, rows in self.sets.items():
            require_columns(rows, name, names)
        return names

    def inputs(self, rows: pd.DataFrame) -> Any:
        names = self.columns
        return rows[names] if pd.api.types.is_list_like(self.features) else rows[self.features]

    def prepared(self, raw: pd.DataFrame) -> pd.DataFrame:
        self.need("raw", "prepare")
        if not isinstance(raw, pd.DataFrame) or not callable(self.prepare):
            raise Mistake("`raw` must be a DataFrame, and `prepare` a function that takes it.")
        table = self.prepare(raw.copy())
        if table is ...:
            raise NotAttempted("Replace the `...` in `prepare`, and run the cells from there to here.")
        if not isinstance(table, pd.DataFrame):
            raise Mistake("`prepare` must return a DataFrame. Does it end in `return table`?")
        return table


def require_columns(rows: pd.DataFrame, name: str, columns: list[Any]) -> None:
    for column in columns:
        if not isinstance(column, Hashable) or column not in rows.columns:
            raise Mistake(
                "A column is missing. Check its spelling, and keep it in all of the sets.",
                f"`{name}` has no column {column!r}. It has {listed(rows.columns)}.",
            )


def column_or_index(rows: pd.DataFrame, name: Hashable) -> pd.Series:
    return rows[name] if name in rows else rows.index.get_level_values(name).to_series()


def listed(names: Any, most: int = 8) -> str:
    names = list(names)
    return ", ".join(map(repr, names[:most])) + (", …" if len(names) > most else "")


def fingerprints(rows: pd.DataFrame, columns: Any) -> pd.Series:
    """A number for each row that depends on its values alone, and not on its index or on a column's type."""
    result = np.zeros(len(rows), np.uint64)
    for name in columns:
        values = rows[name]
        if values.dtype.kind in "biuf":
            numbers = values.to_numpy(np.float64, na_value=np.nan) + 0.0  # minus zero becomes zero
            # The last bits of a fraction depend on the order in which a sum was taken.
            plain = np.where(numbers == np.round(numbers), numbers, numbers.astype(np.float32))
        elif values.dtype.kind == "M":
            plain = values.to_numpy("datetime64[us]")
        else:
            plain = values.astype(str).to_numpy(object)
        hashes = np.where(values.isna(), np.uint64(0), pd.util.hash_array(plain) + np.uint64(1))
        result = result * np.uint64(1_000_003) + hashes
    return pd.Series(result, rows.index)


def follows_index(part: pd.DataFrame, whole: pd.DataFrame, columns: Any) -> bool:
    """Whether the index of `part` still says which rows of `whole` it holds."""
    if not (whole.index.is_unique and part.index.isin(whole.index).all()):
        return False
    return fingerprints(whole.loc[part.index], columns).tolist() == fingerprints(part, columns).tolist()


def holds(table: pd.DataFrame, rows: pd.DataFrame, columns: list[Hashable]) -> np.ndarray:
    if not set(columns) <= set(table):
        return np.zeros(len(rows), bool)
    return fingerprints(rows, columns).isin(fingerprints(table, columns)).to_numpy()


def signature(column: pd.Series) -> str:
    """The same for the same values in any order."""
    return str(fingerprints(column.to_frame("values"), ["values"]).to_numpy().sum())
