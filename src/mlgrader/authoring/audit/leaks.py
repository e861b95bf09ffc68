"""Looking through a release for solutions, hidden inputs and quiz keys."""

import pickle
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mlgrader.checks.graders import Graders
from mlgrader.course.files import files_in
from mlgrader.course.notebook import Cell, read_notebook, squeezed
from mlgrader.questions.assignment import Assignment

_TELLING_LENGTH = 20
_TELLING_VALUES = 6
_MAX_FILE_BYTES = 20 * 2**20


def leaks(folder: Path, assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Yield each leak, with the id of the cell or item that it gives away."""
    cells = []
    for path in files_in(folder, [".ipynb_checkpoints"]).values():
        if path.suffix == ".ipynb":
            cells += read_notebook(path).cells
        elif path.stat().st_size < _MAX_FILE_BYTES:
            cells.append(Cell("raw", path.read_text(encoding="utf-8", errors="replace")))
    text = "\n".join(f"{cell.source}\n{cell.outputs or ''}" for cell in cells)
    released = squeezed(text)
    owners = {id: question.id for question in assignment.questions for id in question.answer_cells}
    for template in assignment.templates.values():
        for cell in template.cells:
            whole = template.solutions.get(cell.grade_id, cell.source)
            given = {squeezed(line) for line in template.released(cell).splitlines()}
            secret = [line for line in map(squeezed, whole.splitlines()) if line not in given and line[:1] != "#"]
            if len("".join(secret)) >= _TELLING_LENGTH and all(line in released for line in secret):
                what = "its solution" if cell.is_answer else "its hidden part"
                yield owners.get(cell.grade_id, cell.grade_id), f"the release holds {what}"
    yield from ((each.id, "the release holds its key") for each in assignment.questions if each.is_given_away(cells))
    if assignment.graders:
        yield from _hidden_inputs(assignment.graders, text)


def _hidden_inputs(graders: Graders, text: str) -> Iterator[tuple[str, str]]:
    written = _sequence(np.array(re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text), dtype=float))
    for name, exercise in graders.exercises.items():
        for test in graders.suite.tests[exercise]:
            calls = graders.suite.run(test, graders.reference, graders.reference, seed=0).calls
            arrays = [
                value for call in calls for value in pickle.loads(call.arguments)[0] if isinstance(value, np.ndarray)
            ]
            if any(_is_telling(array) and _sequence(array) in written for array in arrays):
                yield name, f"the release holds a hidden input of “{test.title}”"


def _is_telling(array: np.ndarray) -> bool:
    """Whether an array is distinctive enough to count as a leak. Counting numbers and short lists turn up anywhere."""
    return array.dtype.kind in "if" and len(np.unique(array)) >= _TELLING_VALUES and np.ptp(np.diff(array.ravel())) > 0


def _sequence(numbers: np.ndarray) -> str:
    return " " + " ".join(f"{number:.4g}" for number in numbers.flat) + " "
