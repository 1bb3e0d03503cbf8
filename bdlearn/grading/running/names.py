"""The names that a student's code sets and reads. The code need not be valid Python."""

import ast
import re
import warnings
from functools import lru_cache

from bdlearn.checking.sheets.cells import Cell
from bdlearn.grading.intake.submitted import DEFINITION

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@lru_cache(maxsize=512)
def tree_of(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Cell("code", source).tree
    except UNPARSABLE:
        return None


@lru_cache(maxsize=512)
def set_by(source: str) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Cell("code", source).binds
    except UNPARSABLE:
        return {function or variable for function, variable in DEFINITION.findall(source)}


def read_by(source: str) -> set[str]:
    if (tree := tree_of(source)) is None:
        return set(re.findall(r"\w+", source))
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
