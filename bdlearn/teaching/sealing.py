"""Make a private course's handout. It carries hints and a few computed results, and no solution code."""

import base64
import json
import textwrap
import zlib
from dataclasses import asdict
from typing import Any

from bdlearn.checking.key import Key, Result
from bdlearn.checking.kinds.function import Function, Twin
from bdlearn.checking.kinds.values import Choice, Value
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import handout_cells, notebook_text
from bdlearn.checking.sheets.installing import install_cell
from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.teaching.sealed import FORMAT_VERSION, form_of

PUBLIC_CASES = 3


def sealed_handout(sheet: Sheet, address: str = "") -> str:
    checks = {"format": FORMAT_VERSION, "exercises": [_seal(sheet, card) for card in sheet.cards.values()]}
    packed = base64.b64encode(zlib.compress(json.dumps(checks).encode())).decode()
    lines = "\n".join(textwrap.wrap(packed, 100))
    loader = Cell(
        "code",
        install_cell(address, "loads the checks and hints of this assignment").source + "\n\n"
        f'import bdlearn\nfrom bdlearn import check, hint\n\nbdlearn.load_checks("""\n{lines}\n""")',
    )
    cells = handout_cells(sheet)
    cells.insert(next(index for index, cell in enumerate(cells) if cell.type == "code"), loader)
    return notebook_text(cells, collapsed=[loader])


def _seal(sheet: Sheet, card: Card) -> dict[str, Any]:
    key = Key(sheet.load(card.id))
    kind = key.kind
    record = {
        name: getattr(card, name) for name in ("id", "variable", "points", "written", "topics", "hints")
    }
    if not isinstance(kind, Function):
        # Any test of a number, a choice or a table against the truth could be run backwards to find it.
        action = "draw" if kind.action == "draw" else "read"
        probe = {"action": action, "inputs": [{"tuple": []}], "seconds": kind.seconds}
        if isinstance(kind, Choice):
            return record | {"probe": probe, "options": list(kind.options)}
        forms = {"draw": "anything", "predict": "a model"}
        return record | {"probe": probe, "form": forms.get(kind.action) or form_of(key.expected[0].value)}

    ordinary = [index for index, case in enumerate(key.cases) if not isinstance(case, Twin)]
    # Half at least stay unseen, even if the author's inputs are the same on every draw.
    public = [ordinary[place] for place in (0, -1, 1)[: max(1, min(PUBLIC_CASES, len(ordinary) // 2))]]
    probe = {**key.probe, "inputs": [key.probe["inputs"][index] for index in public]}
    record |= {"probe": probe, "parameters": key.parameters, "keep_inputs": kind.keep_inputs}
    if not isinstance(kind.returns, Value) or sheet.is_personal(card.id):
        return record | {"form": "anything"}

    def outcomes(results: list[Result]) -> list[dict[str, Any]]:
        return [{**results[index].outcome, "line": ""} for index in public]

    return record | {
        "comparison": asdict(kind.returns),
        "expected": outcomes(key.expected),
        "mistaken": [(message, outcomes(results)) for message, results in key.mistaken],
    }
