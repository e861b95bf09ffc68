"""The steps of `nbgrader autograde`."""

import atexit
import contextlib
from datetime import datetime
from typing import Any

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor

from mlgrader.build.preprocessors import Converted, as_record, assignment_of
from mlgrader.course.assignment import Assignment
from mlgrader.course.files import digest
from mlgrader.course.notebook import dump_notebook
from mlgrader.errors import UserError
from mlgrader.gradebook.scores import Entry, read_recorded, record
from mlgrader.gradebook.structure import registered
from mlgrader.grading.engines import make_engine
from mlgrader.grading.keys import circumstances
from mlgrader.grading.submission import files_for
from mlgrader.intake import Person
from mlgrader.results.records import Result
from mlgrader.results.store import Store, Stored, changed_answers
from mlgrader.sandbox.preparation import launching
from mlgrader.scoring.engine import Engine
from mlgrader.term.mirror import mirror_dates, mirror_penalties
from mlgrader.term.receipts import write_receipts
from mlgrader.term.week import Week

_PAGE_BY_NBGRADER = "nbgrader"


class _WarmEngine:
    """nbgrader makes its steps anew for each notebook, so the engine is kept here while nothing has changed."""

    def __init__(self) -> None:
        self._key = ""
        self._stack = contextlib.ExitStack()
        atexit.register(self._stack.close)

    def get(self, assignment: Assignment) -> Engine:
        if self._key != self._key_of(assignment):
            self._key = ""
            self._stack.close()
            launcher = self._stack.enter_context(launching(assignment, trust=assignment.course.settings.trust))
            self._engine = make_engine(assignment, launcher)
            self._key = self._key_of(assignment)
        return self._engine

    def _key_of(self, assignment: Assignment) -> str:
        """The sandbox holds on to the very files and folders that were readable when it began."""
        course = assignment.course
        shared = [path.stat().st_ino for path in course.readable if path.exists()]
        return digest(assignment.folder, circumstances(assignment), registered(course, assignment.id), shared)


_warm = _WarmEngine()


class Grade(NbGraderPreprocessor):  # type: ignore[misc]
    """In place of Execute and SaveAutoGrades."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        assignment = assignment_of(self, resources)
        course, student, name = assignment.course, resources["nbgrader"]["student"], resources["nbgrader"]["notebook"]
        folder = course.folder("submitted", assignment.id, student)
        with course.locked():
            result, graded = _warm.get(assignment).grade({name: as_record(nb)}, files_for(assignment, folder))
            timestamp = self.parent.parent.coursedir.get_existing_timestamp(str(folder))
            _keep(assignment, student, name, result, timestamp)
        if result.needs_review:
            raise UserError(
                f"{student} needs a person: {'; '.join(result.concerns)}. Run `mlgrader grade {assignment.id}`."
            )
        return nbformat.v4.reads(dump_notebook(graded[name]).decode()), resources


class ApplyPolicy(NbGraderPreprocessor):  # type: ignore[misc]
    """In place of AssignLatePenalties, which it runs unless `term.toml` has a late policy."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        assignment, student = assignment_of(self, resources), resources["nbgrader"]["student"]
        with assignment.course.locked():
            week = Week(assignment)
            mirror_dates(week, [student])
            write_receipts(assignment, week.receipts)
            if week.policy.late and student in week.everyone:
                recorded = read_recorded(assignment.course, assignment.id, [student]).get(student)
                mirror_penalties(week, [week.from_disk(student, recorded)])
        return nb, resources


def _keep(assignment: Assignment, student: str, notebook: str, result: Result, timestamp: datetime | None) -> None:
    """Record the result of one notebook, beside those of the student's other notebooks."""
    store = Store(assignment)
    earlier = store.read(student)
    entry = Entry(student, result, timestamp, changed=changed_answers(earlier, result))
    record(assignment.course, assignment.id, [entry], notebook)
    others = earlier.result if earlier else Result()
    whole = Result(
        items=[item for item in others.items if item.notebook != notebook],
        written=[cell for cell in others.written if cell.notebook != notebook],
        untouched=[key for key in others.untouched if key[0] != notebook],
    )
    whole.extend(result)
    week = Week(assignment, [], whole)
    week.receipts.note(week.everyone.get(student) or Person(student), week.people.work_on_disk(student), week.now)
    write_receipts(assignment, week.receipts)
    store.write(student, Stored(whole, key="", page=_PAGE_BY_NBGRADER))
