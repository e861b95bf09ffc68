"""`mlgrader build`: the releases, and what is wrong with their graders."""

import importlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from mlgrader.authoring.release import Prepared, build, prepare
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.questions.assignment import Assignment
from mlgrader.sandbox.pool import worker_pool
from mlgrader.sandbox.process import usable_cores


def build_weeks(
    course: Course, weeks: Sequence[str], *, prove: bool, jobs: int | None = None
) -> Iterator[tuple[Assignment, Sequence[str], Path]]:
    """Yield each week when it is written, with its faults and its folder. The course is locked until the last."""
    with course.locked():
        for assignment, prepared in prepare_aside(course, course.find_all(weeks), prove=prove, jobs=jobs):
            yield assignment, prepared.faults, build(assignment, prepared)


def prepare_aside(
    course: Course, weeks: Sequence[str], *, prove: bool = False, jobs: int | None = None
) -> Iterator[tuple[Assignment, Prepared]]:
    """Run the graders in workers, while this process imports nbgrader. A week's error is raised in its turn."""
    with_graders = [week for week in weeks if Assignment(course, week).has_graders]
    with worker_pool(max(min(jobs or usable_cores(), len(with_graders)), 1)) as pool:
        futures = {week: pool.submit(_prepare, course.opened_at, week, prove) for week in with_graders}
        importlib.import_module("mlgrader.course.release")
        outcomes = {week: future.result() for week, future in futures.items()}
    for week in weeks:
        if isinstance(outcome := outcomes.get(week, Prepared()), Exception):
            raise outcome
        yield Assignment.open(course, week), outcome


def _prepare(folder: Path, week: str, prove: bool) -> Prepared | Exception:
    try:
        return prepare(Assignment.open(Course.open(folder), week), prove=prove)
    except (UserError, OSError) as error:
        return error
