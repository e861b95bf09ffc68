"""The columns that we use of nbgrader's tables, and a transaction on them."""

import contextlib
import uuid
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import sqlalchemy as sql
from sqlalchemy.sql.expression import TableClause

from mlgrader.course.settings import Course
from mlgrader.errors import UserError

_WAIT_SECONDS = 20
_TYPES = {
    "timestamp": sql.DateTime,
    "duedate": sql.DateTime,
    "extension": sql.Interval,
    **dict.fromkeys(("locked", "flagged", "needs_manual_grade"), sql.Boolean),
}


def _table(name: str, columns: str = "") -> TableClause:
    return sql.table(name, *(sql.column(column, _TYPES.get(column)) for column in ["id", *columns.split()]))


courses = _table("course")
students = _table("student", "first_name last_name email lms_user_id")
assignments = _table("assignment", "name course_id duedate")
notebooks = _table("notebook", "name assignment_id kernelspec")
cells = _table("base_cell", "name notebook_id type")
grade_cells = _table("grade_cells", "max_score cell_type")
task_cells = _table("task_cells", "max_score cell_type")
solution_cells = _table("solution_cells")
source_cells = _table("source_cell", "name notebook_id cell_type locked source checksum")
submissions = _table("submitted_assignment", "assignment_id student_id timestamp extension")
submitted_notebooks = _table("submitted_notebook", "assignment_id notebook_id flagged late_submission_penalty")
grades = _table("grade", "notebook_id cell_id auto_score manual_score extra_credit needs_manual_grade")
comments = _table("comment", "notebook_id cell_id auto_comment manual_comment")


def new_id() -> str:
    return uuid.uuid4().hex


@contextlib.contextmanager
def transaction(course: Course) -> Iterator[sql.Connection]:
    try:
        with _engine(course.db_url).begin() as db:
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("BEGIN IMMEDIATE")
            if not sql.inspect(db).get_table_names():
                _create_tables(db)
            yield db
    except sql.exc.SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error))
        raise UserError(f"The gradebook could not be used: {cause}. {_cure(cause)}".strip()) from error


@cache
def _engine(url: str) -> sql.Engine:
    """It holds no connection, and is kept for the queries that it has compiled."""
    options = {"timeout": _WAIT_SECONDS} if url.startswith("sqlite") else {}
    return sql.create_engine(url, poolclass=sql.NullPool, connect_args=options)


def _cure(cause: str) -> str:
    if "locked" in cause:
        return f"Another program, perhaps formgrader, held it for {_WAIT_SECONDS} seconds. Run again when it is free."
    return "If it is from an older nbgrader, back it up and run `nbgrader db upgrade`." if "no such" in cause else ""


def _create_tables(db: sql.Connection) -> None:
    """nbgrader would ask the `alembic` command for the version, and fail outside an activated environment."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base

    Base.metadata.create_all(db)
    MigrationContext.configure(db).stamp(ScriptDirectory(str(files("nbgrader") / "alembic")), "head")
