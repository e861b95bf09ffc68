"""Running nbgrader's release step into any folder, with no gradebook."""

import codecs
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor

from mlgrader.course.forms import field_in
from mlgrader.course.lint import proofread, require_no_selfcheck
from mlgrader.course.notebook import Cell, Notebook, parse_notebook
from mlgrader.course.places import place_in
from mlgrader.course.source import HELPER_ID, Source
from mlgrader.course.stubs import translate_stubs
from mlgrader.errors import UserError

Converted = tuple[Any, dict[str, Any]]


def generate(source: Source, folder: Path, helper: str, points: Mapping[str, float]) -> dict[str, Notebook]:
    """Write the release into a folder, and return the notebooks as they were before their hidden parts were cut.

    An assignment with graders needs the source of its self-checks' `helper` cell, and its check cells' `points`.
    """
    course = source.course
    if not source.has_graders:
        require_no_selfcheck(source)
    log = logging.Logger("mlgrader.build", logging.CRITICAL)
    with course.as_working_folder(), source.speaking():
        places = CourseDirectory(config=course.config, root=str(course.root), assignment_id=source.id, log=log)
        converter = _Converter(coursedir=places, config=course.config, log=log, no_database=True, force=True)
        converter.set_up(source, folder, helper, points)
        try:
            converter.start()
        except NbGraderException as error:
            proofread(source)
            cause = error.__context__ or error
            raise converter.failure or UserError(f"{source.id} could not be built: {cause}") from error
    return converter.unabridged


class _Converter(GenerateAssignment):  # type: ignore[misc]
    def set_up(self, source: Source, folder: Path, helper: str, points: Mapping[str, float]) -> None:
        self.source, self.folder, self.helper, self.points = source, folder, helper, points
        self.unabridged: dict[str, Notebook] = {}
        self.failure: UserError | None = None
        self.exporter_class = NotebookExporter
        ours: dict[str, list[object]] = {"SaveCells": [_KeepUnabridged]}
        if source.has_graders:
            ours |= {"IncludeHeaderFooter": [], "ClearSolutions": [_ClearAnswers]}
        first = ["nbgrader.preprocessors.IncludeHeaderFooter", _PrepareCells] if source.has_graders else []
        self.preprocessors: list[object] = first + [
            step for given in self.preprocessors for step in ours.get(_name(given), [given])
        ]

    def init_notebooks(self) -> None:
        """List the notebooks. nbgrader would take a [ or a ? in the course's path for a pattern."""
        folder = self._format_source(self.source.id, ".")
        self.assignments = {folder: [os.path.join(folder, path.name) for path in self.source.notebook_files]}

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return str(self.folder)

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            cause = error.__context__ if "failed to validate" in str(error) else error
            named = _refusal(self.source.course.root, Path(notebook_filename), cause)
            self.failure = error if isinstance(error, UserError) else named
            raise


class _PrepareCells(NbGraderPreprocessor):  # type: ignore[misc]
    """Translate, embed the data and the self-checks, and write the graders' points."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        converter: _Converter = self.parent.parent
        for node, cell in zip(nb.cells, converter.source.cells, strict=True):
            if cell.grade_id == HELPER_ID or (cell.kind == "code" and "# EMBED" in node.source):
                node.metadata.update(jupyter={"source_hidden": True}, cellView="form")
            node.source = converter.helper if cell.grade_id == HELPER_ID else cell.source
            if cell.is_test:
                node.metadata.nbgrader.points = converter.points[cell.grade_id]
        return nb, resources


class _ClearAnswers(ClearSolutions):  # type: ignore[misc]
    """Clear solutions as nbgrader does, but keep form fields, and translate the placeholders."""

    def preprocess_cell(self, cell: Any, resources: dict[str, Any], cell_index: int) -> Converted:
        given = Cell(cell.cell_type, cell.source, metadata=cell.metadata)
        if not field_in(given) or self.begin_solution_delimeter in cell.source:
            super().preprocess_cell(cell, resources, cell_index)
            cell.source = translate_stubs(cell.source)
        return cell, resources


class _KeepUnabridged(NbGraderPreprocessor):  # type: ignore[misc]
    """Keep the notebook where nbgrader's SaveCells would write it into the gradebook."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        self.parent.parent.unabridged[resources["unique_key"]] = parse_notebook(nbformat.v4.writes(nb).encode())
        return nb, resources


def _refusal(root: Path, path: Path, cause: BaseException | None) -> UserError:
    if path.read_bytes().startswith(codecs.BOM_UTF8):
        return UserError(f"{place_in(root, path)} starts with a byte-order mark. Save it as UTF-8 without one.")
    said = str(cause).partition("\n")[0] or "it is not a valid notebook"
    return UserError(f"{place_in(root, path)} could not be built: {said}. Mend it in JupyterLab, and save it.")


def _name(step: object) -> str:
    return str(getattr(step, "__name__", step)).rpartition(".")[2]
