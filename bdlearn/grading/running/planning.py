"""Decide which cells of a submission to run, and where to look for an answer that no check finds."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import handout_cells
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.submitted import CHECK_CALL, DEFINITION, StudentNotebook, squeezed
from bdlearn.grading.running.protocol import Step, Warmth

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
Cells = list[tuple[int | None, Cell]]  # each with its position in the notebook


@dataclass(frozen=True)
class Slot:
    """Where an exercise stands in the handout."""

    id: str
    variable: str
    answer: int
    check: int


@dataclass(frozen=True)
class Handout:
    cells: Sequence[Cell]
    slots: Sequence[Slot]

    @classmethod
    def of(cls, sheet: Sheet) -> "Handout":
        kept = [index for index, cell in enumerate(sheet.cells) if not cell.is_checker]
        slots = [
            Slot(card.id, card.variable, kept.index(card.answer_cell), kept.index(card.check_cell))
            for card in sheet.cards.values()
        ]
        return cls(handout_cells(sheet), slots)

    @classmethod
    def bare(cls, variables: dict[str, str]) -> "Handout":
        """For when only the exercises are known: a blank and a check for each."""
        slots = [Slot(name, variables[name], 2 * n, 2 * n + 1) for n, name in enumerate(variables)]
        sources = [(f"{slot.variable} = ...", f'check("{slot.id}", {slot.variable})') for slot in slots]
        return cls([Cell("code", source) for pair in sources for source in pair], slots)

    @cached_property
    def texts(self) -> Counter[str]:
        return Counter(squeezed(cell.source) for cell in self.cells)

    @cached_property
    def positions(self) -> dict[str, int]:
        """The cells that are unique, and so show how far through the handout a notebook has come."""
        texts = [squeezed(cell.source) for cell in self.cells]
        return {text: position for position, text in enumerate(texts) if text and self.texts[text] == 1}

    @cached_property
    def given(self) -> dict[int, str]:
        """The code that the student need not touch."""
        answers = {slot.answer for slot in self.slots}
        return {
            n: cell.source for n, cell in enumerate(self.cells) if cell.type == "code" and n not in answers
        }

    @cached_property
    def warmth(self) -> Warmth:
        code = [cell for cell in self.cells if cell.type == "code"]
        nodes = [node for cell in code for node in ast.walk(cell.tree)]
        imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        loaders = [name for cell in code for name in re.findall(r"\b(load_\w+)\(\)", cell.source)]
        return Warmth(imports=list(dict.fromkeys(imports)), loaders=list(dict.fromkeys(loaders)))


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    answer_steps: dict[str, list[int]]  # for each exercise, the student's cells that answer it
    setting_steps: dict[str, list[int]]  # these, and any others of theirs that set the same variable
    revived: list[int]  # cells that were saved as text and hold needed code


@lru_cache(maxsize=512)
def _binds(source: str, strict: bool = False) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Cell("code", source).binds
    except UNPARSABLE:
        return set() if strict else {a or b for a, b in DEFINITION.findall(source)}


def _reads(source: str) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return {node.id for node in ast.walk(Cell("code", source).tree) if isinstance(node, ast.Name)}
    except UNPARSABLE:
        return set(re.findall(r"\w+", source))


def plan(notebook: StudentNotebook, handout: Handout) -> Plan:
    cells, revived = _code_to_run(notebook, handout)
    places = _places(cells, handout)
    answers = {slot.id: _answer_cells(slot, cells, places, handout) for slot in handout.slots}
    looks: dict[int, list[str]] = {}
    spare_starters = set()
    for slot in handout.slots:
        if (after := _where_to_look(slot, answers[slot.id], cells, places, handout)) is not None:
            looks.setdefault(after, []).append(slot.id)
        # An unfilled copy of the answer cell would wipe out the filled one above it.
        starter = squeezed(handout.cells[slot.answer].source)
        for n in range(min(answers[slot.id], default=len(cells)), len(cells)):
            if squeezed(cells[n][1].source) == starter and handout.texts[starter] == 1:
                spare_starters.add(n)
    steps: list[Step] = []
    step_of = {}
    for n, (position, cell) in enumerate(cells):
        if cell.type == "code" and n not in spare_starters:
            step_of[n] = len(steps)
            steps.append(Step(cell=position, source=cell.source))
        steps += [Step(cell=position, look=name) for name in looks.get(n, [])]

    def steps_of(found: list[int]) -> list[int]:
        return [step_of[n] for n in found if n in step_of]

    return Plan(
        steps,
        answer_steps={name: steps_of(found) for name, found in answers.items()},
        setting_steps={slot.id: steps_of(_setters(slot, cells, handout)) for slot in handout.slots},
        revived=revived,
    )


def _code_to_run(notebook: StudentNotebook, handout: Handout) -> tuple[Cells, list[int]]:
    """The notebook's cells, repaired where a name that the handout sets is no longer set anywhere."""
    cells: Cells = [
        (position, cell)
        for position, cell in enumerate(notebook.cells)
        if cell.source.strip() and not (cell.is_checker and "Exercise(" in cell.source)
    ]
    code = [cell.source for _, cell in cells if cell.type == "code"]
    missing = {slot.variable for slot in handout.slots}.union(*map(_binds, handout.given.values()))
    missing = missing.difference(*map(_binds, code))
    revived = []
    for n, (position, cell) in enumerate(cells):
        if cell.type != "code" and missing and missing & _binds(cell.source, strict=True):
            cells[n] = position, Cell("code", cell.source)
            code.append(cell.source)
            revived.append(position or 0)
    missing = missing.difference(*map(_binds, code)) - {slot.variable for slot in handout.slots}
    wanted = set[str]().union(*map(_reads, code)) if missing else set()
    for place, source in reversed(handout.given.items()):
        if _binds(source) & missing & wanted:
            wanted |= _reads(source)
            places = [-1, *_places(cells, handout)]
            earlier = [n for n in range(1, len(places)) if places[n - 1] != places[n] < place]
            cells.insert(max(earlier, default=0), (None, Cell("code", source)))
    return cells, revived


