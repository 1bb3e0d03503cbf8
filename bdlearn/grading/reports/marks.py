"""What the lines of marks.csv mean for the grades. bdlearn adds lines and notes, and never takes any away."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bdlearn.grading.reports.gradebook import Row, figure, sheets_of
from bdlearn.grading.reports.marks_file import NAME, TICKS, Line, MarksFile, marks_lock
from bdlearn.grading.reports.marks_subject import Subject, subjects_of
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.wording import counted
from bdlearn.support.files import digest
from bdlearn.support.tabular import number

CHANGED = "The answer or the exercise has changed since this mark, so it is not final. Clear marked_for to confirm it."
ABSENT = "Kept, but this run has no such student, assignment or exercise."
UNGRADED = "Kept, but there is no graded notebook for it. A row for the exercise `total` would count."


@dataclass(frozen=True)
class Mark:
    """What a person gives to one exercise, or to a total."""

    points: str = ""
    comment: str = ""
    ticks: str = ""  # with spaces between: `line1` and so on of a rubric or, for a total, from `flag_tick`


def flag_tick(row: Row, flag: str) -> str:
    """The tick which says that a person has looked into this flag. It holds while the work is the same."""
    return "seen-" + digest(json.dumps([row.file_digest, flag]).encode())[:6]


def apply_marks(output: Output, rows: Sequence[Row], store: ResultStore, *, write: bool = True) -> list[str]:
    """Put the marks on `rows`, and return those left over. With `write`, marks.csv gets its new rows and notes."""
    if not write:
        return _apply(MarksFile(output), rows, store)
    with marks_lock(output):
        file = MarksFile(output)
        left_over = _apply(file, rows, store)
        file.save()
    return left_over


def _apply(file: MarksFile, rows: Sequence[Row], store: ResultStore) -> list[str]:
    listed, left_over = set(), []
    for line, subject in subjects_of(file.lines, rows, store):
        if subject:
            listed.add((subject.row.student.id, subject.row.assignment, subject.exercise_id))
            _apply_line(line, subject)
        else:
            line["note"] = ABSENT
            if line["points"]:
                left_over.append(f"{line['student'] or 'no student'}, {line['exercise']}: {line['points']}")
    for sheet in sheets_of(rows):
        graded = [row for row in rows if row.sheet is sheet and row.outcomes]
        for card in sheet.cards.values():
            for row in graded:
                if row.is_in_doubt(card.id):
                    points = counted(card.points, "point")
                    row.flags.append(f"{card.id} is in doubt ({points}). {row.outcomes[card.id].doubt}")
                waits = row.awaits_a_person(card.id) or row.is_in_doubt(card.id)
                if waits and (row.student.id, sheet.id, card.id) not in listed:
                    _renew(file.add_line(), Subject(row, card.id, store))
    return left_over


def _renew(line: Line, subject: Subject) -> None:
    subject.describe_on(line)
    line["note"] = subject.doubt_note


def _is_settled(line: Line) -> bool:
    return bool(line["points"] and line["marked_for"])


def _apply_line(line: Line, subject: Subject) -> None:
    row, exercise_id = subject.row, subject.exercise_id
    if subject.can_be_marked and not _is_settled(line):
        subject.describe_on(line)
    if line["comment"]:
        row.comments[exercise_id] = line["comment"]
    if subject.is_total:
        ticks = line[TICKS].split()
        row.flags[:] = [flag for flag in row.flags if flag_tick(row, flag) not in ticks]
    note = _count(line, subject)
    if note and exercise_id not in row.dropped:
        row.flags.append(f"{NAME}, {exercise_id}: {note}")
    line["note"] = note or subject.doubt_note


def _count(line: Line, subject: Subject) -> str:
    """Put the line's points on the row, and return whatever is amiss with them."""
    row, exercise_id, most = subject.row, subject.exercise_id, subject.most_points
    points, stamp = number(line["points"]), line["marked_for"].casefold()
    if points is None:
        return ""
    if not subject.can_be_marked:
        return UNGRADED
    note = ""
    if points < 0 or (most is not None and round(points, 4) > round(most, 4)):
        note = f"{figure(points)} is not between 0 and {figure(most)}, so it does not count."
        row.disputed.add(exercise_id)
    elif row.marks.setdefault(exercise_id, points) != points:
        note = "Two rows give different marks, so neither counts. Delete one."
        row.disputed.add(exercise_id)
    elif stamp and stamp != subject.stamp():
        note = CHANGED
        row.outdated.add(exercise_id)
    if exercise_id in row.disputed:
        row.marks.pop(exercise_id, None)
    return note


def read_mark(lines: Sequence[Line], subject: Subject) -> tuple[Mark, str]:
    """The mark that these lines give, and whatever is amiss with it. The row is left as it is."""
    spare_row = replace(subject.row, marks={}, disputed=set(), outdated=set())
    note = ""
    for line in lines:
        note = _count(line, replace(subject, row=spare_row)) or note
    points = _joined(" or ", (figure(number(line["points"])) for line in lines))
    comment = _joined("\n", (line["comment"] for line in lines))
    ticks = _joined(" ", (line[TICKS] for line in lines)) if points or subject.is_total else ""
    return Mark(points, comment, ticks), note


def _joined(separator: str, texts: Iterable[str]) -> str:
    return separator.join(dict.fromkeys(text for text in texts if text))


def write_mark(file: MarksFile, line: Line, subject: Subject, mark: Mark, *, confirm: bool) -> None:
    """With `confirm`, the mark is for the answer as it is now."""
    file.write_points(line, mark.points)
    file.write_ticks(line, mark.ticks)
    line["comment"] = mark.comment
    if confirm or not _is_settled(line):
        _renew(line, subject)
