"""Running the graders for a build, in workers. Meanwhile this process imports nbgrader, which takes as long."""

import importlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mlgrader.build.inserts import Inserts
from mlgrader.course.assignment import Assignment
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.system.pool import worker_pool
from mlgrader.system.process import usable_cores


class Prepared(NamedTuple):
    assignment: Assignment
    inserts: Inserts | None
    faults: list[str]
    """What would go wrong for students, though the release can be made."""


def prepare(
    course: Course, weeks: Sequence[str], *, prove: bool = False, jobs: int | None = None
) -> Iterator[Prepared]:
    """A week's error is raised in its turn, after the weeks before it. Faults are looked for only with `prove`."""
    with_graders = [week for week in weeks if Assignment(course, week).has_graders]
    with worker_pool(max(min(jobs or usable_cores(), len(with_graders)), 1)) as pool:
        futures = {week: pool.submit(_run_graders, course.opened_at, week, prove) for week in with_graders}
        importlib.import_module("mlgrader.build.release")
        outcomes = {week: future.result() for week, future in futures.items()}
    for week in weeks:
        outcome = outcomes.get(week)
        if isinstance(outcome, Exception):
            raise outcome
        inserts, faults = outcome or (None, [])
        yield Prepared(Assignment.open(course, week), inserts, faults)


def _run_graders(folder: Path, week: str, prove: bool) -> tuple[Inserts, list[str]] | Exception:
    from mlgrader.build.proofs import faults_of
    from mlgrader.checks.graders import Graders

    try:
        graders = Graders(Assignment.open(Course.open(folder), week))
        return Inserts.of(graders), list(faults_of(graders)) if prove else []
    except (UserError, OSError) as error:
        return error
