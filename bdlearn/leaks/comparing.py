"""Line up what feature code returns with the rows that it was given, and see what moved between two runs."""

from collections.abc import Hashable
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bdlearn.support.errors import BdlearnError

Moves = dict[Hashable, float]  # the largest move of each column that moved, or NaN if it has no size


def lined_up(result: Any, table: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """The result as a table whose rows are in the order of `table`, and whether key columns gave that order."""
    if sparse.issparse(result):
        result = result.toarray()
    if np.ndim(result) == 0 or np.shape(result)[0] != len(table):
        raise BdlearnError(
            f"The function must return one row of features for each of the {len(table):,} rows."
        )
    features = pd.DataFrame(result)
    if not features.columns.is_unique:
        raise BdlearnError("Two of the features share a name. Give each its own.")
    if not isinstance(result, pd.Series | pd.DataFrame):
        return features, False
    if (order := _order_by_keys(features, table)) is not None:
        return features.iloc[order], True
    if features.index.nlevels > table.index.nlevels:  # as `groupby(...).rolling(...)` leaves them
        features = features.droplevel(list(range(features.index.nlevels - table.index.nlevels)))
    labelled = features.index.nlevels == table.index.nlevels and table.index.isin(features.index).all()
    return (features.loc[table.index] if labelled else features), False


def _order_by_keys(features: pd.DataFrame, table: pd.DataFrame) -> np.ndarray | None:
    """A sort or a merge may drop the index. Columns that came through whole may still tell the rows apart."""
    named = [name for name in features.index.names if name is not None and name not in features]
    features = features.reset_index(named) if named else features
    shared = [name for name in table.columns if name in features.columns.tolist()]
    keys = [name for name in shared if _is_whole(features[[name]], table[[name]])]
    if not keys or not (returned := pd.Index(_hashes(features[keys]))).is_unique:
        return None
    order = returned.get_indexer(pd.Index(_hashes(table[keys])))
    return order if (order >= 0).all() else None


def _is_whole(returned: pd.DataFrame, given: pd.DataFrame) -> bool:
    if not returned.dtypes.equals(given.dtypes) or given.dtypes.iloc[0].kind == "f":
        return False
    return np.array_equal(np.sort(_hashes(returned)), np.sort(_hashes(given)))


def _hashes(table: pd.DataFrame) -> np.ndarray:
    as_text = {name: str for name, kind in table.dtypes.items() if pd.api.types.is_object_dtype(kind)}
    return pd.util.hash_pandas_object(table.astype(as_text), index=False).to_numpy()


def is_category_code(feature: pd.Series, table: pd.DataFrame) -> bool:
    """Whether it only numbers one or two columns' categories. A new one renumbers them, which tells nothing."""
    if feature.dtype.kind not in "if" or feature.max() >= feature.nunique():
        return False
    labels = [
        name
        for name, values in table.items()
        if pd.api.types.infer_dtype(values) in ("string", "categorical", "integer")
        and values.groupby(feature.to_numpy()).nunique().max() <= 1
    ]
    for keys in [*permutations(labels, 1), *permutations(labels, 2)]:
        for sort in (True, False):
            codes = table.groupby(list(keys), sort=sort, observed=True).ngroup()
            if np.array_equal(feature.fillna(-1), codes.fillna(-1)):
                return True
    return False


def moves(before: pd.DataFrame, after: pd.DataFrame) -> Moves:
    if isinstance(before.columns, pd.RangeIndex) and before.shape[1] != after.shape[1]:
        before, after = _without_blank_columns(before), _without_blank_columns(after)
    found: Moves = {}
    for frame, other in [(before, after), (after, before)]:
        # One-hot columns come and go with their categories.
        for name in frame.columns.difference(other.columns, sort=False):
            if len(frame) > 1 and not frame[name].dropna().isin([0, 1, False, True]).all():
                found[name] = np.nan
    for name in before.columns.intersection(after.columns):
        if (size := _move(before[name].infer_objects(), after[name].infer_objects())) != 0:
            found[name] = size
    return found


def _without_blank_columns(features: pd.DataFrame) -> pd.DataFrame:
    """An array's columns have no names, so a category that is yet to come shifts all those after its own."""
    filled = features.loc[:, (features.notna() & (features != 0)).any()]
    return filled.set_axis(range(filled.shape[1]), axis=1)


def _move(before: pd.Series, after: pd.Series) -> float:
    if not all(map(pd.api.types.is_numeric_dtype, (before, after))):
        same = np.array_equal(*(values.astype(object).to_numpy(na_value=None) for values in (before, after)))
        return 0 if same else np.nan
    old, new = (values.to_numpy(dtype=float, na_value=np.nan) for values in (before, after))
    # Running sums round differently on other rows, in proportion to the column's largest values.
    rounding = 1e-5 if str(before.dtype).lower() == "float32" else 1e-9
    slack = 1e-12 + rounding * np.abs(old[np.isfinite(old)]).max(initial=0)
    differs = ~np.isclose(old, new, rtol=0, atol=slack, equal_nan=True)
    return float(np.fmax.reduce(np.abs(new[differs] - old[differs]))) if differs.any() else 0
