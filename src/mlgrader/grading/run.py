"""One run over a collected class: record the attempts, grade what is new or changed, and write the pages."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlgrader.course.digests import source_digest
from mlgrader.course.files import remove_tree
from mlgrader.engine import Progress
from mlgrader.grading.changes import Change, change_between, comparable
from mlgrader.grading.keys import Keys
from mlgrader.grading.submission import GradeAll, show_doubt
from mlgrader.intake import Intake, Problem, Submission
from mlgrader.intake.rulings import read_rulings
from mlgrader.pages.files import page_path, write_pages
from mlgrader.records.folders import attempt_of
from mlgrader.records.moves import Moves
from mlgrader.records.policy import POLICY_FILE
from mlgrader.records.record import Record
from mlgrader.records.slips import slips
from mlgrader.records.standing import Standing
from mlgrader.records.store import BATCH, batches
from mlgrader.records.week import Week


@dataclass(frozen=True)
class Graded:
    standing: Standing
    """Without what only a feedback page shows, so that a large class fits into memory."""
    cached: bool
    page: Path
    partners: list[str]
    change: Change | None = None
    """How the score differs from the last one for the same work."""


@dataclass(frozen=True)
class Report:
    week: Week
    intake: Intake
    graded: list[Graded] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    """Students who have scores, though nothing of theirs is in `submitted/`."""
    slips: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[Problem]:
        return self.intake.problems + [Problem(POLICY_FILE, slip) for slip in self.slips]

    @property
    def needs_a_person(self) -> bool:
        return bool(self.problems) or any(each.standing.reasons for each in self.graded)


class Run:
    """Hold the course's lock. A run that is cut short at any point leaves nothing that the next one would trust."""

    def __init__(self, week: Week, intake: Intake, *, trust: bool) -> None:
        self._week, self._assignment, self._intake = week, week.assignment, intake
        self._source = source_digest(week.assignment)
        self._keys = Keys(week.assignment, week.outline, trust=trust)
        self._key_of: dict[str, str] = {}
        self._done: dict[str, Graded] = {}

    def grade(
        self,
        workers: contextlib.AbstractContextManager[GradeAll],
        progress: Progress,
        wanted: Callable[[str], bool],
        *,
        force: bool,
    ) -> Report:
        """Grade the students who are `wanted`. `workers` is entered only if anything needs grading."""
        week, intake = self._week, self._intake
        self.follow_files()
        week.receive([(each.person, attempt_of(each)) for each in intake.submissions], intake)
        chosen = {each.person.id: each for each in intake.submissions if wanted(each.person.id)}
        todo = self._reuse(chosen, force=force)
        if todo:
            with workers as grade_all:
                week.expire([each.person.id for each in todo])
                progress(0, len(todo))
                batch = {}
                for done, (submission, result) in enumerate(grade_all(todo), 1):
                    batch[submission.person.id] = result, self._key_of[submission.person.id]
                    if len(batch) == BATCH or done == len(todo):
                        self._publish(week.add_results(batch, self._source), cached=False)
                        batch = {}
                    progress(done, len(todo))
        gone = week.update(sorted(week.recorded() - {each.person.id for each in intake.submissions}))
        withdrawn = [record.person.id for record, _standing in gone if record.attempt]
        graded = [self._done[student] for student in chosen]
        return Report(week, intake, graded, withdrawn, slips(week, [each.standing for each in graded]))

    def follow_files(self) -> None:
        moves = Moves.of(self._intake, read_rulings(self._assignment.course).aliases, self._week.recorded())
        for former in self._week.follow(moves):
            for step in ("autograded", "feedback"):
                remove_tree(self._assignment.course.folder(step, self._assignment.id, former))

    def _reuse(self, submissions: dict[str, Submission], *, force: bool) -> list[Submission]:
        """Publish what needs no grading, and return the rest."""
        todo = []
        for batch in batches(list(submissions)):
            settled = []
            for record, standing in self._week.update(batch):
                submission = submissions[record.person.id]
                if submission.held:
                    show_doubt(self._assignment, self._week.outline.released, record.person.id, submission.held)
                elif self._needs_grading(record, submission) or force:
                    todo.append(submission)
                    continue
                settled.append((record, standing))
            self._publish(settled, cached=True)
        return todo

    def _needs_grading(self, record: Record, submission: Submission) -> bool:
        student = record.person.id
        self._key_of[student] = self._keys.of(submission, record.attempt.notebooks if record.attempt else {})
        is_shown = self._assignment.course.folder("autograded", self._assignment.id, student).is_dir()
        return not (record.result and record.grading and record.grading.key == self._key_of[student] and is_shown)

    def _publish(self, updated: Iterable[tuple[Record, Standing]], *, cached: bool) -> None:
        batch = list(updated)
        write_pages(self._week, [standing for _record, standing in batch])
        for record, standing in batch:
            assert record.attempt and record.result
            before = comparable(record, record.gradings[-2] if record.gradings[1:] else None, record.attempt)
            change = change_between(before, record.result, standing.answers) if before else None
            page, is_cached = page_path(self._week, standing), cached and not record.attempt.doubt
            self._done[record.person.id] = Graded(_in_brief(standing), is_cached, page, record.attempt.partners, change)


def _in_brief(standing: Standing) -> Standing:
    for item in filter(None, (answer.item for answer in standing.answers)):
        item.answer, item.checks, item.plots = None, [], []
    return replace(standing, attempt=None)
