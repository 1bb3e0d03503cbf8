"""Put the calls that a prompt or an answer cell shows among a function's inputs."""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bdlearn.checking import plain
from bdlearn.checking.containment import TookTooLong, quietly, repeatably, time_limit
from bdlearn.checking.exercise import Exercise
from bdlearn.checking.kinds.base import Case
from bdlearn.checking.kinds.function import Function
from bdlearn.checking.sheets.cells import Cell

if TYPE_CHECKING:
    from bdlearn.checking.sheets.sheet import Card, Sheet

CODE = re.compile(r"```\w*\n(.*?)```|`([^`]+)`", re.DOTALL)
# In characters of plain data. A larger call in a cell is a demonstration, on which a slow right answer
# could run out of time.
LARGEST_IN_PROMPT, LARGEST_IN_CELL = 200_000, 20_000


def add_examples(sheet: "Sheet", card: "Card", exercise: Exercise) -> None:
    if not isinstance(exercise.kind, Function) or exercise.kind.examples is not None:
        return
    examples: dict[str, tuple[Any, ...]] = {}
    for call, in_prompt in _calls(sheet, card, exercise):
        try:
            with quietly(), repeatably(), time_limit(exercise.kind.seconds):
                text = _encoded_arguments(call, exercise, _variables(sheet, card, exercise, call))
                if len(text) > (LARGEST_IN_PROMPT if in_prompt else LARGEST_IN_CELL) or '"opaque"' in text:
                    raise ValueError("it is too large, or is not plain data")
                arguments = plain.decode(json.loads(text))
                result = plain.round_trip(exercise.solution(*deepcopy(arguments)))
                if exercise.kind.fault(result, result, Case(arguments)):
                    raise ValueError("the rule refuses the solution on it")
            examples[text] = arguments
        except (Exception, TookTooLong) as error:
            if in_prompt:
                exercise.examples_left_out.append(f"`{ast.unparse(call)}` is not among the inputs: {error}")
    exercise.kind = replace(exercise.kind, examples=list(examples.values()))


def prompt_of(sheet: "Sheet", card: "Card") -> str:
    """The Markdown between the exercise before and this one's check."""
    earlier = [other.check_cell for other in sheet.cards.values() if other.check_cell < card.answer_cell]
    cells = sheet.cells[max(earlier, default=0) : card.check_cell]
    return "\n\n".join(cell.source for cell in cells if cell.type == "markdown")


def _calls(sheet: "Sheet", card: "Card", exercise: Exercise) -> Iterator[tuple[ast.Call, bool]]:
    """Each call of the answer, and whether it stands in the prompt."""
    for block, span in CODE.findall(prompt_of(sheet, card)):
        code = re.sub(r"(?m)^>>> ", "", block) or span.replace("\n", " ").strip()
        with suppress(SyntaxError, ValueError):
            calls = _calls_in(Cell("code", code), card.variable)
            yield from ((call, True) for call in calls if not _is_signature(call, exercise))
    for cell in sheet.cells[card.answer_cell : card.check_cell + 1]:
        if not cell.is_checker:
            yield from ((call, False) for call in _calls_in(cell, card.variable))


def _calls_in(cell: Cell, name: str) -> list[ast.Call]:
    definitions = [node for node in cell.tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    inner = {node for definition in definitions for node in ast.walk(definition)}
    return [call for call in cell.calls(name) if isinstance(call.func, ast.Name) and call not in inner]


def _is_signature(call: ast.Call, exercise: Exercise) -> bool:
    """As in "Write `rare_rows(table, fewest=3)`", or a bare `rare_rows()`."""
    names = [ast.unparse(argument) for argument in call.args]
    if not names and call.keywords:
        return False
    return names == list(inspect.signature(exercise.solution).parameters)[: len(names)]


def _variables(sheet: "Sheet", card: "Card", exercise: Exercise, call: ast.Call) -> dict[str, Any]:
    """The exercise's own variables, unless the call draws on cells that loading it has skipped."""
    wanted = {node.id for node in ast.walk(call) if isinstance(node, ast.Name)} - {card.variable}
    cells = list(enumerate(sheet.cells[: card.check_cell]))
    setters = [[index for index, cell in cells if name in cell.binds | cell.alters] for name in wanted]
    last = {indices[-1] for indices in setters if indices}
    names = dict(exercise.variables)
    if not last <= set(sheet.cells_needed(card.id)):
        for index in sheet.cells_behind(last):
            exec(sheet.cells[index].code, names)
    return names


def _encoded_arguments(call: ast.Call, exercise: Exercise, names: dict[str, Any]) -> str:
    signature = inspect.signature(exercise.solution)
    binding = ast.Call(ast.Name("_bind"), call.args, call.keywords)
    bound = eval(ast.unparse(binding), names | {"_bind": signature.bind})
    if bound.kwargs:  # one that follows a skipped argument
        bound.apply_defaults()
    if bound.kwargs:
        raise ValueError("inputs are passed by position, and it needs a keyword")
    return json.dumps(plain.encode(bound.args))
