"""An assignment's notebooks and cells in the gradebook."""

import json
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql

from mlgrader.course.files import digest
from mlgrader.course.notebook import Cell, CellKey
from mlgrader.course.source import HELPER_ID, HELPER_LINE
from mlgrader.course.unabridged import checksum
from mlgrader.questions.assignment import Outline
from mlgrader.records.gradebook import tables as t

_DETAILS = {"GradeCell": t.grade_cells, "SolutionCell": t.solution_cells, "TaskCell": t.task_cells}
_ROLES = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}
_NOT_FOR_NBGRADER = (
    'raise RuntimeError("This notebook is graded by mlgrader, which this nbgrader is not set up to use.")'
)
"""nbgrader's own engine would restore the self-checks' cell, and give every check that stays silent full marks."""


@dataclass
class Structure:
    """The ids of an assignment's rows. `id` is empty if the gradebook lacks the assignment."""

    id: str = ""
    notebooks: dict[str, str] = field(default_factory=dict)
    graded: dict[CellKey, str] = field(default_factory=dict)
    commented: dict[CellKey, str] = field(default_factory=dict)
    points: dict[CellKey, float] = field(default_factory=dict)

    @property
    def shape(self) -> str:
        """A digest of the cells and their points."""
        return digest(sorted(self.points.items()), sorted(self.commented))


def read_structure(db: sql.Connection, week: str) -> Structure:
    found = Structure(db.scalar(sql.select(t.assignments.c.id).filter_by(name=week)) or "")
    own = t.notebooks.c.assignment_id == found.id
    found.notebooks = {row.name: row.id for row in db.execute(t.notebooks.select().where(own))}
    names = {id: name for name, id in found.notebooks.items()}
    query = (
        sql.select(t.cells, sql.func.coalesce(t.grade_cells.c.max_score, t.task_cells.c.max_score).label("points"))
        .outerjoin(t.grade_cells, t.grade_cells.c.id == t.cells.c.id)
        .outerjoin(t.task_cells, t.task_cells.c.id == t.cells.c.id)
    )
    for row in db.execute(query.where(t.cells.c.notebook_id.in_(names))):
        key = names[row.notebook_id], row.name
        if row.type != "SolutionCell":
            found.graded[key], found.points[key] = row.id, row.points
        if row.type != "GradeCell":
            found.commented[key] = row.id
    return found


def read_sources(db: sql.Connection, structure: Structure) -> dict[CellKey, str]:
    """Return the text from which nbgrader's own engine restores each cell."""
    names = {id: name for name, id in structure.notebooks.items()}
    rows = db.execute(t.source_cells.select().where(t.source_cells.c.notebook_id.in_(names)))
    return {(names[row.notebook_id], row.name): row.source or "" for row in rows}


def write_structure(db: sql.Connection, course_id: str, week: str, outline: Outline) -> None:
    """Make the gradebook's cells those of the outline. The rows of a cell that is gone go with it."""
    _ensure(db, t.courses, {"id": course_id})
    owner = _ensure(db, t.assignments, {"name": week}, course_id=course_id)
    for name, notebook in read_structure(db, week).notebooks.items():
        if name not in outline.released:
            _set_cells(db, notebook, [])
            db.execute(t.submitted_notebooks.delete().filter_by(notebook_id=notebook))
            db.execute(t.notebooks.delete().filter_by(id=notebook))
    for name, released in outline.released.items():
        notebook = _ensure(db, t.notebooks, {"name": name, "assignment_id": owner})
        kernel = json.dumps(released.metadata.get("kernelspec", {}))
        db.execute(t.notebooks.update().filter_by(id=notebook).values(kernelspec=kernel))
        _set_cells(db, notebook, [cell for cell in released.cells if cell.grade_id])


def _ensure(db: sql.Connection, table: sql.TableClause, key: dict[str, str], **rest: object) -> str:
    row_id: str | None = db.scalar(sql.select(table.c.id).filter_by(**key))
    if row_id is None:
        row_id = key.get("id", t.new_id())
        t.insert(db, table, [{"id": row_id, **key, **rest}])
    return row_id


def _set_cells(db: sql.Connection, notebook: str, cells: list[Cell]) -> None:
    wanted = {(cell.grade_id, kind): cell for cell in cells for kind, role in _ROLES.items() if cell.nbgrader.get(role)}
    for row in db.execute(t.cells.select().filter_by(notebook_id=notebook)).all():
        if (row.name, row.type) not in wanted:
            for table, column in ((t.grades, "cell_id"), (t.comments, "cell_id"), (_DETAILS[row.type], "id")):
                db.execute(table.delete().where(table.c[column] == row.id))
            db.execute(t.cells.delete().filter_by(id=row.id))
    for (name, kind), cell in wanted.items():
        cell_id = _ensure(db, t.cells, {"name": name, "type": kind, "notebook_id": notebook})
        details = {} if kind == "SolutionCell" else {"max_score": cell.points, "cell_type": cell.kind}
        _ensure(db, _DETAILS[kind], {"id": cell_id}, **details)
        if details:
            db.execute(_DETAILS[kind].update().filter_by(id=cell_id).values(details))
    db.execute(t.source_cells.delete().filter_by(notebook_id=notebook))
    t.insert(db, t.source_cells, [_source_row(cell) | {"notebook_id": notebook} for cell in cells])


def _source_row(cell: Cell) -> dict[str, Any]:
    is_helper = cell.grade_id == HELPER_ID and HELPER_LINE in cell.source
    return {
        "name": cell.grade_id,
        "cell_type": cell.kind,
        "locked": cell.is_locked,
        "source": _NOT_FOR_NBGRADER if is_helper else cell.source,
        "checksum": checksum(_NOT_FOR_NBGRADER, cell, 0) if is_helper else cell.nbgrader.get("checksum"),
    }
