"""Run a solutions notebook as far as one exercise.

Running only the cells that the exercise draws on is quick. But names cannot show every way in which one cell
affects another, so an instructor's notebook is run whole wherever the two would differ.
"""

import hashlib
import inspect
import pickle
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from bdlearn.checking.containment import quietly, repeatably
from bdlearn.checking.exercise import Exercise
from bdlearn.checking.sheets.examples import add_examples
from bdlearn.checking.sheets.sheet import STUDENT_ID, Card, Sheet
from bdlearn.support.errors import BdlearnError


class _Variables(dict[str, Any]):
    """A notebook's variables, in which setting STUDENT_ID gives the id of `student`, if there is one."""

    def __init__(self, student: str | None = None) -> None:
        super().__init__(__name__="__main__", display=print)
        self.student = student

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, self.student if name == STUDENT_ID and self.student is not None else value)


def load(sheet: Sheet, exercise_id: str, student: str | None = None) -> Exercise:
    """The exercise with its solution, as `student` would get it if its numbers are personal."""
    card = sheet.cards[exercise_id]
    with sheet.at_home():
        whole = not sheet.built_in and exercise_id in _changed_by_other_cells(sheet)
        names = _Variables(student)
        with repeatably():
            _run(sheet, card, range(card.answer_cell + 1), names, whole)
            solution, variables = names[card.variable], dict(names)
            _run(sheet, card, range(card.answer_cell + 1, card.checker_cell + 1), names, whole)
        for value in names.values():
            if isinstance(value, Exercise) and value.id == exercise_id:
                value.solution, value.variables = solution, names | variables
                add_examples(sheet, card, value)
                return value
    raise BdlearnError(f"{exercise_id}: keep the Exercise in a variable, as in `exercise = Exercise(...)`.")


def _run(sheet: Sheet, card: Card, positions: Iterable[int], names: _Variables, whole: bool) -> None:
    needed = sheet.cells_needed(card.id)
    for position in positions:
        cell = sheet.cells[position]
        if position in needed:
            try:
                with quietly():
                    exec(cell.code_with_prints if whole else cell.code, names)
            except BdlearnError:
                raise
            except Exception as error:
                raise BdlearnError(f"{sheet.id}, cell {position + 1}, fails: {error!r}") from error
        elif whole and cell.type == "code" and not cell.is_checker:
            with suppress(Exception), quietly():
                exec(cell.code_with_prints, names)
        elif cell.star_imports:
            exec(cell.star_imports, names)


@lru_cache(maxsize=16)
def _changed_by_other_cells(sheet: Sheet) -> set[str]:
    """The exercises whose variables come out otherwise when the whole notebook is run."""
    in_whole_run = {}
    names = _Variables()
    with repeatably():
        for position, cell in enumerate(sheet.cells):
            if cell.type == "code" and not cell.is_checker:
                with suppress(Exception), quietly():
                    exec(cell.code_with_prints, names)
            for card in sheet.cards.values():
                if card.answer_cell == position:
                    in_whole_run[card.id] = _fingerprints(sheet, card, names)
    changed = set()
    for card in sheet.cards.values():
        names = _Variables()
        with suppress(BdlearnError), repeatably():
            _run(sheet, card, range(card.answer_cell + 1), names, whole=False)
        if _fingerprints(sheet, card, names) != in_whole_run[card.id]:
            changed.add(card.id)
    return changed


def _fingerprints(sheet: Sheet, card: Card, names: _Variables) -> dict[str, object]:
    cells = [sheet.cells[position] for position in sheet.cells_needed(card.id)]
    used = {card.variable}.union(*(cell.uses for cell in cells))
    used -= {name for cell in cells if cell.is_checker for name in cell.binds - cell.uses} - {card.variable}
    return {name: _fingerprint(names[name]) for name in used & names.keys()}


def _fingerprint(value: Any) -> object:
    if inspect.ismodule(value) or inspect.isroutine(value) or inspect.isclass(value):
        return None
    try:
        return hashlib.sha256(pickle.dumps(value)).digest()
    except Exception:  # it cannot be shown to be the same, so it equals nothing
        return object()
