"""What a line of marks.csv is about: one exercise, or the total, of one student."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bdlearn.grading.intake.roster import loose_id
from bdlearn.grading.reports.gradebook import TOTAL, Row, figure
from bdlearn.grading.reports.marks_file import FORMAT, Line
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.scoring.writing import PICTURE
from bdlearn.support.files import digest

ANSWER_SHOWN = 2000  # characters; marking.html has all of it
IN_DOUBT = "Type its points, or 0 to confirm that it earns none."


@dataclass(frozen=True)
class Subject:
    row: Row
    exercise_id: str  # or TOTAL
    store: ResultStore

    @property
    def is_total(self) -> bool:
        return self.exercise_id == TOTAL

    @property
    def can_be_marked(self) -> bool:
        """An exercise needs a graded notebook. A total does not."""
        return self.is_total or self.exercise_id in self.row.outcomes

    @property
    def most_points(self) -> float | None:
        if self.is_total or not self.row.sheet:
            return self.row.max_total
        return self.row.sheet.cards[self.exercise_id].points

    @property
    def _doubt(self) -> str:
        outcome = self.row.outcomes.get(self.exercise_id)
        return outcome.doubt if outcome else ""

    @property
    def doubt_note(self) -> str:
        return _one_line(f"In doubt. {self._doubt} ({IN_DOUBT})") if self._doubt else ""

    def _rubric(self) -> list[str]:
        sheet = self.row.sheet
        if self.is_total or not sheet or not sheet.cards[self.exercise_id].written:
            return []
        return self.store.rubric(sheet, self.exercise_id)

    def stamp(self) -> str:
        """Stands for what a mark was given for. The letter in front keeps a spreadsheet from reading a number."""
        answers = [
            (outcome.digest, figure(outcome.points))
            for name, outcome in self.row.outcomes.items()
            if self.is_total or name == self.exercise_id
        ]
        facts = json.dumps([answers, figure(self.most_points), self._rubric()])
        return "x" + digest(facts.encode())[:10]

    def _excerpt(self) -> str:
        """The start of an answer that a person has to read."""
        if not (self.row.awaits_a_person(self.exercise_id) or self._doubt):
            return ""
        answer = self.store.answer(self.row.result_key, self.exercise_id)
        prose = f"{answer.text} {PICTURE.sub('(picture)', answer.markdown)}".strip()
        text = _one_line((prose or answer.code)[: ANSWER_SHOWN + 1])
        return f"{text[:ANSWER_SHOWN]}…" if len(text) > ANSWER_SHOWN else text

    def describe_on(self, line: Line) -> None:
        """Fill in bdlearn's own cells. The line is then about the answer as it is now."""
        row = self.row
        line["student"] = line["student"] if line["student"] in _ids(row) else row.student.id
        line["name"] = row.student.name or line["name"]
        line["assignment"] = row.assignment
        line["exercise"] = self.exercise_id
        line["out_of"] = figure(self.most_points)
        line["answer"] = self._excerpt() or line["answer"]
        line["marked_for"] = self.stamp()
        line["format"] = FORMAT


def subjects_of(
    lines: Sequence[Line], rows: Sequence[Row], store: ResultStore
) -> Iterator[tuple[Line, Subject | None]]:
    """Each line with its subject, or with None unless exactly one fits."""
    rows_by_id: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        for student_id in {loose_id(text) for text in _ids(row)}:
            rows_by_id[student_id].append(row)
    for line in lines:
        possible = [
            Subject(row, exercise_id, store)
            for row in rows_by_id[loose_id(line["student"])]
            if not line["assignment"] or loose_id(line["assignment"]) == loose_id(row.assignment)
            for exercise_id in (TOTAL, *(row.sheet.cards if row.sheet else ()))
            if exercise_id.casefold() == line["exercise"].casefold()
        ]
        yield line, _likeliest(line, possible)


def _likeliest(line: Line, possible: list[Subject]) -> Subject | None:
    student, stamp = line["student"], line["marked_for"].casefold()
    same_answer = [subject for subject in possible if subject.stamp() == stamp]
    # A line that bdlearn wrote spells the id exactly, so `007` is not taken for a classmate `7`.
    for likely in (
        [subject for subject in same_answer if student in _ids(subject.row)],
        [subject for subject in possible if student == subject.row.student.id],
        [subject for subject in possible if student in _ids(subject.row)],
        same_answer if stamp else possible,
    ):
        if len(likely) == 1:
            return likely[0]
    return None


def _ids(row: Row) -> tuple[str, ...]:
    """Marks given before a roster was used are under the id in the file's name."""
    return (row.student.id, *row.student.other_ids, *row.sender_ids)


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
