"""A student's rows in the gradebook, as plain values by slot. Times are in seconds since 1970."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sql

from mlgrader.records.gradebook import tables as t
from mlgrader.records.gradebook.structure import Structure
from mlgrader.records.record import Slot

_COLUMNS = {
    t.assignments: {"due": "duedate"},
    t.students: {"first": "first_name", "last": "last_name", "email": "email", "lms_id": "lms_user_id"},
    t.submissions: {"timestamp": "timestamp", "extension": "extension"},
    t.submitted_notebooks: {"penalty": "late_submission_penalty", "flagged": "flagged"},
    t.grades: {
        "auto": "auto_score",
        "score": "manual_score",
        "extra_credit": "extra_credit",
        "pending": "needs_manual_grade",
    },
    t.comments: {"auto_comment": "auto_comment", "comment": "manual_comment"},
}
"""Each table's columns, by our name for the field."""
_FROM_SECONDS: dict[str, Callable[[float], object]] = {
    "extension": lambda seconds: timedelta(seconds=seconds),
    **dict.fromkeys(("due", "timestamp"), lambda seconds: datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)),
}
Place = tuple[sql.TableClause, str, str]
"""A table, a notebook's name and a cell's id."""


@dataclass
class Rows:
    ids: dict[Place, str] = field(default_factory=dict)
    values: dict[Slot, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """The id of the topmost row, or nothing if the gradebook has no rows here."""
        return next(iter(self.ids.values()), "")

    def take(self, place: Place, row: sql.Row[Any]) -> None:
        table, notebook, cell = place
        self.ids[place], columns = row[0], row._mapping
        for name, column in _COLUMNS[table].items():
            value = columns[column]
            if name in _FROM_SECONDS and value is not None:
                value = value.total_seconds() if isinstance(value, timedelta) else value.replace(tzinfo=UTC).timestamp()
            self.values[name, notebook, cell] = value


def read_single(db: sql.Connection, table: sql.TableClause, ids: Collection[str]) -> dict[str, Rows]:
    """Read rows that stand by themselves: students, or assignments."""
    found: dict[str, Rows] = defaultdict(Rows)
    for row in db.execute(table.select().where(table.c.id.in_(ids))):
        found[row.id].take((table, "", ""), row)
    return found


def read_submissions(db: sql.Connection, structure: Structure, students: Collection[str]) -> dict[str, Rows]:
    """Read the students' submissions. Each query names both columns of an index, or SQLite would read the class."""
    found: dict[str, Rows] = defaultdict(Rows)
    parents: dict[str, Rows] = {}
    handed, copies = t.submissions, t.submitted_notebooks
    theirs = handed.c.assignment_id == structure.id, handed.c.student_id.in_(students)
    for row in db.execute(handed.select().where(*theirs)):
        parents[row.id] = found[row.student_id]
        parents[row.id].take((handed, "", ""), row)
    if not parents:
        return found
    notebooks = sql.select(t.notebooks.c.id).where(t.notebooks.c.assignment_id == structure.id)
    ours = copies.c.assignment_id.in_(sql.select(handed.c.id).where(*theirs)), copies.c.notebook_id.in_(notebooks)
    names = {id: name for name, id in structure.notebooks.items()}
    for row in db.execute(copies.select().where(*ours)):
        parents[row.id] = parents[row.assignment_id]
        parents[row.id].take((copies, names[row.notebook_id], ""), row)
    cells = sql.select(t.cells.c.id).where(t.cells.c.notebook_id.in_(notebooks))
    for table, known in ((t.grades, structure.graded), (t.comments, structure.commented)):
        keys = {id: key for key, id in known.items()}
        query = table.select().where(
            table.c.cell_id.in_(cells), table.c.notebook_id.in_(sql.select(copies.c.id).where(*ours))
        )
        for row in (row for row in db.execute(query) if row.cell_id in keys):
            parents[row.notebook_id].take((table, *keys[row.cell_id]), row)
    return found


class Writer:
    """Collects changes, and makes them with one statement for each table."""

    def __init__(self, db: sql.Connection) -> None:
        self._db = db
        self._inserts: dict[sql.TableClause, list[dict[str, Any]]] = {table: [] for table in _COLUMNS}
        self._updates: dict[sql.TableClause, list[dict[str, Any]]] = {table: [] for table in _COLUMNS}

    def put(self, rows: Rows, place: Place, wanted: Mapping[Slot, Any], **parents: str) -> None:
        """Make one row hold the wanted values, and note them in `rows`. A slot that is not named keeps its value."""
        table, notebook, cell = place
        slots = [(name, notebook, cell) for name in _COLUMNS[table]]
        values = {slot: wanted.get(slot, rows.values.get(slot)) for slot in slots}
        if place in rows.ids and values.items() <= rows.values.items():
            return
        rows.values |= values
        columns = {
            _COLUMNS[table][name]: _FROM_SECONDS[name](value) if name in _FROM_SECONDS and value is not None else value
            for (name, _notebook, _cell), value in values.items()
        }
        if place in rows.ids:
            self._updates[table].append(columns | {"row": rows.ids[place]})
        else:
            rows.ids[place] = parents.get("id") or t.new_id()
            self._inserts[table].append(columns | parents | {"id": rows.ids[place]})

    def put_submission(self, rows: Rows, structure: Structure, student: str, wanted: Mapping[Slot, Any]) -> None:
        """Write a submission whole: nbgrader expects a row for each notebook, each grade and each comment."""
        if wanted.items() <= rows.values.items():
            return
        self.put(rows, (t.submissions, "", ""), wanted, assignment_id=structure.id, student_id=student)
        for name, id in structure.notebooks.items():
            self.put(rows, (t.submitted_notebooks, name, ""), wanted, assignment_id=rows.id, notebook_id=id)
        for table, cells in ((t.grades, structure.graded), (t.comments, structure.commented)):
            for (name, cell), id in cells.items():
                self.put(
                    rows, (table, name, cell), wanted, notebook_id=rows.ids[t.submitted_notebooks, name, ""], cell_id=id
                )

    def delete(self, rows: Rows) -> None:
        for (table, _notebook, _cell), id in reversed(rows.ids.items()):
            self._db.execute(table.delete().filter_by(id=id))
        rows.ids.clear()
        rows.values.clear()

    def flush(self) -> None:
        for table in _COLUMNS:
            t.insert(self._db, table, self._inserts[table])
            if self._updates[table]:
                self._db.execute(table.update().where(table.c.id == sql.bindparam("row")), self._updates[table])


def enrolled(db: sql.Connection) -> Iterator[str]:
    return iter(db.scalars(sql.select(t.students.c.id)))


def with_submission(db: sql.Connection, week: str) -> set[str]:
    owner = sql.select(t.assignments.c.id).filter_by(name=week).scalar_subquery()
    return set(db.scalars(sql.select(t.submissions.c.student_id).where(t.submissions.c.assignment_id == owner)))
