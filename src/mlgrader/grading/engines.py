"""Making an engine."""

from typing import TYPE_CHECKING

from mlgrader.course.assignment import Assignment
from mlgrader.repair.master import Master
from mlgrader.sandbox.launcher import Launcher
from mlgrader.scoring.engine import Engine

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders


def load_graders(assignment: Assignment) -> "Graders | None":
    if not assignment.has_graders:
        return None
    from mlgrader.checks.graders import Graders

    return Graders(assignment)


def make_engine(assignment: Assignment, launcher: Launcher, masters: dict[str, Master] | None = None) -> Engine:
    """Without `masters`, they come from the gradebook, which is first brought up to date with the source."""
    graders = load_graders(assignment)
    if masters is None:
        from mlgrader.grading.registration import registered_masters

        masters = registered_masters(assignment, graders)
    if not graders:
        return Engine(assignment, masters, launcher, None)
    from mlgrader.scoring.by_graders import GraderScorer

    (master,) = masters.values()
    return Engine(assignment, masters, launcher, GraderScorer(graders, master))
