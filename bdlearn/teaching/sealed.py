"""The checks that travel inside a private course's handout, on the student's machine."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking import plain
from bdlearn.checking.comparing.comparison import is_number
from bdlearn.checking.comparing.fault import Fault, wrong_type
from bdlearn.checking.exercise import Exercise
from bdlearn.checking.key import Key, read
from bdlearn.checking.kinds.base import Case, Kind
from bdlearn.checking.kinds.function import Function
from bdlearn.checking.kinds.values import Choice, Value
from bdlearn.checking.observing import Observation, Outcome
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.verdict import Note, Verdict
from bdlearn.support.errors import BdlearnError

FORMAT_VERSION = 1
RIGHT_SO_FAR = "Your function is right on the public inputs. Grading will try it on others too."
FORM_ONLY = "This has the right form. Whether it is correct is decided when your work is graded."


def form_of(value: Any) -> str:
    """What sort of thing a value is, in words that give nothing away."""
    if is_number(value):
        return "a single number or truth value"
    if isinstance(value, str):
        return "text in quotes"
    if isinstance(value, list | tuple | set | dict | np.ndarray | pd.Series | pd.DataFrame):
        return "a collection or a table"
    return "a model" if isinstance(value, plain.Opaque) else "anything"


@dataclass(frozen=True)
class Form(Kind):
    form: str = "anything"
    options: tuple[str, ...] = ()

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        if self.options:
            return Choice(self.options).fault(got, got, case)
        if is_number(got) and got != got and self.form != "anything":
            return Fault("That is NaN, not a number. If your numbers are personal, set `STUDENT_ID` first.")
        # The full comparison unwraps a lone item and wraps a lone word, so the form check must allow both.
        forms = {form_of(got), "anything", form_of([]) if isinstance(got, str) else ""}
        if form_of(got) == form_of([]) and len(got) == 1:
            forms |= {form_of(0), form_of("")}
        return None if self.form in forms else wrong_type(got, self.form)


class SealedEntry(Key):
    """A key whose results were computed by the build, since the solution is not here to run."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.variable, self.points, self.written = record["variable"], record["points"], record["written"]
        self.hints, self.topics = tuple(record["hints"]), tuple(record["topics"])
        self.probe = record["probe"]
        self.cases = [Case(plain.decode(arguments)) for arguments in self.probe["inputs"]]
        self.form_only = "expected" not in record
        if self.form_only:
            self.kind = Form(record.get("form", ""), tuple(record.get("options", ())))
        else:
            self.kind = Value(**record["comparison"])
        if self.probe["action"] == "call":
            self.kind = Function(lambda rng: (), returns=self.kind, keep_inputs=record["keep_inputs"])
        self.exercise = Exercise(record["id"], self.kind, explanation=RIGHT_SO_FAR)
        self.expected = read(record.get("expected") or [Outcome(value="unknown")] * len(self.cases))
        self.mistaken = [(message, read(outcomes)) for message, outcomes in record.get("mistaken", [])]
        self.parameters = record.get("parameters", [])

    def judge(self, observation: Observation, *, reveal_inputs: bool = True) -> Verdict:
        verdict = super().judge(observation, reveal_inputs=reveal_inputs)
        return self._verdict("recorded", FORM_ONLY) if verdict.passed and self.form_only else verdict

    def solution(self) -> Note:
        return Note(
            "No solution here", self.exercise.id, "This assignment's solutions are with your instructor."
        )


def unseal(packed: str) -> dict[str, SealedEntry]:
    try:
        checks = json.loads(zlib.decompress(base64.b64decode(packed)))
    except (ValueError, zlib.error):
        raise BdlearnError(
            "The cell that loads the checks has been changed. Copy it again from a fresh handout. "
            "Your answers are unharmed, and grading does not need it."
        ) from None
    if checks["format"] > FORMAT_VERSION:
        raise BdlearnError("This handout was made by a newer bdlearn. Upgrade bdlearn to use its checks.")
    return {record["id"]: SealedEntry(record) for record in checks["exercises"]}


def entries_in(code_cells: list[str]) -> dict[str, SealedEntry]:
    """The sealed checks that a saved notebook carries, found without running it."""
    entries: dict[str, SealedEntry] = {}
    for source in code_cells:
        try:
            calls = Cell("code", source).calls("load_checks")
        except SyntaxError:
            continue
        for call in calls:
            entries |= unseal(str(getattr(call.args[0], "value", "")) if call.args else "")
    return entries
