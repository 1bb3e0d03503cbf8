"""Where the built-in course's files are, and its outline."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bdlearn.support.errors import BdlearnError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the course inside the package. In a checkout it lies beside it.
ROOT = _PACKAGE / "_course" if (_PACKAGE / "_course").is_dir() else _PACKAGE.parent
PRIMER = "Python primer"  # the part of the course that only beginners need
CAPSTONE = "capstone"  # has exercises, but is no module: it has no lesson, topics or questions


@dataclass(frozen=True)
class Module:
    id: str
    title: str
    part: str
    minutes: int  # lesson, exercises and quiz together
    topics: dict[str, str]  # id: title
    extra: str | None = None  # the optional install that it needs

    @property
    def number(self) -> str:
        """As the course map writes it: "07", or "P1" in the primer."""
        return self.id.replace("primer_", "P").partition("_")[0]


@dataclass(frozen=True)
class LearningOutcome:
    letter: str
    title: str
    topics: list[str]


@cache
def _outline() -> dict[str, Any]:
    return tomllib.loads((ROOT / "course.toml").read_text(encoding="utf-8"))


@cache
def modules() -> dict[str, Module]:
    return {entry["id"]: Module(**entry) for entry in _outline()["module"]}


def core_modules() -> list[Module]:
    return [module for module in modules().values() if not module.extra and module.part != PRIMER]


def outcomes() -> dict[str, LearningOutcome]:
    return {entry["letter"]: LearningOutcome(**entry) for entry in _outline()["outcome"]}


def find_module(name: str | int) -> Module:
    """Look a module up by its number or the start of its id: `7`, `"07"`, `"07_training"` and `"P1"` all work."""
    start = str(name).strip().lower().removesuffix(".ipynb")
    start = start.zfill(2) if start.isdigit() else start
    found = [
        module
        for module in modules().values()
        if module.id.startswith(start) or module.number.lower() == start
    ]
    if len(found) != 1:
        problem = f"{name!r} does not pick out one module" if start else "Name a module"
        raise BdlearnError(f"{problem}. The modules are: {', '.join(modules())}.")
    return found[0]
