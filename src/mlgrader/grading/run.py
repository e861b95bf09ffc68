"""One run over a collected class: grade what is new or changed, and publish all of it."""

import contextlib
from dataclasses import dataclass, field

from mlgrader.course.assignment import Assignment
from mlgrader.errors import UserError
from mlgrader.gradebook.scores import recorded_students
from mlgrader.grading import Progress
from mlgrader.grading.keys import Keys
from mlgrader.grading.publish import Graded, Publisher
from mlgrader.grading.workers import GradeAll
from mlgrader.intake import Intake


@dataclass(frozen=True)
class Report:
    assignment: Assignment
    intake: Intake
    graded: list[Graded] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    """Students whose earlier scores are in the gradebook, though nothing of theirs is in `submitted/`."""

    @property
    def needs_a_person(self) -> bool:
        return bool(self.intake.problems) or any(each.result.needs_review or each.flags for each in self.graded)


def grade_class(
    assignment: Assignment,
    intake: Intake,
    workers: contextlib.AbstractContextManager[GradeAll],
    progress: Progress,
    *,
    force: bool,
    trust: bool,
) -> Report:
    """`workers` is entered only if anything needs grading. Hold the course's lock."""
    if not intake.submissions:
        return _nothing_to_grade(assignment, intake)
    publisher = Publisher(assignment, intake, Keys(assignment, intake.submissions, trust=trust))
    publisher.follow_renames()
    if publisher.pending(force=force):
        with workers as grade_all:
            # Getting them ready has brought the gradebook's cells up to date, and those are part of each key.
            todo = publisher.pending(force=force)
            publisher.void(todo)
            progress(0, len(todo))
            for done, (submission, result) in enumerate(grade_all(todo), 1):
                publisher.add(submission, result)
                progress(done, len(todo))
    graded = publisher.finish()
    withdrawn = recorded_students(assignment.course, assignment.id) - {each.person.id for each in intake.submissions}
    return Report(assignment, intake, graded, sorted(withdrawn))


def _nothing_to_grade(assignment: Assignment, intake: Intake) -> Report:
    if intake.problems:
        return Report(assignment, intake)
    folder = assignment.course.folder("submitted", assignment.id, "<student>")
    raise UserError(f"There is nothing to grade: no notebook is in {folder}. Name the folder or zip that holds them.")
