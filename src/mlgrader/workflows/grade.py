"""`mlgrader grade`: collect, grade what is new or changed, and publish the results."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mlgrader.course.assignment import Assignment
from mlgrader.grading import Progress
from mlgrader.sandbox.preparation import launching

if TYPE_CHECKING:
    from mlgrader.grading.run import Report


@dataclass(frozen=True)
class Options:
    force: bool = False
    trust: bool = False
    jobs: int | None = None
    roster: Path | None = None
    roster_encoding: str = "utf-8-sig"
    scheduler: str | None = None


def grade(
    assignment: Assignment,
    paths: Sequence[Path],
    options: Options,
    progress: Progress = lambda done, total: None,
    warn: Callable[[str], None] = print,
) -> "Report":
    """The warm parent starts first. The rest is imported, and the files are read, while it warms up."""
    course = assignment.course
    trust = options.trust or course.settings.trust
    with contextlib.ExitStack() as stack:
        if options.scheduler is None:
            launcher = stack.enter_context(launching(assignment, trust=trust, secret=paths))
            from mlgrader.grading.workers import on_this_machine

            workers = on_this_machine(assignment, launcher, options.jobs)
        else:
            from mlgrader.cluster.client import on_a_cluster

            workers = on_a_cluster(assignment, options.scheduler, warn, trust=trust)
        from mlgrader.grading.run import grade_class
        from mlgrader.intake import collect

        stack.enter_context(course.locked())
        intake = collect(course, assignment.id, paths, options.roster, options.roster_encoding)
        return grade_class(assignment, intake, workers, progress, force=options.force, trust=trust)
