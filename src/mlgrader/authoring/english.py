"""Finding the English text that a catalogue must translate."""

import ast
import re
from collections.abc import Iterable, Iterator

from mlgrader.course.catalogue import translate_cell
from mlgrader.course.notebook import Cell

_SENTENCE = re.compile(r"\S+ .*[.?!][)`\"]?", re.DOTALL)


def marked_in_python(source: str) -> Iterator[str]:
    """Yield the strings that the engine passes to `_`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Name(id="_"), args=[ast.Constant(value=str(text))]):
                yield text


def marked_in_template(source: str) -> list[str]:
    return [match[2] for match in re.finditer(r"""\b_\((["'])(.+?)\1\)""", source)]


def sentences_in_grader(source: str) -> Iterator[str]:
    """Yield a grader's sentences. Any but a docstring may reach `expect`, directly or through a helper."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id="expect"), args=[_, ast.Constant(value=str(text)), *_]):
                yield text
            case ast.Constant(value=str(text)) if node not in docstrings and _SENTENCE.fullmatch(text):
                yield text


def text_in_cells(cells: Iterable[Cell]) -> list[str]:
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    for cell in cells:
        translate_cell(cell, note)
    return found
