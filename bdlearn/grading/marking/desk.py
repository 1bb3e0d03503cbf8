"""What the page shows and changes: a graded class, and marks.csv as it is on disk at that moment."""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from bdlearn.checking.sheets.cells import SOLUTION_MARK
from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.grading.marking.hiding import without_anyone, without_own_name
from bdlearn.grading.reports import graded, marks, policy
from bdlearn.grading.reports.gradebook import TOTAL, Row, figure
from bdlearn.grading.reports.marks import Line, Mark, MarksFile, marks_lock, most_points, tick_names
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.ruling import apply_policies
from bdlearn.grading.reports.wording import prompt_of
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest
from bdlearn.support.markdown import markdown, typeset
from bdlearn.support.tabular import number

MAX_COMMENT = 10_000  # characters
OPEN_IN_A_SPREADSHEET = (f"~${marks.NAME}", f".~lock.{marks.NAME}#")  # Excel's sign, and LibreOffice's

Reply = dict[str, Any]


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
        if not (self.output.root / marks.NAME).exists():
            raise BdlearnError(
                f"{self.output.root / marks.NAME} has gone. Put it back from {self.output.state / 'earlier-marks'}, "
                "or run `bdlearn grade` again to start with no marks."
            )
        if not (self._marks and self._marks.is_current()):
            self._marks = MarksFile(self.output)
            keys = {id(row): key for key, row in self._rows.items()}
            self._lines: dict[tuple[str, str], list[Line]] = defaultdict(list)
            for line, found in self._marks.placed(list(self._rows.values()), self._store):
                if found:
                    self._lines[keys[id(found[0])], found[1]].append(line)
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
                    self._exercise(row.sheet, card)
                    for row in one_each.values()
                    if row.sheet
                    for card in row.cards
                ],
                "marks": {"/".join(at): self._mark(file, *at) for at in sorted(self._lines)},
            }

    def _row(self, key: str, row: Row, hide: bool) -> Reply:
        return {
            "key": key,
            "who": ""
            if hide
            else " · ".join(filter(None, dict.fromkeys([row.student.name, row.student.id]))),
            "sheet": row.assignment,
            "work": self._secret(row.result_key),
            "most": row.max_total,
            "graded": bool(row.outcomes),
            "waits": [name for name in row.outcomes if row.awaits_a_person(name) or row.is_in_doubt(name)],
            "flags": tick_names(row, TOTAL, self._store),
        }

    def _exercise(self, sheet: Sheet, card: Card) -> Reply:
        title, prompt = prompt_of(sheet, card)
        rubric = self._store.rubric(sheet, card.id) if card.written else []
        model = SOLUTION_MARK.sub("", sheet.cells[card.answer_cell].source).strip()
        quoted = card.written and re.fullmatch(r"""(?s)\w+ = r?("{3}|'{3}|"|')(.*)\1""", model)
        return {
            "id": card.id,
            "sheet": sheet.id,
            "title": title,
            "most": card.points,
            "written": card.written,
            "prompt": typeset(prompt),
            "model": " ".join(quoted[2].split()) if quoted else model,
            "rubric": [typeset(line) for line in rubric],
        }

    def _mark(self, file: MarksFile, key: str, exercise_id: str) -> Reply:
        lines = self._lines.get((key, exercise_id), [])
        mark, note = file.read(lines, self._rows[key], exercise_id, self._store)
        return vars(mark) | {"problem": "changed" if note == marks.CHANGED else note}

    def _find(self, key: str) -> Row:
        if key not in self._rows:
            raise BdlearnError("The latest grading run does not include this submission.")
        return self._rows[key]

    def work(self, key: str, hide: bool) -> Reply:
        """One student's answers, and the reasons to look at them."""
        with self._current():
            row, everyone = self._find(key), list(self._rows.values())
        result = self._store.load(row.result_key) if row.result_key else None

        def shown(text: str) -> str:
            return without_own_name(text, row) if hide else text

        flags, about_code = row.flags, result.flags if result else ()
        if hide:
            masked = zip(flags, without_anyone(flags, everyone), strict=True)
            flags = [flag if flag in about_code else safe for flag, safe in masked]
        answers = {
            answer.exercise_id: {
                "text": shown(answer.text).strip(),
                "html": typeset(shown(answer.markdown)),
                "code": "" if answer.text or answer.markdown else shown(answer.code).strip(),
                "doubt": shown(answer.doubt),
                "status": answer.verdict.status,
                "verdict": markdown(
                    shown(answer.verdict.summary) if answer.verdict.status == "failed" else ""
                ),
                "points": row.points(answer.exercise_id),
            }
            for answer in (result.answers if result else ())
        }
        notes = [shown(note) for note in (result.notes if result else ())]
        file = "" if hide else row.file
        return {"status": row.status, "file": file, "flags": flags, "notes": notes, "answers": answers}

    def give(self, key: str, exercise_id: str, mark: Mark, *, seen: Mark, work: str, confirm: bool) -> Reply:
        """Save the mark, unless what it replaces is not the mark and the work that the page had seen."""
        with marks_lock(self.output), self._current() as file:
            try:
                row = self._find(key)
                mark = _checked(mark, row, exercise_id)
            except BdlearnError as error:
                return {"refused": str(error)}
            lines, before = self._lines[key, exercise_id], self._revision(file)
            if work != self._secret(row.result_key):
                return {"conflict": "work", "mark": self._mark(file, key, exercise_id)}
            if file.read(lines, row, exercise_id, self._store)[0] not in (seen, mark):
                return {"conflict": "mark", "mark": self._mark(file, key, exercise_id)}
            self._marks = None  # until it is saved, what is in memory is not the file
            file.give(lines, row, exercise_id, self._store, mark, confirm=confirm)
            file.save(from_page=True)
            self._marks = file
            return {"mark": self._mark(file, key, exercise_id), "from": before, "to": self._revision(file)}


def _checked(mark: Mark, row: Row, exercise_id: str) -> Mark:
    if exercise_id != TOTAL and exercise_id not in row.outcomes:
        raise BdlearnError("The latest grading run has no such exercise for this student.")
    points, most = number(mark.points), most_points(row, exercise_id)
    if mark.points.strip() and points is None:
        raise BdlearnError("Write the points as a plain number, such as 2 or 1.5.")
    if points is not None and not 0 <= points <= (points if most is None else most):
        raise BdlearnError(f"The points must be between 0 and {figure(most) or 'the maximum'}.")
    if len(mark.comment) > MAX_COMMENT:
        raise BdlearnError(f"A comment can have up to {MAX_COMMENT:,} characters.")
    comment = re.sub(r"[\0-\x08\x0b-\x1f]", "", mark.comment)  # one NUL would make the file unreadable
    return replace(mark, points=figure(points), comment=comment.strip())
