"""Run someone's code without letting it print, draw, quit, or run away in the learner's notebook."""

import builtins
import ctypes
import io
import mmap
import random
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from math import inf
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

WAITING_ALLOWANCE = 6  # a busy machine may stretch a call this many times before it counts as stuck


class TookTooLong(BaseException):
    """Not an `Exception`, so that `except Exception` in the loop cannot swallow it."""


class TookTooMuchMemory(BaseException):
    pass


class AskedForInput(BaseException):
    pass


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
        ExitStack() as stack,
    ):
        if shell := _shell():
            stack.enter_context(_replaced(shell.display_pub, "publish", lambda *_, **__: printed.write("")))
            stack.enter_context(_replaced(shell.display_pub, "clear_output", lambda *_, **__: None))
        yield printed


@contextmanager
def unattended() -> Iterator[None]:
    """Nobody is there to type or to close a window, and `exit()` ends the answer, not the kernel."""
    with ExitStack() as stack:
        stack.enter_context(_replaced(builtins, "input", _refuse_input))
        stack.enter_context(_replaced(sys, "stdin", io.StringIO()))  # plain Python's `exit()` closes it
        if shell := _shell():
            stack.enter_context(_replaced(shell, "ask_exit", sys.exit))
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            stack.enter_context(_replaced(pyplot, "show", lambda *_, **__: None))
        yield


def _refuse_input(prompt: object = "") -> NoReturn:
    raise AskedForInput


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


@contextmanager
def _replaced(owner: object, name: str, stand_in: object) -> Iterator[None]:
    attributes = vars(owner)
    is_own, original = name in attributes, attributes.get(name)  # a method belongs to the class
    attributes[name] = stand_in
    try:
        yield
    finally:
        if is_own:
            attributes[name] = original
        else:
            del attributes[name]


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


def bookmark_generators() -> Callable[[], None]:
    """A function that puts the global random generators back where they are now."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    if "key" in numpy_state["state"]:  # NumPy reads it item by item, which is ten times as quick from a list
        numpy_state["state"]["key"] = numpy_state["state"]["key"].tolist()

    def go_back() -> None:
        random.setstate(python_state)
        np.random.set_state(numpy_state)

    return go_back


@contextmanager
def repeatably() -> Iterator[None]:
    """Seed the global generators, so that an unseeded model gets the same verdict every time."""
    go_back = bookmark_generators()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        go_back()


@contextmanager
def time_limit(seconds: float, *, gigabytes: float = inf) -> Iterator[None]:
    """Raise `TookTooLong` in the body, or `TookTooMuchMemory` once the process has grown by `gigabytes`.

    A watching thread does it, because Windows has neither an alarm signal nor resource limits.
    """
    target = ctypes.c_ulong(threading.get_ident())
    finished = threading.Event()
    started, cpu_started = time.monotonic(), time.process_time()

    def watch(memory: Callable[[], int], ceiling: float) -> None:
        while not finished.wait(0.02):
            elapsed, worked = time.monotonic() - started, time.process_time() - cpu_started
            late = min(elapsed, worked) > seconds or elapsed > seconds * WAITING_ALLOWANCE
            if (late or memory() > ceiling) and not finished.is_set():
                stop = TookTooLong if late else TookTooMuchMemory
                ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(stop))
                finished.wait(0.1)  # time to unwind; a bare `except` gets another

    with ExitStack() as stack:
        try:
            memory = memory_gauge(stack)
            ceiling = memory() + gigabytes * 2**30
        except Exception:  # the grader's confined process may not look, and is limited from outside
            memory, ceiling = lambda: 0, inf
        threading.Thread(target=watch, args=(memory, ceiling), daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def memory_gauge(stack: ExitStack) -> Callable[[], int]:
    """A function that gives the bytes which this process holds, and keeps the interpreter's lock meanwhile.

    Each time the watcher let go of the lock, a list that doubles in a loop would double once more.
    """
    if sys.platform != "linux":
        import psutil

        process = psutil.Process()
        return lambda: process.memory_info().rss
    # psutil would read the same file, but through Python's own `read`, which lets go of the lock.
    file = stack.enter_context(Path("/proc/self/statm").open("rb", buffering=0))  # noqa: SIM115
    descriptor, text = file.fileno(), ctypes.create_string_buffer(128)

    def resident() -> int:
        if not file.closed:
            ctypes.pythonapi.pread(descriptor, text, ctypes.c_size_t(127), ctypes.c_long(0))
        return int(text.value.split()[1]) * mmap.PAGESIZE

    return resident
