"""A solutions notebook: the one place where its exercises are written.

What can be read without running anything (hints, points, topics) is on a `Card`.
"""

import ast
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bdlearn.checking.sheets.cells import Cell, called
from bdlearn.checking.sheets.files import files_in, working_in
from bdlearn.checking.sheets.seeding import hidden_seed
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError
from bdlearn.support.notebooks import read_cells

if TYPE_CHECKING:
    from bdlearn.checking.exercise import Exercise

STUDENT_ID = "STUDENT_ID"  # the variable that per-student numbers derive from
LITERAL_FIELDS = ("topics", "hints", "explanation", "points")


@dataclass(frozen=True)
class Card:
    id: str
    variable: str  # the name that holds the learner's answer
    written: bool  # marked by a person
    mistakes: int
    answer_cell: int
    check_cell: int
    checker_cell: int
    topics: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    explanation: str = ""
    points: float = 1


@dataclass(frozen=True)
class Sheet:
    id: str
    cells: tuple[Cell, ...]
    folder: Path | None = None  # where its data and helper files lie
    earlier_given: tuple[tuple[str, ...], ...] = ()  # the given code of each earlier handout, line by line

    @classmethod
    def read(cls, path: Path) -> "Sheet":
        try:
            stored = read_cells(path.read_bytes())
        except BdlearnError as error:
            raise BdlearnError(f"{path} is not a readable notebook: {error}") from None
        cells = tuple(Cell(cell.type, cell.source, cell.attachments) for cell in stored)
        return cls(path.stem, cells, path.parent.resolve())

    @cached_property
    def built_in(self) -> bool:
        return bool(self.folder and self.folder.is_relative_to(course.ROOT / "solutions"))

    @cached_property
    def files(self) -> list[str]:
        return files_in(self.folder) if self.folder and not self.built_in else []

    def at_home(self) -> AbstractContextManager[None]:
        """Run the sheet's own code inside this, so that it finds its files."""
        return working_in(self.folder, self.files) if self.folder and self.files else nullcontext()

    @cached_property
    def hidden_seed(self) -> int:
        return hidden_seed(self.cells)

    @cached_property
    def cards(self) -> dict[str, Card]:
        try:
            found = [
                self._card(index, call)
                for index, cell in enumerate(self.cells)
                for call in cell.calls("Exercise")
            ]
        except SyntaxError as error:
            raise BdlearnError(f"{self.id} has a syntax error: {error.msg}, in `{error.text}`") from None
        ids = [card.id for card in found]
        if repeated := {name for name in ids if ids.count(name) > 1}:
            raise BdlearnError(f"{self.id} defines {', '.join(sorted(repeated))} more than once.")
        return dict(zip(ids, found, strict=True))

    def _card(self, checker_cell: int, call: ast.Call) -> Card:
        cell = self.cells[checker_cell]
        try:
            exercise_id = ast.literal_eval(call.args[0])
            fields = {k.arg: ast.literal_eval(k.value) for k in call.keywords if k.arg in LITERAL_FIELDS}
        except (ValueError, IndexError):
            raise BdlearnError(
                f"{self.id}, cell {checker_cell + 1}: write an exercise's id, topics, hints, explanation and "
                "points as plain literals, with the id first."
            ) from None
        if not cell.is_checker or len(cell.calls("Exercise")) > 1:
            raise BdlearnError(f"{exercise_id} needs a cell of its own whose first line is `# CHECKER`.")
        check_cell, variable = self._check_of(exercise_id, checker_cell)
        answers = [
            i for i in range(check_cell + 1) if self.cells[i].is_answer and variable in self.cells[i].binds
        ]
        if not answers:
            raise BdlearnError(
                f"{exercise_id}: no cell above its check sets `{variable}` and marks a SOLUTION."
            )
        kinds = [
            node for node in [*call.args, *(k.value for k in call.keywords)] if isinstance(node, ast.Call)
        ]
        return Card(
            exercise_id,
            variable,
            written=any(called(kind) == "Written" for kind in kinds),
            mistakes=len(cell.calls("mistake")),
            answer_cell=answers[-1],
            check_cell=check_cell,
            checker_cell=checker_cell,
            **{name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()},  # type: ignore[arg-type,misc]
        )

    def _check_of(self, exercise_id: str, checker_cell: int) -> tuple[int, str]:
        for index in reversed(range(checker_cell)):
            if exercise_id in self.cells[index].source:
                for call in self.cells[index].calls("check"):
                    match call.args:
                        case [ast.Constant(value=named), ast.Name(id=variable)] if named == exercise_id:
                            return index, variable
        raise BdlearnError(
            f'{exercise_id} needs a cell `check("{exercise_id}", name)` above its CHECKER cell.'
        )

    def cells_needed(self, exercise_id: str) -> list[int]:
        """The exercise's own cells and every earlier one that they draw on, in order."""
        card = self.cards[exercise_id]
        return self.cells_behind({card.answer_cell, card.checker_cell})

    def cells_behind(self, targets: set[int]) -> list[int]:
        needed: list[int] = []
        wanted: set[str] = set()
        for index in reversed(range(max(targets) + 1)):
            cell = self.cells[index]
            if index in targets or wanted & (cell.binds | cell.alters):
                needed.append(index)
                wanted = (wanted - cell.binds) | cell.uses
        return needed[::-1]

    def is_personal(self, exercise_id: str) -> bool:
        """Whether the right answer differs from student to student."""
        return any(STUDENT_ID in self.cells[index].binds for index in self.cells_needed(exercise_id))

    def load(self, exercise_id: str, student: str | None = None) -> "Exercise":
        """Run the exercise's cells afresh, as `student` if its numbers are personal."""
        from bdlearn.checking.sheets.loading import load  # it needs pandas, and reading a card does not

        return load(self, exercise_id, student)
