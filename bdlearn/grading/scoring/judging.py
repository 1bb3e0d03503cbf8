"""Judge, in the grader's own process, what a student's process says that its answers did."""

import hashlib
import json
from math import prod
from typing import Any, Protocol, get_type_hints

from bdlearn.checking import plain
from bdlearn.checking.containment import TookTooLong, time_limit
from bdlearn.checking.key import PROBLEMS, Key
from bdlearn.checking.observing import Observation, Outcome, Probe
from bdlearn.checking.verdict import Verdict
from bdlearn.support.errors import BdlearnError

ROOM = 4_000_000  # bytes that any observation may take; ten times the solution's if that is more
JUDGING_SECONDS = 120
REMEMBERED = 2_000
FIELDS = {name: kind for name, kind in get_type_hints(Outcome).items() if name != "value"}


class Examiner(Protocol):
    """What scoring needs of an exercise. A private handout's sealed entries have the same shape."""

    @property
    def probe(self) -> Probe: ...

    def judge(self, observation: Observation) -> Verdict: ...


class KeyExaminer:
    def __init__(self, key: Key, reveal_inputs: bool) -> None:
        self.key, self.probe, self.reveal_inputs = key, key.probe, reveal_inputs
        self.verdicts: dict[bytes, Verdict] = {}
        # This runs the solution, so one that fails does so now and not on some student's turn.
        self.room = max(ROOM, 10 * len(json.dumps([result.outcome for result in key.expected])))

    def judge(self, observation: Observation) -> Verdict:
        # Most of a class gives one of a few answers, and each needs judging once.
        digest = hashlib.sha256(json.dumps(observation).encode()).digest()
        if digest not in self.verdicts:
            if len(self.verdicts) >= REMEMBERED:
                self.verdicts.clear()
            self.verdicts[digest] = _in_time(self.key, observation, self.reveal_inputs)
        return self.verdicts[digest]


def _in_time(key: Key, observation: Observation, reveal_inputs: bool) -> Verdict:
    try:
        with time_limit(JUDGING_SECONDS):
            return key.judge(observation, reveal_inputs=reveal_inputs)
    except TookTooLong:
        return Verdict(key.exercise.id, "failed", PROBLEMS["too large"])


def judge(name: str, examiner: Examiner, text: bytes, code: str) -> tuple[Verdict, Observation]:
    """`code` is the student's notebook: nothing is quoted as their line unless it is one."""
    if len(text) > ROOM and len(text) > getattr(examiner, "room", len(text)):
        return Verdict(name, "failed", PROBLEMS["too large"]), None
    try:
        observation = _vetted(json.loads(text), code)
        return examiner.judge(observation), observation
    except BdlearnError:  # the fault lies with the course
        raise
    except Exception:
        return Verdict(name, "failed", "This answer is not in a form that can be compared."), None


def _vetted(data: Any, code: str) -> Observation:
    if data is None:
        return None
    outcomes: Any = []
    for outcome in data:
        kept = {name: outcome[name] for name, kind in FIELDS.items() if isinstance(outcome.get(name), kind)}
        if "value" in outcome:
            _refuse_inflation(outcome["value"])
            kept["value"] = outcome["value"]
        if "line" in kept and not any(line.strip()[:200] == kept["line"] for line in code.splitlines()):
            del kept["line"]
        outcomes.append(kept)
    return list(outcomes)


def _refuse_inflation(data: Any) -> None:
    """Refuse the few short texts that would decode to something huge. `plain.encode` writes none of them."""
    if isinstance(data, dict):
        match data:
            case {"array": [shape, *_]} | {"objects": [shape, *_]}:
                if (
                    not all(type(n) is int and n >= 0 for n in shape)
                    or prod(n or 1 for n in shape) > plain.MAX_ITEMS
                ):
                    raise ValueError("an impossible shape")
            case {"frame": [[_, levels], _, columns]}:
                if len({_length(column) for column in levels + columns}) > 1:
                    raise ValueError("columns of unequal length")
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            if isinstance(item, list | dict):
                _refuse_inflation(item)


def _length(column: Any) -> int:
    match column:
        case {"array": [[int(length)], *_]}:
            return length
        case {"column": list(items)}:
            return len(items)
    raise ValueError("not a column")
