"""A check's limits, kept by a timer signal. The thread that a notebook uses takes a sixth of a short run to start."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from bdlearn.checking import containment, observing

LOOK_EVERY, TIME_TO_UNWIND = 0.02, 0.1  # seconds of processor time, so sleep is left to the grader's meter


class Alarm:
    def __init__(self) -> None:
        self.kept_open = ExitStack()
        self.memory: Callable[[], int] = lambda: 0
        with suppress(Exception):  # a process that may not look is limited from outside
            self.memory = containment.memory_gauge(self.kept_open)

    def time_limit(self, seconds: float, *, gigabytes: float) -> AbstractContextManager[None]:
        if threading.current_thread() is not threading.main_thread():  # no other is told of a signal
            return containment.time_limit(seconds, gigabytes=gigabytes)
        return self._timed(seconds, self.memory() + gigabytes * 2**30)

    @contextmanager
    def _timed(self, seconds: float, ceiling: float) -> Iterator[None]:
        assert sys.platform == "linux"
        started, cpu_started, is_running = time.monotonic(), time.process_time(), True

        def look(*_: object) -> None:
            late = min(time.monotonic() - started, time.process_time() - cpu_started) > seconds
            if is_running and (late or self.memory() > ceiling):
                signal.setitimer(
                    signal.ITIMER_PROF, TIME_TO_UNWIND, LOOK_EVERY
                )  # a bare `except` gets another
                raise containment.TookTooLong if late else containment.TookTooMuchMemory

        signal.signal(signal.SIGPROF, look)
        signal.siginterrupt(signal.SIGPROF, False)
        signal.setitimer(signal.ITIMER_PROF, LOOK_EVERY, LOOK_EVERY)
        try:
            yield
        finally:
            is_running = False
            signal.setitimer(signal.ITIMER_PROF, 0)


def install() -> None:
    if sys.platform == "linux":
        vars(observing).update(time_limit=Alarm().time_limit)
