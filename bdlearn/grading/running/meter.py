"""Measure a running submission from outside, where its code cannot interfere."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil

from bdlearn.grading.running.launching import family
from bdlearn.grading.running.limits import MB, Limits, overfills
from bdlearn.grading.running.protocol import Cause

TICK = 0.1  # seconds between looks
LIBRARIES_MB = 768  # what Python and the libraries may hold before the submission starts


class Meter:
    def __init__(self, pid: int, alone: bool) -> None:
        """`alone` says that the process cannot start others, which spares searching for them."""
        self.pid, self.alone = pid, alone
        self.processes: list[psutil.Process] = []
        self.cpu = 0.0
        self.idle_ticks = 0

    def seconds_since_last_look(self) -> float:
        """Processor time, or the whole tick if it was slept through."""
        cpu, states = 0.0, set()
        with suppress(psutil.Error):
            self.processes = [psutil.Process(self.pid)] if self.alone else family(self.pid)
        for process in self.processes:
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                states.add(process.status())
        worked, self.cpu = cpu - self.cpu, cpu
        self.idle_ticks = 0 if worked else self.idle_ticks + 1
        if sys.platform == "linux" and states & {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}:
            return worked  # the rest of the tick was spent waiting for the machine
        # Windows and macOS call a sleeping process running, so a long idle spell counts as sleep too.
        slept = self.idle_ticks >= (1 if states == {psutil.STATUS_SLEEPING} else 20)
        return TICK if slept else worked

    def excess(self, limits: Limits, scratch: Path) -> Cause | None:
        threads = memory = 0
        for process in self.processes:
            with suppress(psutil.Error):
                threads += process.num_threads()
                memory += process.memory_info().rss
        if threads > limits.processes:
            return "processes"
        if memory > (limits.memory_mb + LIBRARIES_MB * len(self.processes)) * MB:
            return "memory"
        if overfills(str(scratch), limits) or self._deleted_but_open() > limits.disk_mb * MB:
            return "disk"
        return None

    def _deleted_but_open(self) -> int:
        sizes = {}
        with suppress(OSError):  # only Linux has this folder
            for handle in Path(f"/proc/{self.pid}/fd").iterdir():
                if (file := handle.stat()).st_nlink == 0:
                    sizes[file.st_ino] = file.st_size
        return sum(sizes.values())
