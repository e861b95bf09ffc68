"""From scores to marks: the course's policy, and where each student stands. docs/marks.md gives the rules."""

from mlgrader.term.records import Standing, WeekStandings
from mlgrader.term.week import standings

__all__ = ["Standing", "WeekStandings", "standings"]
