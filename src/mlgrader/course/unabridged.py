"""The release with its hidden parts, against which students' notebooks are graded."""

import hashlib
from collections.abc import Mapping

from msgspec.structs import replace

from mlgrader.course.files import scratch_folder
from mlgrader.course.lint import require_no_selfcheck, slips_in
from mlgrader.course.notebook import Cell, Notebook
from mlgrader.course.source import Source
from mlgrader.course.stubs import translate_stubs, without_solution


def needs_nbgrader(source: Source) -> bool:
    """Whether only nbgrader can tell what is released. Importing it takes seconds, and an AUTOTEST starts a kernel."""
    if source.has_graders:
        return False
    has_own_steps = source.course.option("preprocessors", [], "GenerateAssignment")
    autotest = source.course.option("autotest_delimiter", "AUTOTEST", "InstantiateTests")
    return bool(has_own_steps or any(autotest in cell.source for cell in source.cells) or any(slips_in(source)))


def unabridged(source: Source, points: Mapping[str, float]) -> dict[str, Notebook]:
    """Make the release in memory. `points` are what the graders give for the check cells, by id."""
    if not source.has_graders:
        require_no_selfcheck(source)
    if needs_nbgrader(source):
        from mlgrader.course.release import generate

        with scratch_folder() as folder:
            return generate(source, folder, "", {})
    return {
        name: Notebook([_released(source, cell, points) for cell in notebook.cells], notebook.metadata)
        for name, notebook in source.notebooks.items()
    }


def _released(source: Source, cell: Cell, points: Mapping[str, float]) -> Cell:
    if not cell.grade_id:
        return replace(cell, outputs=[])
    text = without_solution(source.course, cell, keep_fields=source.has_graders)
    labels = cell.nbgrader | ({"points": points[cell.grade_id]} if cell.grade_id in points else {})
    if source.has_graders:
        text = translate_stubs(text)
    labels |= {"cell_type": cell.kind, "checksum": checksum(text, cell, labels.get("points", 0))}
    return replace(cell, source=text, outputs=[], metadata=cell.metadata | {"nbgrader": labels})


def checksum(text: str, cell: Cell, points: float) -> str:
    """Compute the checksum by which nbgrader tells that a cell is as it was released."""
    is_graded = bool(cell.nbgrader.get("grade"))
    is_locked = not cell.is_answer and (is_graded or bool(cell.nbgrader.get("locked")))
    parts = [text, cell.kind, is_graded, cell.is_answer, is_locked, cell.grade_id, float(points) if is_graded else ""]
    return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()
