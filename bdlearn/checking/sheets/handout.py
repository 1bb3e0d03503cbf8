"""Turn a solutions notebook into the notebook that learners fill in."""

import ast
import hashlib
import json
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from bdlearn.checking.sheets.cells import SOLUTION_MARK, Cell
from bdlearn.checking.sheets.files import files_for_students
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support.errors import BdlearnError

STAMP = "# The edition of its files: "
BLOCK = re.compile(
    r"^(?P<indent> *)#+\s*BEGIN SOLUTION.*\n(?P<body>(?s:.*?))^ *#+\s*END SOLUTION.*$",
    re.MULTILINE | re.IGNORECASE,
)
LINE_MARK = re.compile(r" *#+ *SOLUTION *$", re.MULTILINE | re.IGNORECASE)
NEAR_MARK = re.compile(r"#[^\n\"']*(SOLUTION|CHECKER).*")
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
COLLAPSED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in JupyterLab, and in Colab


def worked(source: str) -> str:
    """An answer cell without its markers."""
    return LINE_MARK.sub("", BLOCK.sub(lambda block: block["body"].rstrip("\n"), source))


def starter(source: str, variables: Iterable[str]) -> str:
    """An answer cell with `...` in place of the solution. `variables` are the names that checks read."""

    def blank(block: re.Match[str]) -> str:
        body = textwrap.dedent(block["body"])
        if re.search(r"^\s*return\b", body, re.MULTILINE) and block["indent"]:
            return block["indent"] + "return ..."
        names = [name for name in variables if name in Cell("code", body).binds]
        return "\n".join(block["indent"] + line for line in [f"{name} = ..." for name in names] or ["..."])

    result = _blank_marked_lines(BLOCK.sub(blank, source))
    if stray := SOLUTION_MARK.search(result):
        raise BdlearnError(
            f"`{stray[0].strip()}` has no partner, or marks no assignment or return, in:\n{source}"
        )
    return result


def _blank_marked_lines(source: str) -> str:
    lines = source.splitlines()
    statements = [n for n in ast.walk(Cell("code", source).tree) if isinstance(n, ast.Assign | ast.Return)]
    for node in sorted(statements, key=lambda node: -node.lineno):
        span = slice(node.lineno - 1, node.end_lineno)
        if any(LINE_MARK.search(line) for line in lines[span]):
            lines[span] = [" " * node.col_offset + _blanked(node)]
    return "\n".join(lines)


def _blanked(statement: ast.Assign | ast.Return) -> str:
    if isinstance(statement, ast.Return):
        return "return ..."
    target = statement.targets[0]
    names = [ast.unparse(name) for name in (target.elts if isinstance(target, ast.Tuple) else [target])]
    return f"{', '.join(names)} = {', '.join('...' for _ in names)}"


def handout_text(sheet: Sheet, setup: Cell) -> str:
    """The handout's file, with `setup` collapsed above its first code cell."""
    cells = handout_cells(sheet)
    cells.insert(next(index for index, cell in enumerate(cells) if cell.type == "code"), setup)
    return notebook_text(cells, collapsed=[setup])


def handout_cells(sheet: Sheet) -> list[Cell]:
    return list(handout_by_position(sheet).values())


def handout_by_position(sheet: Sheet) -> dict[int, Cell]:
    """Each cell of the handout, under the position of the sheet's cell that it comes from."""
    checks = {card.check_cell: card for card in sheet.cards.values()}
    cells = {}
    for index, cell in enumerate(sheet.cells):
        if cell.is_checker:
            continue
        if cell.type != "code" and re.search("BEGIN SOLUTION|^# CHECKER", cell.source):
            raise BdlearnError(f"{sheet.id}, cell {index + 1}: markers work in code cells only.")
        source = cell.source
        if cell.is_answer:
            variables = [card.variable for card in sheet.cards.values() if card.answer_cell == index]
            source = starter(source, variables)
        if cell.type == "code" and (stray := NEAR_MARK.search(source)):
            raise BdlearnError(
                f"{sheet.id}, cell {index + 1}: `{stray[0]}` would hide nothing. The markers are `# SOLUTION` "
                "at a line's end, `# BEGIN SOLUTION` with `# END SOLUTION`, and `# CHECKER` as a first line."
            )
        if index in checks and checks[index].hints:
            source += f'\n# Stuck? Run hint("{checks[index].id}")'
        cells[index] = replace(cell, source=source)
    return cells


def handout_files(sheet: Sheet) -> dict[str, bytes]:
    """The files beside the solutions notebook that travel with its handout."""
    if not (folder := sheet.folder) or not sheet.files:
        return {}
    kept = "\n".join(cell.source for cell in handout_cells(sheet))
    removed = "\n".join(cell.source for cell in sheet.cells if cell.is_checker)
    return {
        name: (folder / name).read_bytes() for name in files_for_students(folder, sheet.files, kept, removed)
    }


def files_stamp(files: Mapping[str, bytes]) -> str:
    """A line for the handout, by which the grader can tell that a file has been corrected since."""
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(files[name].replace(b"\r\n", b"\n"))
    return f"{STAMP}{digest.hexdigest()[:8]}" if files else ""


def cell_id(place: int | str, source: str) -> str:
    return hashlib.sha256(f"{place}{source}".encode()).hexdigest()[:8]


def notebook_text(cells: Iterable[Cell], collapsed: Iterable[Cell] = ()) -> str:
    """A notebook with no outputs. The same cells always give the same text."""
    stored: list[dict[str, Any]] = []
    for position, cell in enumerate(cells):
        entry: dict[str, Any] = {
            "cell_type": cell.type,
            "id": cell_id(position, cell.source),
            "metadata": COLLAPSED if cell in collapsed else {},
            "source": cell.source.splitlines(keepends=True),
        }
        # A picture that was pasted and then deleted stays in the file, and may show an answer.
        if shown := {name: data for name, data in cell.attachments.items() if name in unquote(cell.source)}:
            entry["attachments"] = shown
        stored.append(entry | {"execution_count": None, "outputs": []} if cell.type == "code" else entry)
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook = {"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
