"""Make a private course's handout. It carries hints and a few computed results, and no solution code."""

import base64
import json
import textwrap
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking import plain
from bdlearn.checking.comparing.outlines import outline
from bdlearn.checking.key import Key, Result, read
from bdlearn.checking.kinds.base import Kind
from bdlearn.checking.kinds.function import Function, Twin
from bdlearn.checking.kinds.model import Model
from bdlearn.checking.kinds.plot import Plot
from bdlearn.checking.kinds.values import Choice, Value
from bdlearn.checking.observing import Probe, observe
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import files_stamp, handout_files, handout_text
from bdlearn.checking.sheets.installing import install_cell
from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.teaching.forms import form_of
from bdlearn.teaching.sealed import FORMAT_VERSION

PUBLIC_CASES = 3
SAMPLE_ROWS = 200
Record = dict[str, Any]


def sealed_handout(sheet: Sheet, address: str = "") -> str:
    checks = {"format": FORMAT_VERSION, "exercises": [_seal(sheet, card) for card in sheet.cards.values()]}
    packed = base64.b64encode(zlib.compress(json.dumps(checks).encode())).decode()
    lines = "\n".join(textwrap.wrap(packed, 100))
    install = install_cell(address, "loads the checks and hints of this assignment").source
    loader = f'import bdlearn\nfrom bdlearn import check, hint\n\nbdlearn.load_checks("""\n{lines}\n""")'
    parts = [install, files_stamp(handout_files(sheet)), loader]
    return handout_text(sheet, Cell("code", "\n\n".join(filter(None, parts))))


def _seal(sheet: Sheet, card: Card) -> Record:
    key = Key(sheet.load(card.id))
    kind = key.kind
    record: Record = {
        name: getattr(card, name) for name in ("id", "variable", "points", "written", "topics", "hints")
    }
    if isinstance(kind, Function):
        return record | _function(sheet, card, key, kind)
    # Any test of a number, a choice or a table against the truth could be run backwards to find it.
    record["probe"] = {"action": "read", "inputs": [{"tuple": []}], "seconds": kind.seconds}
    if isinstance(kind, Choice):
        return record | {"options": list(kind.options)}
    if isinstance(kind, Plot):
        form = plain.encode(kind.form(key.expected[0].value))
        return record | {"probe": key.probe, "plot": asdict(kind), "expected": [{"value": form}]}
    if isinstance(kind, Model):
        return record | (_model(key, kind) or {"form": "a model"})
    return record | (_outlines(sheet, card, key, kind, [0]) or {"form": form_of(key.expected[0].value)})


def _function(sheet: Sheet, card: Card, key: Key, kind: Function) -> Record:
    ordinary = [index for index, case in enumerate(key.cases) if not isinstance(case, Twin)]
    # Half at least stay unseen, even if the author's inputs are the same on every draw.
    public = [ordinary[place] for place in (0, -1, 1)[: max(1, min(PUBLIC_CASES, len(ordinary) // 2))]]
    probe = {**key.probe, "inputs": [key.probe["inputs"][index] for index in public]}
    record = {"probe": probe, "parameters": key.parameters, "keep_inputs": kind.keep_inputs}
    if isinstance(kind.returns, Choice):
        return record | {"options": list(kind.returns.options)}
    if not isinstance(kind.returns, Value) or sheet.is_personal(card.id):
        return record | (_outlines(sheet, card, key, kind.returns, public) or {"form": "anything"})

    def outcomes(results: list[Result]) -> list[dict[str, Any]]:
        return [{**results[index].outcome, "line": ""} for index in public]

    return record | {
        "comparison": asdict(kind.returns),
        "expected": outcomes(key.expected),
        "mistaken": [(message, outcomes(results)) for message, results in key.mistaken],
        "second_answers": [outcomes(results) for results in key.second_answers],
    }


def _outlines(sheet: Sheet, card: Card, key: Key, kind: Kind, cases: list[int]) -> Record | None:
    """The form of the solution's results, unless it is secret or differs from student to student."""
    if not isinstance(kind, Value) or kind.hide_shape:
        return None
    before = reversed(sheet.cells[: card.answer_cell])
    prompt = next((cell.source for cell in before if cell.type == "markdown"), "")
    classmates = [f"student {number}" for number in range(4)] if sheet.is_personal(card.id) else []
    ours, *theirs = (
        [{"value": plain.encode(outline(own.expected[index].value, kind, prompt))} for index in cases]
        for own in [key, *(Key(sheet.load(card.id, student=name)) for name in classmates)]
    )
    return {"expected": ours} if all(json.dumps(other) == json.dumps(ours) for other in theirs) else None


def _model(key: Key, kind: Model) -> Record | None:
    """Rows to try a model on, which say nothing of how features and target go together."""
    method, test_rows, training = plain.decode(key.probe["inputs"][0])
    if np.ndim(test_rows) > 2:
        return None
    rows = _scrambled(training[0] if training else test_rows)
    if training:
        training = rows, _scrambled(training[1], len(rows), balanced=True)
    probe = Probe(
        action="predict", inputs=[plain.encode((method, rows[:10], training))], seconds=kind.seconds
    )
    [result] = read(observe(probe, key.exercise.solution) or [])
    if not result.returned:
        return None
    fitted = key.expected[0].outcome.get("handed_in") == "fitted" if kind.fitted is None else kind.fitted
    shape = list(np.asarray(result.value).squeeze().shape)
    return {"probe": probe, "fitted": fitted, "expected": [{"value": shape}]}


def _scrambled(values: Any, size: int = SAMPLE_ROWS, balanced: bool = False) -> Any:
    """A sample of each column by itself. Each is sorted first, so knowing the seed cannot restore the rows."""
    rng, size = np.random.default_rng(0), min(size, len(values))
    columns = []
    for _, column in pd.DataFrame(values).items():
        column = column.sort_values(key=lambda own: own.astype(str))
        if balanced and column.nunique() <= 20:  # classes: a rare one must not go missing
            column = column.drop_duplicates()
        columns.append(column.iloc[np.resize(rng.permutation(len(column)), size)].reset_index(drop=True))
    table = pd.concat(columns, axis="columns")
    if isinstance(values, pd.DataFrame):
        return table.set_axis(values.index.sort_values()[:size])
    if isinstance(values, pd.Series):
        return table.iloc[:, 0].rename(values.name).set_axis(values.index.sort_values()[:size])
    array = table.to_numpy().reshape(size, *np.shape(values)[1:])
    return array if isinstance(values, np.ndarray) else array.tolist()
