"""Months and amounts as people type them. One convention must fit the whole file, and none is guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from math import nan
from typing import Any

import pandas as pd
from dateutil.parser import parserinfo

from bdlearn.costs.choices import Choices
from bdlearn.support.errors import BdlearnError

Cell = str | float | date  # a workbook's cells have types; those of a CSV file are all text

DATE_ORDERS = {"day first": "dmy", "month first": "mdy", "year first": "ymd"}
DECIMAL_MARKS = {"decimal point": ".,", "decimal comma": ",."}  # the mark, then the thousands separator
BLANKS = {"", "-", "–", "—", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
CURRENCY = re.compile(r"(?:US|A|C)?\$|[€£¥₹]|EUR|USD|GBP|CHF|AUD|CAD|JPY|CNY|INR|SEK|NOK|DKK|PLN")
TIME = re.compile(r"[T ,]\s?(at )?\d{1,2}:\d\d.*")
NEGATIVE = r"^\(\s*(.*?)\s*\)$|^(.*\d)\s?(?:-|CR|Cr)$|^-\s+(.*)"  # as accountants write it
LONGEST_CELL = 60  # characters in a date or an amount
LARGEST_AMOUNT = 1e15
ENGLISH = parserinfo()


def read_column(cells: pd.Series, topic: str, choices: Choices) -> pd.Series:
    """The "dates" as months, or the "numbers". The cells are readable one by one, and indexed by row number."""
    kinds = {"dates": (month, DATE_ORDERS, "%B %Y"), "numbers": (amount, DECIMAL_MARKS, ".10g")}
    read, conventions, form = kinds[topic]
    readings: dict[str, dict[Cell, Any]] = {name: {} for name in conventions}
    distinct = cells.drop_duplicates()
    for row, cell in distinct.items():
        for name, reading in readings.items():
            reading[cell] = read(cell, conventions[name])
        before = " or ".join(readings)
        readings = {name: reading for name, reading in readings.items() if reading[cell] is not None}
        if not readings:
            raise BdlearnError(
                f"Row {row}: {quoted(cell)} does not fit the {topic} before it ({before}). Write them all one way."
            )
    chosen = next(iter(readings))
    for row, cell in distinct.items():
        if len({reading[cell] for reading in readings.values()}) > 1:
            ways = " or ".join(f"{reading[cell]:{form}} ({name})" for name, reading in readings.items())
            question = f"Row {row}: {quoted(cell)} could be {ways}. How are the {topic} written?"
            chosen = choices.pick(topic, question, list(readings))
            break
    return cells.map(readings[chosen].__getitem__)


def quoted(cell: Cell) -> str:
    return f'"{str(cell)[:LONGEST_CELL]}"'


def text(cell: Cell) -> str:
    """What the cell shows, on one line, without the control characters that a workbook cannot hold."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    shown = re.sub(r"[\x00-\x1f\u200b\ufeff\ufffe\uffff]", " ", str(cell))
    return unicodedata.normalize("NFC", " ".join(shown.split()))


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
            if len(fields["y"]) == 2:
                year += 2000 if year < 70 else 1900
            month_number = ENGLISH.month(fields["m"]) or int(fields["m"])
            return month(date(year, month_number, int(fields.get("d", 1))), order)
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
    written = re.sub(NEGATIVE, r"-\1\2\3", written)
    point, group = marks[0], marks[1]
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    if not re.fullmatch(rf"[+-]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[Ee][+-]?\d\d?)?", written):
        return None
    return amount(float(re.sub(f"[{group} '’]", "", written).replace(point, ".")), marks)
