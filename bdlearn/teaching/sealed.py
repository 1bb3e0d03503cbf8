"""The checks that travel inside a private course's handout, on the student's machine."""

import base64
import json
import zlib
from typing import Any

from bdlearn.checking import plain
from bdlearn.checking.exercise import Exercise
from bdlearn.checking.key import Key, read
from bdlearn.checking.kinds.base import Kind
from bdlearn.checking.kinds.function import Function
from bdlearn.checking.kinds.values import Value
from bdlearn.checking.observing import Observation, Outcome
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.verdict import Note, Verdict
from bdlearn.support.errors import BdlearnError
from bdlearn.teaching.forms import AnyPlot, DrawingForm, Form, ModelForm, ValueForm

FORMAT_VERSION = 2
RIGHT_SO_FAR = "Your function is right on the public inputs. Grading will try it on others too."
FORM_ONLY = "This has the right form. Whether it is correct is decided when your work is graded."
STOPPED_ON_SAMPLE = (
    "**This stopped with an error** when it was fitted to a small, shuffled sample of the rows. Unless the "
    "sample is to blame, it will stop in grading too, and earn no marks."
)


def _kind(record: dict[str, Any]) -> Kind:
    action, seconds = record["probe"]["action"], record["probe"]["seconds"]
    inputs = plain.decode(record["probe"]["inputs"])
    if action == "predict":
        return ModelForm(lambda rng: inputs[0], seconds=seconds, fitted=record["fitted"])
    if action == "draw":
        return DrawingForm(**record["plot"]) if "plot" in record else AnyPlot()
    kind: Kind
    if "comparison" in record:
        kind = Value(**record["comparison"])
    elif "expected" in record:
        kind = ValueForm()
    else:
        kind = Form(record.get("form", ""), tuple(record.get("options", ())))
    if action == "call":
        return Function(lambda rng: inputs, returns=kind, keep_inputs=record["keep_inputs"], seconds=seconds)
    return kind


class SealedEntry(Key):
    """A key whose results were computed by the build, since the solution is not here to run."""

    def __init__(self, record: dict[str, Any]) -> None:
        super().__init__(Exercise(record["id"], _kind(record), explanation=RIGHT_SO_FAR))
        self.variable, self.points, self.written = record["variable"], record["points"], record["written"]
        self.hints = tuple(record["hints"])
        self.form_only = "comparison" not in record
        self.expected = read(record.get("expected") or [Outcome(value="unknown")] * len(self.cases))
        self.mistaken = [(message, read(outcomes)) for message, outcomes in record.get("mistaken", [])]
        self.second_answers = [read(outcomes) for outcomes in record.get("second_answers", [])]
        self.parameters = record.get("parameters", [])

    def judge(self, observation: Observation, *, reveal_inputs: bool = True) -> Verdict:
        verdict = super().judge(observation, reveal_inputs=reveal_inputs)
        refitted = isinstance(self.kind, ModelForm) and self.cases[0].arguments[2] is not None
        if refitted and observation and "error" in observation[0]:
            return self._verdict("recorded", STOPPED_ON_SAMPLE, verdict.detail)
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
