"""Further inputs, each one small edit away from an author's: a tie, a boundary, a gap, another order.

An edit keeps what all of the author's inputs have in common (types, signs, codes, order, unique keys), since
an input that the task rules out proves nothing.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking.mutating.code import in_turns

Arguments = tuple[Any, ...]
Edit = tuple[str, int, Any]  # why, at which position, and the value that goes there

SPEAKS_OF_GAPS = re.compile(r"\b(missing|gaps?|nan|dropna|fillna|isna|notna|isnan|[fb]fill)\b", re.IGNORECASE)
SORTS = re.compile(r"\bsort(ed|_values|_index)?\(")


@dataclass(frozen=True)
class Input:
    origin: str
    make: Callable[[], Arguments]
    base: Arguments | None = None  # the author's input that was edited


@dataclass(frozen=True)
class Part:
    """A run of like values in one argument: a list, a column, a dictionary's values or a lone value."""

    name: str
    argument: int
    items: list[Any]
    rebuild: Callable[[list[Any]], Any]
    form: str  # "lone", "list" or "column"


class Habits:
    """What one part has in common across all of the author's inputs."""

    def __init__(self, parts: list[Part]) -> None:
        runs = [[item for item in part.items if not pd.isna(item)] for part in parts]
        self.has_gaps = any(len(run) < len(part.items) for run, part in zip(runs, parts, strict=True))
        self.values = {item for run in runs for item in run}
        self.is_number = bool(self.values) and all(type(item) in (int, float) for item in self.values)
        long = [run for run in runs if len(run) > 3]
        self.is_sorted = bool(long) and all(map(_is_sorted, long))
        is_unique = all(len(set(run)) == len(run) for run in runs)
        is_measure = self.is_number and (parts[0].form == "list" or self.decimals > 0)
        self.is_key = parts[0].form != "lone" and is_unique and (self.is_sorted or not is_measure)
        self.is_code = parts[0].form != "lone" and len(self.values) <= 3

    @cached_property
    def decimals(self) -> int:
        finite = [value for value in self.values if np.isfinite(value)]
        return next((places for places in range(7) if all(round(v, places) == v for v in finite)), 7)

    @cached_property
    def extent(self) -> tuple[float, float]:
        return min(self.values), max(self.values)

    def allow(self, value: Any) -> bool:
        if value in self.values:
            return True
        if self.is_code or not self.is_number or type(value) not in (int, float):
            return False
        low, high = self.extent
        if (value <= 0 < low) or (value < 0 == low) or (low >= 0 and high <= 1 <= value):
            return False
        return low - (high - low) <= value <= high + (high - low)


def derived(
    bases: Sequence[Arguments], names: Sequence[str], landmarks: Callable[[Arguments], list[float]], task: str
) -> list[Input]:
    """Edits of `bases`. `landmarks` gives the numbers that the solution compares; `task` is prompt and code."""
    parts = [list(_parts(names, base)) for base in bases]
    by_name = defaultdict(list)
    for part in (part for own in parts for part in own):
        by_name[part.name].append(part)
    habits = {name: Habits(group) for name, group in by_name.items()}
    chance = random.Random(0)
    found = []
    for base, own in list(zip(bases, parts, strict=True))[:8]:
        marks = landmarks(base)
        for part in (part for part in own if part.items):
            habit = habits[part.name]
            edits = [*_ties(part, own, habit, chance), *_untidy(part, habit, task, chance)]
            if habit.is_number and not habit.is_key:
                edits += _boundaries(part, habit, marks, chance)
            for why, place, value in edits:
                items = [*part.items[:place], value, *part.items[place + 1 :]]
                if repr(value) != repr(part.items[place]) and (not habit.is_sorted or _is_sorted(items)):
                    where = part.name if part.form == "lone" else f"item {place} of {part.name}"
                    make = partial(_replaced, base, part.argument, partial(part.rebuild, items))
                    found.append((why, Input(f"{why}: {where} set to {value!r}", make, base)))
        if SORTS.search(task):
            found += [("order", shuffled) for shuffled in _shuffled(base, names)]
    chance.shuffle(found)
    return in_turns(found)


def _ties(part: Part, others: list[Part], habit: Habits, chance: random.Random) -> Iterator[Edit]:
    if habit.is_key:
        return
    present = [item for item in part.items if not pd.isna(item)]
    repeated = chance.sample(present, min(3, len(present)))
    for value in repeated + ([min(present), max(present)] if habit.is_number and present else []):
        yield "a repeat", chance.randrange(len(part.items)), value
    for other in others:
        if other is not part and len(other.items) == len(part.items):
            place = chance.randrange(len(part.items))
            value = other.items[place]
            if type(value) is type(part.items[place]) and habit.allow(value):
                yield "a tie", place, value


