"""Read a notebook that a student handed in, and tell from its content which assignment it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

from bdlearn.checking.catalogue import built_in_sheets, built_in_steps
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import cell_id
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.checking.verdict import HEADINGS
from bdlearn.support.errors import BdlearnError
from bdlearn.support.notebooks import StoredCell, joined, read_cells

MAX_BYTES = 100_000_000
MAX_CELLS = 2_000
MAX_CODE = 5_000_000  # characters in all code cells together

CHECK_CALL = re.compile(r"""\bcheck\(\s*(?:exercise_id\s*=\s*)?["']([^"'\n]{1,200})["']""")
SAVED_VERDICT = re.compile(rf"({HEADINGS['passed'][0]}|{HEADINGS['recorded'][0]}) \(([^()\s]{{1,200}})\)")
OLD_SPELLING = re.compile(r"""\.(applymap\(|trapz\(|fillna\(method|resample\(["'][MQYAHT]["'])""")
DEFINITION = re.compile(r"^[ \t]*(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)


@dataclass(frozen=True)
class StudentNotebook:
    cells: tuple[Cell, ...]
    saved_passes: frozenset[str] = frozenset()  # exercises that the saved outputs call correct
    saved_answers: frozenset[str] = frozenset()  # these, and those that they call "to be marked"
    cell_ids: tuple[str, ...] = field(default=(), compare=False)
    from_colab: bool = field(default=False, compare=False)  # or from another place with its older libraries

    @cached_property
    def code_cells(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.type == "code"]

    def is_as_handed_out(self, number: int) -> bool:
        """A handout's ids are made from its text, so they vouch for a cell of any edition. `number` is from 1."""
        claimed, source = self.cell_ids[number - 1 : number], self.cells[number - 1].source
        is_short = len(source) < 100_000  # a pasted picture is not worth hashing again and again
        if not is_short or not any(claimed):
            return False
        return any(cell_id(position, source) in claimed for position in range(number + 20))

    def may_have_passed_on_colab(self, exercise_id: str) -> bool:
        """A saved check that failed, or nothing to suggest older libraries, says no."""
        is_unrefuted = exercise_id in self.saved_answers or not self.saved_answers
        return exercise_id in self.saved_passes or (self.from_colab and is_unrefuted)

    @property
    def loads_checks(self) -> bool:
        """Whether it has the first cell of a private course's handout."""
        return any("load_checks(" in code for code in self.code_cells)


def read_notebook(content: bytes) -> StudentNotebook:
    """Only the cells' types and sources are needed, so no metadata, id or kernel name can matter."""
    if len(content) > MAX_BYTES:
        raise BdlearnError(f"The notebook is too large: over {MAX_BYTES // 10**6} MB. Clear its outputs.")
    stored = read_cells(content)
    if len(stored) > MAX_CELLS:
        raise BdlearnError(f"The notebook is too large: it has more than {MAX_CELLS:,} cells.")
    verdicts = [found for cell in stored for found in _saved_verdicts(cell)]
    notebook = StudentNotebook(
        tuple(Cell(cell.type, cell.source, cell.attachments) for cell in stored),
        saved_passes=frozenset(name for heading, name in verdicts if heading == HEADINGS["passed"][0]),
        saved_answers=frozenset(name for _, name in verdicts),
        cell_ids=tuple(cell.id for cell in stored),
        from_colab=any(map(_shows_older_libraries, stored)),
    )
    if sum(map(len, notebook.code_cells)) > MAX_CODE:
        raise BdlearnError(f"The notebook is too large: it has more than {MAX_CODE:,} characters of code.")
    return notebook


def _shows_older_libraries(cell: StoredCell) -> bool:
    printed = (joined(output.get("text")) for output in cell.outputs if isinstance(output, dict))
    has_old_spelling = bool(OLD_SPELLING.search(cell.source))
    return cell.from_colab or has_old_spelling or any("FutureWarning" in text for text in printed)


def _saved_verdicts(cell: StoredCell) -> list[tuple[str, str]]:
    found = []
    for output in cell.outputs:
        match output:
            case {"data": {"text/plain": text}} | {"text": text}:
                found += SAVED_VERDICT.findall(joined(text))
    return found


def squeezed(source: str) -> str:
    """A cell's text without its spacing, which front ends change when they save."""
    return "".join(source.split())


def recognise(notebook: StudentNotebook, sheets: Sequence[Sheet]) -> Sheet | None:
    """The sheet whose checks and prompts the notebook holds or, failing those, whose answers it defines."""
    texts = {squeezed(cell.source) for cell in notebook.cells}
    checked = {name for code in notebook.code_cells for name in CHECK_CALL.findall(code)}

    def traces(sheet: Sheet) -> tuple[int, int, int]:
        ids, prompts, others = _traits(sheet)
        # Assignments may share exercises. Then the other cells decide, and then the fewest left out.
        return len(ids & checked) + len(prompts & texts), len(others & texts), -len(ids)

    if not sheets:
        return None
    best = max(sheets, key=traces)
    if traces(best)[0]:
        return None if _only_borrows_from(best, notebook, checked) else best
    if any(checked & _traits(steps)[0] for steps in built_in_steps()):
        return None  # a lesson, whatever names it shares with an assignment
    defined = {a or b for code in notebook.code_cells for a, b in DEFINITION.findall(code)}

    def answered(sheet: Sheet) -> tuple[bool, int, int]:
        variables = {card.variable for card in sheet.cards.values()}
        found, kept = len(variables & defined), traces(sheet)[1]
        # A name or two in common is chance, unless the handout's other cells are there too.
        return found + kept >= 3 and 3 * found >= 2 * len(variables) > 0, found, kept

    best = max(sheets, key=answered)
    return best if answered(best)[0] else None


def _only_borrows_from(sheet: Sheet, notebook: StudentNotebook, checked: set[str]) -> bool:
    """Whether this is a lesson or an instructor's own assignment, and not the built-in one it quotes."""
    ids, _, handout = _traits(sheet)
    prose = {squeezed(cell.source) for cell in notebook.cells if cell.type == "markdown"}
    demonstrates = len(checked) == 1 and len(prose) > 3 and not prose & handout
    mostly_others = len(ids & checked) < min(len(checked - ids), len(ids) / 2)
    foreign = notebook.loads_checks or mostly_others or demonstrates
    return foreign and any(sheet is other for other in built_in_sheets())


@lru_cache(maxsize=256)
def _traits(sheet: Sheet) -> tuple[set[str], set[str], set[str]]:
    """Exercise ids, prompts and all cells, found by pattern because parsing every sheet is slow."""
    ids = {name for cell in sheet.cells if cell.type == "code" for name in CHECK_CALL.findall(cell.source)}
    prompts = {
        squeezed(cell.source)
        for cell, below in pairwise(sheet.cells)
        if cell.type == "markdown" and below.is_answer and len(cell.source) > 30
    }
    return ids, prompts, {squeezed(cell.source) for cell in sheet.cells} - {""}
