"""Taking a week that was stored in format 1 into the record.

Format 1 kept results in `.mlgrader/results/`, the rest of a run in `.mlgrader/term/`, and marks in the gradebook alone.
The three steps each commit by themselves, and the next command repeats whichever a crash left undone.
"""

import contextlib
import json
import sqlite3
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from mlgrader.course.files import short_hash
from mlgrader.course.notebook import Cell, CellKey, Notebook
from mlgrader.course.settings import Course
from mlgrader.course.state import read_state
from mlgrader.errors import UserError
from mlgrader.intake.history import read_ledger
from mlgrader.intake.outcome import Notes, Person
from mlgrader.intake.times import nbgrader_stamp
from mlgrader.people.names import tidy
from mlgrader.people.register import read_register
from mlgrader.questions.assignment import Assignment, Kind, Outline
from mlgrader.questions.choice import Choice
from mlgrader.questions.results import Item, Result
from mlgrader.questions.test_cell import TestCell
from mlgrader.questions.written import Written
from mlgrader.records.folders import attempt_on_disk, folder_of
from mlgrader.records.gradebook import tables as t
from mlgrader.records.gradebook.edits import FORMGRADER, Copy, read_copies, write_copies
from mlgrader.records.gradebook.rows import Rows, read_single, read_submissions
from mlgrader.records.gradebook.structure import Structure, read_structure
from mlgrader.records.gradebook.students import EVERY_WEEK, with_name
from mlgrader.records.record import EARLIER, Attempt, Field, Mark, Record, fingerprint
from mlgrader.records.session import EVERYONE
from mlgrader.records.store import open_store

_REMOVED: dict[str, Field] = {"manual_score": "score", "extra_credit": "extra_credit", "manual_comment": "comment"}


class _Receipt(msgspec.Struct):
    person: Person
    work: str
    collected: datetime
    notes: list[str] = []
    page: str = ""


class _Mirrored(msgspec.Struct):
    """What the policy had put into the gradebook."""

    due: datetime | None = None
    extended: list[str] = []
    penalties: bool = False


class _Receipts(msgspec.Struct):
    graded_with: str = ""
    students: dict[str, _Receipt] = {}
    problems: list[str] = []
    mirrored: _Mirrored = msgspec.field(default_factory=_Mirrored)


def migrate(assignment: Assignment) -> None:
    """Take the week in if it is in format 1, and then move its old files to `.mlgrader/format-1/`."""
    _fetch_gradebook(assignment.course)
    state, week = assignment.course.state, assignment.id
    old = [path for path in (state / "results" / week, state / "term" / f"{week}.json") if path.exists()]
    if not old:
        return
    with open_store(assignment.course) as store:
        is_done = bool(store.outline(week))
    if not is_done:
        _Migration(assignment).run()
    for path in old:
        kept = state / "format-1" / path.relative_to(state)
        kept.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(OSError):  # Another command has just moved it.
            path.rename(kept)


def _fetch_gradebook(course: Course) -> None:
    """Bring the gradebook home: in a folder with a ? in its path, format 1 kept it where the ? cut the path.

    One that is at home gives way only if it has no assignment, as when nbgrader made it or a crash cut the copy short.
    """
    home = course.root / "gradebook.db"
    outside = Path(str(home).partition("?")[0])
    if outside == home or not outside.is_file() or not any(course.state.glob("term/*.json")):
        return
    if t.gradebook_url(course).database != str(home):
        return
    with t.transaction(course, write=False) as db:
        if db and db.execute(t.assignments.select()).first():
            return
    with contextlib.closing(sqlite3.connect(outside)) as old, contextlib.closing(sqlite3.connect(home)) as new:
        old.backup(new)


