"""People's details in the gradebook. What is corrected there comes before what rosters and files say."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sql

from mlgrader.intake.outcome import Person
from mlgrader.people.names import full_name
from mlgrader.records.gradebook import tables as t
from mlgrader.records.gradebook.edits import Copy, copy_of, read_copies, restore_marks, take_edits, write_copies
from mlgrader.records.gradebook.rows import Rows, Writer, read_single
from mlgrader.records.record import Record, Slot
from mlgrader.records.store import Store

EVERY_WEEK = ""
"""The week under which the record keeps corrections of a person's details."""


class Students:
    """Some students' rows, with their corrections taken into the records."""

    def __init__(self, db: sql.Connection | None, store: Store, ids: Collection[str]) -> None:
        self._db, self._store = db, store
        self._rows = read_single(db, t.students, ids) if db else {}
        self._copies = read_copies(db, EVERY_WEEK, ids) if db else {}
        self._records = {id: store.load(EVERY_WEEK, id) for id in ids}
        for id, copy in self._copies.items():
            record, rows = self._records[id], with_name(self._rows[id])
            restore_marks(record, copy)
            take_edits(record, rows, copy)
            record.person = _person(id, rows.values).updated(record.person)

    def person(self, id: str) -> Person:
        record = self._records[id]
        return record.person.updated(_person(id, {mark.slot: mark.value for mark in record.marks}))

    def write(self, writer: Writer, ids: Collection[str]) -> None:
        """Save the corrections, and write these students' rows."""
        assert self._db
        copies: dict[str, Copy] = {}
        for id, record in self._records.items():
            self._store.save(EVERY_WEEK, record)
            if id in ids:
                writer.put(self._rows[id], (t.students, "", ""), _columns(self.person(id), record), id=id)
                if (copy := copy_of(with_name(self._rows[id]), record, self._copies[id])) != self._copies[id]:
                    copies[id] = copy
        write_copies(self._db, EVERY_WEEK, copies)

    def is_entered_by_hand(self, id: str) -> bool:
        """Whether a person has put details of this student into the gradebook."""
        return _person(id, {mark.slot: mark.value for mark in self._records[id].marks}) != Person(id)

    def pass_on(self, former: str, id: str) -> None:
        """Give the corrections of a student's details to their new id."""
        if id in self._records and not self._records[id].marks:
            self._records[id].adopt(self._records[former].marks)

    def remove_if_idle(self, id: str) -> None:
        """Take a student out who has no submission left."""
        assert self._db
        if not self._db.scalar(sql.select(t.submissions.c.id).filter_by(student_id=id).limit(1)):
            Writer(self._db).delete(self._rows[id])
            write_copies(self._db, EVERY_WEEK, {id: Copy()})


def with_name(rows: Rows) -> Rows:
    """Join the two columns of a name into one value, since a correction of either is one of the whole name."""
    first, last = (rows.values.get((part, "", "")) or "" for part in ("first", "last"))
    name = {("name", "", ""): f"{first}\t{last}" if first or last else None} if rows.id else {}
    return Rows(rows.ids, rows.values | name)


def _person(id: str, values: dict[Slot, Any]) -> Person:
    name, email, lms_id = (values.get((field, "", "")) or "" for field in ("name", "email", "lms_id"))
    first, _tab, last = name.partition("\t")
    return Person(id, "" if (first, last) == ("", id) else full_name(first, last), email, lms_id)


def _columns(person: Person, record: Record) -> dict[Slot, Any]:
    """Split a name so that neither part is null, which formgrader would show as "None"."""
    name = person.name
    if (typed := record.value("name")) and typed != f"\t{person.id}":
        first, _tab, last = str(typed).partition("\t")
    elif not name:
        first, last = "", person.id
    elif ", " in name:
        last, _comma, first = name.partition(", ")
    else:
        first, _space, last = name.rpartition(" ")
    values = {"first": first, "last": last, "email": person.email or None, "lms_id": person.lms_id or None}
    return {(field, "", ""): value for field, value in values.items()}
