"""Sharing tasks out over this machine's cores. Each worker has the engine: inherited by a fork, or made anew."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path
from typing import TypeVar

from mlgrader.course.notebook import Notebook
from mlgrader.course.settings import Course
from mlgrader.engine.engine import Engine
from mlgrader.engine.proof import Proof
from mlgrader.questions.assignment import Assignment
from mlgrader.sandbox.pool import worker_pool
from mlgrader.sandbox.process import can_fork, usable_cores

Task = TypeVar("Task")
Done = TypeVar("Done")
_engine: Engine


def run_all(
    engine: Engine, work: Callable[[Engine, Task], Done], tasks: Sequence[Task], jobs: int | None = None
) -> Iterator[tuple[Task, Done]]:
    """Yield each task with its outcome, as they finish."""
    jobs = min(jobs or usable_cores(), len(tasks))
    assignment = engine.assignment
    if jobs <= 1:
        yield from ((task, work(engine, task)) for task in tasks)
        return
    rebuild = partial(_rebuild, assignment.course.opened_at, assignment.id, assignment.released, engine.proof)
    with worker_pool(jobs, partial(_adopt, engine) if can_fork() else rebuild) as pool:
        futures = {pool.submit(_work, work, task): task for task in tasks}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()


def _adopt(engine: Engine) -> None:
    global _engine
    _engine = engine


def _rebuild(folder: Path, week: str, released: dict[str, Notebook], proof: Proof) -> None:
    _adopt(Engine(Assignment(Course.open(folder), week, released), proof))


def _work(work: Callable[[Engine, Task], Done], task: Task) -> Done:
    return work(_engine, task)
