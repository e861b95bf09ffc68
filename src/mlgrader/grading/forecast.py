"""Which scores an edit of the source or the graders will change. No score, page or graded notebook is written."""

from dataclasses import dataclass, field

from mlgrader.engine import Progress
from mlgrader.engine.engine import Engine
from mlgrader.engine.workers import run_all
from mlgrader.errors import UserError
from mlgrader.grading.changes import Change, change_between, comparable
from mlgrader.grading.keys import Keys
from mlgrader.grading.submission import grade_aside
from mlgrader.intake import Given, Submission, collect
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.results import Result
from mlgrader.records.answers import answers_in, marks_in_force
from mlgrader.records.folders import attempt_of
from mlgrader.records.week import Week
from mlgrader.sandbox.preparation import launching


@dataclass(frozen=True)
class Forecast:
    compared: int = 0
    """How many graded submissions were graded again, aside."""
    changes: dict[str, Change] = field(default_factory=dict)
    not_compared: str = ""
    """Why scores that may change were not worked out."""


def forecast(assignment: Assignment, progress: Progress, *, trust: bool, jobs: int | None) -> Forecast:
    """Grade the graded submissions again, aside, after a build. Hold the course's lock."""
    course, week = assignment.course, Week(assignment)
    if not course.students(assignment.id) or not week.recorded():
        return Forecast()
    try:
        return _compare(week, progress, trust=trust or course.settings.trust, jobs=jobs)
    except UserError as error:
        return Forecast(not_compared=str(error))


def _compare(week: Week, progress: Progress, *, trust: bool, jobs: int | None) -> Forecast:
    assignment, outline = week.assignment, week.outline
    given = Given(zone=week.rules.zone, groups=week.rules.policy.groups)
    submissions = {each.person.id: each for each in collect(assignment.course, assignment.id, [], given).submissions}
    keys, earlier = Keys(assignment, outline, trust=trust), {}
    for record in week.records(list(submissions)):
        submission, grading = submissions[record.person.id], record.grading
        attempt = attempt_of(submission)
        result = comparable(record, grading, attempt)
        if grading and result and grading.key != keys.of(submission, attempt.notebooks):
            earlier[record.person.id] = result, answers_in(record, outline, marks_in_force(record, outline))
    if not earlier:
        return Forecast()
    changes = {}
    with launching(assignment, trust=trust) as launcher:
        engine = Engine.start(Assignment(assignment.course, assignment.id, outline.released), launcher)
        graded = run_all(engine, _result_of, [submissions[student] for student in earlier], jobs)
        for done, (submission, result) in enumerate(graded, 1):
            before, answers = earlier[submission.person.id]
            if change := change_between(before, result, answers):
                changes[submission.person.id] = change
            progress(done, len(earlier))
    return Forecast(len(earlier), changes)


def _result_of(engine: Engine, submission: Submission) -> Result:
    return grade_aside(engine, submission)[0]
