"""What every kind of answer provides."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from bdlearn.checking.comparing.comparison import Comparison
from bdlearn.checking.comparing.fault import Fault
from bdlearn.checking.observing import Action


@dataclass(frozen=True)
class Case:
    arguments: tuple[Any, ...] = ()
    truth: Any = None  # for the judge alone: never sent to where the answer runs


class Kind:
    action: ClassVar[Action] = "read"
    seconds: float = 10.0

    def cases(self, rng: np.random.Generator) -> list[Case]:
        return [Case()]

    def fault(self, got: Any, expected: Any, case: Case) -> Fault | None:
        raise NotImplementedError

    def remark(self, got: Any, expected: Any, case: Case) -> str:
        """A sentence that belongs under the verdict, pass or fail."""
        return ""

    def echoes(self, got: Any, mistaken: Any, expected: Any, case: Case) -> bool:
        """Whether a wrong result is the one that a known mistake gives."""
        return Comparison()(got, mistaken) is None
