"""policy.toml: the instructor's deadline, late rule, extensions, adjustments and dropped exercises."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, tzinfo
from math import inf
from pathlib import Path
from typing import Any

from bdlearn.grading.reports.clock import read_time, zone_called
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole

NAME = "policy.toml"
PERIODS = ("day", "hour", "once")
LARGEST = {"grace_minutes": 10**6, "penalty_percent": 100, "most_percent": 100, "zero_after_days": 10**4}
NEED_DUE = (*LARGEST, "per", "extensions", "handed_in")
SYNTAX = (
    'Put times, words and ids in straight "quotes", write numbers like -1.5, and give each entry one line.'
)
SAID_TWICE = "A setting, a student or a [heading] is there twice."
# IST and CST each name several zones, and people write EST all year.
ABBREVIATION = re.compile(r"(?i)(?<![a-z/])[a-z]{1,3}t\)?$")


@dataclass(frozen=True)
class Policy:
    due: datetime | None = None
    time_zone: tzinfo = UTC
    grace_minutes: float = 0
    penalty_percent: float = 0
    per: str = "day"
    most_percent: float = 100
    zero_after_days: float = inf
    drop: Sequence[str] = ()
    extensions: dict[str, datetime] = field(default_factory=dict)  # each of these three by student
    handed_in: dict[str, datetime] = field(default_factory=dict)
    adjustments: dict[str, tuple[float, str]] = field(default_factory=dict)


SETTINGS = [setting.name for setting in fields(Policy)]


def offer_template(folder: Path) -> None:
    if not (folder / NAME).exists():
        write_whole(folder / NAME, Path(__file__).with_name("policy_template.toml").read_bytes())


def read_policies(folder: Path) -> dict[str, Policy]:
    """By the assignment that heads each table, and under "" what stands outside them."""
    path = folder / NAME
    try:
        stated = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        tables = {name: stated.pop(name) for name in [*stated] if _is_assignment(name, stated[name])}
        for name, table in tables.items():
            if table and not {key.casefold() for key in table} & {*SETTINGS}:
                raise BdlearnError(f"[{name}] is not one of [extensions], [handed_in] and [adjustments].")
        policies = {name: _policy(table) for name, table in {"": stated, **tables}.items()}
    except UnicodeError:
        raise BdlearnError(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise BdlearnError(f"{path}: {error}. {SAID_TWICE if 'Cannot' in str(error) else SYNTAX}") from None
    except BdlearnError as error:
        raise BdlearnError(f"{path}: {error}") from None
    return {name: policy for name, policy in policies.items() if policy != Policy()}


def _is_assignment(name: str, value: Any) -> bool:
    return isinstance(value, dict) and name.casefold() not in SETTINGS


def _policy(table: dict[str, Any]) -> Policy:
    stated = {name.casefold(): value for name, value in table.items() if value != {}}
    for name, value in stated.items():
        if name not in SETTINGS:
            raise BdlearnError(f"there is no setting `{name}`. There are: {', '.join(SETTINGS)}.")
        if name in NEED_DUE and "due" not in stated:
            raise BdlearnError(f"`{name}` needs a `due` time, on a line above the first [heading].")
        if name in LARGEST and not (_is_number(value) and 0 <= value <= LARGEST[name]):
            raise BdlearnError(f"`{name}` must be a number from 0 to {LARGEST[name]:,}, with no quotes.")
    for name in ["most_percent"] if stated.get("per") == "hour" else ["penalty_percent", "most_percent"]:
        if 0 < stated.get(name, 0) < 1:
            raise BdlearnError(f"`{name}` is in per cent: write 10 for a tenth of the points.")
    if stated.get("per", "day") not in PERIODS:
        raise BdlearnError('`per` must be "day", "hour" or "once".')
    if "drop" in stated:
        stated["drop"] = (
            [*map(str, stated["drop"])] if isinstance(stated["drop"], list) else [str(stated["drop"])]
        )
    if "due" in stated:
        if "time_zone" not in stated:
            raise BdlearnError('`due` needs a `time_zone`, such as "Europe/London".')
        zone = stated["time_zone"] = zone_called(str(stated["time_zone"]))
        if re.fullmatch(r"[A-Z]{2}T", zone.key, re.IGNORECASE):  # GMT and EST have no summer time
            raise BdlearnError(f'for `time_zone`, write a place such as "Europe/London", not "{zone.key}".')
        stated["due"] = _time(stated["due"], zone)
        for name in ("extensions", "handed_in"):
            stated[name] = {who: _time(when, zone) for who, when in _by_student(stated, name).items()}
        if early := [who for who, time in stated["extensions"].items() if time < stated["due"]]:
            raise BdlearnError(
                f'the extension of "{early[0]}" ends before `due`. Check its year, month and day.'
            )
    stated["adjustments"] = {
        who: _adjustment(who, e) for who, e in _by_student(stated, "adjustments").items()
    }
    return Policy(**stated)


def _by_student(stated: dict[str, Any], name: str) -> dict[str, Any]:
    entries = stated.get(name, {})
    if not isinstance(entries, dict):
        raise BdlearnError(f"write [{name}] on a line of its own, and below it a line for each student.")
    if misplaced := [setting for setting in SETTINGS if setting in entries]:
        raise BdlearnError(f"`{misplaced[0]}` is under [{name}]. Move it above the first [heading].")
    if dotted := [who for who, entry in entries.items() if isinstance(entry, dict) and name != "adjustments"]:
        raise BdlearnError(f'under [{name}], put the whole id that starts with {dotted[0]} in "quotes".')
    return entries


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < inf


def _time(value: Any, zone: tzinfo) -> datetime:
    time = read_time(str(value), zone) if isinstance(value, str | date) else None
    if time is None or ABBREVIATION.search(str(value).strip()):
        raise BdlearnError(
            f'{value} is not a clear time. Write it as "2031-03-04 23:59": year first, and no name of a zone.'
        )
    is_skipped_or_repeated = time.replace(fold=0).utcoffset() != time.replace(fold=1).utcoffset()
    if is_skipped_or_repeated and not re.search(r"(Z|UTC|[+-]\d\d:?\d\d)$", str(value)):
        raise BdlearnError(f'the clocks change at {value}. Add its offset from UTC, as in "{value}+01:00".')
    return time


def _adjustment(student: str, entry: Any) -> tuple[float, str]:
    stated = entry if isinstance(entry, dict) else {"points": entry}
    if not _is_number(stated.get("points")) or stated.keys() - {"points", "reason"}:
        raise BdlearnError(f'write the adjustment as "{student}" = {{ points = -1.5, reason = "Why." }}')
    return stated["points"], str(stated.get("reason", ""))
