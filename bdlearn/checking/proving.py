"""Prove that a check can be trusted: right answers pass, empty ones fail, and each mistake is named."""

import json
from collections.abc import Iterator
from typing import Any

from bdlearn.checking.containment import quietly
from bdlearn.checking.handout import handout_cells
from bdlearn.checking.key import PUBLIC_SEED, Key
from bdlearn.checking.kinds.function import Function
from bdlearn.checking.sheet import Card, Sheet
from bdlearn.errors import BdlearnError

# The grader draws other inputs than the notebook does, so a check must hold on more than one draw.
SEEDS = (PUBLIC_SEED, 1, 2)


class AlwaysEqual:
    def __eq__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0


def prove(sheet: Sheet) -> list[str]:
    """Return what is wrong with the sheet's checks, one line each."""
    problems = list(_handout_problems(sheet))
    for card in sheet.cards.values():
        try:
            problems += [f"{card.id}: {problem}" for problem in dict.fromkeys(_problems(sheet, card))]
        except Exception as error:  # the author's own code: report it and go on to the next exercise
            problems.append(f"{card.id}: {error if isinstance(error, BdlearnError) else repr(error)}")
    return problems


def _handout_problems(sheet: Sheet) -> Iterator[str]:
    names: dict[str, Any] = {"__name__": "__main__"}
    kept = [index for index, cell in enumerate(sheet.cells) if not cell.is_checker]
    for index, cell in zip(kept, handout_cells(sheet), strict=True):
        try:
            with quietly():
                exec(cell.code, names)
        except Exception as error:
            yield f"{sheet.id}, cell {index + 1}: fails in the untouched handout with {error!r}"
            return
        for card in sheet.cards.values():
            if card.check_cell == index and (problem := _starter_problem(sheet, card, names)):
                yield f"{card.id}: {problem}"


def _starter_problem(sheet: Sheet, card: Card, names: dict[str, Any]) -> str | None:
    if card.variable not in names:
        return f"the handout never sets `{card.variable}`"
    if names[card.variable] is ...:
        return None
    status = Key(sheet.load(card.id)).check(names[card.variable]).status
    return None if status == "not attempted" else f"the starter counts as {status}, not as not attempted"


def _problems(sheet: Sheet, card: Card) -> Iterator[str]:
    exercise = sheet.load(card.id)
    if len(exercise.mistakes) != card.mistakes:
        yield "write each mistake out once, as `exercise.mistake(message, answer)` or as a decorator"
    if card.written:
        return
    if not exercise.alternatives:
        yield "give one right answer written another way, with `exercise.also_right`"
    for seed in SEEDS if exercise.kind.action in ("call", "predict") else SEEDS[:1]:
        yield from _key_problems(Key(exercise, seed))


def _key_problems(key: Key) -> Iterator[str]:
    exercise = key.exercise
    if '"opaque"' in json.dumps([key.probe["inputs"], [result.outcome for result in key.expected]]):
        yield "inputs and results must be data: numbers, text, dates, collections, arrays or tables"
    for number, answer in enumerate([exercise.solution, *(right.answer for right in exercise.alternatives)]):
        if not (verdict := key.check(answer)).passed:
            yield f"{f'right answer {number}' if number else 'the solution'} is refused: {verdict.message}"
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
        from sklearn.dummy import DummyClassifier, DummyRegressor

        _, rows, _ = key.cases[0].arguments
        truth = key.cases[0].truth
        dummy = DummyClassifier() if len(set(truth)) <= 20 else DummyRegressor()
        impostors["a model that predicts a constant"] = dummy.fit(rows, truth)
    else:
        impostors["a constant"] = 1 if isinstance(first, int | float) and first == 0 else 0
    return impostors
