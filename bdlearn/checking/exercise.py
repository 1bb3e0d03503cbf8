"""An exercise, as its author writes it in a `# CHECKER` cell."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

from bdlearn.checking.containment import quietly, repeatably
from bdlearn.checking.credit import Part, as_credit
from bdlearn.checking.kinds.base import Kind
from bdlearn.checking.kinds.values import Value
from bdlearn.support.errors import BdlearnError

_DECORATING = object()


@dataclass
class Attempt:
    """An answer that the author wrote, right or wrong."""

    source: Any
    deferred: bool  # `source` is a function that makes the answer, so that a slow one runs only if needed
    message: str = ""
    credit: float = 0  # the share of the points that a mistake still earns

    @cached_property
    def answer(self) -> Any:
        if not self.deferred:
            return self.source
        with quietly(), repeatably():
            return self.source()


@dataclass
class Exercise:
    id: str
    kind: Kind = Value()
    _: KW_ONLY
    topics: Sequence[str] = ()
    hints: Sequence[str] = ()
    explanation: str = ""
    points: float = 1
    solution: Any = field(default=..., init=False)  # taken from the answer cell
    mistakes: list[Attempt] = field(default_factory=list, init=False)
    alternatives: list[Attempt] = field(default_factory=list, init=False)
    second_answers: list[Attempt] = field(default_factory=list, init=False)
    parts: list[Part] = field(default_factory=list, init=False)
    accepted: dict[str, str] = field(default_factory=dict, init=False)  # mutants that may pass, and why
    examples_left_out: list[str] = field(default_factory=list, init=False)
    variables: dict[str, Any] = field(default_factory=dict, init=False, repr=False)  # after the answer cell

    def __post_init__(self) -> None:
        if not isinstance(self.kind, Kind):
            raise BdlearnError(
                "after the id comes the kind of answer, with brackets: `Plot()`, `Function(inputs)`"
            )
        lists = {"topics": self.topics, "hints": self.hints}
        for name, value in (
            lists | {name: getattr(self.kind, name, ()) for name in ("rubric", "leaks")}
        ).items():
            if not isinstance(value, list | tuple):
                raise BdlearnError(f"`{name}` must be a list in square brackets, even of one")
        if not isinstance(self.points, int | float) or self.points < 0:
            raise BdlearnError("`points` must be a number, 0 or more, with no quotes")

    def mistake(
        self, message: str, answer: Any = _DECORATING, *, credit: float = 0
    ) -> Callable[[Any], Any] | None:
        """Name a plausible wrong answer. Give the answer, or decorate a function."""
        if not isinstance(message, str):
            raise BdlearnError("a mistake's message comes first: `exercise.mistake(message, answer)`")

        def add(mistaken: Any) -> Any:
            self.mistakes.append(self._attempt(mistaken, message, credit))
            return mistaken  # so that another mistake can call a decorated function

        if answer is _DECORATING:
            return add
        add(answer)
        return None

    def also_right(self, answer: Any) -> None:
        """Give a right answer written another way, which the build must see pass. Works as a decorator."""
        self.alternatives.append(self._attempt(answer))

    def also_accept(self, answer: Any) -> None:
        """Give full marks to a different result too, as when the prompt can be read in two ways."""
        self.second_answers.append(self._attempt(answer))

    def part(self, name: str, holds: Callable[..., Any], *, credit: float) -> None:
        """Give a share of the points to a function that is right on all the inputs for which `holds` is true."""
        if self.kind.action != "call" or not isinstance(name, str) or not callable(holds):
            raise BdlearnError(
                'a part is some inputs of a `Function`: `exercise.part("losses", lambda x: x < 0, credit=0.25)`'
            )
        self.parts.append(Part(name, holds, as_credit(credit)))

    def accept(self, change: str, reason: str) -> None:
        """Let a mutant pass that the build has shown, because the prompt allows it or rules its input out."""
        if not (isinstance(change, str) and isinstance(reason, str) and reason.strip()):
            raise BdlearnError(
                "give the change as the build quotes it, and why: `exercise.accept(change, reason)`"
            )
        self.accepted[change] = reason

    def _attempt(self, answer: Any, message: str = "", credit: float = 0) -> Attempt:
        is_recipe = inspect.isfunction(answer) and not inspect.signature(answer).parameters
        return Attempt(answer, is_recipe and self.kind.action != "call", message, as_credit(credit))
