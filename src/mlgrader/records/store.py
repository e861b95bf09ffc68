"""The SQLite file that holds every record of a course."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import msgspec

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.intake.outcome import Person
from mlgrader.questions.assignment import Outline
from mlgrader.records.record import Attempt, Grading, Mark, Record

FORMAT = 2
WAIT_SECONDS = 20
BATCH = 50
"""How many students share a transaction, and a query."""
_TABLES = {
    "person": ("student",),
    "outline": ("week",),
    "problems": ("week",),
    "absent": ("week", "student"),
    "exported": ("week", "student"),
    "page": ("week", "student"),
    "attempt": ("week", "student", "number"),
    "grading": ("week", "student", "number"),
    "mark": ("week", "student", "at"),
}
"""Each table's key. Its only other column is `data`, which holds JSON."""
Data = TypeVar("Data")


def batches(things: Sequence[Data]) -> Iterator[Sequence[Data]]:
    return (things[start : start + BATCH] for start in range(0, len(things), BATCH))


@contextlib.contextmanager
def open_store(course: Course, *, write: bool = False) -> Iterator["Store"]:
    """Open the store for one transaction. Reading creates nothing."""
    path = course.state / "record.db"
    place = course.database(path) if write else path if path.exists() and path.stat().st_size else ":memory:"
    try:
        with contextlib.closing(sqlite3.connect(place, timeout=WAIT_SECONDS, isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise UserError(f"{path} was written by a later version of mlgrader. Upgrade mlgrader.")
            for table, key in () if version else _TABLES.items():
                names = ", ".join(key)
                db.execute(f"CREATE {'' if write else 'TEMP'} TABLE {table} ({names}, data, PRIMARY KEY ({names}))")
            if write and not version:
                db.execute(f"PRAGMA user_version = {FORMAT}")
            yield Store(db)
            db.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise UserError(f"{path} could not be used: {error}. Nothing is lost; run again.") from error
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Restore it from a backup. Or move it away and grade again: the marks "
            "come back from the gradebook, but not the times at which work was first collected."
        ) from error


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def load(self, week: str, student: str) -> Record:
        last = "ORDER BY number DESC LIMIT 1"
        return Record(
            self.person(student),
            self._get("attempt", Attempt, week, student, order="ORDER BY number"),
            self._get("grading", Grading, week, student, order=last),
            self._get("mark", Mark, week, student, order="ORDER BY at"),
        )

    def save(self, week: str, record: Record) -> None:
        student = record.person.id
        for attempt in record.attempts:
            self._put("attempt", attempt, week, student, attempt.number)
        for grading in record.gradings:
            self._put("grading", grading, week, student, grading.number)
        for mark in record.marks:
            self._put("mark", mark, week, student, mark.at.isoformat(timespec="microseconds"))

    def person(self, student: str) -> Person:
        """Return what rosters and files have said of a student."""
        return next(iter(self._get("person", Person, student)), Person(student))

    def person_is_known(self, student: str) -> bool:
        return bool(self._get("person", Person, student))

    def save_person(self, person: Person, *, is_whole: bool = False) -> None:
        """Save what is known of a student. If that `is_whole`, an LMS's number that it lacks was somebody else's."""
        known = self.person(person.id)
        self._put("person", (replace(known, lms_id="") if is_whole else known).updated(person), person.id)

    def outline(self, week: str) -> Outline | None:
        return next(iter(self._get("outline", Outline, week)), None)

    def save_outline(self, week: str, outline: Outline) -> None:
        self._put("outline", outline, week)

    def problems(self, week: str) -> list[str]:
        """Return the files that the last run could give to no student, each with its cause."""
        return next(iter(self._get("problems", list[str], week)), [])

    def save_problems(self, week: str, problems: list[str]) -> None:
        self._put("problems", problems, week)

    def save_absent(self, week: str, students: list[str]) -> None:
        """Note who on the roster has handed in nothing, in place of those who were noted before."""
        self._db.execute("DELETE FROM absent WHERE week = ?", [week])
        for student in students:
            self._put("absent", True, week, student)

    def belongs(self, week: str, student: str) -> bool:
        """Whether this is the id of someone who has handed the week in, or was on its roster at the last run."""
        last = self._get("attempt", Attempt, week, student, order="ORDER BY number DESC LIMIT 1")
        return bool((last and not last[0].forgotten) or self._get("absent", bool, week, student))

    def page(self, week: str, student: str) -> tuple[str, str, str]:
        """Return the name of the feedback page that was last written, and digests of its making and its content."""
        return next(iter(self._get("page", tuple[str, str, str], week, student)), ("", "", ""))

    def save_page(self, week: str, student: str, page: tuple[str, str, str]) -> None:
        self._put("page", page, week, student)

    def exported(self, week: str, student: str) -> list[str]:
        """Return the marks that were ever written for a student into a file for an LMS."""
        return next(iter(self._get("exported", list[str], week, student)), [])

    def add_exported(self, week: str, student: str, mark: str) -> None:
        self._put("exported", sorted({*self.exported(week, student), mark}), week, student)

    def students(self, week: str, *, forgotten: bool = False) -> dict[str, str]:
        """Return those who have an attempt that counts, or once had, each with the time at which it was received."""
        query = """SELECT student, json_extract(data, '$.received'), json_extract(data, '$.forgotten'), max(number)
            FROM attempt WHERE week = ? GROUP BY student"""
        return {id: time for id, time, is_gone, _last in self._db.execute(query, [week]) if forgotten or not is_gone}

    def _get(self, table: str, kind: type[Data], *key: str, order: str = "") -> list[Data]:
        where = " AND ".join(f"{column} = ?" for column in _TABLES[table][: len(key)])
        rows = self._db.execute(f"SELECT data FROM {table} WHERE {where} {order}", key)
        return [msgspec.json.decode(data, type=kind) for (data,) in rows]

    def _put(self, table: str, data: object, *key: str | int) -> None:
        self._db.execute(
            f"INSERT INTO {table} VALUES ({'?, ' * len(key)}?) ON CONFLICT ({', '.join(_TABLES[table])}) "
            "DO UPDATE SET data = excluded.data WHERE data != excluded.data",
            [*key, msgspec.json.encode(data).decode()],
        )
