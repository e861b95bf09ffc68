"""From a student's folder in `submitted/` to a result, and to their folder in `autograded/`."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from mlgrader.course.files import copy_files, files_in, parents_of, replacing, write_file
from mlgrader.course.notebook import Cell, Notebook, UnreadableError, dump_notebook, read_notebook
from mlgrader.course.source import Source
from mlgrader.engine.autograded import as_text
from mlgrader.engine.engine import Engine
from mlgrader.errors import UserError
from mlgrader.intake import Submission, load
from mlgrader.questions.results import Result

GradeAll = Callable[[Sequence[Submission]], Iterator[tuple[Submission, Result]]]
"""It writes each submission's graded notebooks, and gives its result."""
_CAUSES_ID = "mlgrader-review"


def own_files(source: Source, folder: Path) -> dict[str, Path]:
    return files_in(folder, [*source.course.ignored, "*.ipynb"])


def files_for(source: Source, folder: Path) -> dict[str, Path]:
    """List what a notebook finds beside it. As in nbgrader, the source's files and folders replace the student's."""
    given = {name: path for name, path in source.data_files.items() if name not in source.students_own_files}
    taken = {*given, *(f"{name}.ipynb" for name in source.notebooks)}
    folders = {parent for name in given for parent in parents_of(name)}
    own = own_files(source, folder).items()
    return {name: path for name, path in own if name not in folders and taken.isdisjoint(parents_of(name))} | given


def grade_aside(engine: Engine, submission: Submission) -> tuple[Result, dict[str, bytes]]:
    """Return the result and the graded notebooks, by name. Nothing is written."""
    files = files_for(engine.assignment, submission.folder)
    notebooks: dict[str, Notebook] = {}
    try:
        result, notebooks = engine.grade({name: load(path) for name, path in submission.notebooks.items()}, files)
        for name in sorted(engine.assignment.released.keys() - submission.notebooks.keys()):
            result.extend(engine.not_handed_in(name))
    except UnreadableError as error:
        result = Result(concerns=[f"the notebook {error}"])
    except (UserError, OSError):
        raise
    except Exception as error:
        result = Result(concerns=[f"mlgrader failed on this notebook ({type(error).__name__}: {str(error)[:200]})"])
    notebooks = (engine.assignment.released if result.concerns else {}) | notebooks
    return result, {name: _with_causes(notebook, result.causes) for name, notebook in notebooks.items()}


def grade_and_write(engine: Engine, submission: Submission) -> Result:
    result, notebooks = grade_aside(engine, submission)
    write_autograded(engine.assignment, submission, notebooks)
    return result


def write_autograded(source: Source, submission: Submission, notebooks: Mapping[str, bytes]) -> None:
    with replacing(source.course.folder("autograded", source.id, submission.person.id)) as folder:
        copy_files(files_for(source, submission.folder), folder)
        for name, content in notebooks.items():
            (folder / f"{name}.ipynb").write_bytes(content)


def show_doubt(source: Source, released: Mapping[str, Notebook], student: str, doubt: str) -> None:
    """Give formgrader a notebook that names the cause, since it lists no submission that lacks one."""
    for name, notebook in released.items():
        path = source.course.folder("autograded", source.id, student) / f"{name}.ipynb"
        with contextlib.suppress(OSError, UnreadableError):
            notebook = read_notebook(path)
        below = "What stands below is the last attempt that was graded, or else the blank assignment."
        write_file(path, _with_causes(notebook, [doubt, below]))


def _with_causes(notebook: Notebook, causes: Sequence[str]) -> bytes:
    """Write a graded notebook out, under a cell that tells the marker why it needs a person, if it does."""
    said = as_text("\n\n".join(["**This submission needs a person.**", *causes]))
    cells = [Cell("markdown", said, _CAUSES_ID)] if causes else []
    return dump_notebook(
        Notebook(cells + [cell for cell in notebook.cells if cell.id != _CAUSES_ID], notebook.metadata)
    )
