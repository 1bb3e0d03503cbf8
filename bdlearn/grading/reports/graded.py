"""A class as the program graded it, before any mark. It is kept, so that marking needs only the output folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.roster import Roster, Student, read_roster
from bdlearn.grading.reports.gradebook import AnswerSummary, Row, sheets_of
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole

NAME = "class.json"
FORMAT = 1  # grading writes the file afresh, so another format needs no migration
SET_BY_MARKS = {"marks", "comments", "disputed", "outdated"}


@dataclass(frozen=True)
class GradedClass:
    rows: list[Row]
    expected: list[Sheet]  # the assignments that the class was asked for
    roster: Roster | None
    column: int | None  # of the platform's export
    remarks: list[str]

    def save(self, output: Output, store: ResultStore, roster_file: Path | None) -> None:
        sheets = sheets_of(self.rows)
        for sheet in sheets:
            for card in sheet.cards.values():
                if card.written:
                    store.rubric(sheet, card.id)  # now, while the course's files are at hand
        if roster_file:
            write_whole(output.state / "roster" / roster_file.name, roster_file.read_bytes())
        stored = {
            "format": FORMAT,
            "sheets": {
                s.id: [(cell.type, cell.source, cell.attachments) for cell in s.cells] for s in sheets
            },
            "rows": [_stored_row(row) for row in self.rows],
            "expected": [sheet.id for sheet in self.expected],
            "roster": roster_file and roster_file.name,
            "column": self.column,
            "remarks": self.remarks,
        }
        write_whole(output.state / NAME, json.dumps(stored, default=vars).encode())

    @classmethod
    def load(cls, output: Output) -> "GradedClass":
        try:
            stored = json.loads((output.state / NAME).read_bytes())
        except (OSError, ValueError):
            stored = {}
        if stored.get("format") != FORMAT:
            raise BdlearnError(
                f"{output.root} holds no class graded by this release. "
                f'Run `bdlearn grade SUBMISSIONS --out "{output.root}"` first. Any marks there are kept.'
            )
        sheets = {
            name: Sheet(name, tuple(Cell(*c) for c in cells)) for name, cells in stored["sheets"].items()
        }
        return cls(
            [_loaded_row(row, sheets) for row in stored["rows"]],
            [sheets[name] for name in stored["expected"] if name in sheets],
            read_roster(output.state / "roster" / stored["roster"]) if stored["roster"] else None,
            stored["column"],
            stored["remarks"],
        )


def _stored_row(row: Row) -> dict[str, Any]:
    return {name: value for name, value in vars(row).items() if name not in SET_BY_MARKS} | {
        "sheet": row.assignment
    }


def _loaded_row(stored: dict[str, Any], sheets: dict[str, Sheet]) -> Row:
    stored["student"] = Student(**stored["student"] | {"other_ids": tuple(stored["student"]["other_ids"])})
    stored["sheet"] = sheets.get(stored["sheet"])
    stored["sender_ids"], stored["dropped"] = tuple(stored["sender_ids"]), ()
    stored["outcomes"] = {name: AnswerSummary(*fields) for name, fields in stored["outcomes"].items()}
    return Row(**stored)
