"""The kinds that stand in a private handout for those whose answers it cannot carry. They judge form alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking import plain
from bdlearn.checking.comparing.comparison import is_number
from bdlearn.checking.comparing.fault import Fault, wrong_type
from bdlearn.checking.comparing.outlines import NOT_A_NUMBER, form_fault
from bdlearn.checking.kinds.base import Case, Kind
from bdlearn.checking.kinds.model import Model
from bdlearn.checking.kinds.plot import Plot
from bdlearn.checking.kinds.values import Choice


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
    """Only the broad sort of thing, or one of `options`."""

    form: str = "anything"
    options: tuple[str, ...] = ()

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        if self.options:
            return Choice(self.options).fault(got, got, case)
        if is_number(got) and got != got and self.form != "anything":
            return Fault(NOT_A_NUMBER)
        # The full comparison unwraps a lone item and wraps a lone word, so the form check must allow both.
        forms = {form_of(got), "anything", form_of([]) if isinstance(got, str) else ""}
        if form_of(got) == form_of([]) and len(got) == 1:
            forms |= {form_of(0), form_of("")}
        return None if self.form in forms else wrong_type(got, self.form)


class AnyPlot(Form):
    """For handouts of format 1, which carry no `PlotForm`."""

    action = "draw"


class ValueForm(Kind):
    """The expected value is an outline."""

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        return form_fault(got, expected)


class DrawingForm(Plot):
    """The expected value is a `PlotForm`."""

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        return self.form_fault(got, expected)


class ModelForm(Model):
    """`rows` gives the one case's arguments as they are. There is no truth to score against."""

    def cases(self, rng: np.random.Generator) -> list[Case]:
        return [Case(self.rows(rng))]

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        predictions = np.asarray(got)
        if predictions.squeeze().shape == tuple(expected) and not pd.isna(predictions).any():
            return None
        return Fault("The predictions cannot be scored: give one a row, with no gaps.")

    def remark(self, got: Any, expected: Any, case: Case) -> str:
        return ""
