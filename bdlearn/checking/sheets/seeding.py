"""The seed of the grader's inputs. It comes from code that students never see, and that no rewording changes."""

import ast
import hashlib
from collections.abc import Iterable

from bdlearn.checking.sheets.cells import Cell, called


class _WithoutWords(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant("") if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return ast.Constant("")

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if called(node) == "Exercise":
            node.keywords = [keyword for keyword in node.keywords if keyword.arg == "kind"]
        return self.generic_visit(node)


def hidden_seed(cells: Iterable[Cell]) -> int:
    """Of the checker cells, less their comments, text, points, mistakes and other right answers."""
    statements = [statement for cell in cells if cell.is_checker for statement in ast.parse(cell.python).body]
    code = [ast.unparse(_WithoutWords().visit(each)) for each in statements if not _gives_an_answer(each)]
    return int(hashlib.sha256("\n".join(code).encode()).hexdigest()[:15], 16)


def _gives_an_answer(statement: ast.stmt) -> bool:
    methods = {node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
    return bool(methods & {"mistake", "also_right", "also_accept", "part"})
