"""`mlgrader grade`: collect, grade what is new or changed, and publish the results."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mlgrader.course.source import Source
from mlgrader.engine import Progress
from mlgrader.errors import UserError
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.preparation import launching

if TYPE_CHECKING:
    from mlgrader.engine.engine import Engine
    from mlgrader.grading.run import Report
    from mlgrader.grading.submission import GradeAll
    from mlgrader.questions.assignment import Assignment


@dataclass(frozen=True)
class Options:
    force: bool = False
    trust: bool = False
    jobs: int | None = None
    roster: Path | None = None
    times: Path | None = None
    roster_encoding: str = "utf-8-sig"
    scheduler: str | None = None
    wanted: Callable[[str], bool] = bool
    """Which students to grade, by their ids. It is everyone by default."""


def grade(
    source: Source,
    paths: Sequence[Path],
    options: Options,
    progress: Progress = lambda done, total: None,
    warn: Callable[[str], None] = print,
    warm: "Engine | None" = None,
) -> "Report":
    """Grade a week, with an engine of its own unless one for this very source is `warm` already.

    The warm parent starts first. The rest is imported, and the files are read, while it warms up.
    """
    course = source.course
    trust = options.trust or course.settings.trust
    with contextlib.ExitStack() as stack:
        if options.scheduler is None and not warm:
            launcher = stack.enter_context(launching(source, trust=trust, secret=paths))
        from mlgrader.grading.run import Report, Run
        from mlgrader.intake import Given, collect
        from mlgrader.questions.assignment import Assignment
        from mlgrader.records.policy import read_policy
        from mlgrader.records.week import Week

        stack.enter_context(course.locked())
        week = Week(Assignment(course, source.id))
        assignment = warm.assignment if warm else week.assignment
        stored = week.stored_outline
        if not stored and course.students(source.id):
            week.register(assignment.outline)  # This takes in nbgrader's own scores, while their files are in place.
        policy = read_policy(course)
        given = Given(options.roster, options.times, options.roster_encoding, policy.zone, policy.of(source.id).groups)
        intake = collect(course, source.id, paths, given)
        if not intake.submissions:
            if stored and week.recorded():
                Run(week, intake, trust=trust).follow_files()
            if intake.problems:
                week.receive([], intake)
                return Report(week, intake)
            folder = course.folder("submitted", source.id, "<student>")
            raise UserError(
                f"There is nothing to grade: no notebook is in {folder}. Name the folder or zip that holds them."
            )
        if stored and stored.version == assignment.version and not options.force and not warm:
            assignment = replace(assignment, generated=stored.released)
        else:
            week.register(assignment.outline)
        if options.scheduler is None:
            workers = _on_this_machine(assignment, warm or launcher, options.jobs, warn)
        else:
            from mlgrader.grading.cluster.client import on_a_cluster

            workers = on_a_cluster(assignment, options.scheduler, warn, trust=trust)
        return Run(week, intake, trust=trust).grade(workers, progress, options.wanted, force=options.force)


@contextlib.contextmanager
def _on_this_machine(
    assignment: "Assignment", given: "Engine | Launcher", jobs: int | None, warn: Callable[[str], None]
) -> Iterator["GradeAll"]:
    from mlgrader.engine.engine import Engine
    from mlgrader.engine.workers import run_all
    from mlgrader.grading.submission import grade_and_write

    engine = given if isinstance(given, Engine) else Engine.start(assignment, given)
    for warning in engine.proof.warnings:
        warn(f"{assignment.id}: {warning}")
    yield lambda todo: run_all(engine, grade_and_write, todo, jobs)
