"""Run someone's code without letting it print, draw, or loop for ever in the learner's notebook."""

import ctypes
import io
import random
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import numpy as np

WAITING_ALLOWANCE = 6  # a busy machine may stretch a call this many times before it counts as stuck


class TookTooLong(BaseException):
    """Not an `Exception`, so that `except Exception` in the loop cannot swallow it."""


class Sink(io.TextIOBase):
    """Drops what is printed, and remembers that something was."""

    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


@contextmanager
def quietly() -> Iterator[Sink]:
    printed = Sink()
    with (
        redirect_stdout(printed),  # type: ignore[type-var]
        redirect_stderr(Sink()),  # type: ignore[type-var]
        warnings.catch_warnings(action="ignore"),
        _own_figures(),
    ):
        yield printed


@contextmanager
def _own_figures() -> Iterator[None]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = pyplot.get_fignums() if pyplot else []
    current = None
    if pyplot and before:
        current = pyplot.gcf()
        pyplot.figure()  # or `Series.plot()` would draw on the learner's figure
    try:
        yield
    finally:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in set(pyplot.get_fignums()) - set(before):
                pyplot.close(number)
            if current and pyplot.fignum_exists(current.number):
                pyplot.figure(current.number)


@contextmanager
def repeatably() -> Iterator[None]:
    """Seed the global generators, so that an unseeded model gets the same verdict every time."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `TookTooLong` in the body. A watching thread does it, because Windows has no alarm signal."""
    target = ctypes.c_ulong(threading.get_ident())
    finished = threading.Event()
    started, cpu_started = time.monotonic(), time.process_time()

    def watch() -> None:
        while not finished.wait(0.1):
            elapsed, worked = time.monotonic() - started, time.process_time() - cpu_started
            if min(elapsed, worked) > seconds or elapsed > seconds * WAITING_ALLOWANCE:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(TookTooLong))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
