"""Which column or argument could be taken for which."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd


def sibling_columns(values: Iterable[Any]) -> dict[str, list[str]]:
    """For each column of the tables among `values`, the two most like it. Columns with gaps come first."""
    siblings: dict[str, list[str]] = {}
    for table in values:
        if not isinstance(table, pd.DataFrame) or not table.columns.is_unique:
            continue
        table = table[[name for name in table.columns[:60] if isinstance(name, str)]]
        spreads = table.select_dtypes("number").astype(float).std().fillna(0)
        sorts = {name: "number" if name in spreads else dtype.kind for name, dtype in table.dtypes.items()}
        for name in sorted(table, key=lambda name: not table[name].hasnans):
            alike = [other for other in table if other != name and sorts[other] == sorts[name]]
            if name in spreads:
                alike.sort(key=lambda other: np.abs(spreads[other] - spreads[name]))
            siblings.setdefault(name, alike[:2])
    return siblings


def sibling_arguments(names: Sequence[str], arguments: Sequence[Any]) -> dict[str, list[str]]:
    types = {name: type(value) for name, value in zip(names, arguments, strict=False)}
    return {
        name: [other for other in types if other != name and types[other] is types[name]][:1]
        for name in types
    }
