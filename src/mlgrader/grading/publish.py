"""The one writer of results: gradebook first, then the feedback page, and last the record that says both are done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import remove_tree
from mlgrader.gradebook.scores import Entry, Recorded, read_recorded, record, rename
from mlgrader.grading.keys import Keys
from mlgrader.grading.pages import Pages
from mlgrader.grading.regrades import is_same_work, score_change
from mlgrader.intake import Intake, Submission
from mlgrader.results.changes import Change
from mlgrader.results.records import Result
from mlgrader.results.store import Store, Stored, changed_answers
from mlgrader.term import Standing
from mlgrader.term.mirror import mirror_dates, mirror_penalties
from mlgrader.term.policy import read_policy
from mlgrader.term.receipts import graders_digest, write_receipts
from mlgrader.term.scores import settled
from mlgrader.term.week import Week

_SMALLEST_BATCH = 50
_MOST_BATCHES = 100
"""Each batch rewrites the whole class's receipts, so a larger class gets larger batches."""


@dataclass(frozen=True)
class Graded:
    submission: Submission
    result: Result
    """In brief: the whole of it is in the store."""
    max_score: float
    cached: bool
    page: Path
    flags: list[str]
    """What a person must do before the mark is final, besides marking."""
    unmarked: int
    """How many written answers await a mark."""
    change: Change | None = None
    """How the score differs from the last one for the same work."""


class _Unpublished(NamedTuple):
    submission: Submission
    result: Result
    earlier: Stored | None
    cached: bool = False

    @property
    def student(self) -> str:
        return self.submission.person.id


class Publisher:
    def __init__(self, assignment: Assignment, intake: Intake, keys: Keys) -> None:
        self._keys = keys
        self._key_of: Mapping[str, str] = {}
        self._assignment = assignment
        self._intake = intake
        self._store = Store(assignment)
        self._batch: list[_Unpublished] = []
        self._batch_size = max(_SMALLEST_BATCH, len(intake.submissions) // _MOST_BATCHES)
        self._done: dict[str, Graded] = {}
        self._pages: Pages | None = None
        read_policy(assignment.course, assignment.id)  # A slip in it should stop the run before the grading.

    def follow_renames(self) -> None:
        """The first step of a run."""
        course, week = self._assignment.course, self._assignment.id
        for submission in self._intake.submissions:
            for former in filter(self._store.read, submission.former_ids):
                rename(course, week, former, submission.person.id)
                remove_tree(course.folder("autograded", week, former))
                remove_tree(course.folder("feedback", week, former))
                self._store.rename(former, submission.person.id)

    def pending(self, *, force: bool) -> list[Submission]:
        """Those for which no earlier result stands. What is published from here on is kept under these keys."""
        self._key_of = self._keys.current()
        return [each for each in self._intake.submissions if not each.held and (force or not self._holds(each))]

    def _holds(self, submission: Submission) -> bool:
        student = submission.person.id
        earlier = self._store.read(student)
        folder = self._assignment.course.folder("autograded", self._assignment.id, student)
        return bool(earlier and earlier.key == self._key_of[student] and folder.is_dir())

    def void(self, submissions: Sequence[Submission]) -> None:
        """Mark the results that are about to be replaced, in case the run is cut short."""
        for submission in submissions:
            if (earlier := self._store.read(submission.person.id)) and earlier.key:
                self._store.write(submission.person.id, Stored(earlier.result, key=""))

    def add(self, submission: Submission, result: Result) -> None:
        self._queue(_Unpublished(submission, result, self._store.read(submission.person.id)))

    def finish(self) -> list[Graded]:
        """Earlier results go to the gradebook again too, in case it has lost them."""
        fresh = self._done.keys() | {each.student for each in self._batch}
        for submission in (each for each in self._intake.submissions if each.person.id not in fresh):
            earlier = self._store.read(submission.person.id)
            if earlier and not submission.held:
                self._queue(_Unpublished(submission, earlier.result, earlier, cached=True))
            else:
                self._queue(_Unpublished(submission, Result(concerns=[submission.held or ""]), earlier))
        receipts = self._flush().receipts
        receipts.graded_with = graders_digest(self._assignment)
        receipts.problems = [str(problem) for problem in self._intake.problems]
        write_receipts(self._assignment, receipts)
        return [self._done[submission.person.id] for submission in self._intake.submissions]

    def _queue(self, unpublished: _Unpublished) -> None:
        if len(self._batch) >= self._batch_size:
            self._flush()
        self._batch.append(unpublished)

    def _flush(self) -> Week:
        course, name, batch = self._assignment.course, self._assignment.id, self._batch
        if self._pages is None:
            sample = next((each.result for each in batch if each.result.items), None)
            self._pages = Pages(Week(self._assignment, [each.person for each in self._intake.submissions], sample))
        week, students = self._pages.week, [each.student for each in batch]
        record(course, name, [_entry(each) for each in batch])
        regraded = [not each.cached and is_same_work(each.submission, week.receipts, week.people) for each in batch]
        for submission in (each.submission for each in batch):
            work, page = week.people.work_collected(submission.person.id), min(submission.notebooks, default="")
            week.receipts.note(submission.person, work, week.now, submission.notes, page)
        mirror_dates(week, students)
        write_receipts(self._assignment, week.receipts)
        recorded = read_recorded(course, name, students)
        standings = [week.standing(each.student, each.result, recorded.get(each.student, Recorded())) for each in batch]
        mirror_penalties(week, standings)
        for each, standing, is_regraded in zip(batch, standings, regraded):
            self._write(self._pages, each, standing)
            self._done[each.student] = _graded(self._pages, each, standing, is_regraded=is_regraded)
        self._batch = []
        return week

    def _write(self, pages: Pages, unpublished: _Unpublished, standing: Standing) -> None:
        _submission, result, earlier, cached = unpublished
        key = "" if result.needs_review or result.timed_out else self._key_of[unpublished.student]
        unless = earlier.page if cached and earlier else ""
        if (made_from := pages.write(standing, key, unless)) != unless:
            # The earlier answers are kept through a review, to tell later whether a marked one has changed.
            kept = replace(earlier.result, concerns=result.concerns) if earlier and not result.answers() else result
            self._store.write(unpublished.student, Stored(kept, key, made_from))


def _entry(unpublished: _Unpublished) -> Entry:
    submission, result, earlier, _cached = unpublished
    person = submission.person
    details = {"first_name": person.name, "email": person.email, "lms_user_id": person.lms_id}
    return Entry(person.id, result, submission.timestamp, details, changed_answers(earlier, result))


def _graded(pages: Pages, unpublished: _Unpublished, standing: Standing, *, is_regraded: bool) -> Graded:
    submission, result, earlier, cached = unpublished
    flags = [
        f"{cell}: the answer has changed since it was marked; mark it again"
        for _notebook, cell in standing.marks.outdated
    ]
    if standing.status == "pending" and standing.timing.percent is None:
        flags += standing.reasons[:1]
    return Graded(
        submission,
        settled(replace(result, notes=submission.notes + result.notes), standing.marks).in_brief(),
        round(sum((part.points for part in pages.week.parts if part.kind != "written"), 0.0), 9),
        cached,
        pages.path(submission.person.id),
        flags,
        unmarked=len(standing.pending),
        change=score_change(earlier.result, result, standing.marks) if earlier and is_regraded else None,
    )
