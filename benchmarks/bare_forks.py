"""The least that a grader with a process for each student must do: import once, fork, and run the answers.

It confines nothing, judges nothing and writes nothing. `grading.py` times it, to show how much is left to gain.
"""

import gc
import json
import os
import sys
from typing import Any

from bdlearn.grading.running.scipy_help import skip_scipy_help


def main() -> None:
    assert sys.platform == "linux"
    gc.disable()
    skip_scipy_help()
    set_up, notebooks, workers = json.load(sys.stdin)
    names: dict[str, Any] = {}
    exec(set_up, names)
    for notebook in notebooks[:2]:  # so that the forks find the libraries' caches filled
        exec(notebook, dict(names))
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    failures = 0
    for started, notebook in enumerate(notebooks):
        if started >= workers:
            failures += bool(os.wait()[1])
        if os.fork() == 0:
            exec(notebook, names)
            os._exit(0)
    failures += sum(bool(os.wait()[1]) for _ in notebooks[:workers])
    os._exit(bool(failures))


if __name__ == "__main__":
    main()
