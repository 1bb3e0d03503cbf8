"""Run notebooks side by side. Everything that is made on the way goes when the pool closes."""

import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from bdlearn.grading.running import confinement, launching
from bdlearn.grading.running.limits import Limits
from bdlearn.grading.running.planning import Handout, Plan
from bdlearn.grading.running.protocol import Request
from bdlearn.grading.running.trace import Trace
from bdlearn.grading.running.watching import Watcher, remove

if TYPE_CHECKING:
    from bdlearn.checking.observing import Probe


class Pool:
    def __init__(self, workers: int, limits: Limits, confined: bool, private: Sequence[Path] = ()) -> None:
        self.limits = limits
        self.root = Path(tempfile.mkdtemp(prefix="bdlearn-")).resolve()
        self.readable: list[str] | None = None
        self.listable: list[str] = []
        if confined:
            self.readable, self.listable = confinement.readable_paths([*private, self.root])
        self.launcher = launching.Forker(self.root) if launching.CAN_FORK else launching.Spawner()
        self.threads = ThreadPoolExecutor(workers)  # each only waits for one process
        self.cancelled = threading.Event()

    def warm(self, handout: Handout) -> None:
        self.launcher.warm(handout.warmth)

    def submit(self, plan: Plan, handout: Handout, probes: dict[str, "Probe"]) -> Future[Trace]:
        request = Request(
            steps=plan.steps,
            variables={slot.id: slot.variable for slot in handout.slots},
            probes=probes,
            limits=asdict(self.limits),
            readable=self.readable,
            listable=self.listable,
            cuts=[],
            dropped=[],
        )
        watcher = Watcher(self.launcher, self.root, self.cancelled, self.limits)
        return self.threads.submit(watcher.run, request, handout.warmth)

    def close(self) -> None:
        self.cancelled.set()
        try:
            self.threads.shutdown(cancel_futures=True)
        finally:
            self.launcher.close()
            remove(self.root)
