"""Follow each failed statement to the names that it left unset or stale, and so to the answers that it cost."""

import ast
import inspect
from contextlib import suppress
from typing import Any

from bdlearn.checking.sheets.cells import Cell
from bdlearn.grading.running.names import UNPARSABLE, set_by
from bdlearn.grading.running.protocol import Spot
from bdlearn.grading.running.statements import Statement


class Fallout:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables
        self.spoiled: dict[str, set[Spot]] = {}
        self.unknown_effect: set[Spot] = set()  # such as `from mine import *`, which might have set any name

    def behind(self, names: set[str], lacked_a_name: bool = False) -> set[Spot]:
        """The failures that lie behind the values of these names."""
        spots = {spot for name in names & self.spoiled.keys() for spot in self.spoiled[name]}
        return spots or (self.unknown_effect.copy() if lacked_a_name else set())

    def ran(self, statement: Statement) -> None:
        if self.spoiled:
            reads, sets, alters = _effects(statement)
            inherited = self.behind(reads)
            for name in sets:
                self.spoiled.pop(name, None)
            self._spoil(sets | alters, inherited)

    def failed(
        self, statement: Statement, spot: Spot, error: BaseException | None, own_fault: bool
    ) -> set[Spot]:
        """Returns the failures to blame: this one, and any that led to it."""
        reads, sets, alters = _effects(statement)
        inherited = self.behind(reads, isinstance(error, NameError))
        spots = inherited | {spot}
        if isinstance(statement.node, ast.Expr) and (inherited or not own_fault):
            alters |= {
                name for name in reads if _is_data(self.variables.get(name, ...))
            }  # as in `tidy(loans)`
        if statement.error or "get_ipython" in reads or _imports_everything(statement.node):
            self.unknown_effect.add(spot)
        self._spoil(sets | alters, spots)
        return spots

    def _spoil(self, names: set[str], spots: set[Spot]) -> None:
        for name in names if spots else ():
            self.spoiled[name] = self.spoiled.get(name, set()) | spots


def changed_by(statements: list[Statement]) -> set[str]:
    return {name for _, sets, alters in map(_effects, statements) for name in sets | alters}


def _effects(statement: Statement) -> tuple[set[str], set[str], set[str]]:
    """The names that it reads, sets, and changes in place."""
    if statement.node:
        with suppress(*UNPARSABLE):
            cell = Cell("code", ast.unparse(statement.node))
            return set(cell.uses), set(cell.binds), set(cell.alters)
    return set(), set(set_by(statement.unparsed)), set()


def _is_data(value: Any) -> bool:
    return value is not ... and not inspect.ismodule(value) and not callable(value)


def _imports_everything(node: ast.stmt | None) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
