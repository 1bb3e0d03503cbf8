"""What the page shows and changes: a graded class, and marks.csv as it is on disk at that moment."""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bdlearn.grading.marking.showing import Reply, exercise_reply, work_reply
from bdlearn.grading.reports import graded, policy
from bdlearn.grading.reports.gradebook import Row, figure
from bdlearn.grading.reports.marks import CHANGED, Mark, flag_tick, read_mark, write_mark
from bdlearn.grading.reports.marks_file import NAME, Line, MarksFile, marks_lock
from bdlearn.grading.reports.marks_subject import Subject, subjects_of
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.ruling import apply_policies
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest
from bdlearn.support.tabular import number

MAX_COMMENT = 10_000  # characters
OPEN_IN_A_SPREADSHEET = (f"~${NAME}", f".~lock.{NAME}#")  # Excel's sign, and LibreOffice's


class Desk:
    """The page knows a row by a key that says nothing of its student, and a mark as `key/exercise`."""

    def __init__(self, output: Output, salt: str) -> None:
        self.output, self._salt, self._lock = output, salt, threading.Lock()
        self._graded_at: list[tuple[int, int]] = []
        self._marks: MarksFile | None = None
        self._refresh()

    def _refresh(self) -> MarksFile:
        sources = (self.output.state / graded.NAME, self.output.root / policy.NAME)
        graded_at = [(path.stat().st_mtime_ns, path.stat().st_size) for path in sources if path.exists()]
        if not graded_at or graded_at != self._graded_at:
            kept = graded.GradedClass.load(self.output)
            list(apply_policies(policy.read_policies(self.output.root), kept.rows, kept.expected))
            self._rows = {self._secret(row.student.id, row.assignment): row for row in kept.rows}
            self._store, self._graded_at, self._marks = ResultStore(self.output), graded_at, None
        if not (self.output.root / NAME).exists():
            raise BdlearnError(
                f"{self.output.root / NAME} has gone. Put it back from {self.output.state / 'earlier-marks'}, "
                "or run `bdlearn grade` again to start with no marks."
            )
        if not (self._marks and self._marks.is_current()):
            self._marks = MarksFile(self.output)
            keys = {id(row): key for key, row in self._rows.items()}
            self._lines: dict[tuple[str, str], list[Line]] = defaultdict(list)
            for line, subject in subjects_of(self._marks.lines, list(self._rows.values()), self._store):
                if subject:
                    self._lines[keys[id(subject.row)], subject.exercise_id].append(line)
        return self._marks

    @contextmanager
    def _current(self) -> Iterator[MarksFile]:
        with self._lock:
            yield self._refresh()

    def _secret(self, *parts: str) -> str:
        return digest(json.dumps([self._salt, *parts]).encode())

    def _revision(self, file: MarksFile) -> str:
        return f"{digest(file.content)} {self._graded_at}"

    def revision(self) -> str:
        with self._current() as file:
            return self._revision(file)

    def state(self, known: str, hide: bool) -> Reply:
        """Everything but the answers, unless the page has it already."""
        with self._current() as file:
            reply: Reply = {
                "revision": self._revision(file),
                "spreadsheet": any((self.output.root / name).exists() for name in OPEN_IN_A_SPREADSHEET),
            }
            if known == reply["revision"]:
                return reply
            rows = sorted(self._rows.items()) if hide else self._rows.items()
            one_each = {row.assignment: row for row in self._rows.values()}
            return reply | {
                "rows": [self._row(key, row, hide) for key, row in rows],
                "exercises": [
                    exercise_reply(row.sheet, card, self._store)
                    for row in one_each.values()
                    if row.sheet
                    for card in row.cards
                ],
                "marks": {"/".join(at): self._mark(*at) for at in sorted(self._lines)},
            }

    def _row(self, key: str, row: Row, hide: bool) -> Reply:
        names = dict.fromkeys(name for name in (row.student.name, row.student.id) if name)
        return {
            "key": key,
            "who": "" if hide else " · ".join(names),
            "sheet": row.assignment,
            "work": self._secret(row.result_key),
            "most": row.max_total,
            "graded": bool(row.outcomes),
            "waits": [name for name in row.outcomes if row.awaits_a_person(name) or row.is_in_doubt(name)],
            "flags": [flag_tick(row, flag) for flag in row.flags],
        }

    def _mark(self, key: str, exercise_id: str) -> Reply:
        subject = Subject(self._rows[key], exercise_id, self._store)
        mark, note = read_mark(self._lines[key, exercise_id], subject)
        return vars(mark) | {"problem": "changed" if note == CHANGED else note}

    def _find(self, key: str) -> Row:
        if key not in self._rows:
            raise BdlearnError("The latest grading run does not include this submission.")
        return self._rows[key]

    def work(self, key: str, hide: bool) -> Reply:
        with self._current():
            row, everyone = self._find(key), list(self._rows.values())
        # A group's notebook, or a copied one, can carry the name of anyone who handed it in.
        same_file = [other for other in everyone if row.file_digest and other.file_digest == row.file_digest]
        authors = same_file or [row]
        return work_reply(row, self._store, authors if hide else [])

    def give(self, key: str, exercise_id: str, mark: Mark, *, seen: Mark, work: str, confirm: bool) -> Reply:
        """Save the mark, unless what it replaces is not the mark and the work that the page had seen."""
        with marks_lock(self.output), self._current() as file:
            try:
                subject = Subject(self._find(key), exercise_id, self._store)
                mark = _checked(mark, subject)
            except BdlearnError as error:
                return {"refused": str(error)}
            lines, before = self._lines[key, exercise_id], self._revision(file)
            in_file, _ = read_mark(lines, subject)
            if work != self._secret(subject.row.result_key):
                return {"conflict": "work", "mark": self._mark(key, exercise_id)}
            if in_file not in (seen, mark):
                return {"conflict": "mark", "mark": self._mark(key, exercise_id)}
            self._marks = None  # until it is saved, what is in memory is not the file
            if not lines:
                lines.append(file.add_line())
            for line in lines:
                write_mark(file, line, subject, mark, confirm=confirm)
            file.save(from_page=True)
            self._marks = file
            return {"mark": self._mark(key, exercise_id), "from": before, "to": self._revision(file)}


def _checked(mark: Mark, subject: Subject) -> Mark:
    if not subject.can_be_marked:
        raise BdlearnError("The latest grading run has no such exercise for this student.")
    points, most = number(mark.points), subject.most_points
    if mark.points.strip() and points is None:
        raise BdlearnError("Write the points as a plain number, such as 2 or 1.5.")
    if points is not None and not 0 <= points <= (points if most is None else most):
        raise BdlearnError(f"The points must be between 0 and {figure(most) or 'the maximum'}.")
    if len(mark.comment) > MAX_COMMENT:
        raise BdlearnError(f"A comment can have up to {MAX_COMMENT:,} characters.")
    comment = re.sub(r"[\0-\x08\x0b-\x1f]", "", mark.comment)  # one NUL would make the file unreadable
    return replace(mark, points=figure(points), comment=comment.strip())
