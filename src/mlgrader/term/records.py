"""Where each student stands in a week. Times are in UTC, and say so."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from mlgrader.course.assignment import Assignment
from mlgrader.intake.records import Person
from mlgrader.results.records import CellKey, Marks, Result

Status = Literal["graded", "pending", "review", "ungraded", "missing", "withdrawn", "excused"]
"""`pending` awaits a written answer's mark or a hand-in time. `withdrawn` has scores, but no work in `submitted/`."""


class Points(NamedTuple):
    earned: float = 0.0
    possible: float = 0.0


@dataclass(frozen=True)
class Timing:
    due: datetime | None = None
    """This student's own, with any extension."""
    handed_in: datetime | None = None
    late: bool | None = False
    """None if there is a due date, and nothing tells whether it was met."""
    percent: float | None = 0.0
    """What being late costs. None if that depends on a time that is not known."""


@dataclass
class Standing:
    """Points are those marked so far, without voided items, and before weights and penalties."""

    person: Person
    status: Status
    timing: Timing = field(default_factory=Timing)
    result: Result | None = None
    """Items carry their manual marks, and keep the grader's verdict. None if no work is graded."""
    marks: Marks = field(default_factory=Marks)
    scores: dict[CellKey, float | None] = field(default_factory=dict)
    """Of every item and written answer, by notebook and id. None is not marked yet."""
    required: Points = field(default_factory=Points)
    """The automatic items that are required."""
    optional: Points = field(default_factory=Points)
    written: Points = field(default_factory=Points)
    pending: list[str] = field(default_factory=list)
    """Written answers that await a mark."""
    reasons: list[str] = field(default_factory=list)
    """What a person must do or check, other than marking. For the instructor alone."""
    late_penalty: float = 0.0
    total: float | None = None
    """After weights, extra credit and the late penalty, out of the week's `out_of`."""
    withheld: bool = False
    """Whether this student may not yet learn how their quizzes went."""

    @property
    def late(self) -> bool:
        return bool(self.timing.late)

    @property
    def automatic(self) -> float | None:
        if self.result is None or self.result.score is None:
            return None
        return round(self.required.earned + self.optional.earned, 9)


class Part(NamedTuple):
    """Something in a week that earns points."""

    notebook: str
    id: str
    points: float
    kind: Literal["required", "optional", "written"]
    void: bool = False

    @property
    def key(self) -> CellKey:
        return self.notebook, self.id


@dataclass(frozen=True)
class WeekStandings:
    assignment: Assignment
    due: datetime | None
    parts: list[Part]
    out_of: float
    students: list[Standing]
    """By id. Someone who was not on this week's roster, and handed in nothing, is not listed."""
    warnings: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.assignment.id
