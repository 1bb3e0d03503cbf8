"""Apply policy.toml to the rows. Nothing here is stored, so every run works it out afresh."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from math import ceil, inf
from typing import TypeVar

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.clues import Register, listed
from bdlearn.grading.intake.roster import Student, loose_id
from bdlearn.grading.reports.clock import days_late, read_time, shown, time_late
from bdlearn.grading.reports.gradebook import Row
from bdlearn.grading.reports.policy import NAME, Policy
from bdlearn.grading.reports.wording import counted
from bdlearn.support.errors import BdlearnError

Entry = TypeVar("Entry")
A_CLASS, ANOTHER_TERM = 5, 100  # so many students are not all so many days late


def apply_policies(
    policies: dict[str, Policy], rows: Sequence[Row], expected: Sequence[Sheet]
) -> Iterator[str]:
    """Yields remarks for the instructor."""
    names = [sheet.id for sheet in expected]
    for name, policy in policies.items():
        if not name and (len(names) > 1 or set(names) & policies.keys()):
            raise BdlearnError(
                f"{NAME} must say which assignment each rule is for. Put them under a heading such as "
                f"[{names[0]}] or [{names[0]}.extensions], or grade one assignment into each folder."
            )
        own = [row for row in rows if row.sheet and row.assignment in ([name] if name else names)]
        if name and not own:
            raise BdlearnError(
                f"{NAME} has a heading [{name}], which is no setting and no assignment of this run."
            )
        if own:
            yield from _apply(policy, own)


def _apply(policy: Policy, rows: Sequence[Row]) -> Iterator[str]:
    cards = rows[0].sheet.cards if rows[0].sheet else {}
    if unknown := [name for name in policy.drop if name not in cards]:
        raise BdlearnError(f"{NAME} drops {unknown[0]}, which is not one of: {', '.join(cards)}.")
    if policy.drop and not any(card.points for card in cards.values() if card.id not in policy.drop):
        raise BdlearnError(f"{NAME} drops every exercise that has points, which would give everyone 0.")
    extensions, times = _by_row(policy.extensions, rows), _by_row(policy.handed_in, rows)
    adjustments = _by_row(policy.adjustments, rows)
    for row in rows:
        row.dropped = tuple(policy.drop)
        row.adjustment, row.adjustment_reason = adjustments.get(row.student.id, (0, ""))
        if row.adjustment > sum(card.points for card in cards.values()):
            raise BdlearnError(
                f"{NAME} gives {row.student.id} more than the whole assignment is worth. "
                "Adjustments are in its own points, not the platform's."
            )
        if row.adjustment and row.status != "graded":
            row.flags.append(f"The adjustment in {NAME} has no grade to act on. Give a total in marks.csv.")
        if policy.due and row.status == "graded":
            _judge_lateness(
                row, policy, policy.due, extensions.get(row.student.id), times.get(row.student.id)
            )
    graded = [row for row in rows if row.status == "graded"]
    if policy.due and len(graded) >= A_CLASS and all(row.days_late > ANOTHER_TERM for row in graded):
        raise BdlearnError(
            f"By {NAME}, the whole class is months late. Is it really due at {shown(policy.due)}?"
        )
    yield from _remarks(policy, graded)


def _by_row(entries: Mapping[str, Entry], rows: Sequence[Row]) -> dict[str, Entry]:
    """A name that fits nobody stops the run, because a lost extension would cost a student marks."""
    register = Register(row.student for row in rows if entries)
    sent: dict[str, set[Student]] = defaultdict(set)  # several, for a group's submission
    for row in rows:
        for sender in row.sender_ids:
            sent[loose_id(sender)].add(row.student)
    found: dict[str, Entry] = {}
    for who, entry in entries.items():
        named = register.with_id(who) or register.with_name(who)
        if len(named) > 1:
            raise BdlearnError(f'{NAME} names "{who}", which could be {listed(named)}. Write the id.')
        students = {student.id for student in named or sent[loose_id(who)]}
        if not students:
            raise BdlearnError(
                f'{NAME} names "{who}", which fits nobody in this run. Write an id from gradebook.csv, or a '
                "full name. With --roster, you can name those who have yet to hand in."
            )
        if twice := students & found.keys():
            raise BdlearnError(f'{NAME} names {min(twice)} twice under one heading, once as "{who}".')
        found |= dict.fromkeys(students, entry)
    return found


def _judge_lateness(
    row: Row, policy: Policy, usual: datetime, extension: datetime | None, stated: datetime | None
) -> None:
    time = stated or read_time(row.handed_in, policy.time_zone)
    due, costs = extension or usual, policy.penalty_percent or policy.zero_after_days < inf
    if time is None:
        row.handed_in = ""
        is_all_one = policy.per == "once" and policy.zero_after_days == inf
        if row.late and is_all_one and not (extension or policy.grace_minutes):
            row.late_percent = min(policy.penalty_percent, policy.most_percent)
            row.lateness = "The platform marks it as late."
        elif row.late and costs:
            row.lacks_time = True
            row.flags.append(f"The platform says late, but not when. Add the time to [handed_in] in {NAME}.")
        return
    late_by = time_late(time, due)
    is_late = late_by > timedelta(minutes=policy.grace_minutes)
    if row.late is False and is_late and costs and not (extension or stated):
        row.lacks_time = True  # the platform may know of an extension
        row.flags.append(
            f"The platform says on time, but {shown(time)} is not. Give the student's extension in {NAME}, "
            "or copy that time to [handed_in] to confirm the penalty."
        )
    elif row.late is not None and not extension and row.late != bool(late_by) and row.late != is_late:
        row.flags.append(
            f"The platform says {'late' if row.late else 'on time'}, but {shown(time)} is not. "
            f"Check the due time, the time zone and the extensions in {NAME}."
        )
    row.late, row.handed_in = is_late, shown(time)
    if is_late:
        days = row.days_late = days_late(time, due)
        periods = {"day": days, "hour": ceil(late_by / timedelta(hours=1)), "once": 1}[policy.per]
        percent = min(periods * policy.penalty_percent, policy.most_percent)
        row.late_percent = 100 if days > policy.zero_after_days else percent
        row.lateness = f"It was due at {shown(due)}, and handed in at {shown(time)}."


def _remarks(policy: Policy, rows: Sequence[Row]) -> Iterator[str]:
    if len(rows) >= A_CLASS and all(row.days_late for row in rows):
        yield f"Every submission is late. Check `due` and `time_zone` in {NAME}."
    if policy.drop:
        yield f"Dropped for everyone: {', '.join(policy.drop)}."
    if not policy.due:
        return
    yield f"Due at {shown(policy.due)}. Late penalties: {sum(bool(row.late_percent) for row in rows)}."
    if disputed := sum(row.lacks_time and bool(row.handed_in) for row in rows):
        yield (
            f"Totals are not final: the platform says on time for {counted(disputed, 'submission')} that {NAME} "
            "makes late. The report says what to do."
        )
    if waiting := sum(row.lacks_time and not row.handed_in for row in rows):
        yield (
            f'Totals are not final: for {counted(waiting, "submission")} the platform says only "late", and '
            f"the late rule needs the time. Copy it from the platform into [handed_in] in {NAME}."
        )
    if unknown := sum(row.late is None for row in rows):
        yield (
            f"Counted {counted(unknown, 'submission')} as on time, as no time came with them. "
            f"Moodle's are in its grading worksheet. Give any other under [handed_in] in {NAME}."
        )
