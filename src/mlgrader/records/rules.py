"""A week's policy, applied to its questions and its people."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from mlgrader.course.notebook import CellKey
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.questions.assignment import Outline
from mlgrader.questions.question import Question
from mlgrader.records.policy import POLICY_FILE, WeekPolicy

LatePlugin = Callable[[str, float, float], float | None]
"""It takes a student, a notebook's score and the seconds late, and gives the points to take off."""


@dataclass(frozen=True)
class Rules:
    week: str
    outline: Outline
    policy: WeekPolicy
    """Its tables name students by their ids."""
    zone: ZoneInfo | None
    due: datetime | None
    void: frozenset[CellKey]
    plugin: LatePlugin | None
    now: datetime
    is_under_way: Callable[[], bool]
    """Whether the class has begun to hand this week in. It reads the class, so it is asked only when it matters."""

    def weight(self, question: Question) -> float:
        """Return what one of a question's points adds to the total."""
        return 0 if question.key in self.void else self.policy.optional_weight if question.optional else 1

    @property
    def out_of(self) -> float:
        counted = (each for each in self.outline.questions if not (each.optional and self.policy.optional_is_bonus))
        return round(float(sum(each.points * self.weight(each) for each in counted)), 9)

    @property
    def most(self) -> float:
        """The total of a student with every answer right, bonus work included."""
        return round(float(sum(each.points * self.weight(each) for each in self.outline.questions)), 9)

    @property
    def automatic_points(self) -> float:
        counted = (each for each in self.outline.questions if not each.is_manual and each.key not in self.void)
        return round(float(sum(each.points for each in counted)), 9)

    def due_for(self, student: str, extra_seconds: float) -> datetime | None:
        """Return a student's own due date: the policy's, or else nbgrader's. It is never before the class's."""
        own: datetime | None = self.policy.extensions.get(student)
        return max(own or self.due + timedelta(seconds=extra_seconds), self.due) if self.due else own

    def withholds(self, due: datetime | None) -> bool:
        """Whether quiz results are still kept from a student with this due date."""
        setting = self.policy.quiz_results
        if not any(question.is_guessable for question in self.outline.questions) or self.shows_solutions(due):
            return False
        return not setting if isinstance(setting, bool) else any(time > self.now for time in (due, setting) if time)

    def shows_solutions(self, due: datetime | None) -> bool:
        setting = self.policy.solutions
        is_published = setting if isinstance(setting, bool) else setting <= self.now
        return bool(is_published and (due is None or due < self.now))


def voided(week: str, outline: Outline, names: list[str]) -> frozenset[CellKey]:
    """Find the questions that the policy voids, each by its id or as `notebook/id`."""
    keys = set()
    for name in names:
        found = [each.key for each in outline.questions if name in (each.id, "/".join(each.key))]
        if len(found) != 1:
            ids = ["/".join(key) for key in found] or [each.id for each in outline.questions]
            raise UserError(f"{POLICY_FILE}: to void '{name}' in {week}, write one of: {', '.join(ids)}.")
        keys.add(found[0])
    return frozenset(keys)


def by_id(table: Mapping[str, Any], find: Callable[[str], str | None]) -> dict[str, Any]:
    """Key a table of the policy by ids. An unknown name is left out, since its student may be yet to hand in."""
    found: dict[str, Any] = {}
    for name, value in table.items():
        if (student := find(name)) and found.setdefault(student, value) != value:
            raise UserError(f"{POLICY_FILE}: '{name}' is {student}, who has another line in the same table. Keep one.")
    return found


def late_plugin(course: Course) -> LatePlugin | None:
    """Return nbgrader's late plugin, if the course sets one."""
    if not course.option("plugin_class", None, "AssignLatePenalties"):
        is_zero = course.option("penalty_method", "none", "LateSubmissionPlugin") == "zero"
        return (lambda student, score, seconds: score) if is_zero else None

    def ask(student: str, score: float, seconds: float) -> float | None:
        from nbgrader.preprocessors import AssignLatePenalties

        with course.as_working_folder():
            try:
                step = AssignLatePenalties(config=course.config)
                penalty = step.plugin_class(parent=step).late_submission_penalty(student, score, seconds)
                return None if penalty is None else float(penalty)
            except Exception as error:
                raise UserError(f"The late plugin failed on {student}: {type(error).__name__}: {error}") from error

    return ask
