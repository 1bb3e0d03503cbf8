"""Start the process that runs one submission: a fork of a warm parent on Linux, a new Python elsewhere."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from bdlearn.grading.running.protocol import Warmth
from bdlearn.support.errors import BdlearnError

CAN_FORK = sys.platform == "linux"  # macOS has fork too, but its system libraries do not survive one

# Python needs these to start, and matplotlib to find its font cache. A student sees the scratch folder.
INHERITED = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "SYSTEMROOT", "LD_LIBRARY_PATH")
ENVIRONMENT = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
    "USER": "student",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "module://bdlearn.grading.running.unrendered",
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs=-1` runs in turn: the class already fills the cores
    # Reuse the memory of freed arrays, and take more in large pages: each new page costs a fork a fault.
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{setting}"
        for setting in ("hugetlb=1", f"mmap_threshold={2**25}", f"trim_threshold={2**26}")
    ),
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}
BOOT = (
    "import gc, json, sys; gc.disable(); sys.path[:] = json.loads(sys.argv.pop()); "
    "from bdlearn.grading.running.parent import main; main(*sys.argv[1:])"
)
LOG = "start-up.log"

Child = tuple[int, Callable[[float], bool]]  # its id, and a timed wait that says whether it has finished


def _search_path() -> str:
    return json.dumps([str(Path(entry).absolute()) for entry in sys.path])


def _start_python(
    mode: str, folder: Path, detail: str, search_path: str, **options: Any
) -> subprocess.Popen[bytes]:
    with (folder / LOG).open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", BOOT, mode, str(folder), detail, search_path],
            env={name: os.environ[name] for name in INHERITED if name in os.environ} | ENVIRONMENT,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,  # Ctrl-C is for the grader, which then ends its processes
            **options,
        )


def failed_to_start(folder: Path) -> BdlearnError:
    log = folder / LOG
    cause = log.read_text(encoding="utf-8", errors="replace")[-1000:] if log.exists() else ""
    return BdlearnError(f"The process that runs the notebooks stopped unexpectedly.\n{cause}".strip())


def family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def _kill(pid: int) -> None:
    if sys.platform == "win32":
        for process in family(pid):
            with suppress(psutil.Error):
                process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


class Spawner:
    """Starts a new Python for every submission, which then imports the libraries itself."""

    def __init__(self) -> None:
        self.search_path = _search_path()  # now, because a solutions folder joins it while a key is made

    def warm(self, warmth: Warmth, for_a_class: bool) -> None:
        pass

    @contextmanager
    def child(self, folder: Path, warmth: Warmth) -> Iterator[Child]:
        process = _start_python("once", folder, json.dumps(warmth), self.search_path)

        def wait(seconds: float) -> bool:
            with suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
            return process.returncode is not None

        try:
            yield process.pid, wait
        finally:
            _kill(process.pid)
            process.wait()

    def close(self) -> None:
        pass


class Forker:
    """Keeps one warm parent, whose forks run side by side."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.Lock()
        self.warmed: list[Warmth] = []
        self.line, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with far_end:
            self.parent = _start_python(
                "serve", folder, str(far_end.fileno()), _search_path(), pass_fds=[far_end.fileno()]
            )

    def _send(self, *message: Any, handles: tuple[int, ...] = ()) -> None:
        with suppress(ConnectionError):  # the missing reply tells
            socket.send_fds(self.line, [json.dumps(message).encode()], handles)

    def warm(self, warmth: Warmth, for_a_class: bool) -> None:
        """Returns at once, so that the parent imports while the grader makes its keys."""
        if warmth not in self.warmed:
            self.warmed.append(warmth)
            self._send("warm", warmth, for_a_class)

    def prepare_opening(self, folder: Path) -> None:
        self._send("open", str(folder))

    @contextmanager
    def child(self, folder: Path, warmth: Warmth) -> Iterator[Child]:
        finished, far_end = os.pipe()
        reply = b""
        with self.lock, suppress(ConnectionError):
            self._send("fork", str(folder), handles=(far_end,))
            reply = self.line.recv(32)
        os.close(far_end)
        try:
            if not reply:
                raise failed_to_start(self.folder)
            yield int(reply), lambda seconds: bool(select.select([finished], [], [], seconds)[0])
        finally:
            os.close(finished)
            if reply:
                with suppress(ProcessLookupError):
                    os.kill(int(reply), signal.SIGKILL)  # it may not lead its own group yet
                _kill(int(reply))
                self._send("forget", int(reply))

    def close(self) -> None:
        self.line.close()
        self.parent.kill()
        self.parent.wait()
