"""Submissions in the gradebook: taking in what formgrader and nbgrader's own engine wrote, and showing the record."""

import contextlib
from collections.abc import Collection
from datetime import UTC, datetime

import sqlalchemy as sql

from mlgrader.course.notebook import Cell, CellKey, UnreadableError, read_notebook
from mlgrader.course.source import Source
from mlgrader.intake.times import nbgrader_stamp
from mlgrader.questions.assignment import Outline
from mlgrader.questions.results import Result
from mlgrader.records.answers import cell_owners
from mlgrader.records.gradebook import view
from mlgrader.records.gradebook.edits import Copy, copy_of, filled, read_copies, restore_marks, take_edits, write_copies
from mlgrader.records.gradebook.rows import Rows, Writer, read_submissions
from mlgrader.records.gradebook.structure import Structure
from mlgrader.records.record import EARLIER, NBGRADER, Attempt, Record, fingerprint
from mlgrader.records.rules import Rules
from mlgrader.records.standing import Standing


class Submissions:
    """Some students' submissions of one week."""

    def __init__(
        self, db: sql.Connection, source: Source, outline: Outline, structure: Structure, students: Collection[str]
    ) -> None:
        self._db, self._source, self._outline, self._structure = db, source, outline, structure
        self._rows = read_submissions(db, structure, students)
        self._copies = read_copies(db, source.id, students)
        self._written = dict(self._copies)
        self._owners = cell_owners(outline)
        self._changed: dict[str, Copy] = {}

    def catch_up(self, record: Record) -> None:
        """Add to a record all that has happened in the gradebook since we last wrote there."""
        student = record.person.id
        rows, copy = self._rows[student], self._copies[student]
        restore_marks(record, copy)
        if not rows.id:
            if copy.row and record.attempt and not record.on_disk:
                record.forget("removed from the gradebook")
            return
        shown = copy.shown(rows)
        watched = [slot for slot in rows.values if slot[0] in ("auto", "timestamp")]
        is_regraded = not shown or any(rows.values[slot] != shown.get(slot) for slot in watched)
        if is_regraded or not record.attempts or (record.attempt and not record.grading and not record.result):
            self._take_scores(record, rows, copy if not is_regraded else None)
        if not is_regraded and filled(rows) == shown:
            return
        seen = dict(self._copies[student].answers) or record.fingerprints(list(self._owners.values()))
        answers = {cell: seen.get(owner, EARLIER) for cell, owner in self._owners.items()}
        # nbgrader's own engine asks for every mark again, so those that it found may be for any earlier answer.
        asked_again = {slot[1:]: EARLIER for slot, is_set in rows.values.items() if slot[0] == "pending" and is_set}
        answers |= seen | (asked_again if is_regraded else {})
        take_edits(record, rows, copy, answers, self._structure.points)

    def _take_scores(self, record: Record, rows: Rows, ours: Copy | None) -> None:
        """Take automatic scores that the record lacks: nbgrader's own, or `ours` if the record was lost."""
        student, on_disk = record.person.id, record.on_disk
        scores = {slot[1:]: value for slot, value in rows.values.items() if slot[0] == "auto"}
        known = {item.key: (item.score, item.max_score) for item in record.result.items} if record.result else {}
        found = {key: (score, self._structure.points[key]) for key, score in scores.items()}
        seconds = rows.values["timestamp", "", ""]
        time = None if seconds is None else datetime.fromtimestamp(seconds, UTC)
        is_present = on_disk and on_disk.booked_time == time and (not ours or ours.contents == on_disk.contents)
        automatic = [scores.get(question.key) for question in self._outline.questions if not question.is_manual]
        # nbgrader's own engine cannot run graders, and gives all their checks 0.
        has_scores = any(automatic) if self._source.has_graders and not ours else set(automatic) != {None}
        is_news = known != found or not (record.attempt and on_disk and record.attempt.is_like(on_disk))
        if record.result and (not is_news or not has_scores):
            return
        result = self._result(student, scores)
        if not on_disk and not record.attempt:
            record.add_attempt(Attempt.of({}, nbgrader_stamp(time)))
        elif on_disk and is_present and not (record.attempt and record.attempt.is_like(on_disk)):
            record.add_attempt(on_disk)
        if has_scores and (is_present or not on_disk):
            record.add_grading(result, by=NBGRADER)
        if not ours:
            prints = dict.fromkeys(scores, record.whole_fingerprint if is_present and has_scores else EARLIER)
            prints |= {item.key: fingerprint(item.answer) for item in result.items if item.answer is not None}
            self._copies[student] = Copy(
                answers=list(prints.items()), contents=on_disk.contents if on_disk and is_present else ""
            )

    def _result(self, student: str, scores: dict[CellKey, float | None]) -> Result:
        folder = self._source.course.folder("autograded", self._source.id, student)
        cells: dict[str, dict[str, Cell]] = {name: {} for name in self._outline.released}
        for name in {question.notebook for question in self._outline.questions if question.is_manual}:
            with contextlib.suppress(OSError, UnreadableError):
                cells[name] = {cell.grade_id: cell for cell in read_notebook(folder / f"{name}.ipynb").cells}
        asked = [question for question in self._outline.questions if question.key in scores]
        items = [question.graded_by_nbgrader(scores[question.key], cells[question.notebook]) for question in asked]
        for item in items:
            item.max_score = self._structure.points[item.key]
        return Result(items=items)

    def show(self, writer: Writer, record: Record, charged: tuple[Standing, Rules] | None) -> bool:
        """Write a record's rows, and tell whether it has any. Without `charged`, dates and penalties stay."""
        student = record.person.id
        rows, copy = self._rows[student], self._copies[student]
        if record.attempts and not record.attempt and not record.on_disk:
            writer.delete(rows)
            copy = Copy()
        elif self._structure.id and (rows.id or (record.attempt and (record.result or record.grading))):
            structure, shown = self._structure, self._written[student].shown(rows)
            graded = record.as_last_graded()  # As in nbgrader, work that awaits grading keeps the earlier scores.
            wanted = view.scores(graded, structure)
            wanted |= view.marks(graded, self._outline, structure, rows.values | wanted, shown)
            wanted |= view.charges(record, *charged, structure, rows.values | wanted) if charged else {}
            writer.put_submission(rows, structure, student, wanted)
            copy = copy_of(rows, record, copy)
            if graded.attempt and graded.result:
                copy.answers = list(graded.fingerprints([each.key for each in self._outline.questions]).items())
                copy.contents, copy.entries = graded.attempt.contents, graded.attempt.entries
        if copy != self._written[student]:
            self._changed[student] = copy
        return bool(rows.id)

    def flush(self) -> None:
        write_copies(self._db, self._source.id, self._changed)
