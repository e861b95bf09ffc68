"""Telling what people changed in the gradebook, by comparing it with a copy of what we last wrote there."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any, get_args

import msgspec
import sqlalchemy as sql

from mlgrader.course.notebook import CellKey
from mlgrader.records.gradebook import tables as t
from mlgrader.records.gradebook.rows import Rows
from mlgrader.records.record import EARLIER, Field, Mark, Record, Slot

_FIELDS: dict[str, Field] = {field: field for field in get_args(Field)}
FORMGRADER = "formgrader"


class Copy(msgspec.Struct, omit_defaults=True):
    """What we last wrote for one student and week. It lies in the gradebook, so the two are never out of step.

    A gradebook that is deleted, or put back from a backup, therefore shows no edits, and is written anew from the
    record. The copy also holds the marks, which lets a record that is lost or too old get them back.
    """

    row: str = ""
    """The id of the topmost row. If that has changed, nbgrader has made the rows anew."""
    values: list[tuple[Slot, Any]] = []
    answers: list[tuple[CellKey, str]] = []
    """The fingerprint of each answer that formgrader shows."""
    contents: str = ""
    """The digest of the files that the scores are for; of an assignment, the digest of its outline and its cells."""
    entries: list[str] = []
    """Those of the attempt that formgrader shows."""
    marks: list[Mark] = []
    basis: str = ""
    """It is new each time that the copy is written."""

    def shown(self, rows: Rows) -> dict[Slot, Any]:
        return dict(self.values) if self.row == rows.id else {}


def read_copies(db: sql.Connection, week: str, students: Collection[str]) -> dict[str, Copy]:
    found = {}
    if t.copies.name in db.info["tables"]:
        query = t.copies.select().where(t.copies.c.week == week, t.copies.c.student.in_(students))
        found = {row.student: msgspec.json.decode(row.content, type=Copy) for row in db.execute(query)}
    return {student: found.get(student, Copy()) for student in students}


def write_copies(db: sql.Connection, week: str, copies: Mapping[str, Copy]) -> None:
    if copies:
        db.execute(t.copies.delete().where(t.copies.c.week == week, t.copies.c.student.in_(copies)))
        contents = {student: msgspec.structs.replace(copy, basis=t.new_id()) for student, copy in copies.items()}
        rows = [{"student": id, "content": msgspec.json.encode(copy).decode()} for id, copy in contents.items()]
        db.execute(t.copies.insert().values(week=week), rows)


def filled(rows: Rows) -> dict[Slot, Any]:
    """Select the values that a copy keeps: all but the empty ones."""
    return {slot: value for slot, value in rows.values.items() if value is not None and value is not False}


def copy_of(rows: Rows, record: Record, earlier: Copy) -> Copy:
    return msgspec.structs.replace(earlier, row=rows.id, values=sorted(filled(rows).items()), marks=record.live_marks)


def restore_marks(record: Record, copy: Copy) -> None:
    """Give a record the marks that only the gradebook still has."""
    known = {mark.at for mark in record.marks}
    record.adopt([mark for mark in copy.marks if mark.at not in known])


def take_edits(
    record: Record,
    rows: Rows,
    copy: Copy,
    answers: Mapping[CellKey, str] | None = None,
    points: Mapping[CellKey, float] | None = None,
) -> None:
    """Add a mark for each value that differs from the copy. `answers` are the fingerprints that the marker saw."""
    shown, basis = copy.shown(rows), copy.basis + rows.id
    taken = {mark.slot: mark for mark in record.marks if mark.basis == basis}
    for (field, notebook, cell), value in rows.values.items():
        if field not in _FIELDS:
            continue
        key, before = (notebook, cell), shown.get((field, notebook, cell))
        value, answer, is_confirmed = None if value == "" else value, (answers or {}).get(key, ""), False
        if field in ("score", "extra_credit") and value is not None:
            was_pending, is_pending = ("pending", *key) in shown, rows.values["pending", *key]
            is_confirmed = was_pending and not is_pending
            answer = EARLIER if is_pending and not was_pending else answer
        other = taken.get((field, *key))
        if (value == before and not is_confirmed) or (other and (other.value, other.answer) == (value, answer)):
            continue
        record.add_mark(
            Mark(
                field=_FIELDS[field],
                notebook=notebook,
                cell=cell,
                value=value,
                by=FORMGRADER,
                at=datetime.now(UTC),
                why="confirmed" if value == before else "entered in the gradebook",
                answer=answer,
                out_of=(points or {}).get(key) if field == "score" else None,
                auto=rows.values["auto", *key] if field == "score" else None,
                entries=copy.entries,
                basis=basis,
                # Two edits over one copy: the gradebook was put back from a backup, and either may be the later.
                rival=other.value if other and other.value != value else None,
            )
        )
