"""Running nbgrader's release step aside, so that a failure leaves the release and the gradebook as they were."""

import codecs
import logging
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from mlgrader.build.inserts import Inserts
from mlgrader.build.preprocessors import RegisterCells, require_no_selfcheck
from mlgrader.course.assignment import Assignment
from mlgrader.course.files import replacing
from mlgrader.course.notebook import Notebook
from mlgrader.course.places import SourceFile, place_in
from mlgrader.errors import UserError
from mlgrader.gradebook.structure import keep_notebooks, register
from mlgrader.nbgrader_setup import RELEASE_STEPS
from mlgrader.repair.proofreading import proofread


def build(assignment: Assignment, inserts: Inserts | None) -> Path:
    folder = assignment.course.folder("release", assignment.id)
    with replacing(folder) as aside:
        put_in_gradebook(assignment, generate(assignment, aside, inserts))
    return folder


def put_in_gradebook(assignment: Assignment, notebooks: dict[str, Notebook]) -> None:
    for name, notebook in notebooks.items():
        register(assignment.course, assignment.id, name, notebook)
    keep_notebooks(assignment.course, assignment.id, notebooks)


def generate(assignment: Assignment, folder: Path, inserts: Inserts | None = None) -> dict[str, Notebook]:
    """Write the release into a folder, and give the notebooks as they were before their hidden parts were cut."""
    course = assignment.course
    if not assignment.has_graders:
        require_no_selfcheck(assignment)
    log = logging.Logger("mlgrader.build", logging.CRITICAL)
    with course.as_working_folder():
        places = CourseDirectory(config=course.config, root=str(course.root), assignment_id=assignment.id, log=log)
        converter = _Converter(coursedir=places, config=course.config, log=log, no_database=True, force=True)
        steps = RELEASE_STEPS if assignment.has_graders else converter.preprocessors
        converter.preprocessors = [RegisterCells if _name(step) == "SaveCells" else step for step in steps]
        converter.folder, converter.inserts, converter.unabridged = folder, inserts, {}
        try:
            converter.start()
        except NbGraderException as error:
            for path in assignment.notebook_files:
                proofread(assignment, SourceFile(course.root, path))
            cause = error.__context__ or error
            raise converter.failure or UserError(f"{assignment.id} could not be built: {cause}") from error
    return converter.unabridged


class _Converter(GenerateAssignment):  # type: ignore[misc]
    folder: Path
    inserts: Inserts | None
    unabridged: dict[str, Notebook]
    failure: UserError | None = None

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return str(self.folder)

    def init_single_notebook_resources(self, notebook_filename: str) -> dict[str, Any]:
        resources: dict[str, Any] = super().init_single_notebook_resources(notebook_filename)
        return resources | {
            "registered": lambda name, nb: self.unabridged.update({name: nb}),
            "inserts": self.inserts,
        }

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            cause = error.__context__ if "failed to validate" in str(error) else error
            named = _refusal(Path(self.coursedir.root), Path(notebook_filename), cause)
            self.failure = error if isinstance(error, UserError) else named
            raise


def _refusal(root: Path, path: Path, cause: BaseException | None) -> UserError:
    if path.read_bytes().startswith(codecs.BOM_UTF8):
        return UserError(f"{place_in(root, path)} starts with a byte-order mark. Save it as UTF-8 without one.")
    said = str(cause).partition("\n")[0] or "it is not a valid notebook"
    return UserError(f"{place_in(root, path)} could not be built: {said}. Mend it in JupyterLab, and save it.")


def _name(step: object) -> str:
    return str(getattr(step, "__name__", step)).rpartition(".")[2]
