"""What a notebook's cells expect of a kernel, less whatever only shows, teaches or installs something."""

import builtins
import math
import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import IPython.display
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

import bdlearn
from bdlearn.checking import containment
from bdlearn.checking.verdict import Note
from bdlearn.support import extras

STUDY_TOOLS = ("hint", "solution", "quiz", "exam", "review", "progress", "load_checks")
IDLE_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "pinfo", "pinfo2", "debug")


def nothing(*arguments: Any, **options: Any) -> None:
    pass


class Shell(InteractiveShell):
    """IPython, for its magics. `!` lines are passed over."""

    system = enable_gui = showtraceback = nothing

    def getoutput(self, *arguments: Any, **options: Any) -> SList:
        return SList()

    def init_virtualenv(self) -> None:
        pass


def make_shell(folder: str) -> Shell:
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(config=config, ipython_dir=folder, colors="nocolor")
    for name in IDLE_MAGICS:
        shell.register_magic_function(lambda line: None, "line", name)
    shell.register_magic_function(lambda line: os.chdir(line.strip("\"' ")), "line", "cd")
    # The grader's own meter tells waiting for a busy machine from sleeping, which a check's clock cannot.
    vars(containment).update(WAITING_ALLOWANCE=math.inf)
    vars(extras).update(unmet=cache(extras.unmet))  # nothing can be installed meanwhile
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    vars(builtins).update(display=nothing, get_ipython=shell.get_ipython)
    vars(IPython.display).update(display=nothing)
    vars(bdlearn).update(dict.fromkeys(STUDY_TOOLS, lambda *arguments, **options: Note("", "", "")))
    return shell


def stand_in_for_colab(files: list[str]) -> None:
    """There is no Drive to mount, and an upload gives the files that are already here."""
    transfers = SimpleNamespace(
        download=nothing, upload=lambda: {name: Path(name).read_bytes() for name in files}
    )
    colab = SimpleNamespace(drive=SimpleNamespace(mount=nothing), files=transfers)
    modules: Any = {"google.colab": colab, "google.colab.drive": colab.drive, "google.colab.files": transfers}
    try:
        import google
    except ImportError:
        google = modules["google"] = SimpleNamespace()
    vars(google).update(colab=colab)
    sys.modules.update(modules)


def stop_rendering() -> None:
    """Checks read a figure's data and labels, so laying it out and drawing it is wasted time."""
    if figure := sys.modules.get("matplotlib.figure"):
        figure.Figure.tight_layout = nothing
    if plots := sys.modules.get("bdlearn.plots"):
        vars(plots).update(show=lambda description, figure=None: plots.plt.close())
    if plotnine := sys.modules.get("plotnine"):
        plotnine.ggplot.show = nothing
