"""A declared mistake or right answer, as the text of a student's answer cell."""

import ast
import dataclasses
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mlgrader.course.program import with_prerequisites
from mlgrader.course.statements import Statement, statements

_DECLARATION = re.compile(r"\A@\w+\.(?:right|mistake)\b[\s\S]*?^(?=def )", re.MULTILINE)


def answer_source(function: Callable[..., Any], name: str) -> str:
    """Return the function's source under the exercise's name, after the parts of its grader file that it uses."""
    parts = [
        dataclasses.replace(part, touches=frozenset()) for part in _undeclared(Path(function.__code__.co_filename))
    ]
    own = [part for part in parts if function.__name__ in part.binds][-1:]
    source = "\n\n\n".join(part.source for part in with_prerequisites(own, parts))
    if not any(name in part.binds for part in statements(source)) or function.__name__ == name:
        return _renamed(source, function.__name__, name)
    return _renamed(_renamed(source, name, f"_{name}"), function.__name__, name)


def _undeclared(path: Path) -> list[Statement]:
    """List a file's statements without our decorators, and with those of the neighbouring modules that it imports."""
    parts = []
    for statement in statements(path.read_text(encoding="utf-8")):
        module = re.match(r"from (\w+) import", statement.source)
        if module and (neighbour := path.with_name(f"{module[1]}.py")).is_file():
            parts += _undeclared(neighbour)
        else:
            parts += statements(_DECLARATION.sub("", statement.source))
    return parts


def _renamed(source: str, old: str, new: str) -> str:
    """Rename a function where it is defined and called, and leave attributes and imported originals alone."""
    lines = [line.encode() for line in source.split("\n")]
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name | ast.FunctionDef | ast.alias)]
    for node in sorted(nodes, key=lambda node: -node.col_offset):
        text = new
        if isinstance(node, ast.alias):
            found, start, text = node.name if not node.asname else "", node.col_offset, f"{old} as {new}"
        else:
            found, start = (
                (node.id, node.col_offset) if isinstance(node, ast.Name) else (node.name, node.col_offset + 4)
            )
        if found == old:
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = line[:start] + text.encode() + line[start + len(old) :]
    return b"\n".join(lines).decode()
