"""Decide what to run of a notebook. Each rule here is a row of "Which answer counts" in docs/confinement.md."""

from dataclasses import dataclass, field

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.installing import RUN_FIRST
from bdlearn.grading.intake.submitted import StudentNotebook, squeezed
from bdlearn.grading.running.layout import TOP, Handout, Slot
from bdlearn.grading.running.names import read_by, set_by, tree_of
from bdlearn.grading.running.protocol import Step


@dataclass(eq=False)
class PlannedCell:
    cell: Cell
    number: int | None  # in the notebook, from 1; None for a cell put back from the handout
    place: int  # of this cell in the handout or, for a cell that the student added, of the one above
    is_added: bool
    runs: bool
    then_read: list[str] = field(default_factory=list)  # exercises whose variable is read after it

    @property
    def code(self) -> str:
        return self.cell.source if self.runs else ""

    @property
    def name(self) -> str:
        return f"Cell {self.number}" if self.number else "A cell from the handout"


class Plan:
    def __init__(self, notebook: StudentNotebook, handout: Handout) -> None:
        self.notebook, self.handout = notebook, handout
        self.cells = self._placed_cells()
        self._run_code_saved_as_text()
        self._put_back_deleted_cells()
        self.answers = {slot.id: self._answer_cells(slot) for slot in handout.slots}
        for slot in handout.slots:
            self._pass_over_unfilled_copies(slot)
            self._read_where_the_check_would_sit(slot)

    @property
    def steps(self) -> list[Step]:
        return [
            Step(source=each.code, sets=sorted(set_by(each.code)), read=each.then_read) for each in self.cells
        ]

    @property
    def opening_step(self) -> int | None:
        """Where the handout's opening starts, if the notebook runs just that, after at most its install cell."""
        running = [(step, each) for step, each in enumerate(self.cells) if each.code]
        if running and (first := running[0][1]).number and first.code.startswith(RUN_FIRST):
            running = running[1:] if self.notebook.is_as_handed_out(first.number) else []
        is_same = [each.code for _, each in running[: len(self.handout.opening)]] == self.handout.opening
        return running[0][0] if running and is_same else None

    def setters(self, variable: str) -> list[PlannedCell]:
        """The student's own cells that set a variable."""
        return [
            each
            for each in self.cells
            if variable in each.code
            and squeezed(each.code) not in self.handout.texts
            and variable in set_by(each.code)
        ]

    def _placed_cells(self) -> list[PlannedCell]:
        cells, place = [], TOP
        for number, cell in enumerate(self.notebook.cells, start=1):
            if cell.source.strip() and not (cell.is_checker and "Exercise(" in cell.source):
                own_place = self.handout.place_of(cell)
                place = place if own_place is None else own_place
                cells.append(PlannedCell(cell, number, place, own_place is None, runs=cell.type == "code"))
        return cells

    def _never_set(self, names: set[str]) -> set[str]:
        return names.difference(*(set_by(each.code) for each in self.cells))

    def _run_code_saved_as_text(self) -> None:
        """If it sets an answer or one of the handout's names, which no code cell sets."""
        variables = {slot.variable for slot in self.handout.slots}
        missing = self._never_set(variables.union(*map(set_by, self.handout.given.values())))
        for each in self.cells:
            if missing and not each.runs and tree_of(each.cell.source):
                each.runs = bool(missing & set_by(each.cell.source))

    def _put_back_deleted_cells(self) -> None:
        """If the notebook uses a name that only the handout's copy sets."""
        variables = {slot.variable for slot in self.handout.slots}
        missing = self._never_set(set().union(*map(set_by, self.handout.given.values())) - variables)
        if not missing:
            return
        used = set[str]().union(*(read_by(each.code) for each in self.cells))
        for place, source in reversed(self.handout.given.items()):
            if set_by(source) & missing & used:
                used |= read_by(source)
                above = [each for each in self.cells if not each.is_added and each.place < place]
                restored = PlannedCell(Cell("code", source), None, place, is_added=False, runs=True)
                self.cells.insert(self.cells.index(above[-1]) + 1 if above else 0, restored)

    def _answer_cells(self, slot: Slot) -> list[PlannedCell]:
        """The student's cells that set the variable, in the exercise's own part if any does so there."""
        setters = self.setters(slot.variable)
        in_its_part = [
            each for each in setters if slot.previous_check <= self._place_above(each) < slot.check
        ]
        sharers = self.handout.sharing_a_variable(slot)
        if len(sharers) == 1:
            return in_its_part or setters
        only_order_tells = len(setters) == len(sharers) and len(set(map(self._place_above, setters))) == 1
        return [setters[sharers.index(slot)]] if only_order_tells else in_its_part

    def _pass_over_unfilled_copies(self, slot: Slot) -> None:
        """An unfilled copy of the answer cell would wipe out the filled one above it."""
        starter = squeezed(self.handout.cells[slot.answer].source)
        if self.answers[slot.id] and self.handout.texts[starter] == 1:
            for each in self._below(self.answers[slot.id][0]):
                if squeezed(each.code) == starter:
                    each.runs = False

    def _read_where_the_check_would_sit(self, slot: Slot) -> None:
        """This reading counts only if no check has found an answer by then."""
        is_shared = len(self.handout.sharing_a_variable(slot)) > 1
        if not self.answers[slot.id]:
            is_given = any(slot.variable in set_by(source) for source in self.handout.given.values())
            if self.cells and not is_shared and not is_given:
                self.cells[-1].then_read.append(slot.id)
            return
        last = self.answers[slot.id][-1]
        for each in self._below(last):
            leaves_the_exercise = not each.is_added and not slot.answer <= each.place <= slot.check
            answers_another = is_shared and slot.variable in set_by(each.code)
            if last.place == slot.check or leaves_the_exercise or answers_another:
                break
            last = each
        checks_below = [each for each in self._below(last) if each.place == slot.check and not each.is_added]
        [last, *checks_below][-1].then_read.append(slot.id)

    def _below(self, cell: PlannedCell) -> list[PlannedCell]:
        return self.cells[self.cells.index(cell) + 1 :]

    def _place_above(self, cell: PlannedCell) -> int:
        position = self.cells.index(cell)
        return self.cells[position - 1].place if position else TOP
