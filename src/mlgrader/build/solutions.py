"""Release notebooks with answers filled in, as a student would hand them in."""

import re
from collections.abc import Mapping

from mlgrader.course.assignment import Assignment
from mlgrader.course.notebook import Notebook
from mlgrader.repair.statements import defined_names


def solve(assignment: Assignment, name: str, release: Notebook, keys: Mapping[str, str]) -> Notebook:
    """`keys` are the answers to type into the quizzes."""
    markers = "|".join(map(re.escape, assignment.course.solution_markers))
    marker = re.compile(rf"^.*(?:{markers}).*\n?", re.MULTILINE)
    solutions = {
        cell.grade_id: marker.sub("", cell.source).rstrip()
        for cell in assignment.notebooks[name].cells
        if cell.is_answer
    }
    cells = [cell.with_source(solutions.get(cell.grade_id, cell.source)) for cell in release.cells]
    return with_typed(Notebook(cells, release.metadata), keys)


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
