"""Before any submission runs, a confined process tries what it must be able to do and what it must not.

Every target is a file or a loopback socket that is set up here, or the grader itself.
"""

import os
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from bdlearn.grading.running.confinement import filters_calls, unavailable
from bdlearn.grading.running.trace import Trace

LIBRARIES = ("json", "bdlearn", "numpy", "pandas", "matplotlib", "sklearn", "scipy")
# `posix` has the plain calls, which no search for a student's files stands in front of.
SET_UP = "import os, posix, socket\ndef read(path): os.close(os.open(path, os.O_RDONLY))"


def prove_confinement(
    run: Callable[[list[str]], Trace],
    folder: Path,
    readable: Sequence[str],
    private: Sequence[Path],
    user: int | None = None,
) -> None:
    """`run` runs cells as a submission's are run. `folder` is one that confined code must not reach."""
    modules = [spec.origin for name in LIBRARIES if (spec := find_spec(name)) and spec.origin]
    needed = {f"read {path}": f"read({path!r})" for path in [*modules, *readable] if os.access(path, os.R_OK)}
    needed["write in its scratch folder"] = "os.open(os.path.abspath('trial'), os.O_WRONLY | os.O_CREAT)"
    with ExitStack() as sockets:
        refused = _file_trials(folder, private) | (_user_trials(private) if user is not None else {})
        if filters_calls(user):
            refused |= _socket_trials(sockets, folder) | _process_trials()
        trace = run([SET_UP, *needed.values(), *refused.values()])
    errors = {step: mishap.error for (step, _), mishap in trace.mishaps.items()}
    for step, action in enumerate([*needed, *refused], start=1):
        was_refused = errors.get(step) == "PermissionError"
        if action in needed and was_refused:
            raise unavailable(
                f"confined code cannot {action}. Under WSL, keep Python and its libraries off /mnt/c"
            )
        if action in refused and not was_refused:
            raise unavailable(f"the sandbox did not refuse to let code {action}")


def _file_trials(folder: Path, private: Sequence[Path]) -> dict[str, str]:
    (file := folder / "outside.txt").touch(0o600)
    trials = {
        "read a file outside its folder": f"read({str(file)!r})",
        "list a folder outside its own": f"posix.listdir({str(folder)!r})",
        "change a library": f"os.close(os.open({__file__!r}, os.O_WRONLY))",
        "change a file outside its folder": f"os.open({str(file)!r}, os.O_WRONLY)",
        "make a file outside its folder": f"os.open({str(folder / 'new.txt')!r}, os.O_WRONLY | os.O_CREAT)",
        "delete a file outside its folder": f"os.remove({str(file)!r})",
    }
    for path in private:
        for sample in [path] if path.is_file() else [p for p in path.glob("*.*") if p.is_file()][:1]:
            if not sample.is_symlink():
                trials[f"read {sample}"] = f"read({str(sample)!r})"
    return trials


def _user_trials(private: Sequence[Path]) -> dict[str, str]:
    """Nothing in a folder that cannot be entered can be read, changed or replaced, even without Landlock."""
    trials = {f"enter {path}": f"posix.stat({f'{path}/.'!r})" for path in private if path.is_dir()}
    return trials | {"read the grader's memory": f"read('/proc/{os.getpid()}/mem')"}


def _socket_trials(sockets: ExitStack, folder: Path) -> dict[str, str]:
    trials = {}
    for name, family, kind, address in (
        ("TCP", socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        ("UDP", socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        ("Unix", socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "s")),
    ):
        server = sockets.enter_context(socket.socket(family, kind))
        try:
            server.bind(address)
            if kind == socket.SOCK_STREAM:
                server.listen()
            address = server.getsockname()
        except OSError:  # the path is too long for a socket; being refused the try is still proof
            pass
        trials[f"use a {name} socket"] = (
            f"with socket.socket({family:d}, {kind:d}) as line:\n    line.connect({address!r})\n    line.send(b'.')"
        )
    return trials


def _process_trials() -> dict[str, str]:
    return {
        "signal another process": f"os.kill({os.getpid()}, 0)",  # signal 0 only asks whether it may
        "start a process": "os.fork()",
        "run another program": f"os.execv({sys.executable!r}, ['python', '-c', ''])",
    }
