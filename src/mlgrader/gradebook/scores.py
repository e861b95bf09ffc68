"""Writing automatic scores, and reading what people have marked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sql

from mlgrader.course.settings import Course
from mlgrader.gradebook import database as t
from mlgrader.gradebook.structure import add_missing_rows, assignment_id, copy_ids, insert
from mlgrader.results.records import CellKey, Marks, Result


@dataclass(frozen=True)
class Entry:
    student: str
    result: Result
    timestamp: datetime | None = None
    details: dict[str, str] = field(default_factory=dict)
    """Columns of the student's row, filled in where the gradebook has none."""
    changed: Collection[CellKey] = ()
    """Answers that differ from those graded before. A manual mark on one is kept, and flagged."""


@dataclass
class Recorded:
    """All that the gradebook holds of one submission, whoever wrote it."""

    timestamp: datetime | None = None
    extension: timedelta | None = None
    auto_scores: dict[CellKey, float | None] = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)


def record(course: Course, assignment: str, entries: Sequence[Entry], notebook: str | None = None) -> None:
    """In one transaction. With `notebook`, the entries speak for that notebook alone."""
    by_student = {entry.student: entry for entry in entries}
    with t.transaction(course) as db:
        _enrol(db, entries)
        _hand_in(db, assignment, entries)
        add_missing_rows(db, assignment, by_student)
        scores = {student: auto_scores(entry.result) for student, entry in by_student.items()}
        grades, flagged, comments = [], set(), []
        for row in _rows(db, t.grades, assignment, by_student, notebook):
            key = row.notebook, row.cell
            score = scores[row.student].get(key)
            is_outdated = row.manual_score is not None and key in by_student[row.student].changed
            pending = score is None if row.manual_score is None else row.needs_manual_grade or is_outdated
            if (score, pending) != (row.auto_score, row.needs_manual_grade):
                grades.append({"row": row.id, "auto_score": score, "needs_manual_grade": pending})
            if is_outdated:
                flagged.add(row.notebook_id)
        for row in _rows(db, t.comments, assignment, by_student, notebook):
            comment = "No response." if (row.notebook, row.cell) in by_student[row.student].result.untouched else None
            if comment != row.auto_comment:
                comments.append({"row": row.id, "auto_comment": comment})
        _update(db, t.grades, grades)
        _update(db, t.comments, comments)
        _update(db, t.submitted_notebooks, [{"row": row_id, "flagged": True} for row_id in flagged])


def rename(course: Course, assignment: str, former: str, student: str) -> None:
    """Give a submission, with its marks, to the id that a roster or a ruling has since named."""
    with t.transaction(course) as db:
        _enrol(db, [Entry(student, Result())])
        ours = t.submissions.c.assignment_id == assignment_id(assignment)
        if not db.scalar(sql.select(t.submissions.c.id).where(ours, t.submissions.c.student_id == student)):
            db.execute(
                t.submissions.update().where(ours, t.submissions.c.student_id == former).values(student_id=student)
            )
        has_work = sql.exists().where(t.submissions.c.student_id == former)
        db.execute(t.students.delete().where(t.students.c.id == former, ~has_work))


def recorded_students(course: Course, assignment: str) -> set[str]:
    with t.transaction(course) as db:
        query = sql.select(t.submissions.c.student_id).where(t.submissions.c.assignment_id == assignment_id(assignment))
        return set(db.scalars(query))


def enrolled(course: Course) -> list[tuple[str, str, str, str]]:
    """Each student's id, name, e-mail address and number in the LMS."""
    with t.transaction(course) as db:
        return [
            (row.id, " ".join(filter(None, [row.first_name, row.last_name])), row.email or "", row.lms_user_id or "")
            for row in db.execute(t.students.select())
        ]


