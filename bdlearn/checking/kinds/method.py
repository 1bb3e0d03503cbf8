"""One check of the method of a project on the learner's own data. There is no solution to compare with."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bdlearn.checking.kinds.base import Case, Kind
from bdlearn.checking.observing import RUNAWAYS, Outcome
from bdlearn.checking.verdict import Verdict

CANNOT_TELL = "**The check cannot tell.**"
LONGEST = 600  # characters of a message, which in grading comes from the student's process


@dataclass(frozen=True)
class Method(Kind):
    """`name` is one of `bdlearn.project.checks.CHECKS`."""

    name: str
    action = "examine"
    seconds = 50.0  # under the grader's limit for a cell

    def cases(self, rng: np.random.Generator) -> list[Case]:
        return [Case((self.name,))]

    def verdict(self, exercise_id: str, explanation: str, outcome: Outcome) -> Verdict:
        status: Any
        match outcome:
            case {
                "value": ["passed" | "failed" | "recorded" | "not attempted" as status, str(why), str(seen)]
            }:
                why, seen = why[:LONGEST], seen[:LONGEST]
            case {"problem": problem} if problem in RUNAWAYS:
                status, seen = "recorded", ""
                why = "It needs too much time or memory on this project. Try it on a sample of your rows."
            case _:
                status, why = "recorded", "It stopped at this error while it ran your code."
                seen = f"{outcome.get('error')}: {outcome.get('text')}"[:LONGEST]
        summary = {"passed": explanation, "recorded": f"{CANNOT_TELL} {why}"}.get(status, why)
        mistake = why.partition(". ")[0].removesuffix(".") + "." if status == "failed" else None
        return Verdict(exercise_id, status, summary, seen, mistake)
