"""From a student's folder in `submitted/` to a result, and to their folder in `autograded/`."""

from pathlib import Path

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import copy_files, files_in, replacing
from mlgrader.course.notebook import UnreadableError, dump_notebook
from mlgrader.errors import UserError
from mlgrader.intake import Submission, load
from mlgrader.results.records import Result
from mlgrader.scoring.engine import Engine

GradedNotebooks = dict[str, bytes] | None
"""By name. None if the submission could not be run."""


def own_files(assignment: Assignment, folder: Path) -> dict[str, Path]:
    return files_in(folder, [*assignment.course.ignored, "*.ipynb"])


def files_for(assignment: Assignment, folder: Path) -> dict[str, Path]:
    """What a notebook finds beside it. As in nbgrader, the source's files replace the student's."""
    given = {name: path for name, path in assignment.data_files.items() if name not in assignment.students_own_files}
    return own_files(assignment, folder) | given


def grade_aside(engine: Engine, submission: Submission) -> tuple[Result, GradedNotebooks]:
    """Nothing is written."""
    files = files_for(engine.assignment, submission.folder)
    try:
        result, notebooks = engine.grade({name: load(path) for name, path in submission.notebooks.items()}, files)
    except UnreadableError as error:
        return Result(concerns=[f"the notebook {error}"]), None
    except (UserError, OSError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        return Result(concerns=[f"mlgrader failed on this notebook ({cause})"]), None
    for name in sorted(engine.masters.keys() - submission.notebooks.keys()):
        result.extend(engine.not_handed_in(name))
    return result, {name: dump_notebook(notebook) for name, notebook in notebooks.items()}


def write_autograded(assignment: Assignment, submission: Submission, notebooks: GradedNotebooks) -> None:
    if notebooks is not None:
        with replacing(assignment.course.folder("autograded", assignment.id, submission.person.id)) as folder:
            copy_files(files_for(assignment, submission.folder), folder)
            for name, content in notebooks.items():
                (folder / f"{name}.ipynb").write_bytes(content)
