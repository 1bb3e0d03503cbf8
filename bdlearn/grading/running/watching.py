"""Hold a run to its limits. When a statement ends the process, start afresh without that statement."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path

from bdlearn.grading.running.confinement import unavailable
from bdlearn.grading.running.launching import Forker, Spawner, failed_to_start
from bdlearn.grading.running.limits import MB, Limits
from bdlearn.grading.running.meter import TICK, Meter
from bdlearn.grading.running.protocol import EVENTS, READY, REQUEST, SCRATCH, SETUP, Request, Warmth
from bdlearn.grading.running.trace import Mishap, Trace

MAX_TRIES = 25


class Watcher:
    """Runs one notebook to its end, in as many tries as that takes."""

    def __init__(
        self, launcher: Forker | Spawner, root: Path, cancelled: threading.Event, limits: Limits
    ) -> None:
        self.launcher, self.root, self.cancelled, self.limits = launcher, root, cancelled, limits
        self.seconds_left = limits.total_seconds

    def run(self, request: Request, warmth: Warmth) -> Trace:
        whole = Trace(request)
        for _ in range(MAX_TRIES):
            trace = self._try(request, warmth)
            whole.sightings |= trace.sightings
            whole.disputed, whole.late, whole.done = trace.disputed, trace.late, trace.done
            whole.mishaps = trace.mishaps | {step: m for step, m in whole.mishaps.items() if m.cause}
            if trace.done or trace.step < 0:
                break
            cause = trace.cause or "crash"
            if trace.checking:
                whole.stopped_checks[trace.checking] = cause
                request["dropped"].append((trace.step, trace.checking))
            else:
                whole.mishaps[trace.step] = Mishap(trace.line, cause=cause)
                request["cuts"].append((trace.step, trace.line))
            if self.seconds_left < TICK:
                break
        return whole

    def _try(self, request: Request, warmth: Warmth) -> Trace:
        trace = Trace(request)
        with (
            _folder_for(request, self.root) as folder,
            (folder / EVENTS).open("rb") as events,
            self.launcher.child(folder, warmth) as (pid, wait),
        ):
            meter = Meter(pid, alone=request["readable"] is not None)
            lap, lap_left = -1, 0.0
            while True:
                finished = wait(TICK)
                if self.cancelled.is_set():
                    raise CancelledError
                trace.read(events, self.limits.output_mb * MB)
                if finished or trace.done or trace.cause:
                    break
                spent = meter.seconds_since_last_look()
                if not _set_up_report(folder):
                    continue  # a new Python is still importing
                self.seconds_left -= spent
                if trace.laps == lap:
                    lap_left -= spent
                else:
                    lap, lap_left = trace.laps, self._allowance(trace)
                overdue = min(lap_left, self.seconds_left) <= 0
                if cause := "time" if overdue else meter.excess(self.limits, folder / SCRATCH):
                    trace.cause = cause
                    break
            if (report := _set_up_report(folder)) != READY:
                raise unavailable(report.strip()) if report else failed_to_start(folder)
        return trace

    def _allowance(self, trace: Trace) -> float:
        # A check first has its own limit, which stops most loops without losing the process.
        extra = trace.request["probes"][trace.checking]["seconds"] if trace.checking else 0
        # Never more than half of what is left, so that endless cells cannot starve those after them.
        return min(self.limits.cell_seconds + extra, self.seconds_left / 2)


def _set_up_report(folder: Path) -> str:
    return (folder / SETUP).read_text(encoding="utf-8") if (folder / SETUP).exists() else ""


@contextmanager
def _folder_for(request: Request, root: Path) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(dir=root))
    try:
        (folder / SCRATCH).mkdir()
        (folder / EVENTS).touch()
        (folder / REQUEST).write_text(json.dumps(request), encoding="utf-8")
        yield folder
    finally:
        remove(folder)


def remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and sys.platform != "win32":  # nested too deeply for Python, or made unreadable
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
