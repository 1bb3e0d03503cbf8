"""The core's visible code uses no Python construct before a module has taught it.

What is taught is read from the lessons' own visible code. The primer may introduce anything. A core lesson may
introduce a construct only in a cell tagged `teaches:<construct>`, with prose that explains it. For one module:
`pytest tests/test_constructs.py -k 06`.
"""

import ast
import builtins
from functools import cache

import nbformat
import pytest

from bdlearn.checking.sheets.cells import Cell
from bdlearn.support import course

PRIMER = sorted(path.stem for path in (course.ROOT / "notebooks").glob("primer_*.ipynb"))
CORE = [name for name in course.modules() if name[:2].isdigit() and int(name[:2]) <= 10]

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Parts of the syntax tree that a reader does not see, or that need no lesson of their own.
UNSEEN = (ast.expr_context, ast.comprehension, ast.cmpop, ast.UAdd, ast.USub)
BUILTINS = {name for name in dir(builtins) if name.islower()} - {"display"}


def constructs(node):
    """Every kind of syntax is a construct, and so are the uses of one that a beginner would not guess."""
    if not isinstance(node, UNSEEN):
        yield type(node).__name__
    match node:
        case ast.Call(func=ast.Name(id=name)) if name in BUILTINS:
            yield f"{name}()"
        case ast.keyword(arg=None):
            yield "double-star"
        case ast.Dict(keys=keys) if None in keys:
            yield "double-star"
        case ast.arguments() if node.vararg or node.kwarg or node.kwonlyargs:
            yield "star-parameters"
        case ast.Slice(step=step) if step:
            yield "slice-step"
        case ast.Subscript(slice=ast.Tuple()):
            yield "index-with-comma"
        case ast.Tuple(ctx=ast.Store(), elts=targets):
            yield "nested-unpacking" if any(isinstance(part, ast.Tuple) for part in targets) else "unpacking"
        case ast.comprehension(ifs=[_, *_]):
            yield "comprehension-if"
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            yield "is"
        case ast.Compare(ops=[_, _, *_]):
            yield "chained-comparison"
        case ast.FunctionDef():
            if node.decorator_list:
                yield "decorator"
            if any(isinstance(inner, ast.FunctionDef) for inner in list(ast.walk(node))[1:]):
                yield "nested-function"
    if isinstance(node, COMPREHENSIONS):
        inner = list(ast.walk(node))[1:]
        if sum(isinstance(part, ast.comprehension) for part in inner) > 1:
            yield "nested-comprehension"


@cache
def visible(folder, module):
    """Each code cell that is not collapsed: its number, its tags, and the line that first uses each construct."""
    found = []
    for number, cell in enumerate(nbformat.read(course.ROOT / folder / f"{module}.ipynb", 4).cells):
        if cell.cell_type == "code" and not cell.metadata.get("jupyter", {}).get("source_hidden"):
            lines = {}
            for statement in Cell("code", cell.source).tree.body:
                for node in ast.walk(statement):
                    for name in constructs(node):
                        lines.setdefault(
                            name, cell.source.splitlines()[getattr(node, "lineno", statement.lineno) - 1]
                        )
            found.append((number, cell.metadata.get("tags", []), lines))
    return found


def introduced(tags):
    return {tag.removeprefix("teaches:") for tag in tags if tag.startswith("teaches:")}


def untaught(module):
    taught = {name for primer in PRIMER for _, _, lines in visible("notebooks", primer) for name in lines}
    for earlier in CORE[: CORE.index(module)]:
        taught = taught.union(*(introduced(tags) for _, tags, _ in visible("notebooks", earlier)))
    for folder in ("notebooks", "exercises"):
        for number, tags, lines in visible(folder, module):
            taught |= introduced(tags)
            for name in sorted(lines.keys() - taught):
                yield f"{folder}/{module} c{number}: {name} in `{lines[name].strip()}`"


@pytest.mark.parametrize("module", CORE)
def test_no_construct_is_used_before_it_is_taught(module):
    if found := list(untaught(module)):
        pytest.fail("\n".join(found), pytrace=False)


@pytest.mark.parametrize(
    "code, name",
    [
        ("lambda *_, c=colour, **__: c", "star-parameters"),
        ("grid[row::4, column::4]", "slice-step"),
        ("plot(*points.T)", "Starred"),
        ("for (name, model), ax in pairs: pass", "nested-unpacking"),
        ("[x for row in rows for x in row]", "nested-comprehension"),
    ],
)
def test_what_the_primer_leaves_out_is_noticed(code, name):
    assert name in {found for node in ast.walk(ast.parse(code)) for found in constructs(node)}
    assert not any(name in lines for primer in PRIMER for _, _, lines in visible("notebooks", primer))
