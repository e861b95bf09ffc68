"""Release notebooks with answers filled in, as a student would hand them in."""

import re
from collections.abc import Mapping

from mlgrader.course.notebook import Cell, Notebook
from mlgrader.course.source import Source
from mlgrader.course.statements import defined_names


def solution_of(source: Source, cell: Cell) -> str:
    """Return a source cell's text without the lines that mark its solution."""
    markers = "|".join(map(re.escape, source.course.solution_markers))
    return re.sub(rf"(?m)^.*(?:{markers}).*\n?", "", cell.source).rstrip()


def with_solutions(source: Source, name: str, release: Notebook) -> Notebook:
    """Put the source's solutions into the answer cells of the release notebook of this name."""
    solutions = {cell.grade_id: solution_of(source, cell) for cell in source.notebooks[name].cells if cell.is_answer}
    cells = [cell.with_source(solutions.get(cell.grade_id, cell.source)) for cell in release.cells]
    return Notebook(cells, release.metadata)


def with_typed(notebook: Notebook, texts: Mapping[str, str]) -> Notebook:
    """Fill in the lines of the form `name = "..."`: quiz answers, or the student's name."""

    def fill(match: re.Match[str]) -> str:
        return f'{match[1]} = "{texts[match[1]]}"' if match[1] in texts else match[0]

    line = re.compile(r'^(\w+) = "[^"]*"', re.MULTILINE)
    cells = [cell.with_source(line.sub(fill, cell.source)) if cell.kind == "code" else cell for cell in notebook.cells]
    return Notebook(cells, notebook.metadata)


def with_answer(notebook: Notebook, name: str, source: str) -> Notebook:
    """Put other code into the answer cell that defines a name."""
    cells = [
        cell.with_source(source)
        if cell.is_answer and cell.kind == "code" and name in defined_names(cell.source)
        else cell
        for cell in notebook.cells
    ]
    return Notebook(cells, notebook.metadata)
