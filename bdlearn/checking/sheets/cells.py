"""The cells of a solutions notebook: their markers, and the names that each one binds and uses."""

import ast
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any

CHECKER = re.compile(r"\s*#+\s*CHECKER\b", re.IGNORECASE)
SOLUTION_MARK = re.compile(r"#+\s*((BEGIN|END)\s+SOLUTION\b|SOLUTION\s*$)", re.IGNORECASE | re.MULTILINE)
NOTEBOOK_COMMAND = re.compile(r"^([^\S\n]*)[%!][A-Za-z].*$", re.MULTILINE)
# The code inside these still runs.
WRAPPING_MAGIC = re.compile(r"^([ \t]*)(%%(time|capture)\b.*|%time +)", re.MULTILINE)
PRINTING = {"display", "print"}
SHOWING = {"check", "hint", "solution", "quiz", "show", *PRINTING}
MUTATING = {"fit", "partial_fit", "set_params", "append", "extend", "update", "add"}


@dataclass(frozen=True)
class Cell:
    type: str
    source: str
    attachments: dict[str, Any] = field(default_factory=dict, compare=False)  # pasted pictures

    @property
    def is_checker(self) -> bool:
        return self.type == "code" and bool(CHECKER.match(self.source))

    @property
    def is_answer(self) -> bool:
        return self.type == "code" and not self.is_checker and bool(SOLUTION_MARK.search(self.source))

    @cached_property
    def python(self) -> str:
        """The source without `%magic` and `!shell` lines, line for line."""
        source = self.source if self.type == "code" else ""
        without = NOTEBOOK_COMMAND.sub(r"\1pass", WRAPPING_MAGIC.sub(r"\1", source))
        if without != source:
            try:
                ast.parse(source)  # such a line may be Python after all, as inside a string
            except SyntaxError:
                return without
        return source

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.python)

    def calls(self, name: str) -> list[ast.Call]:
        return [call for call in self._all_calls if called(call) == name] if name in self.source else []

    @cached_property
    def _all_calls(self) -> list[ast.Call]:
        return [node for node in ast.walk(self.tree) if isinstance(node, ast.Call)]

    @cached_property
    def binds(self) -> set[str]:
        """Names that the cell assigns or imports."""
        symbols = symtable.symtable(self.python, "cell", "exec").get_symbols()
        return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}

    @cached_property
    def alters(self) -> set[str]:
        """Names whose object the cell may change in place, as in `loans["ratio"] = x` or `model.fit(X, y)`."""
        changed: list[ast.expr] = []
        for node in _outside_functions(self.tree):
            if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
                changed.append(node)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and _is_mutating(node.value):
                changed.append(node.value.func)
        return {name.id for node in changed for name in ast.walk(node) if isinstance(name, ast.Name)}

    @cached_property
    def uses(self) -> set[str]:
        """Names that the cell reads and that must come from an earlier cell."""
        needed: set[str] = set()
        bound: set[str] = set()
        for statement in self.tree.body:
            if not _only_shows(statement):
                part = Cell("code", ast.unparse(statement))
                reads = set(_global_reads(symtable.symtable(part.source, "cell", "exec")))
                needed |= (reads | part.binds if isinstance(statement, ast.AugAssign) else reads) - bound
                bound |= part.binds
        return needed

    @cached_property
    def star_imports(self) -> str:
        """The cell's `from x import *` lines, whose names cannot be known without running them."""
        imports = [node for node in self.tree.body if isinstance(node, ast.ImportFrom)]
        return "\n".join(ast.unparse(node) for node in imports if node.names[0].name == "*")

    @cached_property
    def code(self) -> CodeType:
        """The cell compiled without the statements that only show something."""
        return self._compiled_without(SHOWING)

    @cached_property
    def code_with_prints(self) -> CodeType:
        """`print(rng.normal())` shows something, but it also moves the generator on."""
        return self._compiled_without(SHOWING - PRINTING)

    def _compiled_without(self, calls: set[str]) -> CodeType:
        body = [statement for statement in self.tree.body if not _only_shows(statement, calls)]
        return compile(ast.Module(body, type_ignores=[]), "<solution>", "exec")


def called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _only_shows(statement: ast.stmt, calls: set[str] = SHOWING) -> bool:
    value = getattr(statement, "value", None)
    return isinstance(statement, ast.Expr) and isinstance(value, ast.Call) and called(value) in calls


def _is_mutating(call: ast.Call) -> bool:
    in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
    return in_place or called(call) in MUTATING


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield child
            yield from _outside_functions(child)


def _global_reads(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _global_reads(child)
