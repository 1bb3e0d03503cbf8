"""Results kept in the output folder, one file each, so that an interrupted or repeated run starts from them."""

import json
from typing import Any

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.checking.verdict import Verdict
from bdlearn.grading.reports.output import Output
from bdlearn.grading.scoring.results import AnswerResult, NotebookResult
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest

FORMAT = 1  # part of every key, so that another release never reads these files as its own


def key_for(*parts: Any) -> str:
    return digest(json.dumps([FORMAT, *parts]).encode())


class ResultStore:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._rubrics: dict[tuple[str, str], list[str]] = {}

    def save(self, key: str, result: NotebookResult) -> None:
        self._output.remember(key, result)

    def find(self, key: str) -> NotebookResult | None:
        if (stored := self._output.recall(key)) is None:
            return None
        answers = tuple(
            AnswerResult(
                **answer | {"verdict": Verdict(**answer["verdict"]), "notes": tuple(answer["notes"])}
            )
            for answer in stored["answers"]
        )
        return NotebookResult(
            **stored
            | {"answers": answers, **{n: tuple(stored[n]) for n in ("notes", "flags", "outside_files")}}
        )

    def can_reuse(self, key: str) -> bool:
        return bool((result := self.find(key)) and result.reusable)

    def load(self, key: str) -> NotebookResult:
        if (result := self.find(key)) is None:
            raise BdlearnError(f"A result has gone from {self._output.state} during grading. Run again.")
        return result

    def answer(self, key: str, exercise_id: str) -> AnswerResult:
        [answer] = [each for each in self.load(key).answers if each.exercise_id == exercise_id]
        return answer

    def rubric(self, sheet: Sheet, exercise_id: str) -> list[str]:
        """Kept too, because reading it means running the exercise's cells and their imports."""
        if (sheet.id, exercise_id) not in self._rubrics:
            key = key_for("rubric", [cell.source for cell in sheet.cells], exercise_id)
            if (rubric := self._output.recall(key)) is None:
                rubric = list(getattr(sheet.load(exercise_id).kind, "rubric", ()))
                self._output.remember(key, rubric)
            self._rubrics[sheet.id, exercise_id] = rubric
        return self._rubrics[sheet.id, exercise_id]
