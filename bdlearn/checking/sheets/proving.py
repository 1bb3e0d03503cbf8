"""Prove that a check can be trusted: right answers pass, empty ones fail, and each mistake is named."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from bdlearn.checking.containment import quietly
from bdlearn.checking.key import Key
from bdlearn.checking.kinds.function import Function
from bdlearn.checking.kinds.model import Challenge
from bdlearn.checking.sheets.handout import handout_by_position
from bdlearn.checking.sheets.sheet import STUDENT_ID, Card, Sheet
from bdlearn.support.errors import BdlearnError


class AlwaysEqual:
    def __eq__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0


def prove(sheet: Sheet, then: Callable[[list[Key]], None] = lambda keys: None) -> list[str]:
    """Return what is wrong with the sheet's checks, one line each. `then` gets the keys of each sound one."""
    starters, problems = _run_handout(sheet)
    for card in sheet.cards.values():
        try:
            keys = keys_of(sheet, card)
            found = dict.fromkeys(_problems(sheet, card, keys, starters.get(card.id, ...)))
            problems += [f"{card.id}: {problem}" for problem in found]
        except Exception as error:  # the author's own code: report it and go on to the next exercise
            problems.append(f"{card.id}: {error if isinstance(error, BdlearnError) else repr(error)}")
        else:
            if not found:
                then(keys)
    return problems


def keys_of(sheet: Sheet, card: Card) -> list[Key]:
    """The notebook's key and, where the grader draws other inputs, the grader's."""
    exercise = sheet.load(card.id)
    draws_inputs = exercise.kind.action in ("call", "predict")
    return [Key(exercise), Key(exercise, sheet.hidden_seed)] if draws_inputs else [Key(exercise)]


def _run_handout(sheet: Sheet) -> tuple[dict[str, Any], list[str]]:
    """What each check is given in the untouched handout, and the cell that fails there, if one does."""
    names: dict[str, Any] = {"__name__": "__main__"}
    starters: dict[str, Any] = {}
    for index, cell in handout_by_position(sheet).items():
        try:
            with quietly():
                exec(cell.code, names)
            starters |= {
                card.id: names[card.variable] for card in sheet.cards.values() if card.check_cell == index
            }
        except Exception as error:
            return starters, [f"{sheet.id}, cell {index + 1}: fails in the untouched handout with {error!r}"]
    return starters, []


def _problems(sheet: Sheet, card: Card, keys: list[Key], starter: Any) -> Iterator[str]:
    public, exercise = keys[0], keys[0].exercise
    if len(exercise.mistakes) != card.mistakes:
        yield "write each mistake out once, as `exercise.mistake(message, answer)` or as a decorator"
    if (status := public.check(starter).status) != "not attempted":
        yield f"the starter counts as {status}, not as not attempted"
    if card.written:
        return
    if not exercise.alternatives:
        yield "give one right answer written another way, with `exercise.also_right`"
    for key in keys:
        yield from _key_problems(key)
    if sheet.is_personal(card.id):
        if not any(cell.is_answer and STUDENT_ID in cell.binds for cell in sheet.cells):
            yield "mark the STUDENT_ID line `# SOLUTION`, or every handout carries the same id"
        classmates = [Key(sheet.load(card.id, student=f"student {number}")) for number in range(8)]
        if all(key.check(exercise.solution).passed for key in classmates):
            yield "it uses STUDENT_ID, yet eight students all have the same answer"
        for key in classmates:
            if not all(key.check(right.answer).passed for right in key.exercise.alternatives):
                yield "its other right answer must be worked from the student's numbers too"


def _key_problems(key: Key) -> Iterator[str]:
    exercise = key.exercise
    if '"opaque"' in json.dumps([key.probe["inputs"], [result.outcome for result in key.expected]]):
        yield "inputs and results must be data: numbers, text, dates, collections, arrays or tables"
    for number, answer in enumerate([exercise.solution, *(right.answer for right in exercise.alternatives)]):
        if not (verdict := key.check(answer)).passed:
            which = f"right answer {number}" if number else "the solution"
            yield f"{which} is refused: {verdict.message}"
    credits = {known.message: known.credit for known in exercise.mistakes}
    if any(known.credit != credits[known.message] for known in exercise.mistakes):
        yield "mistakes with the same message must have the same credit"
    for name, impostor in _impostors(key).items():
        if key.check(impostor).passed:
            yield f"{name} passes"
    for number, mistake in enumerate(exercise.mistakes, start=1):
        verdict = key.check(mistake.answer)
        if verdict.mistake != mistake.message:
            told = "passes" if verdict.passed else f"is told: {verdict.message}"
            yield f"mistake {number} ({mistake.message[:40]}…) {told}"


def _impostors(key: Key) -> dict[str, Any]:
    impostors: dict[str, Any] = {"an always-equal object": AlwaysEqual()}
    first = key.expected[0].value
    if isinstance(key.kind, Function):
        impostors["a function that returns an always-equal object"] = lambda *inputs: AlwaysEqual()
        impostors["a function that returns a constant"] = lambda *inputs: first
    elif key.kind.action == "predict":
        [case] = key.cases
        impostors["a model that predicts a constant"] = _constant_model(case.arguments[1], case.truth)
        if isinstance(key.kind, Challenge):
            impostors["the baseline"] = key.kind.baseline
    else:
        impostors["a constant"] = 1 if isinstance(first, int | float) and first == 0 else 0
    return impostors


def _constant_model(rows: Any, truth: Any) -> Any:
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.utils.multiclass import type_of_target

    is_number = type_of_target(truth).startswith("continuous")
    return (DummyRegressor() if is_number else DummyClassifier()).fit(rows, truth)
