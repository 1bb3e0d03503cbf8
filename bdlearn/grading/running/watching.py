"""Hold a run to its limits. When a statement ends the process, start afresh without that statement."""

import errno
import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path

from bdlearn.grading.running.confinement import filters_calls, unavailable
from bdlearn.grading.running.launching import Forker, Spawner, failed_to_start
from bdlearn.grading.running.limits import MB, Limits
from bdlearn.grading.running.machine import no_room, require_room, too_busy
from bdlearn.grading.running.meter import TICK, Meter
from bdlearn.grading.running.protocol import EVENTS, READY, REQUEST, SCRATCH, SETUP, Request, Warmth
from bdlearn.grading.running.trace import Mishap, Trace

MAX_TRIES = 25
PATIENCE = 20  # a cell that a busy machine stretches this many times stops the grading


class Watcher:
    """Runs one notebook to its end, in as many tries as that takes."""

    def __init__(
        self,
        launcher: Forker | Spawner,
        root: Path,
        turns: threading.Semaphore,
        cancelled: threading.Event,
        limits: Limits,
    ) -> None:
        self.launcher, self.root, self.cancelled, self.limits = launcher, root, cancelled, limits
        self.turns, self.seconds_left = turns, limits.total_seconds

    def run(self, request: Request, warmth: Warmth, files: Mapping[str, bytes]) -> Trace:
        earlier = Trace(request)
        for _ in range(MAX_TRIES):
            try:
                trace = self._try(request, warmth, files)
            except OSError as error:
                raise no_room(self.root, error.strerror or str(error)) from error
            trace.sightings = earlier.sightings | trace.sightings
            trace.mishaps |= {spot: mishap for spot, mishap in earlier.mishaps.items() if mishap.cause}
            trace.stopped_checks = earlier.stopped_checks
            if trace.done or trace.step < 0:
                break
            cause = trace.cause or "crash"
            if trace.checking:
                trace.stopped_checks[trace.checking] = cause
                request["dropped"].append((trace.step, trace.checking))
            else:
                trace.mishaps[trace.step, trace.line] = Mishap(cause=cause)
                request["cuts"].append((trace.step, trace.line))
            if self.seconds_left < TICK:
                break
            earlier = trace
        return trace

    def _try(self, request: Request, warmth: Warmth, files: Mapping[str, bytes]) -> Trace:
        trace = Trace(request)
        with (
            _folder_for(request, files, self.root) as folder,
            (folder / EVENTS).open("rb") as events,
            self.turns,
            self.launcher.child(folder, warmth) as (pid, wait),
        ):
            meter = Meter(pid, alone=request["readable"] is not None and filters_calls(request["user"]))
            lap, lap_left, patience_left = -1, 0.0, 0.0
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
                    patience_left -= TICK
                else:
                    lap, lap_left = trace.laps, self._allowance(trace)
                    patience_left = PATIENCE * max(lap_left, 10)
                overdue = min(lap_left, self.seconds_left) <= 0
                if cause := "time" if overdue else meter.excess(self.limits, folder / SCRATCH):
                    trace.cause = cause
                    break
                if patience_left <= 0:
                    raise too_busy()
            require_room(self.root, trace, self.limits)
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
def _folder_for(request: Request, files: Mapping[str, bytes], root: Path) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(dir=root))
    try:
        write_files(folder / SCRATCH, files)
        (folder / EVENTS).touch()
        (folder / REQUEST).write_text(json.dumps(request), encoding="utf-8")
        yield folder
    finally:
        remove(folder)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir()
    for name, content in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        except OSError as error:  # a name that this system cannot hold is only a missing file
            if error.errno == errno.ENOSPC:
                raise


def remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and sys.platform != "win32":  # nested too deeply for Python, or made unreadable
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