class _Migration:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._course, self._week = assignment, assignment.course, assignment.id
        self._receipts = read_state(self._course.state / "term" / f"{self._week}.json", _Receipts)
        self._ledger = read_ledger(self._course, self._week)
        self._has_roster = any(self._week in roster.weeks for roster in read_register(self._course).rosters)
        self._folders = {tidy(name): name for name in self._ledger.folders}
        self._stored, self._removed = {}, []
        with contextlib.suppress(FileNotFoundError, ValueError):  # A crash may have cut the last line short.
            for line in (self._course.state / "removed-marks.jsonl").read_bytes().splitlines():
                self._removed.append(json.loads(line))
        for path in sorted((self._course.state / "results" / self._week).glob("[!.]*.json")):
            with contextlib.suppress(ValueError):  # As before, a damaged result is only graded again.
                self._stored[tidy(path.stem)] = json.loads(path.read_bytes())

    def run(self) -> None:
        records = []
        with t.transaction(self._course, write=True) as db:
            assert db
            structure = read_structure(db, self._week)
            outline = self._outline(structure)
            due = self._receipts.mirrored.due
            copies = {
                EVERYONE: Copy(
                    structure.id,
                    [(("due", "", ""), due and due.timestamp())],
                    contents=outline.digest + structure.shape,
                )
            }
            people = {}
            for student in sorted({*self._stored, *self._receipts.students}):
                rows = read_submissions(db, structure, [student])[student]
                if not rows.id and not folder_of(self._assignment, student).is_dir():
                    continue  # Format 1 kept the receipt of an id that was renamed or removed.
                records.append(self._record(student, rows, outline))
                copies[student] = self._copy(records[-1], rows, outline)
                people[student] = self._person_copy(records[-1].person, read_single(db, t.students, [student])[student])
            for week, wanted in ((self._week, copies), (EVERY_WEEK, people)):
                for student, copy in wanted.items():
                    if not read_copies(db, week, [student])[student].basis:
                        write_copies(db, week, {student: copy})
        with open_store(self._course, write=True) as store:
            if not store.outline(self._week):
                for record in records:
                    store.save(self._week, record)
                    store.save_person(record.person)
                store.save_problems(self._week, self._receipts.problems)
                store.save_outline(self._week, outline)

    def _outline(self, structure: Structure) -> Outline:
        """Describe the questions as they were graded, even if the source has changed or is broken by now."""
        present = Outline(self._week, [], {})
        with contextlib.suppress(UserError):
            present = self._assignment.outline
        if not structure.points or structure.points == {each.key: each.points for each in present.questions}:
            return replace(present if present.released else self._assignment.outline, version="")
        known: dict[CellKey, Kind] = {}
        for result in (stored["result"] for stored in self._stored.values()):
            for kind, entries in ((TestCell, result["items"]), (Written, result["written"])):
                for each in entries:
                    question = (Choice if each.get("question") else kind)(
                        notebook=each["notebook"], id=each["id"], points=0, optional=each.get("optional", False)
                    )
                    known[question.key] = replace(question, is_code=each.get("is_code", True))
        known |= {question.key: question for question in present.questions}
        questions = [
            replace(known.get(key) or TestCell(notebook=key[0], id=key[1], points=0), points=structure.points[key])
            for key in dict.fromkeys([*known, *structure.points])
            if key in structure.points
        ]
        released = {name: Notebook([]) for name in structure.notebooks}
        for name, id in structure.commented:  # A comment is shown only while its cell is in the outline.
            released[name].cells.append(Cell("code", "", metadata={"nbgrader": {"grade_id": id, "solution": True}}))
        return Outline(present.title, questions, released)

    def _record(self, student: str, rows: Rows, outline: Outline) -> Record:
        receipt, stored = self._receipts.students.get(student), self._stored.get(student)
        record = Record(receipt.person if receipt else Person(student))
        seconds = rows.values.get(("timestamp", "", ""))
        name = self._folders.get(student, student)
        attempt = booked = Attempt.of(
            {}, nbgrader_stamp(None if seconds is None else datetime.fromtimestamp(seconds, UTC))
        )
        candidates = [attempt_on_disk(self._assignment, student)]
        if name in self._ledger.folders:
            candidates.insert(0, Attempt.of(self._ledger.folders[name].files))
        for found in filter(None, candidates):
            if receipt and short_hash(sorted(found.files.items())) == receipt.work:
                timed = found if not rows.id or found.booked_time == booked.booked_time else booked
                attempt = replace(timed, files=found.files, received=receipt.collected, notes=Notes(receipt.notes))
        record.add_attempt(replace(attempt, claims=self._ledger.claims(name), entries=self._ledger.counted(name)))
        if stored and stored["page"]:
            result = _result(stored["result"], self._assignment.has_graders)
            if result.concerns and not any(
                value is not None for slot, value in rows.values.items() if slot[0] == "auto"
            ):
                result = Result(concerns=result.concerns)
            record.add_grading(result, source=self._receipts.graded_with)
        for mark in self._removed_marks(student, outline):
            record.add_mark(mark)
        return record

    def _copy(self, record: Record, rows: Rows, outline: Outline) -> Copy:
        """Describe what format 1 itself wrote into the gradebook. All else there is then taken in as people's edits."""
        student, mirrored = record.person.id, self._receipts.mirrored
        stored = (
            _result(self._stored[student]["result"], self._assignment.has_graders)
            if student in self._stored
            else Result()
        )
        ours = {"timestamp", "extension" * (student in mirrored.extended), "penalty" * mirrored.penalties}
        values = {
            slot: value
            for slot, value in rows.values.items()
            if slot[0] in ours or (slot[0] == "auto" and not record.result)
        }
        values |= {("auto", *item.key): item.score for item in (record.result or Result()).items}
        answers = record.fingerprints([question.key for question in outline.questions])
        if not all(rows.values.get(("score", *key)) is not None for key in answers) or not answers:
            answers |= {item.key: fingerprint(item.answer) for item in stored.items if item.answer is not None}
        attempt = record.attempts[-1]
        return Copy(rows.id, list(values.items()), list(answers.items()), attempt.contents, attempt.entries)

    def _person_copy(self, person: Person, rows: Rows) -> Copy:
        """Format 1 wrote a whole name as the first name, and only once, so a roster may since have changed it."""
        first = rows.values.get(("first", "", "")) if self._has_roster else person.name
        values = {"name": first and f"{first}\t", "email": person.email, "lms_id": person.lms_id}
        shown = with_name(rows).values
        slots = {(field, "", ""): value or None for field, value in values.items()}
        return Copy(rows.id, [(slot, value) for slot, value in slots.items() if shown.get(slot)])

    def _removed_marks(self, student: str, outline: Outline) -> list[Mark]:
        """Read the marks that were set aside when their cell was removed. If it is back, they stay taken back."""
        marks = []
        for row in (row for row in self._removed if (row["assignment"], row["student_id"]) == (self._week, student)):
            notebooks = [question.notebook for question in outline.questions if question.id == row["cell"]]
            notebook, long_ago = min(notebooks or outline.released), datetime.fromtimestamp(0, UTC)
            for field, value in ((field, row[column]) for column, field in _REMOVED.items() if column in row):
                mark = Mark(field=field, notebook=notebook, cell=row["cell"], value=value, by=FORMGRADER, at=long_ago)
                mark = replace(mark, why="set aside with its cell", answer=EARLIER)
                marks += [mark, replace(mark, value=None)] if notebooks else [mark]
        return marks


def _result(stored: dict[str, Any], has_graders: bool) -> Result:
    concerns, items = list(stored["concerns"]), []
    for each in stored["items"]:
        items.append(msgspec.convert(each | {"answer": each["code"] if each["code"] or has_graders else None}, Item))
        if items[-1].score is None and (own := [text for text in concerns if text.startswith(f"{each['id']}: ")]):
            concerns.remove(own[0])
            items[-1].concern = own[0].partition(": ")[2]
    for each in stored["written"]:
        item = Written(notebook=each["notebook"], id=each["id"], points=each["max_score"]).item(
            "unattempted", answer=""
        )
        items.append(
            replace(item, verdict="unmarked", score=None, answer=each["text"] or None) if each["answered"] else item
        )
    untouched = [(notebook, cell) for notebook, cell in stored["untouched"]]
    return Result(items=items, untouched=untouched, notes=stored["notes"], concerns=concerns)
