"""`bdlearn doctor`. Each part imports what it looks at only when it looks, as any library may be broken."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bdlearn.cli.commands import Commands, add_workspace
from bdlearn.support import course, extras, workspace
from bdlearn.support.errors import BdlearnError

# A library's name for pip, and a module that fails to import when it is broken. Each comes after those it needs.
LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy.stats",
    "pandas": "pandas",
    "scikit-learn": "sklearn.ensemble",
    "matplotlib": "matplotlib.figure",
    "plotnine": "plotnine",
    "nltk": "nltk",
    "ipykernel": "ipykernel.kernelapp",
    "ipywidgets": "ipywidgets",
    "jupyterlab": "jupyterlab.labapp",
}
PATIENCE = 180  # seconds; a virus scanner can make the first import this slow


class Finding(NamedTuple):
    text: str
    next_step: str = ""  # only where something is wrong


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("doctor", help="check your installation, and say what to do about any fault")
    add_workspace(parser)
    parser.set_defaults(run=doctor)


def doctor(options: argparse.Namespace) -> int:
    parts: dict[str, Callable[[], Finding]] = {
        "bdlearn": _package,
        "Python": _python,
        "Versions": _versions,
        "Imports": _imports,
        "Kernel": _kernel,
        "Workspace": lambda: _workspace(options.dir),
        "Extras": _extras,
        "Confinement": _confinement,
    }
    steps = []
    for name, look in parts.items():
        try:
            finding = look()
        except Exception as error:
            finding = Finding(f"could not be checked: {type(error).__name__}: {error}", _start_afresh())
        label = f"{'FIX' if finding.next_step else '':4}{name:13}"
        lines = textwrap.wrap(finding.text, 100 - len(label), break_long_words=False, break_on_hyphens=False)
        print(label + f"\n{' ' * len(label)}".join(lines), flush=True)
        if finding.next_step and finding.next_step not in steps:
            steps.append(finding.next_step)
    print("\nNext:" if steps else "\nNothing is wrong.")
    for number, step in enumerate(steps, start=1):
        print(f"{number}. {step}")
    return 1 if steps else 0


def _start_afresh() -> str:
    if (Path(sys.prefix) / "installed").is_file():  # the launcher's mark
        return f"Delete {sys.prefix}, which holds none of your work, and run `python launch.py` again."
    return "Install bdlearn from the course's folder into a new environment: `python launch.py` does that."


def _package() -> Finding:
    version = extras.installed_version("bdlearn")
    text = f"{version or 'not installed'}, {len(course.modules())} modules, in {course.ROOT}"
    return Finding(text, "" if version else _start_afresh())


def _python() -> Finding:
    return Finding(f"{platform.python_version()} on {platform.platform()}, at {sys.executable}")


def _versions() -> Finding:
    versions = ", ".join(f"{name} {extras.installed_version(name) or 'missing'}" for name in LIBRARIES)
    if lacking := extras.unmet():
        return Finding(
            f"{versions}. Missing or in the wrong version: {', '.join(need.name for need in lacking)}",
            f"Run: {extras.PYTHON} -m pip install {extras.quoted(lacking)}",
        )
    return Finding(versions)


def _run(python: str, code: str) -> subprocess.CompletedProcess[str]:
    """In a process of its own, which a broken library may crash."""
    return subprocess.run(
        [python, "-c", code],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PATIENCE,
    )


def _imports() -> Finding:
    for module in LIBRARIES.values():
        name = module.partition(".")[0]
        if (own := Path(f"{name}.py")).is_file():
            return Finding(f"{own.resolve()} hides the library {name}", f"Give {own.resolve()} another name.")
    code = "\n".join(f"print({name!r}, flush=True); import {module}" for name, module in LIBRARIES.items())
    result = _run(sys.executable, code)
    if result.returncode == 0:
        return Finding("all of those work")
    name = [line for line in result.stdout.splitlines() if line in LIBRARIES][-1]
    cause = result.stderr.strip().rpartition("\n")[2] or f"Python crashed with code {result.returncode}"
    return Finding(f"{name} does not import: {cause[:200]}", _start_afresh())


def _kernel() -> Finding:
    from jupyter_client.kernelspec import get_kernel_spec

    kernel = get_kernel_spec("python3")
    python = kernel.argv[0]
    # Jupyter reads these names as "the Python that I am running in".
    if python in ("python", "python3", f"python3.{sys.version_info.minor}", sys.executable):
        return Finding("notebooks run in that same Python")
    if shutil.which(python) and _run(python, "import bdlearn.support, ipykernel, pandas").returncode == 0:
        return Finding(f"notebooks run in {python}, which has bdlearn too")
    return Finding(
        f"notebooks run in {python}, which is gone or lacks bdlearn",
        f"Delete the folder {kernel.resource_dir}, and start JupyterLab again.",
    )


def _workspace(named: Path | None) -> Finding:
    from bdlearn.study.store import Store

    folder = (named or workspace.default()).expanduser()
    store = Store.at(folder)
    if not store and named:
        return Finding(
            f"none at {folder}", "Check the folder's name, or make a workspace: `bdlearn init DIR`."
        )
    if not store:
        return Finding(f"none yet, here or at {folder}. `bdlearn start` makes one.")
    root = store.folder
    try:
        records = len(store.events())
    except BdlearnError as error:
        return Finding(f"{root}; its progress cannot be read", str(error))
    free_mb = shutil.disk_usage(root).free // 10**6
    text = f"{root}; {records:,} records of progress; {free_mb:,} MB free"
    if free_mb < 100:
        return Finding(text, "Free some disk space, or your notebooks may not be saved.")
    return Finding(text, store.read_only_notice())


def _extras() -> Finding:
    """Lacking one is no fault, as the core needs none."""
    core = extras.unmet()
    states = []
    for extra in dict.fromkeys(module.extra for module in course.modules().values() if module.extra):
        lacking = list(dict.fromkeys(need.name for need in extras.unmet(extra) if need not in core))
        if len(lacking) > 3:
            lacking[3:] = [f"{len(lacking) - 3} more"]
        states.append(f"{extra} lacks {', '.join(lacking)}" if lacking else f"{extra} is installed")
    if not extras.unmet("finance"):
        states.append(_corpus())
    java = "found" if shutil.which("java") or os.environ.get("JAVA_HOME") else "not found"
    return Finding(
        f"{'; '.join(states)}. Java, for spark, was {java}. A notebook that lacks an extra says how to get it."
    )


def _corpus() -> str:
    look = "from bdlearn.data.news import find_corpus; raise SystemExit(find_corpus() is None)"
    found = _run(sys.executable, look).returncode == 0
    return f"module 20's news corpus {'was found' if found else 'is not downloaded yet'}"


def _confinement() -> Finding:
    """Lacking it is no fault for a learner, as only `bdlearn grade` needs it."""
    from bdlearn.grading.running.confinement import require_confinement
    from bdlearn.grading.running.limits import Limits
    from bdlearn.grading.running.pool import Pool

    try:
        require_confinement()
        with closing(Pool(1, Limits(), confined=True)) as pool:
            pool.prove()
    except BdlearnError as error:
        return Finding(f"only instructors need it. {error}")
    return Finding("works, so this computer can grade")
