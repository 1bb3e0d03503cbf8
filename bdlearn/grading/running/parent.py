"""The process that imports the libraries once and then forks for each submission.

It starts with a clean environment and is told only the names of folders, so a fork inherits no solution,
no key and no trace of another submission.
"""

import json
import os
import re
import shutil
import signal
import socket
import sys
import traceback
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from bdlearn.grading.running import alarm, confinement, foresight, opening, stand_ins, syscalls
from bdlearn.grading.running.limits import MB, Limits
from bdlearn.grading.running.paths import Finder
from bdlearn.grading.running.protocol import EVENTS, READY, REQUEST, SCRATCH, SETUP, Request
from bdlearn.grading.running.session import Session
from bdlearn.grading.running.warming import warm

USES_COLAB = re.compile(r"(from|import) +google\b.*colab")


def main(mode: str, folder: str, detail: str) -> None:
    warnings.simplefilter("ignore")
    shell = stand_ins.make_shell(folder)
    if mode == "once":
        warm(json.loads(detail))
        run_submission(shell, Path(folder))
    with suppress(OSError):  # the grader has already refused to start if it needs the filter
        syscalls.compiled_filter()
    serve(shell, socket.socket(fileno=int(detail)))
    shutil.rmtree(folder, ignore_errors=True)  # in case the grader was killed
    os._exit(0)


def serve(shell: stand_ins.Shell, grader: socket.socket) -> None:
    assert sys.platform == "linux"
    running: set[int] = set()
    ending: set[int] = set()  # killed, but too slow at giving back their memory to wait for
    with suppress(ConnectionError):
        while True:
            message, handles, *_ = socket.recv_fds(grader, 2**16, 1)
            match json.loads(message or "null"):
                case ["warm", warmth, for_a_class]:
                    warm(warmth, for_a_class)
                case ["open", folder]:
                    opening.prepare(Path(folder), shell.user_ns)
                    shutil.rmtree(folder, ignore_errors=True)
                case ["fork", folder]:
                    if (pid := os.fork()) == 0:
                        grader.close()
                        os.setsid()
                        run_submission(shell, Path(folder), finished=handles[0])
                    running.add(pid)
                    os.close(handles[0])
                    grader.send(str(pid).encode())
                case ["forget", pid]:
                    # Until now the child was left a zombie, so that its id could not pass to another process.
                    running.remove(pid)
                    ending = {each for each in (*ending, pid) if not os.waitpid(each, os.WNOHANG)[0]}
                case None:
                    break
    for pid in running:
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)


def run_submission(shell: stand_ins.Shell, folder: Path, finished: int | None = None) -> NoReturn:
    """`finished` is a pipe to close once the work is done."""
    try:
        with (folder / SETUP).open("w", encoding="utf-8") as setup:
            try:
                session = _set_up(shell, folder)
            except Exception as error:
                setup.write("".join(traceback.format_exception_only(error)))
                raise
            setup.write(READY)
        session.run()
        if finished is not None:
            os.write(finished, b".")
    finally:
        os._exit(0)


def _set_up(shell: stand_ins.Shell, folder: Path) -> Session:
    request: Request = json.loads((folder / REQUEST).read_bytes())
    events = (folder / EVENTS).open("ab", buffering=0)
    scratch = folder / SCRATCH
    os.chdir(scratch)
    sys.path.insert(0, str(scratch))
    sys.dont_write_bytecode = True
    os.environ.pop("XDG_CACHE_HOME", None)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"], str(scratch)))
    vars(sys.modules["tempfile"]).update(tempdir=str(scratch))
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    opening.seed_everything()
    _limit_resources(Limits(**request["limits"]))
    if request["readable"] is not None:
        confinement.confine(scratch, request["readable"], request["listable"], request["user"])
    alarm.install()
    Finder(scratch, request["files"], request["home"]).install()
    code = "\n".join(step["source"] for step in request["steps"])
    if USES_COLAB.search(code):
        stand_ins.stand_in_for_colab(
            [name for name in request["files"] if Path(name).name in code] or request["files"]
        )
    session = Session(shell, request, events, str(scratch))
    if request["home"]:
        foresight.watch(Path(request["home"]), scratch, code, session.tell)
    return session


def _limit_resources(limits: Limits) -> None:
    """The grader watches all of these too, but only the kernel can stop a sudden excess."""
    if sys.platform == "win32":
        return
    import resource

    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(2 * limits.total_seconds) + 60,
        resource.RLIMIT_FSIZE: max(limits.disk_mb, limits.output_mb) * MB + MB,
        resource.RLIMIT_NOFILE: 256,
    }
    if sys.platform == "linux":
        data_pages = int(Path("/proc/self/statm").read_bytes().split()[5])
        wanted[resource.RLIMIT_DATA] = data_pages * resource.getpagesize() + limits.memory_mb * MB
    for kind, amount in wanted.items():
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (amount, amount))
