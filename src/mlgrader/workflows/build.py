"""`mlgrader build`: the releases, and what is wrong with their graders."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mlgrader.build.preparation import Prepared, prepare
from mlgrader.course.settings import Course


def build_weeks(
    course: Course, weeks: Sequence[str], *, prove: bool, jobs: int | None = None
) -> Iterator[tuple[Prepared, Path]]:
    """Gives each week when its release is written. The course is locked until the last has been taken."""
    with course.locked():
        for prepared in prepare(course, course.find_all(weeks), prove=prove, jobs=jobs):
            from mlgrader.build.release import build

            yield prepared, build(prepared.assignment, prepared.inserts)
