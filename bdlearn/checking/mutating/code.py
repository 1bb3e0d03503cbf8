"""An answer cell that can be run again with one slip in it."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass
from itertools import zip_longest
from os.path import commonprefix
from typing import Any, TypeVar

from bdlearn.checking.containment import TookTooLong, TookTooMuchMemory, quietly, repeatably, time_limit
from bdlearn.checking.mutating.changes import Siblings, slips
from bdlearn.checking.sheets.cells import SOLUTION_MARK, Cell, called

T = TypeVar("T")

MOST_TURNS = 100_000  # of a `while` loop, so that an endless one stops soon, and alike on every machine
NAME_WIDTH = 60
MARGIN = 16  # characters kept on each side of the difference, in a name that is too wide
# These settle how a result is reached or how it looks, and a learner may set them otherwise.
FREE_CALLS = {"seed", "default_rng", "print", "subplots", "figure", "legend", "axhline", "axvline"}
FREE_OPTIONS = {
    *("random_state", "seed", "n_jobs", "verbose", "strict"),
    *("max_iter", "maxfev", "tol", "n_init", "p0", "x0"),
    *("bins", "figsize", "color", "cmap", "vmin", "vmax", "label", "xlabel", "ylabel", "title", "ax"),
}


@dataclass(frozen=True)
class Change:
    name: str  # what an author reads, and gives to `exercise.accept`
    old: ast.AST
    new: ast.AST


class AnswerCode:
    def __init__(self, cell: Cell, variable: str, variables: dict[str, Any]) -> None:
        self.cell, self.variable, self.variables = cell, variable, variables
        self.lines = _solution_lines(cell)
        self.nodes = list(self._marked(cell.tree))

    def _marked(self, node: ast.AST) -> Iterator[ast.AST]:
        for child in ast.iter_child_nodes(node):
            if not _is_free(child) and not self._is_another_answer(child):
                if getattr(child, "lineno", None) in self.lines:
                    yield child
                yield from self._marked(child)

    def _is_another_answer(self, node: ast.AST) -> bool:
        """One cell may set the answers of several exercises."""
        if not (isinstance(node, ast.Assign | ast.FunctionDef) and node in self.cell.tree.body):
            return False
        statement = Cell("code", ast.unparse(node))
        names = [name for name in ast.walk(self.cell.tree) if isinstance(name, ast.Name)]
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        sets = statement.binds | statement.alters
        return self.variable not in statement.uses and sets.isdisjoint({self.variable, *read})

    def changes(self, columns: Siblings, variables: Siblings) -> list[Change]:
        """Every change, with the families taking turns, so that the first few are a fair sample."""
        parents = {child: node for node in ast.walk(self.cell.tree) for child in ast.iter_child_nodes(node)}
        found: dict[str, tuple[str, Change]] = {}
        for node in self.nodes:
            for family, new in slips(node, columns, variables):
                if isinstance(node, ast.Call) and _drops_free_option(node, new):
                    continue
                name = stem = _name(node, new, parents)
                repeat = 1
                while name in found:
                    repeat += 1
                    name = f"{stem} ({repeat})"
                found[name] = family, Change(name, node, new)
        return in_turns(found.values())

    def answer(self, change: Change | None = None) -> Any:
        """Run the cell, on copies of the data that it uses."""
        return self._run(lambda node: change.new if change and node is change.old else node)

    def attempt(self, change: Change | None, seconds: float) -> Any:
        """The changed answer, or None if the cell fails."""
        try:
            with quietly(), repeatably(), time_limit(seconds, gigabytes=1):
                return self.answer(change)
        except (Exception, TookTooLong, TookTooMuchMemory):
            return None

    def watched(self, see: Callable[[Any], Any]) -> Any:
        """The answer, made to pass each side of each of its comparisons through `see`."""
        comparisons = [node for node in self.nodes if isinstance(node, ast.Compare)]
        sides = {side for node in comparisons for side in (node.left, *node.comparators)}
        wrapper = ast.Name("_see", ast.Load())
        return self._run(lambda node: ast.Call(wrapper, [node], []) if node in sides else node, _see=see)

    def _run(self, swap: Callable[[Any], Any], **extra: Any) -> Any:
        names = self.variables | extra
        for name in self.cell.uses & set(names):
            with suppress(Exception):  # modules and connections cannot be copied
                names[name] = deepcopy(names[name])
        # A bare expression after the solution only shows it at work.
        last = max(self.lines, default=0)
        body = [s for s in self.cell.tree.body if not (isinstance(s, ast.Expr) and s.lineno > last)]
        source = ast.unparse(ast.fix_missing_locations(_rebuilt(ast.Module(body, []), swap)))
        exec(Cell("code", source).code, names)
        return names[self.variable]


def in_turns(labelled: Iterable[tuple[str, T]]) -> list[T]:
    """The first item of each label, then the second of each, and so on."""
    groups: dict[str, list[T]] = defaultdict(list)
    for label, item in labelled:
        groups[label].append(item)
    return [item for turn in zip_longest(*groups.values()) for item in turn if item is not None]


def _solution_lines(cell: Cell) -> set[int]:
    lines: set[int] = set()
    inside = False
    for number, line in enumerate(cell.source.splitlines(), start=1):
        mark = SOLUTION_MARK.search(line)
        if mark and mark[2]:
            inside = mark[2].upper() == "BEGIN"
        elif inside:
            lines.add(number)
        elif mark:
            for node in ast.walk(cell.tree):
                if isinstance(node, ast.Assign | ast.Return):
                    span = range(node.lineno, (node.end_lineno or 0) + 1)
                    if number in span:
                        lines.update(span)
    return lines


def _is_free(node: ast.AST) -> bool:
    if isinstance(node, ast.keyword):
        return node.arg in FREE_OPTIONS
    return isinstance(node, ast.Call) and called(node) in FREE_CALLS


def _drops_free_option(call: ast.Call, new: ast.AST) -> bool:
    is_same_call = isinstance(new, ast.Call) and new.func is call.func
    return is_same_call and any(map(_is_free, set(call.keywords) - set(new.keywords)))  # type: ignore[attr-defined]


def _rebuilt(node: Any, swap: Callable[[Any], Any]) -> Any:
    """A copy of the tree, with `swap` applied to each node and a bound on each `while` loop."""
    if isinstance(node, list):
        return [_rebuilt(item, swap) for item in node]
    if not isinstance(node, ast.AST):
        return node
    if (new := swap(node)) is not node:
        return _rebuilt(new, lambda inner: inner if inner is node else swap(inner))
    twin = copy(node)
    vars(twin).update({field: _rebuilt(value, swap) for field, value in ast.iter_fields(node)})
    if isinstance(twin, ast.While) and not twin.orelse:
        bounded = f"for _turn in range({MOST_TURNS}):\n if not ({ast.unparse(twin.test)}): break\n"
        loop: Any = ast.parse(bounded + "else: raise TimeoutError('this loop never ends')").body[0]
        loop.body += twin.body
        return loop
    return twin


def _name(old: ast.AST, new: ast.AST, parents: dict[ast.AST, ast.AST]) -> str:
    """`before -> after`, with enough of the code around a bare name or number to find it by."""
    around = old
    while len(ast.unparse(around)) < 7 and isinstance(parents[around], ast.expr | ast.keyword | ast.Assign):
        around = parents[around]
    changed = _rebuilt(around, lambda node: new if node is old else node)
    before, after = (ast.unparse(node).splitlines()[0] for node in (around, changed))
    if max(len(before), len(after)) > NAME_WIDTH:
        before, after = _cut_to_difference(before, after)
    return f"{before} -> {after}"


def _cut_to_difference(before: str, after: str) -> tuple[str, str]:
    start = max(len(commonprefix([before, after])) - MARGIN, 0)
    endings = [text[start + MARGIN :][::-1] for text in (before, after)]
    end = max(len(commonprefix(endings)) - MARGIN, 0)
    head, tail = "..." if start else "", "..." if end else ""
    before, after = (head + text[start : len(text) - end] + tail for text in (before, after))
    return before, after
