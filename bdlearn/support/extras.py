"""Tell a learner which command installs the libraries that a notebook needs."""

import os
import sys
from typing import TYPE_CHECKING

from bdlearn.support.errors import BdlearnError

if TYPE_CHECKING:
    from packaging.requirements import Requirement

# Never by name: `bdlearn` on PyPI is a stranger's package.
REINSTALL = "Install it again from the course's folder, with `python launch.py` or `pip install .`"
# Colab has the full build, and installing both would mix their files.
AS_GOOD = {"xgboost-cpu": "xgboost"}
PYTHON = f'{"& " if os.name == "nt" else ""}"{sys.executable}"'  # PowerShell runs a quoted path only after &


def needs(extra: str) -> None:
    """Stop with the install command unless every library of the optional group `extra` is there, in a fit version."""
    import platform

    if extra == "deep" and (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        raise BdlearnError(
            "This notebook needs PyTorch, which is not built for Intel Macs. Open it in Colab."
        )
    if lacking := unmet(extra):
        found = [f"{need.name} {version}" for need in lacking if (version := installed_version(need.name))]
        unfit = f", and cannot use your {', '.join(found)}" if found else ""
        raise BdlearnError(
            f"This notebook needs the `{extra}` extra{unfit}. Run this in a new cell, which the + button adds:\n\n"
            f"    %pip install {quoted(lacking)}\n\n"
            "Then choose Restart in the Kernel menu (on Colab, the Runtime menu), and run the notebook from the top.\n"
            f"In a terminal, write {PYTHON} -m pip in place of %pip."
        )


def unmet(extra: str = "") -> list["Requirement"]:
    """What is missing or in the wrong version, among the core's libraries and those of `extra`."""
    lacking = []
    for need in requirements(extra):
        version = installed_version(need.name) or installed_version(AS_GOOD.get(need.name, need.name))
        if not (version and need.specifier.contains(version, prereleases=True)):
            lacking.append(need)
    return lacking


def requirements(extra: str = "") -> list["Requirement"]:
    from importlib import metadata

    from packaging.requirements import Requirement

    try:
        package = metadata.distribution("bdlearn")
    except metadata.PackageNotFoundError:
        raise BdlearnError(f"bdlearn's code is here, but it is not installed. {REINSTALL}") from None
    extras = package.metadata.get_all("Provides-Extra") or []
    if extra and extra not in extras:
        raise BdlearnError(f"bdlearn has no extra called {extra!r}. It has: {', '.join(extras)}.")
    needed = []
    for need in map(Requirement, package.requires or []):
        if not need.marker or need.marker.evaluate({"extra": extra}):
            need.marker = None
            needed.append(need)
    return needed


def declared(name: str) -> str:
    """A library's name with the versions that we can use."""
    return next((str(need) for need in requirements("all") if need.name == name), name)


def installed_version(name: str) -> str | None:
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name=name)), None)


def quoted(needed: list["Requirement"]) -> str:
    """Naming the libraries works however bdlearn itself was installed: clone, wheel or git address."""
    return " ".join(f'"{need}"' for need in needed)
