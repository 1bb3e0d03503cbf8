"""An instructor may correct the given code after handing it out. Work done on the earlier code stays right."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import cell_id, handout_by_position
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole
from bdlearn.support.notebooks import read_cells

RECORD = "handed-out.json"
NOT_GIVEN = re.compile(r"\s*(#|$|check\()|.*\.\.\.\s*$")  # a comment, a gap, a check or a blank


class GivenLine(NamedTuple):
    cell: int
    number: int
    text: str


def earlier_given(root: Path) -> dict[str, list[list[str]]]:
    """The given code of every handout that was built, by assignment. The latest is still in exercises/."""
    record = root / RECORD
    try:
        editions = json.loads(record.read_bytes())["given"] if record.exists() else {}
    except (ValueError, KeyError, TypeError):
        raise BdlearnError(f"{record} is damaged. Put back an earlier copy, or delete it.") from None
    for path in sorted(root.glob("exercises/*.ipynb")):
        with suppress(BdlearnError):
            stored = read_cells(path.read_bytes())
            # Answers that an author tried out in the handout are not given code.
            if all(cell.id == cell_id(position, cell.source) for position, cell in enumerate(stored)):
                lines = _given(Cell(cell.type, cell.source) for cell in stored)
                if lines not in editions.setdefault(path.stem, []):
                    editions[path.stem].append(lines)
    return editions


def record_handouts(root: Path) -> None:
    if editions := earlier_given(root):
        write_whole(root / RECORD, json.dumps({"format": 1, "given": editions}, indent=1).encode())


def _given(cells: Iterable[Cell]) -> list[str]:
    code = [cell.source for cell in cells if cell.type == "code" and "load_checks(" not in cell.source]
    return [line for source in code for line in source.split("\n") if not NOT_GIVEN.match(line)]


def _plain(line: str) -> str:
    """The line without the spacing, quotation marks and comment that a student's editor may change."""
    return "".join(line.partition(" #")[0].split()).replace("'", '"')


class Editions:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.given = []
        for position, handed_out in handout_by_position(sheet).items():
            kept = set(_given([handed_out]))
            lines = enumerate(sheet.cells[position].source.split("\n"))
            self.given += [GivenLine(position, number, text) for number, text in lines if text in kept]
        self.corrections = [
            found for earlier in sheet.earlier_given for found in self._changes_since(earlier)
        ]

    def _changes_since(self, earlier: tuple[str, ...]) -> Iterable[tuple[tuple[str, ...], int, int]]:
        """The earlier lines, and the span of today's given lines that took their place."""
        then, now = list(map(_plain, earlier)), [_plain(line.text) for line in self.given]
        for change, old_start, old_end, start, end in SequenceMatcher(None, then, now, False).get_opcodes():
            if change != "equal" and self.given:
                yield earlier[old_start:old_end], start, end

    def answered_in(self, code_cells: list[str]) -> Sheet:
        """The sheet with today's solutions, less those corrections that the notebook does not have."""
        if not self.corrections:
            return self.sheet
        theirs = {_plain(line) for source in code_cells for line in source.split("\n")}
        lines = [cell.source.split("\n") for cell in self.sheet.cells]
        undone: set[GivenLine] = set()
        # The longest first, as it is the best evidence of which handout this was.
        for old, start, end in sorted(self.corrections, key=lambda correction: -len(correction[0])):
            new = self.given[start:end]
            is_corrected = bool(new) and all(_plain(line.text) in theirs for line in new)
            touched = new or [self.given[max(start - 1, 0)]]
            if is_corrected or undone & set(touched) or not all(_plain(line) in theirs for line in old):
                continue
            trial = [cell.copy() for cell in lines]
            for line in new:
                trial[line.cell][line.number] = ""
            trial[touched[0].cell][touched[0].number] += "\n" + "\n".join(old)
            if self._still_a_sheet(trial):
                lines = trial
                undone |= set(touched)
        return self._with(lines) if undone else self.sheet

    def _with(self, lines: list[list[str]]) -> Sheet:
        pairs = zip(self.sheet.cells, lines, strict=True)
        return replace(self.sheet, cells=tuple(replace(cell, source="\n".join(own)) for cell, own in pairs))

    def _still_a_sheet(self, lines: list[list[str]]) -> bool:
        sheet = self._with(lines)
        try:
            return all(sheet.cells_needed(name) for name in sheet.cards)
        except (BdlearnError, SyntaxError):
            return False
