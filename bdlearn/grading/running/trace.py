"""What happened in a run, read from the events that the student's process wrote. None of it is trusted."""

import json
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from bdlearn.grading.running.protocol import BY_OWN_CHECK, Cause, Request, Spot

MAX_EVENTS = 200_000


@dataclass(frozen=True)
class Sighting:
    """An answer, as one check found it."""

    step: int
    rank: int
    observation: bytes  # JSON, left unparsed until its size has been checked

    @property
    def attempted(self) -> bool:
        return self.observation != b"null"


@dataclass(frozen=True)
class Mishap:
    """An error in a statement, or a limit that stopped it."""

    error: str = ""
    text: str = ""
    cause: Cause | None = None


@dataclass
class Trace:
    request: Request
    sightings: dict[str, Sighting] = field(default_factory=dict)  # the one that counts, for each exercise
    disputed: set[str] = field(default_factory=set)  # exercises whose checks found different answers
    mishaps: dict[Spot, Mishap] = field(default_factory=dict)
    spoiled: dict[str, list[Spot]] = field(default_factory=dict)  # the failures that an answer depends on
    stopped_checks: dict[str, Cause] = field(default_factory=dict)
    late: set[int] = field(default_factory=set)  # steps that could run only after a later one
    went_on: bool = False  # past an error of the student's own, to the rest of its cell
    outside_files: set[str] = field(default_factory=set)  # read on the student's own machine
    done: bool = False
    cause: Cause | None = None
    # Where the run is now.
    step: int = -1
    line: int = 0
    checking: str | None = None
    laps: int = 0  # goes up whenever a cell or a check starts or ends, which restarts the clock
    events: int = 0

    def read(self, events: BinaryIO, max_bytes: int) -> None:
        """Take in the whole lines that were written since the last call."""
        while text := events.readline(max_bytes + 1 - events.tell()):
            self.events += 1
            if events.tell() > max_bytes or self.events > MAX_EVENTS:
                self.cause = "output"
                return
            if not text.endswith(b"\n"):
                events.seek(-len(text), 1)
                return
            head, _, body = text[:-1].partition(b"\t")
            try:
                self._take(json.loads(head[:10_000]), body)
            except (ValueError, TypeError, RecursionError):
                continue

    def _take(self, event: Any, body: bytes) -> None:
        match event:
            case ["step", int(step)] if 0 <= step < len(self.request["steps"]):
                self.step, self.line, self.checking = step, 0, None
                self.laps += 1
            case ["resumed", int(line)]:
                self.mishaps = {s: m for s, m in self.mishaps.items() if s[0] != self.step or s[1] < line}
                self.late.add(self.step)
            case ["line", int(line)]:
                self.line, self.checking = line, None
            case ["check", str(name)] if name in self.request["probes"] and self.step >= 0:
                self.checking = name
                self.laps += 1
            case ["seen", int(rank)] if self.checking:
                self._weigh(self.checking, Sighting(self.step, min(rank, BY_OWN_CHECK), body))
                self.checking = None
                self.laps += 1
            case ["error", str(error), int(line), str(text)] if self.step >= 0:
                self.mishaps.setdefault((self.step, line), Mishap(error, text))
            case ["spoiled", str(name), list(spots)]:
                self.spoiled[name] = [(int(step), int(line)) for step, line in spots]
            case ["went on"]:
                self.went_on = True
            case ["file", str(path)]:
                self.outside_files.add(path)
            case ["over", "memory" | "disk" as cause]:
                self.cause = cause
            case ["done"]:
                self.done = True

    def _weigh(self, name: str, new: Sighting) -> None:
        """An answer beats a blank, the exercise's own variable beats anything else, and then the last wins."""
        old = self.sightings.get(name, new)
        if old.attempted and new.attempted and old.rank and old.observation != new.observation:
            self.disputed.add(name)
        if (new.attempted, new.rank) >= (old.attempted, old.rank):
            self.sightings[name] = new
            if new.attempted:
                self.spoiled.pop(name, None)
