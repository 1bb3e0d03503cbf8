"""How long `import bdlearn` and each check take: `python benchmarks/checking.py`."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

os.environ["MPLBACKEND"] = "agg"

from bdlearn import check
from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.support import course


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def in_new_process(code: str) -> float:
    return median(seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True)) for _ in range(9))


def time_checks(core: bool) -> None:
    first, warm = {}, {}
    for sheet in built_in_sheets():
        module = course.modules().get(sheet.id)
        if core != (module is None or module.extra is None):
            continue
        for name in sheet.cards:
            exercise = sheet.load(name)  # as the learner's own cells would, this imports the libraries
            right, wrong = exercise.solution, exercise.mistakes[-1].answer
            # A first check that fails is the slowest kind: it runs the solution and every known mistake.
            first[name] = seconds(partial(check, name, wrong))
            warm[name] = max(seconds(partial(check, name, answer)) for answer in (right, wrong))
    print(f"{len(warm)} {'core and primer' if core else 'case-study'} exercises")
    for label, times in [("first check", first), ("later checks", warm)]:
        slowest = ", ".join(
            f"{name} {times[name]:.2f} s" for name in sorted(times, key=lambda n: -times[n])[:3]
        )
        print(f"  {label}: median {1000 * median(times.values()):.1f} ms; slowest {slowest}")


if __name__ == "__main__":
    bare, ours, pandas = (in_new_process(code) for code in ("pass", "import bdlearn", "import pandas"))
    print(f"import bdlearn: {ours - bare:.3f} s, {(ours - bare) / (pandas - bare):.2f} times `import pandas`")
    time_checks(core=True)
    if "--cases" in sys.argv:
        time_checks(core=False)
