"""`mlgrader solutions`: the release, with every answer right."""

from pathlib import Path

from mlgrader.build.preparation import prepare
from mlgrader.build.solutions import solve
from mlgrader.course.assignment import Assignment
from mlgrader.course.files import scratch_folder, write_file
from mlgrader.course.notebook import dump_notebook, read_notebook
from mlgrader.errors import UserError


def write_solutions(assignment: Assignment, target: Path) -> list[Path]:
    """An assignment of several notebooks is written into a folder."""
    assignment.course.keep_from_students(target, assignment.id)
    is_folder = target.is_dir() or len(assignment.notebooks) > 1
    if is_folder and target.suffix == ".ipynb" and not target.is_dir():
        raise UserError(f"{assignment.id} has {len(assignment.notebooks)} notebooks: give -o the name of a folder.")
    inserts = next(prepare(assignment.course, [assignment.id])).inserts
    from mlgrader.build.release import generate

    paths = []
    with scratch_folder() as folder:
        for name in generate(assignment, folder, inserts):
            solved = solve(assignment, name, read_notebook(folder / f"{name}.ipynb"), inserts.keys if inserts else {})
            paths.append(target / f"{name}.ipynb" if is_folder else target)
            write_file(paths[-1], dump_notebook(solved))
    return paths
