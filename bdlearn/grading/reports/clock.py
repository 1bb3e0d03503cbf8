"""Read a time as a platform or a person writes it, and count how late it is."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from math import ceil
from zoneinfo import ZoneInfo

from bdlearn.support.errors import BdlearnError

YEAR_FIRST = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)(?:[ T](?P<time>\d\d:\d\d(?::\d\d)?)(?:\.\d+)?)? ?"
    r"(?:(?P<offset>Z|[+-]\d\d:?\d\d)|(?P<zone>UTC|[A-Z]\w+/[\w/-]+))?"
)
TIME_OF_DAY = re.compile(r"\d[:h]\d\d|(?i:\d ?[ap]\.?m\b|noon)")
END_OF_DAY = "23:59"


def zone_called(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise BdlearnError(f'"{name}" is not a time zone. Write one such as "Europe/London".') from None


def read_time(text: str, zone: tzinfo) -> datetime | None:
    """The time on the clocks of `zone`. A day alone means its last minute, and 03/04/2031 means nothing."""
    found: datetime | None
    if match := YEAR_FIRST.fullmatch(text.strip()):
        try:
            found = datetime.fromisoformat(
                f"{match['day']} {match['time'] or END_OF_DAY}{match['offset'] or ''}"
            )
            found = found.replace(tzinfo=zone_called(match["zone"])) if match["zone"] else found
        except (ValueError, BdlearnError):
            return None
    else:
        found = _in_words(text if TIME_OF_DAY.search(text) else f"{text} {END_OF_DAY}")
    if found is None or not 1970 < found.year < 9000:
        return None
    return found.astimezone(zone) if found.tzinfo else found.replace(tzinfo=zone)


def _in_words(text: str) -> datetime | None:
    import dateparser  # slow to import, and seldom needed

    if not re.search(r"\d{4}", text) or re.search(r"(?<!\d)\d\d?[./-] ?\d\d?[./-] ?\d{4}", text):
        return None
    return dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


def time_late(handed_in: datetime, due: datetime) -> timedelta:
    """The time that really passed. Work due at 23:59 is on time until that minute ends."""
    late = handed_in.astimezone(UTC) - due.astimezone(UTC)
    return timedelta(minutes=max(0, late // timedelta(minutes=1)))


def days_late(handed_in: datetime, due: datetime) -> int:
    """Each day ends at the due time on the local clock, so the day that it changes has 23 or 25 hours."""
    on_the_clock = handed_in.replace(tzinfo=UTC, fold=0), due.replace(tzinfo=UTC, fold=0)
    return max(1, ceil(time_late(*on_the_clock) / timedelta(days=1)))


def shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}"
