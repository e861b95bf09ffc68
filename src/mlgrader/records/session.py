"""One transaction on the store and the gradebook together, for a few students of one week."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime

import sqlalchemy as sql

from mlgrader.course.source import Source
from mlgrader.questions.assignment import Outline
from mlgrader.records.answers import marks_of_group
from mlgrader.records.gradebook import tables as t
from mlgrader.records.gradebook.edits import Copy, copy_of, read_copies, restore_marks, take_edits, write_copies
from mlgrader.records.gradebook.rows import Rows, Writer, read_single, with_submission
from mlgrader.records.gradebook.structure import Structure, read_structure, write_structure
from mlgrader.records.gradebook.students import Students
from mlgrader.records.gradebook.submissions import Submissions
from mlgrader.records.record import Attempt, Record
from mlgrader.records.rules import Rules
from mlgrader.records.standing import Standing, standing_of
from mlgrader.records.store import Store, open_store

EVERYONE = ""
"""The student under whom the record keeps the due date that was set in the gradebook."""
Look = Callable[[Record], Attempt | None]
"""It tells what a student's folder in `submitted/` holds."""


@contextlib.contextmanager
def session(source: Source, *, write: bool) -> Iterator["Session"]:
    """Open both. The store commits first, so an edit is in the record before the gradebook's copy says that it is."""
    with t.transaction(source.course, write=write) as db, open_store(source.course, write=write) as store:
        yield Session(source, db, store)


class Session:
    def __init__(self, source: Source, db: sql.Connection | None, store: Store) -> None:
        self.source, self.db, self.store = source, db, store
        self.structure = read_structure(db, source.id) if db else Structure()
        self._copy = read_copies(db, source.id, [EVERYONE])[EVERYONE] if db else Copy()

    def has_foreign_cells(self) -> bool:
        """Whether nbgrader has changed the assignment's cells in the gradebook since we wrote them."""
        return bool(self._copy.contents and self.structure.id) and not self._copy.contents.endswith(
            self.structure.shape
        )

    def shows(self, outline: Outline) -> bool:
        return bool(self.structure.id) and self._copy.contents == outline.digest + self.structure.shape

    def restructure(self, outline: Outline) -> None:
        assert self.db
        course_id = self.source.course.option("course_id", "") or "default_course"
        write_structure(self.db, course_id, self.source.id, outline)
        self.structure = read_structure(self.db, self.source.id)
        self._copy.contents = outline.digest + self.structure.shape
        write_copies(self.db, self.source.id, {EVERYONE: self._copy})

    def recorded(self) -> set[str]:
        """Return the students who have an attempt in the store, or a submission in the gradebook."""
        return {*self.store.students(self.source.id), *(with_submission(self.db, self.source.id) if self.db else ())}

    def booked_due(self) -> datetime | None:
        """Return the due date that was set through nbgrader."""
        seconds = self._assignment_record()[0].value("due")
        return None if seconds is None else datetime.fromtimestamp(float(seconds), UTC)

    def show_due(self, due: datetime | None) -> None:
        assert self.db
        record, rows = self._assignment_record()
        self.store.save(self.source.id, record)
        if rows.id:
            writer = Writer(self.db)
            writer.put(rows, (t.assignments, "", ""), {("due", "", ""): due and due.timestamp()})
            writer.flush()
            if (copy := copy_of(rows, record, self._copy)) != self._copy:
                write_copies(self.db, self.source.id, {EVERYONE: copy})

    def load(self, students: Collection[str], outline: Outline, look: Look) -> dict[str, Record]:
        """Load records, with all that has happened to them in `submitted/` and in the gradebook."""
        records = {student: self.store.load(self.source.id, student) for student in students}
        partners = {id for record in records.values() if record.attempt for id in record.attempt.partners}
        everyone = records | {id: self.store.load(self.source.id, id) for id in partners - records.keys()}
        self.people = Students(self.db, self.store, everyone)
        self._submissions = self.db and Submissions(self.db, self.source, outline, self.structure, everyone)
        for student, record in sorted(everyone.items()):
            record.person, record.on_disk = self.people.person(student), look(record)
            if self._submissions:
                self._submissions.catch_up(record)
        for record in records.values() if partners else ():
            record.shared = marks_of_group(record, everyone)
        return records

    def save(self, records: dict[str, Record], rules: Rules | None) -> dict[str, Standing]:
        """Save the records last loaded, and show them in the gradebook. With `rules`, give their standings."""
        assert self.db and self._submissions
        writer, listed = Writer(self.db), []
        standings = {student: standing_of(record, rules) for student, record in records.items()} if rules else {}
        for student, record in records.items():
            self.store.save(self.source.id, record)
            if self._submissions.show(writer, record, (standings[student], rules) if rules else None):
                listed.append(student)
        self.people.write(writer, listed)
        writer.flush()
        self._submissions.flush()
        return standings

    def _assignment_record(self) -> tuple[Record, Rows]:
        record = self.store.load(self.source.id, EVERYONE)
        rows = read_single(self.db, t.assignments, [self.structure.id])[self.structure.id] if self.db else Rows()
        restore_marks(record, self._copy)
        take_edits(record, rows, self._copy)
        return record, rows
