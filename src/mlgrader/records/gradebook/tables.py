"""The columns that we use of nbgrader's tables, and a transaction on them."""

import contextlib
import uuid
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.sql.expression import TableClause

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.records.store import WAIT_SECONDS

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


copies = sql.Table(
    "mlgrader_copy",
    sql.MetaData(),
    sql.Column("week", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("content", sql.Text(2**24).with_variant(sql.Text, "postgresql")),
)
"""Our one table among nbgrader's: what we last wrote into theirs, in the same transaction. See `edits.Copy`."""


def new_id() -> str:
    return uuid.uuid4().hex


def gradebook_url(course: Course) -> sql.URL:
    """Return the gradebook's address. nbgrader opens a relative SQLite path from the course's root."""
    url = sql.make_url(course.option("db_url", "") or "sqlite:///gradebook.db")
    return url.set(database=str(course.root / (url.database or ""))) if url.get_backend_name() == "sqlite" else url


@contextlib.contextmanager
def transaction(course: Course, *, write: bool) -> Iterator[sql.Connection | None]:
    """Open the gradebook for one transaction. Reading creates nothing, and gives None if there is no gradebook."""
    try:
        url = gradebook_url(course)
        file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        if file and not (course.database(file) if write else file).exists():
            yield None
            return
        with _engine(url).begin() as db:
            if file:
                db.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            db.info["tables"] = set(sql.inspect(db).get_table_names())
            if write and not db.info["tables"]:
                _create_tables(db)
            if write and copies.name not in db.info["tables"]:
                copies.create(db)
                db.info["tables"].add(copies.name)
            yield db if db.info["tables"] else None
    except sql.exc.SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error))
        raise UserError(f"The gradebook could not be used: {cause}. {_cure(cause)}".strip()) from error


def insert(db: sql.Connection, table: sql.TableClause, rows: list[dict[str, Any]]) -> None:
    if rows:
        db.execute(table.insert(), [{"id": new_id()} | row for row in rows])


@cache
def _engine(url: sql.URL) -> sql.Engine:
    """Make an engine that holds no connection. It is kept for the queries that it has compiled."""
    options = {"timeout": WAIT_SECONDS} if url.get_backend_name() == "sqlite" else {}
    return sql.create_engine(url, poolclass=sql.NullPool, connect_args=options)


def _cure(cause: str) -> str:
    if "locked" in cause:
        return f"Another program, perhaps formgrader, held it for {WAIT_SECONDS} seconds. Run again when it is free."
    if "not a database" in cause or "malformed" in cause:
        return "Move it away and run again: it is written anew from mlgrader's record."
    return "If it is from an older nbgrader, back it up and run `nbgrader db upgrade`." if "no such" in cause else ""


def _create_tables(db: sql.Connection) -> None:
    """Create nbgrader's tables. Its own way needs the `alembic` command, and so an activated environment."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base

    Base.metadata.create_all(db)
    MigrationContext.configure(db).stamp(ScriptDirectory(str(files("nbgrader") / "alembic")), "head")
