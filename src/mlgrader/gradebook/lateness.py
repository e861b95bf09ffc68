"""nbgrader's due dates, extensions and late penalties."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta

import sqlalchemy as sql

from mlgrader.course.settings import Course
from mlgrader.gradebook import database as t
from mlgrader.gradebook.structure import assignment_id


def due_date(course: Course, assignment: str) -> datetime | None:
    with t.transaction(course) as db:
        due: datetime | None = db.scalar(sql.select(t.assignments.c.duedate).where(t.assignments.c.name == assignment))
    return due and due.replace(tzinfo=UTC)


def set_due_date(course: Course, assignment: str, due: datetime | None) -> None:
    with t.transaction(course) as db:
        naive = due and due.astimezone(UTC).replace(tzinfo=None)
        db.execute(t.assignments.update().where(t.assignments.c.name == assignment).values(duedate=naive))


def set_extensions(course: Course, assignment: str, extensions: Mapping[str, timedelta | None]) -> None:
    with t.transaction(course) as db:
        ours = t.submissions.update().where(t.submissions.c.assignment_id == assignment_id(assignment))
        for student, extension in extensions.items():
            db.execute(ours.where(t.submissions.c.student_id == student).values(extension=extension))


def set_penalties(course: Course, assignment: str, penalties: Mapping[str, float]) -> None:
    """nbgrader adds up a penalty for each notebook, so the notebooks share a student's evenly."""
    copies = t.submitted_notebooks
    query = sql.select(copies.c.id, copies.c.late_submission_penalty, t.submissions.c.student_id).where(
        t.submissions.c.assignment_id == assignment_id(assignment), copies.c.assignment_id == t.submissions.c.id
    )
    with t.transaction(course) as db:
        rows = db.execute(query).all()
        notebooks = Counter(row.student_id for row in rows)
        for row in (row for row in rows if row.student_id in penalties):
            share = penalties[row.student_id] / notebooks[row.student_id] or None
            if share != row.late_submission_penalty:
                db.execute(copies.update().where(copies.c.id == row.id).values(late_submission_penalty=share))


def has_plugin(course: Course) -> bool:
    has_method = course.option("penalty_method", "none", "LateSubmissionPlugin") != "none"
    return bool(has_method or course.option("plugin_class", None, "AssignLatePenalties"))


def assign_penalties(course: Course, assignment: str, students: Collection[str]) -> None:
    """By nbgrader's late plugin, if the course sets one."""
    if not has_plugin(course):
        return
    copies = t.submitted_notebooks
    query = sql.select(
        t.submissions, t.assignments.c.duedate, t.notebooks.c.name, copies.c.late_submission_penalty
    ).where(
        t.assignments.c.name == assignment,
        t.submissions.c.assignment_id == t.assignments.c.id,
        copies.c.assignment_id == t.submissions.c.id,
        t.notebooks.c.id == copies.c.notebook_id,
    )
    with t.transaction(course) as db:
        rows = db.execute(query).all()
    wanted = set(students)
    for row in (row for row in rows if row.student_id in wanted):
        is_late = row.duedate and row.timestamp and row.timestamp > row.duedate + (row.extension or timedelta())
        if is_late or row.late_submission_penalty is not None:
            _ask_nbgrader(course, {"assignment": assignment, "student": row.student_id, "notebook": row.name})


def _ask_nbgrader(course: Course, names: dict[str, str]) -> None:
    from nbformat.v4 import new_notebook
    from nbgrader.preprocessors import AssignLatePenalties

    with course.as_working_folder():
        step = AssignLatePenalties(config=course.config)
        step.preprocess(new_notebook(), {"nbgrader": names | {"db_url": course.db_url}})
