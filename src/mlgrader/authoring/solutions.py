"""`mlgrader solutions`: the release, with every answer right."""

from pathlib import Path

from mlgrader.authoring.build import prepare_aside
from mlgrader.authoring.release import write_release
from mlgrader.course.files import scratch_folder, write_file
from mlgrader.course.notebook import dump_notebook, read_notebook
from mlgrader.course.source import Source
from mlgrader.errors import UserError


def write_solutions(source: Source, target: Path) -> list[Path]:
    """Write the solved notebook. An assignment of several notebooks is written into a folder."""
    source.course.keep_from_students(target, source.id)
    is_folder = target.is_dir() or len(source.notebooks) > 1
    if is_folder and target.suffix == ".ipynb" and not target.is_dir():
        raise UserError(f"{source.id} has {len(source.notebooks)} notebooks: give -o the name of a folder.")
    assignment, prepared = next(prepare_aside(source.course, [source.id]))
    paths = []
    with scratch_folder() as folder:
        outline = write_release(assignment, prepared, folder)
        for name in outline.released:
            solved = outline.solved(source, name, read_notebook(folder / f"{name}.ipynb"))
            paths.append(target / f"{name}.ipynb" if is_folder else target)
            write_file(paths[-1], dump_notebook(solved))
    return paths
