"""Months and amounts as people type them. One convention must fit the whole file, and none is guessed."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from math import nan
from typing import Any, TypeVar

from dateutil.parser import parserinfo

from bdlearn.support.errors import BdlearnError

Cell = str | float | date  # a workbook's cells have types; those of a CSV file are all text
T = TypeVar("T")

DATE_ORDERS = {"day first": "dmy", "month first": "mdy", "year first": "ymd"}
DECIMAL_MARKS = {"decimal point": ".,", "decimal comma": ",."}  # the mark, then the thousands separator
BLANKS = {"", "-", "–", "—", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
CURRENCY = re.compile(r"(?:US|A|C)?\$|[€£¥₹]|EUR|USD|GBP|CHF|AUD|CAD|JPY|CNY|INR|SEK|NOK|DKK|PLN")
TIME = re.compile(r"[T ,]\s?(at )?\d{1,2}:\d\d.*")
LONGEST_CELL = 60  # characters in a date or an amount
LARGEST_AMOUNT = 1e15
ENGLISH = parserinfo()


class Ambiguous(BdlearnError):
    """The file can be read in several ways. Read it again with `choices={topic: one of the options}`."""

    def __init__(self, message: str, topic: str, options: Sequence[str]) -> None:
        super().__init__(message)
        self.topic, self.options = topic, list(options)


def read_months(cells: Mapping[Cell, str], choices: Mapping[str, str]) -> dict[Cell, date]:
    """The first day of each cell's month. `cells` maps each distinct cell to its place, for messages."""
    return _agree(cells, month, DATE_ORDERS, "dates", choices, "a month such as 2025-03")


def read_amounts(cells: Mapping[Cell, str], choices: Mapping[str, str]) -> dict[Cell, float]:
    """The number in each cell, or NaN for a blank."""
    return _agree(cells, amount, DECIMAL_MARKS, "numbers", choices, "a number such as 1250.75")


def _agree(
    cells: Mapping[Cell, str],
    read: Callable[[Cell, str], T | None],
    conventions: Mapping[str, str],
    topic: str,
    choices: Mapping[str, str],
    example: str,
) -> dict[Cell, T]:
    readings: dict[str, dict[Cell, Any]] = {name: {} for name in conventions}
    for cell, place in cells.items():
        values = {name: read(cell, convention) for name, convention in conventions.items()}
        if all(values[name] is None for name in readings):
            if any(value is not None for value in values.values()):
                raise BdlearnError(
                    f"{place}: {quoted(cell)} does not fit the {topic} before it ({' or '.join(readings)}). "
                    "Write them all one way."
                )
            raise BdlearnError(f"{place}: {quoted(cell)} is not {example}.")
        readings = {name: reading for name, reading in readings.items() if values[name] is not None}
        for name, reading in readings.items():
            reading[cell] = values[name]
    if choices.get(topic) in readings:
        return readings[choices[topic]]
    for cell, place in cells.items():
        if len({reading[cell] for reading in readings.values()}) > 1:
            ways = " or ".join(f"{_shown(reading[cell])} ({name})" for name, reading in readings.items())
            question = f"{place}: {quoted(cell)} could be {ways}. How are the {topic} written?"
            raise Ambiguous(question, topic, list(readings))
    return next(iter(readings.values()))


def _shown(value: date | float) -> str:
    return f"{value:%B %Y}" if isinstance(value, date) else f"{value:.10g}"


def quoted(cell: Cell) -> str:
    return f'"{str(cell)[:LONGEST_CELL]}"'


def text(cell: Cell) -> str:
    """What the cell shows, on one line, without the control characters that a workbook cannot hold."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return " ".join(re.sub(r"[\x00-\x1f\u200b\ufeff\ufffe\uffff]", " ", str(cell)).split())


def _plain(cell: Cell) -> str:
    return unicodedata.normalize("NFKC", text(cell)).removeprefix("'")


def is_month(cell: Cell) -> bool:
    return any(month(cell, order) for order in DATE_ORDERS.values())


def is_amount(cell: Cell) -> bool:
    return any(amount(cell, marks) is not None for marks in DECIMAL_MARKS.values())


def month(cell: Cell, order: str) -> date | None:
    """None if the cell is no date when its day, month and year come in this order."""
    if isinstance(cell, date):
        return date(cell.year, cell.month, 1) if 1950 <= cell.year < 2100 else None
    written = _plain(cell)
    if len(written) > LONGEST_CELL:
        return None
    written = TIME.sub("", written)
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", written):  # Excel's count of days, shown without its date format
        return month(date(1899, 12, 30) + timedelta(float(written)), order)
    if isinstance(cell, float) and not cell.is_integer():  # 2025.1 was January or October
        return None
    written = re.sub(r"^(\d{4})M?(\d\d)(\d\d)?$", r"\1-\2-\3", written)
    written = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", written)
    words = [word for word in re.findall(r"\d+|[^\W\d_]+", written) if ENGLISH.weekday(word) is None]
    if len(words) not in (2, 3):
        return None
    if len(words[0]) == 4 and words[0].isdecimal():
        order = "ymd"
    elif ENGLISH.month(words[0]):
        order = "mdy"
    elif ENGLISH.month(words[1]) and (order == "mdy" or len(words) == 3):
        order = "dmy" if len(words) == 3 else "ymd"
    fields = dict(zip(order if len(words) == 3 else order.replace("d", ""), words, strict=True))
    with suppress(ValueError, OverflowError):
        if len(fields["y"]) in (2, 4):
            year = int(fields["y"])
            year += 0 if len(fields["y"]) == 4 else 2000 if year < 70 else 1900
            return month(
                date(year, ENGLISH.month(fields["m"]) or int(fields["m"]), int(fields.get("d", 1))), order
            )
    return None


def amount(cell: Cell, marks: str) -> float | None:
    """None if the cell is no number with this decimal mark and thousands separator."""
    if not isinstance(cell, str):
        return None if isinstance(cell, date) or abs(cell) > LARGEST_AMOUNT else float(cell)
    if len(cell.strip()) > LONGEST_CELL:
        return None
    written = CURRENCY.sub("", _plain(cell), count=1).replace("\N{MINUS SIGN}", "-").strip()
    if written.casefold() in BLANKS:
        return nan
    written = re.sub(r"^\(\s*(.*?)\s*\)$|^(.*\d)-$|^-\s+(.*)", r"-\1\2\3", written)  # accountants' negatives
    point, group = marks[0], marks[1]
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    if not re.fullmatch(rf"[+-]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[Ee][+-]?\d\d?)?", written):
        return None
    return amount(float(re.sub(f"[{group} '’]", "", written).replace(point, ".")), marks)