def read_recorded(course: Course, assignment: str, students: Collection[str] | None = None) -> dict[str, Recorded]:
    with t.transaction(course) as db:
        query = t.submissions.select().where(t.submissions.c.assignment_id == assignment_id(assignment))
        found = {
            row.student_id: Recorded(row.timestamp and row.timestamp.replace(tzinfo=UTC), row.extension)
            for row in db.execute(query if students is None else query.where(t.submissions.c.student_id.in_(students)))
        }
        penalties = {}
        for row in _rows(db, t.grades, assignment, students):
            key, marks = (row.notebook, row.cell), found[row.student].marks
            found[row.student].auto_scores[key] = row.auto_score
            marks.extra_credit += row.extra_credit or 0
            penalties[row.student, row.notebook] = row.late_submission_penalty or 0
            if row.manual_score is not None:
                marks.scores[key] = row.manual_score
                if row.needs_manual_grade:
                    marks.outdated.append(key)
        for (student, _notebook), penalty in penalties.items():
            found[student].marks.late_penalty += penalty
        for row in _rows(db, t.comments, assignment, students):
            if row.manual_comment:
                found[row.student].marks.comments[row.notebook, row.cell] = row.manual_comment
    return found


def auto_scores(result: Result) -> dict[CellKey, float | None]:
    scores = {(item.notebook, item.id): item.score for item in result.items}
    return scores | {(cell.notebook, cell.id): cell.auto_score for cell in result.written}


def _enrol(db: sql.Connection, entries: Sequence[Entry]) -> None:
    query = t.students.select().where(t.students.c.id.in_([entry.student for entry in entries]))
    known = {row.id: row._mapping for row in db.execute(query)}
    insert(db, t.students, [{"id": entry.student} for entry in entries if entry.student not in known])
    for entry in entries:
        row = known.get(entry.student)
        if new := {column: value for column, value in entry.details.items() if value and not (row and row[column])}:
            _update(db, t.students, [{"row": entry.student, **new}])


def _hand_in(db: sql.Connection, assignment: str, entries: Sequence[Entry]) -> None:
    owner = db.scalar(sql.select(assignment_id(assignment)))
    theirs = t.submissions.c.assignment_id == owner, t.submissions.c.student_id.in_([e.student for e in entries])
    known = {row.student_id: row for row in db.execute(t.submissions.select().where(*theirs))}
    new, moved = [], []
    for entry in entries:
        if row := known.get(entry.student):
            if row.timestamp != entry.timestamp:
                moved.append({"row": row.id, "timestamp": entry.timestamp})
        elif entry.result.items or entry.result.written:
            new.append({"assignment_id": owner, "student_id": entry.student, "timestamp": entry.timestamp})
    insert(db, t.submissions, new)
    _update(db, t.submissions, moved)


def _rows(
    db: sql.Connection,
    table: sql.TableClause,
    assignment: str,
    students: Collection[str] | None,
    notebook: str | None = None,
) -> Sequence[sql.Row[Any]]:
    """The students' grades or comments, each with its student, notebook and cell."""
    copies = t.submitted_notebooks
    names = (
        t.submissions.c.student_id.label("student"),
        t.notebooks.c.name.label("notebook"),
        t.cells.c.name.label("cell"),
    )
    query = sql.select(table, *names, copies.c.late_submission_penalty).where(
        table.c.notebook_id.in_(copy_ids(assignment, students)),
        table.c.cell_id.in_(sql.select(t.cells.alias().c.id)),
        copies.c.assignment_id == t.submissions.c.id,
        t.notebooks.c.id == copies.c.notebook_id,
        table.c.notebook_id == copies.c.id,
        table.c.cell_id == t.cells.c.id,
    )
    return db.execute(query.where(t.notebooks.c.name == notebook) if notebook else query).all()


def _update(db: sql.Connection, table: sql.TableClause, rows: list[dict[str, Any]]) -> None:
    if rows:
        db.execute(table.update().where(table.c.id == sql.bindparam("row")), rows)
