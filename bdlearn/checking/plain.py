"""Turn values into JSON-ready data and back.

Only data survives the trip. An object with a clever `__eq__` comes out as an `Opaque` that equals nothing.
"""

import base64
import datetime as dt
import numbers
from collections.abc import Iterator, Mapping, Set, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from math import prod
from typing import Any

import numpy as np
import pandas as pd

MAX_ITEMS = 2_000_000
MAX_DEPTH = 20
PACKED_KINDS = "biufmM"  # dtypes whose bytes are their values: no pointers, so safe to read back


class Blank(Exception):
    """The value still holds the starter's `...`."""


class TooLarge(Exception):
    """The value is past the size or nesting that an answer may have."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands in for an object that is not data."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def encode(value: Any) -> Any:
    return _Encoder().encode(value, depth=0)


class _Encoder:
    def __init__(self) -> None:
        self.room = MAX_ITEMS

    def spend(self, items: int) -> None:
        self.room -= items
        if self.room < 0:
            raise TooLarge(f"it holds more than {MAX_ITEMS:,} values")

    def encode(self, value: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise TooLarge(f"it is nested more than {MAX_DEPTH} levels deep")
        self.spend(1)
        match value:
            case _ if type(value) is float:  # the commonest, and far down the list
                return value
            case _ if value is ...:
                raise Blank
            case _ if value is None:
                return None
            case _ if value is pd.NA or value is pd.NaT:
                return float("nan")
            case str():
                self.spend(len(value) // 50)
                return str.__str__(value)
            case pd.DataFrame() | pd.Series() | list() | tuple():
                pass
            case bool() | np.bool_():
                return bool(value)
            case dt.timedelta() | np.timedelta64():
                return {"duration": str(pd.Timedelta(value))}
            case numbers.Integral():
                if int(value).bit_length() > 1000:
                    raise TooLarge("it is a number of more than 300 digits")
                return int(value)
            case numbers.Real() | Decimal():
                return float(value)
            case dt.date() | np.datetime64():
                return {"time": str(pd.Timestamp(value))}
            case pd.Period() | pd.Interval():
                return str(value)
        return self.container(value, depth + 1)

    def container(self, value: Any, depth: int) -> Any:
        match value:
            case pd.DataFrame():
                columns = [self.column(column, depth) for _, column in value.items()]
                return {"frame": [self.index(value.index, depth), self.index(value.columns, depth), columns]}
            case pd.Series():
                name = self.encode(value.name, depth)
                return {"series": [self.index(value.index, depth), name, self.column(value, depth)]}
            case pd.Index() | pd.api.extensions.ExtensionArray():
                return self.items(value, depth)
            case np.ndarray():
                return self.encode(value[()], depth) if value.ndim == 0 else self.array(value, depth)
            case Mapping():
                return {"dict": [self.items(pair, depth) for pair in value.items()]}
            case set() | frozenset():
                return {"set": self.items(sorted(value, key=repr), depth)}
            case tuple():
                return {"tuple": self.items(value, depth)}
            case list() | range() | Set() | ValuesView() | Iterator():
                return self.items(value, depth)
        if type(value).__module__.startswith("scipy.sparse"):
            if prod(value.shape) > self.room:
                self.spend(prod(value.shape))
            return self.array(value.toarray(), depth)
        if hasattr(type(value), "detach") and hasattr(type(value), "numpy"):  # a PyTorch tensor
            return self.encode(value.detach().cpu().numpy(), depth)
        return {"opaque": type(value).__name__}

    def items(self, values: Any, depth: int) -> list[Any]:
        return [self.encode(item, depth) for item in islice(values, MAX_ITEMS + 1)]

    def array(self, values: np.ndarray, depth: int) -> dict[str, Any]:
        if values.dtype.kind not in PACKED_KINDS:
            return {"objects": [list(values.shape), self.items(np.asarray(values).ravel(), depth)]}
        self.spend(values.size)
        return {"array": [list(values.shape), values.dtype.str, base64.b64encode(values.tobytes()).decode()]}

    def column(self, values: pd.Series | pd.Index, depth: int) -> dict[str, Any]:
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in PACKED_KINDS:
            return self.array(values.to_numpy(), depth)
        return {"column": self.items(values.tolist(), depth)}

    def index(self, index: pd.Index, depth: int) -> list[Any]:
        levels = [self.column(index.get_level_values(level), depth) for level in range(index.nlevels)]
        return [self.items(index.names, depth), levels]


def decode(data: Any) -> Any:
    """Rebuild what `encode` was given. Every call makes new objects, so nobody can spoil another's copy."""
    if isinstance(data, list):
        return [decode(item) if isinstance(item, (list, dict)) else item for item in data]
    if not isinstance(data, dict):
        return data
    [(tag, body)] = data.items()
    match tag, body:
        case "array", [shape, dtype, packed] if np.dtype(dtype).kind in PACKED_KINDS:
            return np.frombuffer(base64.b64decode(packed), dtype).reshape(shape).copy()
        case "objects", [shape, items]:
            return np.fromiter(decode(items), dtype=object).reshape(shape)
        case "column", items:
            return decode(items)
        case "series", [index, name, values]:
            return pd.Series(decode(values), index=_decode_index(*index), name=decode(name))
        case "frame", [index, names, columns]:
            frame = pd.DataFrame(dict(enumerate(decode(columns))), index=_decode_index(*index))
            frame.columns = _decode_index(*names)
            return frame
        case "dict", pairs:
            return dict(decode(pairs))
        case "set", items:
            return set(decode(items))
        case "tuple", items:
            return tuple(decode(items))
        case "time", text:
            return pd.Timestamp(text)
        case "duration", text:
            return pd.Timedelta(text)
        case "opaque", name:
            return Opaque(str(name)[:80])
    raise ValueError("not encoded data")


def round_trip(value: Any) -> Any:
    """A fresh copy of the value, in the form in which a judge gets it."""
    return decode(encode(value))


def _decode_index(names: list[Any], levels: list[Any]) -> pd.Index:
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(decode(levels), names=decode(names))
    return pd.Index(decode(levels[0]), name=decode(names[0]), tupleize_cols=False)
