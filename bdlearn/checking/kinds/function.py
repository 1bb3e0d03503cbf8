"""An answer that is a function, tried on inputs that the learner has not seen."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from bdlearn.checking.comparing.comparison import Comparison
from bdlearn.checking.comparing.fault import Fault
from bdlearn.checking.kinds.base import Case, Kind
from bdlearn.checking.kinds.values import Value


@dataclass(frozen=True)
class Leak:
    """Something the result must not depend on.

    `change(rng, *inputs)` returns the inputs with the forbidden part altered: the test rows, the future, a
    row's own label. `watch(result, *inputs)` picks the part of the result that must then stay as it was.
    """

    message: str
    change: Callable[..., tuple[Any, ...]]
    watch: Callable[..., Any] = lambda result, *inputs: result

    def moved(self, before: Any, after: Any, inputs: tuple[Any, ...]) -> bool:
        try:
            return Comparison(1e-7)(self.watch(after, *inputs), self.watch(before, *inputs)) is not None
        except Exception:  # a result of the wrong form, which the ordinary comparison reports
            return False


@dataclass(frozen=True)
class Twin(Case):
    """The first case again: altered for `leak`, or unaltered to see whether the result is repeatable."""

    leak: Leak | None = None


@dataclass(frozen=True)
class Function(Kind):
    """`inputs(rng)` yields tuples of arguments: ordinary ones drawn from `rng` first, then edge cases."""

    inputs: Callable[[np.random.Generator], Iterable[tuple[Any, ...]]]
    returns: Kind = Value()
    leaks: Sequence[Leak] = ()
    keep_inputs: bool = False  # whether changing an argument in place is a fault
    seconds: float = 5.0
    examples: Sequence[tuple[Any, ...]] | None = None  # None: the calls that the prompt and answer cell show

    action = "call"

    def cases(self, rng: np.random.Generator) -> list[Case]:
        cases = [Case(arguments) for arguments in [*self.inputs(rng), *(self.examples or ())]]
        if not all(isinstance(case.arguments, tuple) for case in cases):
            raise TypeError("inputs must yield tuples of arguments: `yield (prices,)`")
        if self.leaks:
            first = cases[0].arguments
            cases.append(Twin(first))
            cases += [Twin(tuple(leak.change(rng, *deepcopy(first))), leak=leak) for leak in self.leaks]
        return cases

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        return self.returns.fault(got, expected, case)

    def echoes(self, got: Any, mistaken: Any, expected: Any, case: Case) -> bool:
        return self.returns.echoes(got, mistaken, expected, case)