def _places(cells: Cells, handout: Handout) -> list[int]:
    """For each cell, the position in the handout of the nearest known cell or check at or above it."""
    checks = {slot.id: slot.check for slot in handout.slots}
    places = [-1]
    for _, cell in cells:
        checked = [checks[name] for name in CHECK_CALL.findall(cell.source) if name in checks]
        fallback = max(checked) if checked and cell.type == "code" else places[-1]
        places.append(handout.positions.get(squeezed(cell.source), fallback))
    return places[1:]


def _setters(slot: Slot, cells: Cells, handout: Handout) -> list[int]:
    """The student's own cells that set the exercise's variable."""
    return [
        n
        for n, (_, cell) in enumerate(cells)
        if cell.type == "code"
        and slot.variable in cell.source
        and squeezed(cell.source) not in handout.texts
        and slot.variable in _binds(cell.source)
    ]


def _answer_cells(slot: Slot, cells: Cells, places: list[int], handout: Handout) -> list[int]:
    own = _setters(slot, cells, handout)
    start = max((other.check for other in handout.slots if other.check < slot.answer), default=-1)
    above = [-1, *places]
    in_place = [n for n in own if start <= above[n] < slot.check]
    sharers = [other for other in handout.slots if other.variable == slot.variable]
    if len(sharers) == 1:
        return in_place or own
    if len(own) == len(sharers) and len({above[n] for n in own}) == 1:  # nothing but order tells them apart
        return [own[sharers.index(slot)]]
    return in_place


def _where_to_look(
    slot: Slot, answers: list[int], cells: Cells, places: list[int], handout: Handout
) -> int | None:
    """The cell after which to read the variable: where the check sits, or would have sat."""
    shared = sum(other.variable == slot.variable for other in handout.slots) > 1
    if not answers:
        given = any(slot.variable in _binds(source) for source in handout.given.values())
        return None if shared or given or not cells else len(cells) - 1
    end = answers[-1]
    while end + 1 < len(cells) and places[end] != slot.check:
        onward = places[end + 1] != places[end] and not slot.answer <= places[end + 1] <= slot.check
        if onward or (shared and slot.variable in _binds(cells[end + 1][1].source, strict=True)):
            break
        end += 1
    # A check further down gets its turn first.
    return max([end, *(n for n in range(end, len(cells)) if places[n] == slot.check != places[n - 1])])
