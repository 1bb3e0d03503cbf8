"""The slips that a person might make in one piece of code."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

from bdlearn.checking.sheets.cells import called

Slip = tuple[str, ast.AST]  # the family of the slip, and what stands in the node's place
Siblings = Mapping[str, Sequence[str]]


def _both_ways(pairs: str) -> dict[str, str]:
    halves = [pair.split("/") for pair in pairs.split()]
    return {one: other for pair in halves for one, other in (pair, pair[::-1])}


COMPARISONS: dict[type, Any] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
OPERATORS: dict[type, Any] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Div,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
FUNCTIONS = _both_ways(
    "mean/median nanmean/nanmedian size/count min/max minimum/maximum any/all first/last head/tail std/var "
    "ffill/bfill floor/ceil idxmin/idxmax argmin/argmax nlargest/nsmallest cummin/cummax lt/le gt/ge "
    "diff/pct_change startswith/endswith union/intersection"
) | {
    "sum": "mean",
    "nunique": "count",
    "log": "log10",
    "log2": "log",
    "log1p": "log",
    "strip": "rstrip",
    "search": "match",
    "fullmatch": "match",
    "transform": "fit_transform",
}
OPTIONS = FUNCTIONS | _both_ways("left/right") | {"outer": "inner", "spearman": "pearson"}
# Steps that leave a result of the same form, so that forgetting one raises no error.
STEPS = {
    *("sorted", "sort", "sort_values", "sort_index", "reversed", "shift", "abs", "clip", "where", "mask"),
    *("dropna", "fillna", "ffill", "bfill", "drop_duplicates", "unique", "set", "reindex", "replace", "copy"),
    *("lower", "upper", "casefold", "strip", "log", "exp", "sqrt", "cumsum", "floor", "ceil", "normalize"),
}


def slips(node: ast.AST, columns: Siblings, variables: Siblings) -> Iterator[Slip]:
    """`columns` and `variables` give, for a name, the others that could be taken for it."""
    match node:
        case ast.Compare(ops=operators):
            for place, operator in enumerate(operators):
                if other := COMPARISONS.get(type(operator)):
                    changed = [*operators[:place], other(), *operators[place + 1 :]]
                    yield "comparison", _with(node, ops=changed)
        case ast.BoolOp(op=operator, values=parts):
            yield "logic", _with(node, op=OPERATORS[type(operator)]())
            for part in parts:
                rest = [other for other in parts if other is not part]
                yield "logic", _with(node, values=rest) if rest[1:] else rest[0]
        case ast.BinOp():
            yield from _arithmetic(node)
        case ast.UnaryOp(operand=operand):
            yield "sign", operand
        case ast.AugAssign(target=target, value=value):
            yield "arithmetic", ast.Assign([target], value, lineno=node.lineno)
        case ast.Constant(value=value):
            yield from ((family, ast.Constant(other)) for family, other in _constants(value, columns))
        case ast.Name(id=name, ctx=ast.Load()):
            yield from (("variable", _with(node, id=other)) for other in variables.get(name, ()))
        case ast.Attribute(attr=name, ctx=ast.Load()):
            yield from (("column", _with(node, attr=other)) for other in columns.get(name, ()))
        case ast.Subscript(value=ast.Name(id=items), slice=ast.BinOp(left=ast.Name(id=place)) as step):
            found_by_value = ast.parse(f"{items}.index({items}[{place}])", mode="eval").body
            yield "position", _with(node, slice=_with(step, left=found_by_value))
        case ast.Call():
            yield from _calls(node, columns)
        case ast.IfExp(body=chosen, orelse=otherwise):
            yield from [("branch", chosen), ("branch", otherwise)]
        case ast.If(orelse=[]) | ast.Break() | ast.Continue():
            yield "branch", ast.Pass()
        case ast.Expr(value=ast.Call() as call) if called(call) in STEPS:
            yield "step", ast.Pass()


def _with(node: Any, **fields: Any) -> Any:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _arithmetic(node: ast.BinOp) -> Iterator[Slip]:
    is_logic = isinstance(node.op, ast.BitAnd | ast.BitOr)
    if other := OPERATORS.get(type(node.op)):
        yield "logic" if is_logic else "arithmetic", _with(node, op=other())
    if is_logic:
        yield from [("logic", node.left), ("logic", node.right)]
    if isinstance(node.op, ast.Sub):
        yield "sign", _with(node, left=node.right, right=node.left)


def _constants(value: Any, columns: Siblings) -> list[tuple[str, Any]]:
    match value:
        case bool():
            return [("option", not value)]
        case int():
            return [("constant", value + 1), ("constant", value - 1)]
        case float():
            others = [value * 10, value * 1.1, value * 0.9] if value else [1.0]
            return [("constant", float(f"{other:.6g}")) for other in others]
        case str() if value in columns:
            return [("column", other) for other in columns[value]]
        case str() if value in OPTIONS:
            return [("option", OPTIONS[value])]
    return []


def _calls(call: ast.Call, columns: Siblings) -> Iterator[Slip]:
    name, function = called(call), call.func
    owner = function.value if isinstance(function, ast.Attribute) else None
    if name == "size" and owner:  # counting one column skips its gaps
        for column in list(columns)[:4]:
            yield "function", ast.parse(f"{ast.unparse(owner)}[{column!r}].count()", mode="eval").body
    elif other := FUNCTIONS.get(name):
        yield "function", _with(call, func=_with(function, **{"attr" if owner else "id": other}))
    is_method = owner and ast.unparse(owner) not in ("np", "numpy", "math")
    if name in STEPS and is_method:
        is_accessor = isinstance(owner, ast.Attribute) and owner.attr in ("str", "dt")
        yield "step", owner.value if is_accessor else owner  # type: ignore[union-attr,misc]
    elif name in STEPS and call.args:
        yield "step", call.args[0]
    elif name in ("min", "max", "minimum", "maximum") and len(call.args) == 2:
        yield from (("step", argument) for argument in call.args)
    for keyword in call.keywords:
        yield "option", _with(call, keywords=[other for other in call.keywords if other is not keyword])
    if name in ("std", "var") and not any(keyword.arg == "ddof" for keyword in call.keywords):
        for ddof in (0, 1):
            yield "option", _with(call, keywords=[*call.keywords, ast.keyword("ddof", ast.Constant(ddof))])
