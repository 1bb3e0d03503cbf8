"""One row for each student and assignment, and the arithmetic of its scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.grading.intake.collecting import WorkStatus
from bdlearn.grading.intake.roster import Student
from bdlearn.support.tabular import inert, table_text

TOTAL = "total"  # in place of an exercise's id, a mark for the whole assignment


class AnswerSummary(NamedTuple):
    """What a row keeps of an answer. The code and the messages stay on disk until a page needs them."""

    status: str
    points: float
    mistake: str | None
    digest: str
    doubt: str = ""


@dataclass
class Row:
    student: Student
    sheet: Sheet | None  # None where a file cannot be read and several assignments are being graded
    status: WorkStatus
    late: bool | None = None
    file: str = ""
    result_key: str = ""
    file_digest: str = ""
    sender_ids: tuple[str, ...] = ()
    outcomes: dict[str, AnswerSummary] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for the instructor
    marks: dict[str, float] = field(default_factory=dict)  # given by a person
    comments: dict[str, str] = field(default_factory=dict)
    disputed: set[str] = field(default_factory=set)  # exercises whose mark cannot be used as it stands
    outdated: set[str] = field(default_factory=set)  # those whose mark was given for something else
    is_group_work: bool = False
    is_contested: bool = False  # whose.csv asks about this work, or about other work that may be theirs
    page: str = ""
    slot: str = ""  # the name by which the platform takes feedback back
    handed_in: str = ""  # when, as the platform writes it
    # From policy.toml:
    dropped: tuple[str, ...] = ()
    days_late: int = 0
    late_percent: float = 0
    lateness: str = ""  # for the student
    lacks_time: bool = False  # it may be late, and the late rule needs the instructor's word on when it came
    adjustment: float = 0
    adjustment_reason: str = ""

    @property
    def assignment(self) -> str:
        return self.sheet.id if self.sheet else ""

    @property
    def cards(self) -> list[Card]:
        """The exercises that count."""
        return [c for c in self.sheet.cards.values() if c.id not in self.dropped] if self.sheet else []

    def counts(self, exercise_id: str) -> bool:
        return exercise_id in self.outcomes and exercise_id not in self.dropped

    def awaits_a_person(self, exercise_id: str) -> bool:
        """Any attempt at a written answer does, even one that is not valid Python."""
        if not self.sheet or not self.counts(exercise_id):
            return False
        return self.sheet.cards[exercise_id].written and self.outcomes[exercise_id].status != "not attempted"

    def points(self, exercise_id: str) -> float | None:
        """None if there is nothing to score, or while a person has yet to."""
        if not self.counts(exercise_id):
            return None
        automatic = None if self.awaits_a_person(exercise_id) else self.outcomes[exercise_id].points
        return self.marks.get(exercise_id, automatic)

    def _sum(self, *, written: bool) -> float:
        return sum(self.points(card.id) or 0 for card in self.cards if card.written == written)

    @property
    def score(self) -> float | None:
        """Of the exercises that a program marks."""
        return self._sum(written=False) if self.status == "graded" else None

    @property
    def raw_total(self) -> float | None:
        """With the written answers that have been marked so far."""
        return None if (score := self.score) is None else score + self._sum(written=True)

    @property
    def late_penalty(self) -> float:
        if not self.late_percent:
            return 0
        return min(self.late_percent / 100 * (self.max_total or 0), self.raw_total or 0)

    @property
    def total(self) -> float | None:
        """A mark for the whole assignment is the last word: nothing is added to it or taken off."""
        if TOTAL in self.marks or (raw_total := self.raw_total) is None:
            return self.marks.get(TOTAL)
        return max(0, raw_total - self.late_penalty + self.adjustment)

    def is_in_doubt(self, exercise_id: str) -> bool:
        """It earned nothing but may be right, and the instructor has not yet given a mark."""
        is_settled = exercise_id in self.marks or TOTAL in self.marks or exercise_id in self.dropped
        return bool(self.outcomes[exercise_id].doubt) and not is_settled

    @property
    def points_in_doubt(self) -> float:
        in_doubt = [card for card in self.cards if card.id in self.outcomes and self.is_in_doubt(card.id)]
        return sum(card.points - self.outcomes[card.id].points for card in in_doubt)

    @property
    def unmarked(self) -> int:
        """How many marks a person has yet to give or confirm."""
        if TOTAL in self.marks:
            return int(TOTAL in self.outdated)
        waiting = {name for name in self.outcomes if self.points(name) is None or self.is_in_doubt(name)}
        return len((waiting | self.disputed | self.outdated).difference(self.dropped))

    @property
    def unsettled(self) -> int:
        """The total is final when this is 0."""
        return self.unmarked + (0 if TOTAL in self.marks else self.lacks_time + self.is_contested)

    @property
    def max_score(self) -> float | None:
        return sum(card.points for card in self.cards if not card.written) if self.sheet else None

    @property
    def max_total(self) -> float | None:
        return sum(card.points for card in self.cards) if self.sheet else None


def figure(points: float | None) -> str:
    return "" if points is None else f"{points:.4f}".rstrip("0").rstrip(".")


def sheets_of(rows: Sequence[Row]) -> list[Sheet]:
    found = {row.assignment: row.sheet for row in rows if row.sheet}
    return [found[name] for name in sorted(found)]


def gradebook_csv(rows: Sequence[Row]) -> bytes:
    cards = {card.id: card for sheet in sheets_of(rows) for card in sheet.cards.values()}
    exercises = sorted(cards, key=lambda exercise_id: cards[exercise_id].written)
    header = ["student", "assignment", "status", "score", "max_score", "late", "name", *exercises]
    header += ["total", "max_total", "unmarked", "in_doubt", "needs_a_look", "file", "feedback"]
    lines = [[*header, "raw_total", "late_penalty", "adjustment", "handed_in"]]
    for row in rows:
        late = {True: "yes", False: "no", None: ""}[row.late]
        waiting = ["", ""] if row.total is None else [str(row.unsettled), figure(row.points_in_doubt)]
        by_policy = row.raw_total is not None and TOTAL not in row.marks
        changes = [figure(row.late_penalty), figure(row.adjustment)] if by_policy else ["", ""]
        lines.append(
            [row.student.id, row.assignment, row.status, figure(row.score), figure(row.max_score), late]
            + [row.student.name, *(figure(row.points(exercise_id)) for exercise_id in exercises)]
            + [figure(row.total), figure(row.max_total), *waiting, " ".join(row.flags), row.file, row.page]
            + [figure(row.raw_total), *changes, row.handed_in]
        )
    text = table_text([inert(cell) for cell in line] for line in lines)
    # Excel needs a byte-order mark to show `Noé`. Scripts trip on one, so plain ASCII goes without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")
