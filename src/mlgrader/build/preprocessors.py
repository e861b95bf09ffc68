"""Our steps of nbgrader's release pipeline. They leave an assignment without `graders/` as nbgrader would."""

from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor

from mlgrader.build.inserts import Inserts
from mlgrader.course.assignment import HELPER_ID, HELPER_LINE, Assignment
from mlgrader.course.notebook import Cell, Notebook, parse_notebook
from mlgrader.course.places import SourceFile
from mlgrader.course.settings import Course
from mlgrader.course.stubs import translate_stubs
from mlgrader.errors import UserError
from mlgrader.gradebook.structure import register
from mlgrader.repair.proofreading import quiz_in

Converted = tuple[Any, dict[str, Any]]


def assignment_of(step: Any, resources: dict[str, Any]) -> Assignment:
    """nbgrader runs its steps in the course's root."""
    return Assignment.open(Course.configured(Path.cwd(), step.config), resources["nbgrader"]["assignment"])


def as_record(nb: Any) -> Notebook:
    return parse_notebook(nbformat.v4.writes(nb).encode())


class PrepareCells(NbGraderPreprocessor):  # type: ignore[misc]
    """Translate, embed the data and the self-checks, and write the graders' points."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        assignment = assignment_of(self, resources)
        resources["has_graders"] = assignment.has_graders
        if not assignment.has_graders:
            require_no_selfcheck(assignment)
            return nb, resources
        inserts = resources.get("inserts") or _inserts(assignment)
        (source,) = assignment.notebooks.values()
        for node, cell in zip(nb.cells, source.cells, strict=True):
            if cell.grade_id == HELPER_ID or (cell.kind == "code" and "# EMBED" in node.source):
                node.metadata.update(jupyter={"source_hidden": True}, cellView="form")
            node.source = inserts.helper if cell.grade_id == HELPER_ID else cell.source
            if cell.is_test:
                node.metadata.nbgrader.points = inserts.points[cell.grade_id]
        return nb, resources


class ClearAnswers(ClearSolutions):  # type: ignore[misc]
    """nbgrader's step, but a quiz keeps its line, and the placeholders speak the course's language."""

    def preprocess_cell(self, cell: Any, resources: dict[str, Any], cell_index: int) -> Converted:
        if not resources.get("has_graders"):
            super().preprocess_cell(cell, resources, cell_index)
        elif not quiz_in(Cell(cell.cell_type, cell.source, metadata=cell.metadata)):
            super().preprocess_cell(cell, resources, cell_index)
            cell.source = translate_stubs(cell.source)
        return cell, resources


class RegisterCells(NbGraderPreprocessor):  # type: ignore[misc]
    """In place of nbgrader's SaveCells, which refuses to add or remove a cell once anything is graded."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        if "registered" in resources:
            resources["registered"](resources["nbgrader"]["notebook"], as_record(nb))
        else:
            assignment = assignment_of(self, resources)
            register(assignment.course, assignment.id, resources["nbgrader"]["notebook"], as_record(nb))
        return nb, resources


def require_no_selfcheck(assignment: Assignment) -> None:
    """An assignment that has lost its graders would be released as a classic one, worth no points."""
    for path in assignment.notebook_files:
        source = SourceFile(assignment.course.root, path)
        for cell in (cell for cell in source.cells if cell.grade_id == HELPER_ID and HELPER_LINE in cell.source):
            raise UserError(
                f"{source.at(cell)}: the notebook has self-checks, but there is no file "
                f"graders/{assignment.id}/test_*.py. Name the graders' folder as the source's is named."
            )


def _inserts(assignment: Assignment) -> Inserts:
    from mlgrader.checks.graders import Graders

    return Inserts.of(Graders(assignment))
