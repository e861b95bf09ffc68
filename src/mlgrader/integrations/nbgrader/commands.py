"""`nbgrader generate_assignment`, `autograde` and `generate_feedback`."""

import atexit
import contextlib
from collections.abc import Callable, Iterable
from typing import Any

from mlgrader.authoring.release import build, prepare
from mlgrader.engine.engine import Engine
from mlgrader.errors import UserError
from mlgrader.grading.grade import Options, grade
from mlgrader.integrations.nbgrader.takeover import Command, fits
from mlgrader.pages.files import page_path, write_pages
from mlgrader.people.names import tidy
from mlgrader.questions.assignment import Assignment
from mlgrader.records.folders import folder_of
from mlgrader.records.standing import Standing
from mlgrader.records.week import Week
from mlgrader.sandbox.preparation import launching


class GenerateAssignment(Command):
    @staticmethod
    def run(app: Any, assignment: Assignment) -> None:
        folder = assignment.course.folder("release", assignment.id)
        if folder.exists() and not app.force:
            app.log.info("Skipping existing assignment: %s", folder)
            return
        with assignment.course.locked():  # The build runs the course's convert hooks itself.
            app.log.info("Built %s", build(assignment, prepare(assignment), register=not app.no_database))


class _WarmEngine:
    """Keeps an engine from one press of formgrader's button to the next, while nothing that it needs has changed."""

    def __init__(self) -> None:
        self._key: object = None
        self._engine: Engine
        self._stack = contextlib.ExitStack()
        atexit.register(self._stack.close)

    def get(self, assignment: Assignment) -> Engine:
        course = assignment.course
        # The sandbox holds on to the very files and folders that were readable when it began.
        shared = [path.stat().st_ino for path in course.readable if path.exists()]
        key = assignment.folder, course.folder("autograded", assignment.id), assignment.version, shared
        if key != self._key or self._engine.proof.unfair:
            self._key = None
            self._stack.close()
            launcher = self._stack.enter_context(launching(assignment, trust=course.settings.trust))
            self._engine, self._key = Engine.start(assignment, launcher), key
        return self._engine


_warm = _WarmEngine()


class Autograde(Command):
    @staticmethod
    def run(app: Any, assignment: Assignment) -> None:
        wanted = _wanted(app)
        _run_hook(app, assignment, app.run_pre_convert_hook, filter(wanted, assignment.course.students(assignment.id)))
        # Jupyter's process has threads, so it must not be forked into workers.
        report = grade(assignment, [], Options(force=app.force, jobs=1, wanted=wanted), warm=_warm.get(assignment))
        standings = [each.standing for each in report.graded]
        _run_hook(app, assignment, app.run_post_convert_hook, (each.person.id for each in standings))
        for problem in report.problems:
            app.log.warning("%s", problem)
        for each in standings:
            score = "no score" if each.automatic is None else f"automatic score {each.automatic:g}"
            app.log.info("%s: %s, %s", each.person.id, each.status, score)
            for reason in each.reasons:
                app.log.warning("%s: %s", each.person.id, reason)
        if not standings:
            raise UserError(f"{app.coursedir.student_id} has handed in nothing for {assignment.id}.")
        if in_review := [each.person.id for each in standings if each.status == "review"]:
            raise UserError(f"This needs a person, and stays in Manual Grading with its cause: {', '.join(in_review)}.")


class GenerateFeedback(Command):
    @staticmethod
    def run(app: Any, assignment: Assignment) -> None:
        _run_hook(
            app, assignment, app.run_pre_convert_hook, filter(_wanted(app), assignment.course.students(assignment.id))
        )
        with assignment.course.locked():
            week, standings = current_pages(app, assignment)
        for each in standings:
            app.log.info("Wrote %s", page_path(week, each))
        _run_hook(app, assignment, app.run_post_convert_hook, (each.person.id for each in standings))


def current_pages(app: Any, assignment: Assignment) -> tuple[Week, list[Standing]]:
    """Bring the pages of the command's students up to date, and return those who have one. Hold the course's lock."""
    week = Week(assignment)
    students = sorted(filter(_wanted(app), map(tidy, assignment.course.students(assignment.id))))
    standings = [standing for _record, standing in week.update(students)]
    write_pages(week, standings, replace_nbgraders=True)
    for each in standings:
        for reason in each.reasons:
            app.log.warning("%s: %s", each.person.id, reason)
    if not any(each.answers for each in standings):
        raise UserError(
            f"There is no feedback for {assignment.id} yet, since the work is not graded. Autograde it first."
        )
    return week, [each for each in standings if each.answers]


def _wanted(app: Any) -> Callable[[str], bool]:
    return lambda student: fits(tidy(student), tidy(app.coursedir.student_id))


def _run_hook(app: Any, assignment: Assignment, hook: Callable[[], None], students: Iterable[str]) -> None:
    """Call one of the course's convert hooks for each student, as nbgrader does."""
    for student in students if app.pre_convert_hook or app.post_convert_hook else ():
        app.notebooks = sorted(map(str, folder_of(assignment, student).glob("*.ipynb")))
        with assignment.course.as_working_folder():
            hook()
