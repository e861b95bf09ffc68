"""Sharing tasks out over this machine's cores. Each worker has the engine: inherited by a fork, or made anew."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path
from typing import TypeVar

from mlgrader.course.assignment import Assignment
from mlgrader.course.settings import Course
from mlgrader.grading.engines import make_engine
from mlgrader.grading.submission import grade_aside, write_autograded
from mlgrader.intake import Submission
from mlgrader.repair.master import Master
from mlgrader.results.records import Result
from mlgrader.sandbox.launcher import Launcher
from mlgrader.scoring.engine import Engine
from mlgrader.system.pool import worker_pool
from mlgrader.system.process import can_fork, usable_cores

GradeAll = Callable[[Sequence[Submission]], Iterator[tuple[Submission, Result]]]
"""It writes each submission's graded notebooks, and gives its result."""
Task = TypeVar("Task")
Done = TypeVar("Done")
_engine: Engine


@contextlib.contextmanager
def on_this_machine(assignment: Assignment, launcher: Launcher, jobs: int | None) -> Iterator[GradeAll]:
    engine = make_engine(assignment, launcher)
    yield lambda todo: run_all(engine.warmed(), _grade_one, todo, jobs)


def run_all(
    engine: Engine, work: Callable[[Engine, Task], Done], tasks: Sequence[Task], jobs: int | None = None
) -> Iterator[tuple[Task, Done]]:
    """Gives each task with its outcome, as they finish."""
    jobs = min(jobs or usable_cores(), len(tasks))
    if jobs <= 1:
        yield from ((task, work(engine, task)) for task in tasks)
        return
    assignment = engine.assignment
    rebuild = partial(_rebuild, assignment.course.opened_at, assignment.id, engine.launcher, dict(engine.masters))
    with worker_pool(jobs, partial(_adopt, engine) if can_fork() else rebuild) as pool:
        futures = {pool.submit(_work, work, task): task for task in tasks}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()


def _grade_one(engine: Engine, submission: Submission) -> Result:
    result, notebooks = grade_aside(engine, submission)
    write_autograded(engine.assignment, submission, notebooks)
    return result


def _adopt(engine: Engine) -> None:
    global _engine
    _engine = engine


def _rebuild(folder: Path, week: str, launcher: Launcher, masters: dict[str, Master]) -> None:
    _adopt(make_engine(Assignment.open(Course.open(folder), week), launcher, masters))


def _work(work: Callable[[Engine, Task], Done], task: Task) -> Done:
    return work(_engine, task)
