"""Which scores an edit of the source or the graders will change. No score, page or graded notebook is written."""

from dataclasses import dataclass, field

from mlgrader.course.assignment import Assignment
from mlgrader.errors import UserError
from mlgrader.gradebook.scores import Recorded, read_recorded
from mlgrader.grading import Progress
from mlgrader.grading.engines import make_engine
from mlgrader.grading.keys import Keys
from mlgrader.grading.regrades import is_same_work, score_change
from mlgrader.grading.submission import grade_aside
from mlgrader.grading.workers import run_all
from mlgrader.intake import Submission, collect
from mlgrader.results.changes import Change
from mlgrader.results.records import Result
from mlgrader.results.store import Store
from mlgrader.sandbox.preparation import launching
from mlgrader.scoring.engine import Engine
from mlgrader.term.people import People
from mlgrader.term.receipts import read_receipts


@dataclass(frozen=True)
class Forecast:
    compared: int = 0
    """How many graded submissions were graded again, aside."""
    changes: dict[str, Change] = field(default_factory=dict)
    not_compared: str = ""
    """Why scores that may change were not worked out."""


def forecast(assignment: Assignment, progress: Progress, *, trust: bool, jobs: int | None) -> Forecast:
    """Hold the course's lock."""
    course = assignment.course
    if not Store(assignment).folder.exists() or not course.students(assignment.id):
        return Forecast()
    try:
        return _compare(assignment, progress, trust=trust or course.settings.trust, jobs=jobs)
    except UserError as error:
        return Forecast(not_compared=str(error))


def _compare(assignment: Assignment, progress: Progress, *, trust: bool, jobs: int | None) -> Forecast:
    course, store = assignment.course, Store(assignment)
    submissions = collect(course, assignment.id, []).submissions
    keys = Keys(assignment, submissions, trust=trust).current()
    receipts, people = read_receipts(assignment), People(course, assignment.id)
    earlier = {}
    for each in submissions:
        stored = next(filter(None, map(store.read, [each.person.id, *each.former_ids])), None)
        if stored and stored.key != keys[each.person.id] and is_same_work(each, receipts, people):
            earlier[each.person.id] = stored.result
    if not earlier:
        return Forecast()
    todo = [each for each in submissions if each.person.id in earlier]
    recorded, changes = read_recorded(course, assignment.id), {}
    with launching(assignment, trust=trust) as launcher:
        engine = make_engine(assignment, launcher).warmed()
        for done, (submission, result) in enumerate(run_all(engine, _result_of, todo, jobs), 1):
            student = submission.person.id
            if change := score_change(earlier[student], result, recorded.get(student, Recorded()).marks):
                changes[student] = change
            progress(done, len(todo))
    return Forecast(len(todo), changes)


def _result_of(engine: Engine, submission: Submission) -> Result:
    return grade_aside(engine, submission)[0]
