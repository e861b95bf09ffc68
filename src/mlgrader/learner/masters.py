"""What a learner's notebook is compared with. It comes from the source, since a learner has no gradebook."""

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import scratch_folder
from mlgrader.course.notebook import Cell
from mlgrader.course.stubs import translate_stubs, without_solution


def unabridged_release(assignment: Assignment) -> dict[str, list[Cell]]:
    """The release with its hidden parts. Importing nbgrader takes seconds, so only a classic assignment does."""
    if assignment.has_graders:
        return {
            name: [_cleared(assignment, cell) for cell in notebook.cells]
            for name, notebook in assignment.notebooks.items()
        }
    from mlgrader.build.release import generate

    with scratch_folder() as folder:
        return {name: notebook.cells for name, notebook in generate(assignment, folder).items()}


def _cleared(assignment: Assignment, cell: Cell) -> Cell:
    return cell.with_source(translate_stubs(without_solution(assignment.course, cell))) if cell.is_answer else cell
