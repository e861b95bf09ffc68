"""From what students handed in to one folder each in `submitted/`. docs/submissions.md gives the rules."""

from mlgrader.intake.collect import collect
from mlgrader.intake.records import Intake, Person, Problem, Submission
from mlgrader.intake.scripts import load

__all__ = ["Intake", "Person", "Problem", "Submission", "collect", "load"]
