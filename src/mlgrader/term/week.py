"""The one place where a week's marks are worked out."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from mlgrader.course.assignment import Assignment
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.gradebook.lateness import due_date, has_plugin
from mlgrader.gradebook.scores import Recorded, auto_scores, read_recorded, recorded_students
from mlgrader.intake.lms import TIMESTAMP_FILE, time_in
from mlgrader.intake.records import Person
from mlgrader.repair.quiz import PREFIX
from mlgrader.results.records import CellKey, Result
from mlgrader.results.store import Store, Stored
from mlgrader.term.people import Names, People
from mlgrader.term.policy import ON_TIME, POLICY_FILE, read_policy
from mlgrader.term.receipts import graders_digest, read_receipts
from mlgrader.term.records import Part, Points, Standing, Timing, WeekStandings
from mlgrader.term.scores import from_gradebook, if_recorded, parts_of, with_scores
from mlgrader.term.timing import timing

Value = TypeVar("Value")


def standings(course: Course, weeks: Sequence[str] = ()) -> list[WeekStandings]:
    """With no `weeks`, those for which anything was handed in. It changes nothing, and needs no lock."""
    return [Week(Assignment.open(course, week)).standings() for week in weeks or weeks_begun(course)]


def weeks_begun(course: Course) -> list[str]:
    """In the order of their numbers: week2 before week10."""
    begun = [week for week in course.assignments() if course.students(week) or recorded_students(course, week)]
    return sorted(begun, key=lambda week: re.sub(r"\d+", lambda digits: digits[0].zfill(9), week))


def require_begun(course: Course, week: str = "") -> list[str]:
    """All the weeks that are begun, which must include this one."""
    begun = weeks_begun(course)
    if not begun or (week and week not in begun):
        raise UserError(f"Nothing is handed in yet. Run `mlgrader grade {week or 'WEEK'} FOLDER_OR_ZIP` first.")
    return begun


def is_quiz(assignment: Assignment, item: str) -> bool:
    return assignment.has_graders and item.startswith(PREFIX)


class Week:
    """A week's policy, applied to its people. A grading run passes those that it has `collected`, and a `sample`."""

    def __init__(self, assignment: Assignment, collected: Collection[Person] = (), sample: Result | None = None):
        course, week = assignment.course, assignment.id
        self.assignment = assignment
        self.now = datetime.now(UTC)
        self.policy, self.zone = read_policy(course, week)
        self.receipts = read_receipts(assignment)
        self.people = People(course, week)
        self.warnings: list[str] = []
        self._store = Store(assignment)
        seen = [each.person for id, each in self.receipts.students.items() if id in self.people.folders]
        self.everyone = self.people.everyone([*seen, *collected], recorded_students(course, week))
        self.parts = self._parts(sample or self._any_result())
        booked = due_date(course, week)
        self.due: datetime | None = self.policy.due or (None if booked == self.receipts.mirrored.due else booked)
        self._names = Names(self.everyone.values())
        self.extensions = self._by_student(self.policy.extensions)
        self._handed_in = self._by_student(self.policy.handed_in)
        self._totals = self._by_student(self.policy.totals)
        self._excused = self._by_student(dict.fromkeys(map(str, self.policy.excused)))
        self._check_policy()

    @property
    def out_of(self) -> float:
        weights = {"optional": 0 if self.policy.optional_is_bonus else self.policy.optional_weight}
        return round(sum(part.points * weights.get(part.kind, 1) for part in self.parts if not part.void), 9)

    def standings(self) -> WeekStandings:
        recorded = read_recorded(self.assignment.course, self.assignment.id)
        students = [self.from_disk(student, recorded.get(student)) for student in self.everyone]
        warnings = self.warnings + self.receipts.problems
        if not graders_digest(self.assignment).startswith(self.receipts.graded_with):
            warnings.append(f"Its source or graders have changed since it was graded. {self._grade_again}")
        return WeekStandings(self.assignment, self.due, self.parts, self.out_of, students, warnings)

    def standing(self, student: str, result: Result, recorded: Recorded) -> Standing:
        """Of a student whose work has this result."""
        marks = recorded.marks
        void = {part.key for part in self.parts if part.void}
        unscored = {(item.notebook, item.id): 0.0 for item in result.items if item.score is None}
        result = with_scores(result, {key: 0.0 for key in void if key in unscored} | marks.scores)
        standing = Standing(
            self.everyone.get(student) or Person(student), "graded", self._timing(student, recorded), result, marks
        )
        standing.scores = dict.fromkeys(part.key for part in self.parts) | auto_scores(result) | marks.scores
        standing.required, standing.optional, standing.written = self._points(standing.scores)
        standing.withheld = self.withholds(standing.timing.due)
        unmarked = [part for part in self.parts if not part.void and standing.scores[part.key] is None]
        standing.pending = [part.id for part in unmarked if part.kind == "written"]
        is_all_marked = all(part.void or part.key in marks.scores for part in self.parts)
        if (result.needs_review and not is_all_marked) or any(part.kind != "written" for part in unmarked):
            standing.status, standing.reasons = "review", list(result.concerns) or [self._grade_again]
            standing.pending = standing.pending if result.written else []
        elif standing.timing.percent is None:
            standing.status, standing.reasons = "pending", [self._ask_for_time(standing)]
        elif unmarked:
            standing.status = "pending"
        standing.reasons += [f"{id}: its manual mark is older than its last grading" for _name, id in marks.outdated]
        earned = self.earned(standing)
        standing.late_penalty = self.penalty(standing, earned)
        if standing.status == "graded":
            standing.total = round(earned - standing.late_penalty, 9)
        return self._ruled(standing)

    def earned(self, standing: Standing) -> float:
        optional = standing.optional.earned * self.policy.optional_weight
        return standing.required.earned + standing.written.earned + optional + standing.marks.extra_credit

    def penalty(self, standing: Standing, earned: float) -> float:
        if late := self.policy.late:
            percent = standing.timing.percent or 0
            base = self.out_of if late.of == "maximum" and percent < 100 else earned
            penalty = base * percent / 100
        else:
            penalty = 0 if self.receipts.mirrored.penalties else standing.marks.late_penalty
        return round(max(min(penalty, earned), 0.0), 9)

    def withholds(self, due: datetime | None) -> bool:
        """Whether quiz results are still kept from a student with this due date."""
        setting = self.policy.quiz_results
        if not any(is_quiz(self.assignment, part.id) for part in self.parts) or self.shows_solutions(due):
            return False
        return not setting if isinstance(setting, bool) else any(time > self.now for time in (due, setting) if time)

    def shows_solutions(self, due: datetime | None) -> bool:
        setting = self.policy.solutions
        is_published = setting if isinstance(setting, bool) else setting <= self.now
        return bool(is_published and (due is None or due < self.now))

    def due_for(self, student: str, recorded: Recorded | None) -> datetime | None:
        if student in self.extensions:
            extended: datetime = self.extensions[student]
            return extended
        extension = recorded.extension if recorded and student not in self.receipts.mirrored.extended else None
        return self.due + extension if self.due and extension else self.due

    @property
    def _grade_again(self) -> str:
        return f"Run `mlgrader grade {self.assignment.id}`."

    def from_disk(self, student: str, recorded: Recorded | None) -> Standing:
        due = self.due_for(student, recorded)
        standing = Standing(self.everyone[student], "ungraded", Timing(due))
        standing.required, standing.optional, standing.written = self._points({})
        stored = self._store.read(student)
        result = if_recorded(stored.result, recorded.auto_scores if recorded else {}) if stored else None
        if student not in self.people.folders and recorded:
            standing.status = "withdrawn"
            standing.reasons = ["The gradebook has scores, but the work is no longer in submitted/."]
        elif student not in self.people.folders:
            standing.status = "missing"
            standing.total = 0.0 if self.policy.missing_is_zero and (due is None or due < self.now) else None
        elif result and not result.answers():
            return self.standing(student, result, recorded or Recorded())
        elif recorded is None:
            standing.reasons = [f"The work is not graded yet. {self._grade_again}"]
        elif self._is_stale(student, recorded, stored if result else None):
            standing.reasons = [f"The work has changed since it was graded. {self._grade_again}"]
        else:
            return self.standing(student, result or from_gradebook(recorded.auto_scores, self.parts), recorded)
        return self._ruled(standing)

    def _is_stale(self, student: str, recorded: Recorded, stored: Stored | None) -> bool:
        """Whether `submitted/` holds another attempt than these scores are for, or its grading was cut short."""
        if (time := time_in(self.people.folder(student))) and time.replace(tzinfo=UTC) != recorded.timestamp:
            return True
        receipt = self.receipts.students.get(student)
        return bool(stored and receipt and (not stored.page or receipt.work != self.people.work_on_disk(student)))

    def _ruled(self, standing: Standing) -> Standing:
        student = standing.person.id
        if student in self._excused:
            standing.status, standing.total = "excused", None
        elif student in self._totals:
            standing.status, standing.total = "graded", self._totals[student]
        else:
            return standing
        standing.reasons, standing.pending, standing.late_penalty = [], [], 0.0
        return standing

    def _points(self, scores: Mapping[CellKey, float | None]) -> list[Points]:
        kinds = [[p for p in self.parts if p.kind == k and not p.void] for k in ("required", "optional", "written")]
        return [
            Points(round(sum(scores.get(p.key) or 0.0 for p in parts), 9), round(sum(p.points for p in parts), 9))
            for parts in kinds
        ]

    def _timing(self, student: str, recorded: Recorded) -> Timing:
        receipt, claims = self.receipts.students.get(student), self.people.claims(student)
        due = self.due_for(student, recorded)
        found = timing(
            self.policy,
            due,
            self._handed_in.get(student) or recorded.timestamp,
            collected=receipt.collected if receipt else None,
            claim=claims[-1] if claims else None,
            is_extended=due != self.due,
        )
        return replace(found, percent=None) if found.late and not found.handed_in and self._uses_plugin else found

    def _ask_for_time(self, standing: Standing) -> str:
        known = "Canvas says that it was late, but not when it came" if standing.late else "When it came is not known"
        if self._uses_plugin:
            return f"{known}. Write the time into its {TIMESTAMP_FILE}."
        what = "the time" if self.due else "a due date, and the time"
        return f"{known}. State {what} under [weeks.{self.assignment.id}.handed_in] in {POLICY_FILE}."

    def _any_result(self) -> Result | None:
        stored = (self._store.read(student) for student in self.people.folders)
        return next((each.result for each in stored if each and each.result.items and each.page), None)

    def _parts(self, sample: Result | None) -> list[Part]:
        parts = parts_of(self.assignment, sample)
        names = {part: {part.id, f"{part.notebook}/{part.id}"} for part in parts}
        for name in self.policy.void:
            if len(found := [part for part in parts if name in names[part]]) != 1:
                ids = [f"{part.notebook}/{part.id}" for part in found] or [part.id for part in parts]
                raise UserError(
                    f"{POLICY_FILE}: to void '{name}' in {self.assignment.id}, write one of: {', '.join(ids)}."
                )
        return [part._replace(void=not names[part].isdisjoint(self.policy.void)) for part in parts]

    def _by_student(self, table: Mapping[str, Value]) -> dict[str, Value]:
        """An unknown name is no error, since its student may not have handed in anything yet."""
        found = {name: self._names.find(name) for name in table}
        unknown = [name for name, student in found.items() if not student]
        self.warnings += [f"{POLICY_FILE} names '{name}', who is no student of this week." for name in unknown]
        return {student: table[name] for name, student in found.items() if student}

    @property
    def _uses_plugin(self) -> bool:
        return not self.policy.late and has_plugin(self.assignment.course)

    def _check_policy(self) -> None:
        if self.policy.late and not self.due:
            self.warnings.append(f"{POLICY_FILE} has a late policy, but gives this week no due date.")
        if self._uses_plugin and any(time != ON_TIME for time in self.policy.handed_in.values()):
            raise UserError(
                f"{POLICY_FILE}: nbgrader's late plugin cannot see handed_in. Add a [late] section to use in its "
                f"place, or write the time into the student's {TIMESTAMP_FILE}."
            )
