"""The instructor's cells as the gradebook has them, once it is brought up to date with the source."""

from typing import TYPE_CHECKING

import msgspec

from mlgrader.build.inserts import Inserts
from mlgrader.course.assignment import HELPER_ID, Assignment
from mlgrader.course.files import digest, digest_files, scratch_folder, write_file
from mlgrader.course.notebook import Cell
from mlgrader.gradebook.structure import Registered, registered
from mlgrader.repair.master import Master, masters_of

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders

_AUTOTEST = "AUTOTEST"


def registered_masters(assignment: Assignment, graders: "Graders | None") -> dict[str, Master]:
    return _masters(assignment, _registered(assignment, graders))


def _registered(assignment: Assignment, graders: "Graders | None") -> dict[str, dict[str, Registered]]:
    found = registered(assignment.course, assignment.id)
    has_autotests = any(_AUTOTEST in cell.source for cell in assignment.cells)
    stamp = assignment.course.state / "autotests" / assignment.id
    is_current = found.keys() == assignment.notebooks.keys() and all(
        _is_current(notebook.cells, found[name], graders) for name, notebook in assignment.notebooks.items()
    )
    if is_current and (not has_autotests or (stamp.is_file() and stamp.read_bytes() == _origin(assignment, found))):
        return found
    from mlgrader.build.release import generate, put_in_gradebook

    with scratch_folder() as folder:
        put_in_gradebook(assignment, generate(assignment, folder, Inserts.of(graders) if graders else None))
    found = registered(assignment.course, assignment.id)
    if has_autotests:
        write_file(stamp, _origin(assignment, found))
    return found


def _origin(assignment: Assignment, found: dict[str, dict[str, Registered]]) -> bytes:
    """nbgrader writes an AUTOTEST from a run of the source, so only a record can tell what it was made from."""
    code = [cell.source for cell in assignment.cells if cell.kind == "code"]
    return digest(code, digest_files(assignment.course.autotest_templates | assignment.data_files), found).encode()


def _is_current(cells: list[Cell], known: dict[str, Registered], graders: "Graders | None") -> bool:
    def agrees(cell: Cell) -> bool:
        points = graders.points(cell.grade_id) if graders and cell.is_test else cell.points
        is_generated = cell.is_answer or _AUTOTEST in cell.source or (graders and cell.grade_id == HELPER_ID)
        entry = known[cell.grade_id]
        has_its_points = entry.points == (points if cell.is_test or cell.is_manual else None)
        return has_its_points and bool(is_generated or entry.source == cell.source)

    marked = [cell for cell in cells if cell.grade_id]
    return {cell.grade_id for cell in marked} == known.keys() and all(map(agrees, marked))


def _masters(assignment: Assignment, found: dict[str, dict[str, Registered]]) -> dict[str, Master]:
    def released(cell: Cell, entry: Registered | None) -> Cell:
        if not entry:
            return msgspec.structs.replace(cell, outputs=[])
        facts = {"checksum": entry.checksum, "cell_type": cell.kind, "points": entry.points}
        nbgrader = cell.nbgrader | {key: value for key, value in facts.items() if value is not None}
        return msgspec.structs.replace(
            cell, source=entry.source, outputs=[], metadata=cell.metadata | {"nbgrader": nbgrader}
        )

    cells = {
        name: [released(cell, found[name].get(cell.grade_id)) for cell in notebook.cells]
        for name, notebook in assignment.notebooks.items()
    }
    return masters_of(assignment, cells)
