"""whose.csv: where the instructor says whose a submission is. An answer is never changed or removed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bdlearn.grading.intake.clues import Register, described, in_order, listed
from bdlearn.grading.intake.platforms import Sender
from bdlearn.grading.intake.roster import Roster, Student, loose_id
from bdlearn.grading.intake.sources import NOTEBOOK_SUFFIX
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole
from bdlearn.support.tabular import Table, heading, inert, number, parse_table, table_text

NAME = "whose.csv"
COLUMNS = ("submission", "student", "could_be", "why")
NOBODY = "nobody"


class WhoseFile:
    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._table = Table(NAME, list(COLUMNS), {})
        if self._path.exists():
            self._table = parse_table(self._path.read_bytes(), NAME, set(map(heading, COLUMNS)).__contains__)
        if any(len(self._table.columns(name)) != 1 for name in COLUMNS[:2]):
            raise BdlearnError(f"{self._path} needs one column headed `submission` and one headed `student`.")
        self._header = self._table.header + [n for n in COLUMNS if self._table.column(heading(n)) is None]
        self._at = {name: [heading(cell) for cell in self._header].index(heading(name)) for name in COLUMNS}
        self._questions: dict[Sender, tuple[str, Sequence[Student]]] = {}
        self._unused: list[str] = []
        self.answers: dict[str, str] = {}
        for row, cells in self._table.rows.items():
            submission, student = self._get(cells, "submission"), self._get(cells, "student")
            if student and self.answers.setdefault(submission, student) != student:
                raise BdlearnError(
                    f"{self._path}, row {row} is a second answer for {submission}. Delete one."
                )

    def _get(self, cells: list[str], name: str) -> str:
        return unicodedata.normalize("NFC", cells[self._at[name]].strip().removeprefix("'"))

    def settle(self, senders: Sequence[Sender], roster: Roster | None) -> dict[Sender, tuple[Student, ...]]:
        """The students that the instructor gave each submission to."""
        exactly, loosely = defaultdict(list), defaultdict(list)
        for sender in senders:
            exactly[sender.label].append(sender)
            loosely[loose_id(sender.id)].append(sender)
        register = Register(roster.students) if roster else None
        settled = {}
        for submission, answer in self.answers.items():
            similar = loosely[loose_id(re.sub(r"(?i)(\.zip)?/?$", "", NOTEBOOK_SUFFIX.sub("", submission)))]
            found = exactly[submission] or (similar if len(similar) == 1 else [])
            if not found:
                self._unused.append(submission)
            for sender in found:
                settled[sender] = self._students(submission, answer, register)
        return settled

    def _students(self, submission: str, answer: str, register: Register | None) -> tuple[Student, ...]:
        if answer.casefold() == NOBODY:
            return ()
        if register is None:
            return tuple(Student(text) for text in re.split(r"\s*[;+]\s*", answer) if text)
        if len(whole := _called(answer, register)) == 1:  # an email address may hold a plus
            return tuple(whole)
        students: list[Student] = []
        for text in filter(None, re.split(r"\s*[;+]\s*", answer)):
            if len(found := _called(text, register)) != 1:
                problem = f"could be {listed(found)}" if found else "is not on the roster"
                raise BdlearnError(
                    f'{self._path} gives {submission} to "{text}", which {problem}. '
                    f"Write one id, several joined by +, or `{NOBODY}`."
                )
            students += found
        return in_order(students)

    def ask(self, sender: Sender, why: str, candidates: Sequence[Student]) -> None:
        self._questions[sender] = why, candidates

    def concerns(self) -> tuple[set[str], set[str]]:
        """The ids of the senders in the open questions, and of the students whose work theirs may be."""
        candidates = {student.id for _, students in self._questions.values() for student in students}
        return {sender.id for sender in self._questions}, candidates

    def save(self) -> None:
        """Keep every row that a person wrote in, and list the questions that are open now."""
        ours = {self._at[name] for name in COLUMNS if name != "student"}
        lines = [
            cells + [""] * (len(self._header) - len(cells))
            for cells in self._table.rows.values()
            if any(cell.strip() for at, cell in enumerate(cells) if at not in ours)
        ]
        by_label = {self._get(line, "submission"): line for line in lines}
        for sender, (why, candidates) in self._questions.items():
            if (line := by_label.get(sender.label)) is None:
                lines.append(line := [""] * len(self._header))
            # The apostrophe stops a spreadsheet from turning 007 into 7.
            shown = sender.label if number(sender.label) is None else f"'{sender.label}"
            line[self._at["submission"]] = shown
            line[self._at["could_be"]], line[self._at["why"]] = listed(candidates), why
        lines = [[inert(cell) for cell in line] for line in lines]
        if lines != list(self._table.rows.values()):
            text = table_text([*self._table.above, self._header, *lines], self._table.separator)
            write_whole(self._path, text.encode("utf-8-sig", errors="replace"))

    def remarks(self, roster: Roster | None) -> Iterator[str]:
        if self._unused:
            yield f"{NAME} has answers for what this run does not include: {', '.join(self._unused[:10])}."
        if not roster or not self._questions:
            return
        labels = [sender.label for sender in self._questions]
        more = f" and {len(labels) - 5} more" if len(labels) > 5 else ""
        yield f"Nobody has the grade for {', '.join(labels[:5])}{more} until you say whose it is in {NAME}."
        platforms = {sender.platform for sender in self._questions}
        if platforms - {""} and not roster.worksheet and not any(student.name for student in roster.students):
            yield (
                f"{roster.table.name} has no names, and the download does not have its ids. "
                "Export it again with the first and last names."
            )
        elif any(sender.id.startswith("anon_") for sender in self._questions):
            yield "Canvas hides who is who in an anonymous download. Download it again once names are shown."
        elif "Moodle" in platforms and not roster.worksheet:
            yield "Moodle's numbers are only in this assignment's grading worksheet. Pass that as --roster."
        elif "Moodle" in platforms and len(labels) > len(roster.students) / 2:
            yield f"Moodle numbers each assignment afresh. Is {roster.table.name} from another one?"


def _called(text: str, register: Register) -> frozenset[Student]:
    """By id, by name, or as `could_be` shows them."""
    shown = frozenset(s for s in register.with_id(text.partition(" (")[0]) if text in (s.id, described(s)))
    return shown or register.with_id(text) or register.with_name(text)
