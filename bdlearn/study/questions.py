"""A three-option question, and how one with fresh numbers is drawn. docs/writing-questions.md has the format."""

import math
import random
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from simpleeval import EvalWithCompoundTypes

from bdlearn.support.errors import BdlearnError

MIN_GAP = 0.04  # computed options differ by at least this share of the larger, so rounding cannot decide
MAX_DRAWS = 500
FUNCTIONS: dict[str, Any] = {
    function.__name__: function
    for function in (abs, min, max, sum, len, round, sorted, range, zip, int, float, str)
    + (math.sqrt, math.log, math.log2, math.log10, math.exp, math.floor, math.ceil, math.comb)
}


@dataclass(frozen=True)
class Option:
    why: str
    text: str = ""
    value: str = ""  # in a generated question, the formula that this option stands for


@dataclass(frozen=True)
class Posed:
    """A question as one learner sees it: numbers drawn, options shuffled."""

    id: str
    topics: tuple[str, ...]
    vignette: str
    ask: str
    options: tuple[Option, ...]
    key: int  # the position of the right option


@dataclass(frozen=True)
class Question:
    id: str
    module: str
    topics: tuple[str, ...]
    ask: str
    right: Option
    wrong: tuple[Option, ...]
    vignette: str = ""  # the passage that an item set shares
    numbers: dict[str, str] = field(default_factory=dict)  # name: formula, worked out in order
    require: str = "True"  # numbers are drawn again until this holds
    format: str = "{:.2f}"  # how a computed option is shown

    @property
    def generated(self) -> bool:
        return bool(self.numbers)

    def pose(self, seed: int | str) -> Posed:
        rng = random.Random(f"{self.id} {seed}")
        ask, options = self._draw(rng) if self.generated else (self.ask, [self.right, *self.wrong])
        order = rng.sample(range(len(options)), len(options))
        return Posed(
            self.id, self.topics, self.vignette, ask, tuple(options[i] for i in order), order.index(0)
        )

    def _draw(self, rng: random.Random) -> tuple[str, list[Option]]:
        drawing = {
            "integer": lambda low, high, step=1: rng.randrange(low, high + 1, step),
            "decimal": lambda low, high, places=2: round(rng.uniform(low, high), places),
            "pick": lambda *choices: rng.choice(choices),
        }
        options = [self.right, *self.wrong]
        for _ in range(MAX_DRAWS):
            names: dict[str, Any] = {}
            evaluate = EvalWithCompoundTypes(functions=FUNCTIONS | drawing, names=names).eval
            try:
                for name, formula in self.numbers.items():
                    names[name] = evaluate(formula)
                if not evaluate(self.require):
                    continue
                values = [evaluate(option.value) for option in options]
            except (ArithmeticError, ValueError):  # an unlucky draw, such as a zero below the line
                continue
            texts = [self.format.format(value) for value in values]
            if len(set(texts)) == len(texts) and _well_apart(values):
                drawn = [Option(o.why.format(**names), text) for o, text in zip(options, texts, strict=True)]
                return self.ask.format(**names), drawn
        raise BdlearnError(f"Question {self.id}: no draw meets `require` with its options well apart.")


def _well_apart(values: list[Any]) -> bool:
    numbers = [value for value in values if isinstance(value, int | float)]
    return all(abs(a - b) >= MIN_GAP * max(abs(a), abs(b)) for a, b in combinations(numbers, 2))
