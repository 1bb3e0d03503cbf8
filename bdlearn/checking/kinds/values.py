"""Answers that are read as they stand: values, choices, anything that meets a rule, and prose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bdlearn.checking.comparing import tables
from bdlearn.checking.comparing.comparison import Comparison
from bdlearn.checking.comparing.fault import Fault, preview, wrong_type
from bdlearn.checking.kinds.base import Case, Kind


@dataclass(frozen=True)
class Value(Comparison, Kind):
    """A number, text, collection, array, Series or DataFrame: whichever the solution gives."""

    hide_shape: bool = False  # keep columns and keys out of a private handout, where they are the answer

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        return self(got, expected)

    def echoes(self, got: Any, mistaken: Any, expected: Any, case: Case) -> bool:
        # A mistake that returns a lone column is about its form, which a wider table does not share.
        if isinstance(got, pd.DataFrame) and got.shape[1] > 1 and isinstance(mistaken, pd.Series):
            return not tables.only_numbers_rows(mistaken.index) and self.accepts(got, mistaken)
        return self.accepts(got, mistaken)


@dataclass(frozen=True)
class Choice(Kind):
    """One of the letters (or short words) in `options`."""

    options: Sequence[str] = "ABC"

    def pick(self, answer: Any) -> str | None:
        typed = answer.strip(" ().").casefold() if isinstance(answer, str) else None
        return next((option for option in self.options if option.casefold() == typed), None)

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        if self.pick(got) is None:
            listed = ", ".join(f'`"{option}"`' for option in self.options)
            return Fault(f"Answer with one of {listed}, in quotes.", f"You gave {preview(got)}")
        return None if self.pick(got) == self.pick(expected) else Fault("That is not the best option.")

    def echoes(self, got: Any, mistaken: Any, expected: Any, case: Case) -> bool:
        return self.pick(got) == self.pick(mistaken)


@dataclass(frozen=True)
class Rule(Kind):
    """For a task with many right answers. `objection(result, *inputs)` returns what is wrong, or None."""

    objection: Callable[..., str | None]

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        try:
            objection = self.objection(got, *case.arguments)
        except Exception:  # the rule is written for a result of the form that the prompt asks for
            return Fault(
                "The result does not have the form that the task asks for.", f"You gave {preview(got)}"
            )
        return Fault(objection) if objection else None


@dataclass(frozen=True)
class Written(Kind):
    """A few sentences, marked by a person against `rubric`."""

    rubric: Sequence[str]
    beside: Sequence[str] = ()  # ids of earlier exercises, whose verdicts the marker sees with the answer

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        return None if isinstance(got, str) else wrong_type(got, "text in quotes")
