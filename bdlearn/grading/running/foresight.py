"""For `bdlearn check`, on a student's own machine: refuse what the grader refuses, and note the files it will need."""

import sys
from collections.abc import Callable
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

REFUSED = {
    **dict.fromkeys(["socket.getaddrinfo", "socket.connect", "socket.sendto"], "use the network"),
    **dict.fromkeys(
        ["subprocess.Popen", "os.system", "os.fork", "os.posix_spawn", "os.exec"], "start a process"
    ),
}


def watch(home: Path, scratch: Path, code: str, tell: Callable[..., None]) -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in REFUSED:
            raise PermissionError(f"graded code may not {REFUSED[event]}")
        if event != "open" or not isinstance(arguments[0], str | Path) or "r" not in (arguments[1] or ""):
            return
        path = Path(arguments[0]).absolute()
        if path.parent.name == "__pycache__":
            path = Path(source_from_cache(str(path)))
        is_installed = "-packages" in str(path) or any(
            map(path.is_relative_to, (sys.prefix, sys.base_prefix))
        )
        is_theirs = path.is_relative_to(home) or (path.name in code and not path.is_relative_to(scratch))
        if is_theirs and not is_installed and not path.is_relative_to(Path(__file__).parents[2]):
            tell("file", str(path))

    sys.addaudithook(hook)
