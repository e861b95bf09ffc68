"""A week's scores, summed up."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from mlgrader.records.overview import WeekStandings
from mlgrader.records.standing import Standing

_MAX_BARS = 12


def scored(week: WeekStandings) -> list[Standing]:
    """List the students whom every figure counts: those who have an automatic score, and are not excused."""
    return [each for each in week.students if each.automatic is not None and each.status != "excused"]


class Bar(NamedTuple):
    """The scores from `low` up to, but not including, `high`. Full marks have the last bar to themselves."""

    low: float
    high: float
    size: int


@dataclass(frozen=True)
class Distribution:
    """Of the automatic scores, which are there before anyone has marked a written answer."""

    scores: list[float]
    most: float

    @classmethod
    def of(cls, week: WeekStandings) -> "Distribution":
        most = week.rules.automatic_points
        return cls([each.automatic or 0 for each in scored(week) if most], most)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def bars(self) -> list[Bar]:
        widths = (digit * 10**power for power in range(12) for digit in (1, 2, 3, 5))
        width = next(width for width in widths if self.most <= width * _MAX_BARS)
        edges = [*range(0, math.ceil(self.most), width), self.most, math.inf]
        return [Bar(low, high, sum(low <= s < high for s in self.scores)) for low, high in pairwise(edges)]


def needs_a_person(week: WeekStandings) -> dict[str, list[str]]:
    """Each thing to do, with the ids of the students whom it concerns."""
    found: dict[str, list[str]] = defaultdict(list, {warning: [] for warning in week.warnings})
    for each in week.students:
        for reason in dict.fromkeys(each.reasons):
            found[reason].append(each.person.id)
    for each in week.students:
        for cell in dict.fromkeys(each.pending):
            found[f"Mark the written answer `{cell}` in formgrader."].append(each.person.id)
    return dict(found)
