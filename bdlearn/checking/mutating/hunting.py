"""Hunt through a sheet's exercises, each in the way that suits its kind."""

from collections.abc import Iterable, Sequence

from bdlearn.checking.containment import quietly
from bdlearn.checking.key import Key
from bdlearn.checking.kinds.function import Function
from bdlearn.checking.kinds.model import Model
from bdlearn.checking.kinds.plot import Plot
from bdlearn.checking.kinds.values import Value
from bdlearn.checking.mutating.code import AnswerCode
from bdlearn.checking.mutating.findings import CAUGHT, EQUIVALENT, Fate, Findings, Survivor, Unrepeatable
from bdlearn.checking.mutating.fixed import model_fates, plot_fates, value_fates
from bdlearn.checking.mutating.functions import FunctionHunt
from bdlearn.checking.sheets.examples import prompt_of
from bdlearn.checking.sheets.sheet import Sheet


class Hunt:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.findings = sheet, Findings()

    def through(self, keys: Sequence[Key]) -> None:
        """Add what one exercise's mutants show. Nothing that goes wrong here stops a build."""
        exercise, findings = keys[0].exercise, self.findings
        try:
            with quietly():
                fates = dict(self._fates(keys))
        except Unrepeatable:
            findings.notes.append(f"{exercise.id}: no mutants, as its answer cell cannot be run twice alike")
            return
        except Exception as error:
            findings.notes.append(f"{exercise.id}: no mutants, as making them failed with {error!r}")
            return
        for name, fate in fates.items():
            if fate is CAUGHT:
                findings.caught += 1
            elif fate is EQUIVALENT:
                findings.equivalent += 1
            elif name in exercise.accepted:
                findings.accepted += 1
            else:
                findings.survivors.append(Survivor(exercise.id, name, fate.evidence, fate.passes))
        for name in exercise.accepted:
            if name not in fates:
                findings.notes.append(f'{exercise.id}: accepts "{name}", but no such mutant is made')

    def _fates(self, keys: Sequence[Key]) -> Iterable[tuple[str, Fate]]:
        exercise = keys[0].exercise
        card = self.sheet.cards[exercise.id]
        code = AnswerCode(self.sheet.cells[card.answer_cell], card.variable, exercise.variables)
        match exercise.kind:
            case Function():
                self.findings.notes += [f"{card.id}: {line}" for line in exercise.examples_left_out]
                return FunctionHunt(keys, code, prompt_of(self.sheet, card)).fates()
            case Value():
                return value_fates(keys[0], code)
            case Plot():
                return plot_fates(keys[0], code)
            case Model():
                return model_fates(keys)
        return []  # a choice has no near miss, a rule is the only judge of its answers, and prose has none
