"""Cut a cell into statements that can fail one by one."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass

from bdlearn.checking.sheets.cells import WRAPPING_MAGIC

STARTS_A_STATEMENT = re.compile(r"(?![\s#)\]}]|$|(else|elif|except|finally)\b)")
MAX_SYNTAX_ERRORS = 20  # in one cell; after that the rest of it is given up


@dataclass(frozen=True)
class Statement:
    line: int
    node: ast.stmt | None = None
    error: SyntaxError | None = None  # in place of the node
    unparsed: str = ""


def statements_of(source: str, without_magics: Callable[[str], str]) -> tuple[list[Statement], str]:
    """The statements in order, and the plain Python that their line numbers refer to."""
    with suppress(SyntaxError):
        return list(_parsed(source)), source
    source = WRAPPING_MAGIC.sub(r"\1", source)
    with suppress(SyntaxError):
        # IPython drops leading blank lines, which would shift the line numbers.
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
        source = "\n" * blank_lines + without_magics(source)
    lines = source.split("\n")
    statements: list[Statement] = []
    for _ in range(MAX_SYNTAX_ERRORS):
        try:
            statements += list(_parsed("\n".join(lines)))
            break
        except SyntaxError as error:
            statements.append(_take_out(error, lines))
    return sorted(statements, key=lambda statement: statement.line), source


def _parsed(source: str) -> Iterator[Statement]:
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:  # in `import numpy, missing, pandas`, only one is missing
                single = copy(node)
                single.names = [alias]
                yield Statement(node.lineno, single)
        else:
            yield Statement(node.lineno, node)


def _take_out(error: SyntaxError, lines: list[str]) -> Statement:
    """Empty the lines of the statement that holds the error."""
    faulty = min(error.lineno or 1, len(lines)) - 1
    starts = [position for position, line in enumerate(lines) if STARTS_A_STATEMENT.match(line)]
    start = max((position for position in starts if position <= faulty), default=0)
    end = min((position for position in starts if position > faulty), default=len(lines))
    statement = Statement(faulty + 1, error=error, unparsed="\n".join(lines[start:end]))
    lines[start:end] = [""] * (end - start)
    return statement
