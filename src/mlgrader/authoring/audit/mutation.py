"""Small changes to a reference solution, each of which the checks ought to notice."""

import ast
import copy
from collections.abc import Iterator

_OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_OPPOSITES = [("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("sum", "mean"), ("any", "all")]
_NAMES = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Yield the source with one small change at a time, each with the line that changed."""
    tree = ast.parse(source)
    original = ast.unparse(tree).splitlines()
    for position, node in enumerate(ast.walk(tree)):
        for field, value in _changes(node):
            changed = copy.deepcopy(tree)
            setattr(list(ast.walk(changed))[position], field, value)
            text = ast.unparse(changed)
            old, new = next((a.strip(), b.strip()) for a, b in zip(original, text.splitlines()) if a != b)
            yield text, f"{old}  ->  {new}"


def _changes(node: ast.AST) -> Iterator[tuple[str, object]]:
    match node:
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            yield from (("op", other()) for other in _OPERATORS.get(type(operator), []))
        case ast.UnaryOp(op=ast.USub()):
            yield "op", ast.UAdd()
        case ast.Compare(ops=[operator, *rest]):
            yield from (("ops", [other(), *rest]) for other in _OPERATORS.get(type(operator), []))
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value)):
            yield from (("value", value + step) for step in ([1, -1] if value else [1]))
        case ast.Constant(value=float(value)):
            yield "value", value * 2 or 1.0
        case ast.Attribute(attr=name) if name in _NAMES:
            yield "attr", _NAMES[name]
        case ast.Call(func=ast.Name(id="min" | "max" as name)):
            yield "func", ast.Name(_NAMES[name])
