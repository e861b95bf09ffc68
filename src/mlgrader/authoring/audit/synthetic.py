"""A synthetic class, put together from the right answers and the mistakes that the graders declare."""

import random
from collections.abc import Iterator

from mlgrader.checks.graders import Graders
from mlgrader.checks.sources import answer_source
from mlgrader.course.notebook import Cell, Notebook
from mlgrader.course.solutions import with_answer, with_typed
from mlgrader.questions.assignment import Assignment


def synthetic_class(
    assignment: Assignment, blank: Notebook, size: int, seed: int = 0
) -> Iterator[tuple[str, Notebook]]:
    (name,), graders = assignment.notebooks, assignment.graders
    assert graders
    solved = assignment.outline.solved(assignment, name, blank)
    offered = [question for question in assignment.questions if question.options]
    rng = random.Random(seed)
    for number in range(1, size + 1):
        student = f"synthetic-{number:0{len(str(size))}}"
        skill = rng.uniform(0.45, 1.1)
        typed = {q.id: q.right_option if rng.random() < skill else rng.choice([*q.options, "?"]) for q in offered}
        notebook = with_typed(_answered(graders, blank, solved, skill, rng), typed | {"student_name": student})
        yield student, notebook


def _answered(graders: Graders, blank: Notebook, solved: Notebook, skill: float, rng: random.Random) -> Notebook:
    def is_skipped(cell: Cell) -> bool:
        return cell.is_answer and rng.random() > skill + 0.3

    cells = [
        stub if is_skipped(cell) or "#@param" in cell.source else cell for stub, cell in zip(blank.cells, solved.cells)
    ]
    notebook = Notebook(cells, solved.metadata)
    for name, exercise in graders.exercises.items():
        choices = exercise.right_answers if rng.random() < skill else [function for _id, function in exercise.mistakes]
        if choices and (function := rng.choice([*choices, None])):
            notebook = with_answer(notebook, name, answer_source(function, name))
    return notebook