def _boundaries(part: Part, habit: Habits, marks: list[float], chance: random.Random) -> Iterator[Edit]:
    step = 10.0 ** -min(habit.decimals, 4)
    places = range(len(part.items))
    spots = [(mark, place) for mark in marks for place in chance.sample(places, min(3, len(places)))]
    for mark, place in spots:
        item = part.items[place]
        if type(item) not in (int, float) or not np.isfinite(item):
            continue
        if round(mark, min(habit.decimals, 4)) == mark:
            for why, value in [
                ("a boundary", mark),
                ("a boundary's neighbour", mark - step),
                ("a boundary's neighbour", mark + step),
            ]:
                if habit.allow(value := type(item)(round(value, 4))):
                    yield why, place, value
        # A small constant is often a tolerance, which only a small discrepancy tests.
        if 0 < mark < 0.1 and type(item) is float and habit.allow(value := round(item + 2 * mark, 6)):
            yield "a small difference", place, value


def _untidy(part: Part, habit: Habits, task: str, chance: random.Random) -> Iterator[Edit]:
    """Only of the sorts that the prompt or the solution provides for."""
    place = chance.randrange(len(part.items))
    item = part.items[place]
    may_have_gaps = habit.has_gaps or (part.form == "column" and SPEAKS_OF_GAPS.search(task))
    if may_have_gaps and type(item) is float:
        yield from [("a gap", spot, float("nan")) for spot in {0, place}]
    if isinstance(item, str) and re.search(r"\.(lower|casefold)\(", task):
        yield "capitals", place, item.upper()
    if isinstance(item, str) and ".strip()" in task:
        yield "spaces", place, f" {item} "


def _shuffled(base: Arguments, names: Sequence[str]) -> Iterator[Input]:
    tables = [place for place, value in enumerate(base) if isinstance(value, list | pd.DataFrame | pd.Series)]
    for place in tables:
        value = base[place]
        arrays = [other for other in base if hasattr(other, "shape") and np.ndim(other) > 0]
        if sum(len(other) == len(value) for other in arrays) > 1:
            continue  # rows that pair up with another argument's
        make = partial(_replaced, base, place, partial(_backwards, value))
        yield Input(f"another order: {names[place]} backwards", make, base)


def _backwards(value: Any) -> Any:
    if isinstance(value, list):
        return value[::-1]
    if value.index.equals(pd.RangeIndex(len(value))):
        return value.iloc[::-1].reset_index(drop=True)
    return value.iloc[::-1]


def _replaced(base: Arguments, place: int, make: Callable[[], Any]) -> Arguments:
    return (*base[:place], make(), *base[place + 1 :])


def _is_sorted(items: list[Any]) -> bool:
    return pd.Index(items).dropna().is_monotonic_increasing


def _parts(names: Sequence[str], arguments: Arguments) -> Iterator[Part]:
    for place, (name, value) in enumerate(zip(names, arguments, strict=False)):
        for suffix, items, rebuild, form in _runs(value):
            if all(map(pd.api.types.is_scalar, items)):
                yield Part(name + suffix, place, items, rebuild, form)


def _runs(value: Any) -> Iterator[tuple[str, list[Any], Callable[[list[Any]], Any], str]]:
    match value:
        case pd.DataFrame() if value.columns.is_unique:
            for column in value.columns[:20]:
                yield f"[{column!r}]", value[column].tolist(), partial(_with_column, value, column), "column"
        case pd.Series():
            yield "", value.tolist(), partial(pd.Series, index=value.index, name=value.name), "column"
        case np.ndarray() if value.ndim == 1 and value.dtype.kind in "if":
            yield "", value.tolist(), np.array, "list"
        case dict():
            yield "", list(value.values()), lambda items: dict(zip(value, items, strict=True)), "list"
        case [tuple(first), *_] if all(type(row) is tuple and len(row) == len(first) for row in value):
            for field in range(len(first)):
                items = [row[field] for row in value]
                yield f" (field {field})", items, partial(_with_field, value, field), "list"
        case list():
            yield "", value, list, "list"
        case int() | float() | str():
            yield "", [value], lambda items: items[0], "lone"


def _with_column(table: pd.DataFrame, column: Any, items: list[Any]) -> pd.DataFrame:
    table = table.copy()
    table[column] = items
    return table


def _with_field(rows: list[Arguments], field: int, items: list[Any]) -> list[Arguments]:
    return [(*row[:field], item, *row[field + 1 :]) for row, item in zip(rows, items, strict=True)]
