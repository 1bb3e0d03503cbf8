"""Run the handout's first statements once, before forking, for the notebooks that begin with exactly those.

Only the instructor's code runs here, and only as far as it does nothing but work out values. Each fork gets its
own copy of them, and is given each at the statement that would have made it.
"""

import ast
import gc
import json
import linecache
import os
import random
import re
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from bdlearn.checking.containment import bookmark_generators
from bdlearn.checking.sheets.cells import Cell
from bdlearn.grading.running.protocol import OPENING, SCRATCH
from bdlearn.grading.running.statements import statements_of

# These reach files only by the names that they are given, so the folder that they run in makes no difference.
LIBRARIES = {"bdlearn", "matplotlib", "numpy", "pandas", "plotnine", "scipy", "seaborn", "sklearn"}
LIBRARIES |= {"collections", "datetime", "html", "itertools", "math", "random", "re", "statistics", "string"}
LEFT_TO_THE_FORK = re.compile(r"needs\('\w+'\)|use_course_style\(\)")  # no value depends on these
SETS_AN_OPTION = re.compile(r"set_(option|config|theme|printoptions|style)|seterr|use_course_style|rcParams")
MOST_STATEMENTS = 255  # what an exit status can hold
ENTROPY = random.Random()


def seed_everything() -> None:
    """Unseeded code must get the same grade every time. The last two lines are for `default_rng()`."""
    random.seed(0)
    np.random.seed(0)
    ENTROPY.seed(0)
    vars(np.random.bit_generator).update(randbits=ENTROPY.getrandbits)


@dataclass(frozen=True)
class Done:
    """What one statement did."""

    names: dict[str, Any]
    restore_generators: Callable[[], None]
    entropy: Any

    def replay(self, names: dict[str, Any]) -> None:
        names.update(self.names)
        self.restore_generators()
        ENTROPY.setstate(self.entropy)


# By the name of each opening's folder. None stands for a statement that the fork runs itself, such as an import.
prepared: dict[str, list[Done | None]] = {}


def prepare(folder: Path, names: dict[str, Any]) -> None:
    """`names` is the namespace that the forks will use, and is left as it was."""
    assert sys.platform == "linux"
    statements = list(_statements(folder.name, json.loads((folder / OPENING).read_bytes())))[:MOST_STATEMENTS]
    if not any(isinstance(node, ast.Assign) for _, node in statements):
        return
    if (pid := os.fork()) == 0:  # a trial, so that a statement which goes too far leaves no trace here
        harmless = 0
        try:
            harmless = len(_run(statements, names, shutil.copytree(folder / SCRATCH, folder / "trial")))
        finally:
            os._exit(harmless)
    harmless = max(0, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    before = dict(names)
    done = _run(statements[:harmless], names, folder / SCRATCH)
    prepared[folder.name] = done if len(done) == harmless else []
    names.clear()
    names.update(before)
    gc.freeze()


def _statements(name: str, sources: list[str]) -> Iterator[tuple[str, ast.stmt]]:
    imported: set[str] = set()
    for number, source in enumerate(sources):
        file = f"{name}-{number}"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        for statement in statements_of(source, str)[0]:
            if not statement.node or not _only_makes_values(statement.node, imported):
                return
            if isinstance(statement.node, ast.Import | ast.ImportFrom):
                imported |= Cell("code", ast.unparse(statement.node)).binds
            yield file, statement.node


def _only_makes_values(statement: ast.stmt, imported: set[str]) -> bool:
    if isinstance(statement, ast.Expr):
        return bool(LEFT_TO_THE_FORK.fullmatch(ast.unparse(statement)))
    for node in ast.walk(statement):
        match node:
            case ast.Import(aliases) if {alias.name.partition(".")[0] for alias in aliases} - LIBRARIES:
                return False
            case ast.ImportFrom(module) if (module or "").partition(".")[0] not in LIBRARIES:
                return False
            case ast.Try() | ast.alias("*") | ast.Name("check" | "STUDENT_ID" | "get_ipython" | "__import__"):
                return False
            case ast.Name(name) | ast.Attribute(attr=name) if SETS_AN_OPTION.fullmatch(name):
                return False
            case ast.Attribute(owner, _, ast.Store()) | ast.Subscript(owner, _, ast.Store()):
                if re.split(r"\W", ast.unparse(owner))[0] in imported:  # as in `pd.options.mode.x = 1`
                    return False
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.Assign)


def _run(statements: list[tuple[str, ast.stmt]], names: dict[str, Any], folder: Path) -> list[Done | None]:
    """It stops at a statement that fails, or that leaves anything outside this process's memory changed."""
    done: list[Done | None] = []
    seed_everything()
    with chdir(folder), suppress(Exception):
        outside = _outside()
        for file, statement in statements:
            before = dict(names)
            if not isinstance(statement, ast.Expr):
                exec(compile(ast.Module([statement], []), file, "exec"), names)
            if _outside() != outside:
                break
            made = {
                name: value
                for name, value in names.items()
                if name not in before or before[name] is not value
            }
            makes_values = isinstance(statement, ast.Assign | ast.FunctionDef)
            done.append(Done(made, bookmark_generators(), ENTROPY.getstate()) if makes_values else None)
    return done


def _outside() -> object:
    process, pyplot = psutil.Process(), sys.modules.get("matplotlib.pyplot")
    files = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    return files, process.num_fds(), threading.active_count(), pyplot and pyplot.get_fignums()
