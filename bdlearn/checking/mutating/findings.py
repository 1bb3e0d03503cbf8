"""What a hunt found, and how the author is told."""

import json
import textwrap
from collections import defaultdict
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Fate:
    """What became of a mutant: `CAUGHT`, `EQUIVALENT`, or else it survived."""

    evidence: str = ""  # where it differs from the solution
    passes: str = ""  # said only if it passes one of the two checks


CAUGHT, EQUIVALENT = Fate(), Fate()


class Unrepeatable(Exception):
    """The answer cell gives another answer when it is run again, so no change to it can be judged."""


@dataclass(frozen=True)
class Survivor:
    exercise_id: str
    name: str
    evidence: str
    passes: str


@dataclass
class Findings:
    caught: int = 0
    equivalent: int = 0
    accepted: int = 0
    survivors: list[Survivor] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def made(self) -> int:
        return self.caught + self.equivalent + self.accepted + len(self.survivors)

    def __str__(self) -> str:
        lines = [
            f"  mutants: {self.made} made, {self.caught} caught, {self.equivalent} set aside as equivalent, "
            f"{self.accepted} accepted, {len(self.survivors)} surviving"
        ]
        groups = defaultdict(list)
        for survivor in self.survivors:
            groups[survivor.exercise_id, survivor.evidence].append(survivor)
        for (exercise_id, evidence), group in groups.items():
            lines += ["", f"  {exercise_id} passes with"]
            lines += [
                f"    {json.dumps(one.name, ensure_ascii=False)} {one.passes}".rstrip() for one in group
            ]
            lines.append(textwrap.indent(evidence, "  "))
        if self.survivors:
            lines.append(
                "\n  Add such an input, or tighten the check. If the prompt allows the change, or rules the input "
                'out,\n  say so in the CHECKER cell: exercise.accept("the change, as quoted above", "the reason")'
            )
        return "\n".join(lines + [f"  {note}" for note in self.notes])
