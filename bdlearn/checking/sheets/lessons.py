"""Write the generated cells into the lessons: the install cell, and the checked steps of solutions/steps/."""

import builtins
from ast import Import, ImportFrom
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bdlearn.checking.mutating.hunting import Hunt
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import COLLAPSED, cell_id, handout_by_position
from bdlearn.checking.sheets.installing import install_address, install_cell
from bdlearn.checking.sheets.proving import prove
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole

INSTALL_TAG = "install"
STEP_TAG = "step:"  # followed by the step's id


def build_lessons(root: Path, only: Sequence[str] = ()) -> None:
    """Prove the steps of the lessons whose names start with one of `only`, or all, and bring each up to date."""
    for path in sorted((root / "notebooks").glob("*.ipynb")):
        if only and not path.stem.startswith(tuple(only)):
            continue
        steps = steps_of(path)
        hunt = Hunt(steps)
        if problems := prove(steps, then=hunt.through):
            raise BdlearnError("\n- ".join([f"The steps of {path.stem} have problems:", *problems]))
        stored = nbformat.read(path, as_version=4)
        fresh = with_generated_cells(stored, steps, install_address(root))
        if fresh != stored:
            write_whole(path, f"{nbformat.writes(fresh)}\n".encode())
            print(f"{path.stem}: lesson updated")
        if steps.cards:
            print(f"{path.stem}: {len(steps.cards)} steps proved\n{hunt.findings}")


def steps_of(lesson: Path) -> Sheet:
    source = lesson.parents[1] / "solutions" / "steps" / lesson.name
    return Sheet.read(source) if source.exists() else Sheet(lesson.stem, ())


def with_generated_cells(lesson: NotebookNode, steps: Sheet, address: str) -> NotebookNode:
    """The lesson as the build would leave it. A cell whose text is unchanged keeps its outputs."""
    if problems := list(_problems(lesson.cells, steps)):
        raise BdlearnError("\n- ".join([f"The steps of {steps.id} do not fit its lesson:", *problems]))
    handout = handout_by_position(steps)
    cells: list[NotebookNode] = []
    placed = set()
    for stored in lesson.cells:
        step = _step_id(stored)
        if not step and INSTALL_TAG not in _tags(stored):
            cells.append(stored)
        elif step and step not in placed:
            placed.add(step)
            cells += [_stored(handout[index], STEP_TAG + step, lesson) for index in _span(steps, step)]
    code = [index for index, stored in enumerate(cells) if stored.cell_type == "code"]
    if code:
        install = _stored(install_cell(address), INSTALL_TAG, lesson)
        cells.insert(code[0], nbformat.from_dict(install | {"metadata": install.metadata | COLLAPSED}))
    return nbformat.from_dict(lesson | {"cells": cells})


def _span(steps: Sheet, step: str) -> range:
    """A step runs from its prompt, the last Markdown cell above its answer, to its check."""
    card = steps.cards[step]
    start = max(
        (other.checker_cell for other in steps.cards.values() if other.checker_cell < card.answer_cell),
        default=0,
    )
    prompts = [index for index in range(start, card.answer_cell) if steps.cells[index].type == "markdown"]
    if not prompts:
        raise BdlearnError(f"{step} needs a Markdown cell of its own above its answer, as its prompt.")
    return range(prompts[-1], card.check_cell + 1)


def _stored(cell: Cell, tag: str, lesson: NotebookNode) -> NotebookNode:
    for stored in lesson.cells:
        if tag in _tags(stored) and _cell(stored) == cell:
            return stored
    new = nbformat.v4.new_code_cell if cell.type == "code" else nbformat.v4.new_markdown_cell
    return new(cell.source, id=cell_id(tag, cell.source), metadata={"tags": [tag]})


def _problems(cells: list[NotebookNode], steps: Sheet) -> Iterator[str]:
    """A step must stand alone, so that no answer to it, and no order of running it, can change the lesson."""
    places = [_step_id(stored) for stored in cells]
    for step in sorted(set(places) - {"", *steps.cards}):
        yield f"a cell is tagged {STEP_TAG}{step}, but solutions/steps/ has no such step"
    own = {index: _cell(stored) for index, stored in enumerate(cells) if not places[index]}
    taken = {name for cell in own.values() for name in cell.binds - _imports(cell)}
    for step in steps.cards:
        if step not in places:
            yield f"{step}: tag a cell of the lesson {STEP_TAG}{step}, to say where it goes"
            continue
        whole = Cell("code", "\n".join(steps.cells[index].python for index in _span(steps, step)))
        variables = whole.binds - _imports(whole)
        imported = {
            name for index, cell in own.items() if index < places.index(step) for name in _imports(cell)
        }
        if shared := variables & (taken | imported):
            yield f"{step}: the lesson or another step also sets {', '.join(sorted(shared))}. Choose other names"
        if lacking := (whole.uses | {"check", "hint", "solution"}) - imported - set(dir(builtins)):
            yield f"{step}: needs {', '.join(sorted(lacking))}. Set it in the step, or import it in the lesson above"
        taken |= variables


def _imports(cell: Cell) -> set[str]:
    statements = [node for node in cell.tree.body if isinstance(node, Import | ImportFrom)]
    return {alias.asname or alias.name.partition(".")[0] for node in statements for alias in node.names}


def _cell(stored: NotebookNode) -> Cell:
    return Cell(stored.cell_type, stored.source)


def _tags(stored: NotebookNode) -> list[str]:
    return stored.metadata.get("tags", [])


def _step_id(stored: NotebookNode) -> str:
    return next((tag.removeprefix(STEP_TAG) for tag in _tags(stored) if tag.startswith(STEP_TAG)), "")
