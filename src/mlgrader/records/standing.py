"""Where a student stands in a week. Every table, page and file shows what `standing_of` gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC
from typing import Literal, NamedTuple

from mlgrader.course.notebook import CellKey
from mlgrader.intake.outcome import Person
from mlgrader.questions.results import Result
from mlgrader.records.answers import Answer, answers_in, booked_penalty, cell_owners, marks_in_force, number
from mlgrader.records.policy import POLICY_FILE, Late
from mlgrader.records.record import NBGRADER, Attempt, Record
from mlgrader.records.rules import Rules
from mlgrader.records.timing import Timing, hand_in_time, is_a_year_apart, timing

Status = Literal["graded", "pending", "review", "ungraded", "missing", "withdrawn", "excused"]
"""docs/marks.md says what each means."""


class Points(NamedTuple):
    earned: float = 0.0
    possible: float = 0.0

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> "Points":
        """Add up what is marked so far, without voided questions, weights or penalties."""
        counted = [each for each in answers if not each.is_void]
        earned, possible = sum(each.score or 0 for each in counted), sum(each.question.points for each in counted)
        return cls(round(float(earned), 9), round(float(possible), 9))


@dataclass
class Standing:
    person: Person
    status: Status
    timing: Timing = field(default_factory=Timing)
    attempt: Attempt | None = None
    is_nbgraders: bool = False
    """Whether the scores are from nbgrader's own engine, which leaves no messages."""
    answers: list[Answer] = field(default_factory=list)
    """One for each question. It is empty if there is no graded work."""
    automatic: float | None = None
    """The points for all but the written answers, with any marks that replace the grader's, if all are known."""
    earned: float = 0.0
    """The points so far, after weights and extra credit."""
    late_penalty: float = 0.0
    total: float | None = None
    is_set_by_policy: bool = False
    """Whether the total is one that `term.toml` states."""
    is_open: bool = False
    """Whether this student's due date is still to come."""
    withheld: bool = False
    """Whether this student may not yet learn how their quizzes went."""
    comments: dict[CellKey, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the student is told about their files."""
    remarks: list[str] = field(default_factory=list)
    """What only the instructor is told about them."""
    routine: list[str] = field(default_factory=list)
    """What nobody needs to read."""
    reasons: list[str] = field(default_factory=list)
    """What a person must do or check, other than marking. For the instructor alone."""
    pending: list[str] = field(default_factory=list)
    """The written answers that await a mark."""
    set_aside: list[str] = field(default_factory=list)
    """Marked questions that the assignment no longer has. Their marks count again if they come back."""

    @property
    def label(self) -> str:
        """The status as people read it."""
        return "not yet" if self.status == "missing" and self.is_open else self.status

    @property
    def late(self) -> bool:
        return bool(self.timing.late)

    @property
    def required(self) -> Points:
        return Points.of(each for each in self.answers if not each.question.is_manual and not each.question.optional)

    @property
    def optional(self) -> Points:
        return Points.of(each for each in self.answers if each.question.optional)

    @property
    def written(self) -> Points:
        return Points.of(each for each in self.answers if each.question.is_manual)

    @property
    def extra_credit(self) -> float:
        return round(sum(each.extra_credit for each in self.answers if not each.is_void), 9)


def standing_of(record: Record, rules: Rules) -> Standing:
    """Work out a student's status and total from their record and the week's rules, and from nothing else."""
    student, attempt, result = record.person.id, record.attempt, record.result
    due = rules.due_for(student, number(record.value("extension")))
    standing = Standing(record.person, "ungraded", Timing(due), attempt, is_open=bool(due and due > rules.now))
    standing.is_nbgraders = bool(record.grading and record.grading.by == NBGRADER and not (attempt and attempt.doubt))
    if attempt:
        standing.remarks, standing.routine = attempt.notes.instructor, attempt.notes.routine
    grade_again = f"Run `mlgrader grade {rules.week}`."
    if record.on_disk is None and attempt:
        standing.status = "withdrawn"
        standing.reasons = ["The gradebook has scores, but the work is no longer in submitted/."]
    elif record.on_disk is None:
        standing.status = "missing"
        is_zero = rules.policy.missing_is_zero and not standing.is_open and rules.is_under_way()
        standing.total = 0.0 if is_zero else None
    elif not attempt or not result or not attempt.is_like(record.on_disk):
        said = "has changed since it was graded" if record.grading else "is not graded yet"
        standing.reasons = [f"The work {said}. {grade_again}"]
    elif not _fits(result, rules):
        standing.reasons = [f"The questions or their points have changed since it was graded. {grade_again}"]
    else:
        _score(standing, record, result, rules)
        _charge(standing, record, attempt, rules)
    if student in rules.policy.excused:
        return replace(standing, status="excused", total=None, reasons=[], pending=[], late_penalty=0.0)
    if (total := rules.policy.totals.get(student)) is not None:
        if total > (most := rules.most + standing.extra_credit):
            reason = f"{POLICY_FILE} sets the total to {total:g}, but the most is {most:g}. Correct it."
            return replace(standing, status="review", total=None, reasons=[reason])
        standing.is_set_by_policy = True
        return replace(standing, status="graded", total=total, reasons=[], pending=[], late_penalty=0.0)
    return standing


def _fits(result: Result, rules: Rules) -> bool:
    """Whether a result has an item for each question, scored out of its present points, or a reason why it has none."""
    points = {item.key: item.max_score for item in result.items}
    return all(
        (each.is_manual or points[each.key] == each.points) if each.key in points else result.concerns
        for each in rules.outline.questions
    )


def _score(standing: Standing, record: Record, result: Result, rules: Rules) -> None:
    """Fill in the answers, and tell whether all that counts has a score."""
    marks = marks_in_force(record, rules.outline)
    answers = answers_in(record, rules.outline, marks)
    standing.answers = [replace(each, is_void=True) if each.question.key in rules.void else each for each in answers]
    standing.notes = list(dict.fromkeys([*(record.attempt.notes.student if record.attempt else ()), *result.notes]))
    cells = {(name, cell.grade_id) for name, each in rules.outline.released.items() for cell in each.cells if marks}
    cells.update(cell_owners(rules.outline) if marks else ())
    given = {(field, (notebook, cell)): m.value for (field, notebook, cell), m in marks.items() if m.value is not None}
    standing.comments = {key: str(text) for (field, key), text in given.items() if field == "comment" and key in cells}
    standing.set_aside = [key[1] for field, key in given if field == "score" and key not in cells]

    counted = [each for each in standing.answers if not each.is_void]
    unread = [each for each in counted if not each.item]
    # Marks for an earlier attempt cannot, by themselves, settle work that could not be graded.
    is_settled = all(each.mark is not None for each in unread) and not all(each.is_for_earlier for each in unread)
    standing.reasons = list(result.concerns) if result.concerns and not is_settled and (unread or not counted) else []
    standing.reasons += [
        f"{each.question.id}: {each.item.concern}"
        for each in counted
        if each.item and each.item.concern and (each.mark is None or each.is_for_earlier)
    ]
    standing.pending = [each.question.id for each in counted if each.item and each.verdict == "unmarked"]
    standing.status = "review" if standing.reasons else "pending" if standing.pending else "graded"
    if standing.status != "review":
        standing.automatic = round(standing.required.earned + standing.optional.earned, 9)
    standing.reasons += [
        f"{each.question.id}: {each.doubt}; mark it again, or press Resolve in formgrader to keep the mark"
        for each in counted
        if each.doubt and (each.item or standing.status != "review")
    ]
    weighted = sum((each.score or 0) * rules.weight(each.question) for each in counted)
    standing.earned = round(weighted + standing.extra_credit, 9)


def _charge(standing: Standing, record: Record, attempt: Attempt, rules: Rules) -> None:
    """Fill in the timing, the late penalty and the total."""
    student, due = record.person.id, standing.timing.due
    # A course that is run through nbgrader alone has all its times in UTC, as nbgrader has.
    is_nbgraders = not rules.policy.due and all(claim.by == "submitted" for claim in attempt.claims[-1:])
    zone = rules.zone or (UTC if is_nbgraders and not attempt.stated_time else None)
    time, doubt = hand_in_time(attempt, zone, undated_is_on_time=rules.policy.undated_is_on_time)
    time = rules.policy.handed_in.get(student) or time
    found = timing(rules.policy.late or Late(), due, time, collected=attempt.received, is_extended=due != rules.due)
    if rules.plugin and found.late and not found.handed_in:
        found = replace(found, percent=None)
    if (
        (found.percent or rules.plugin)
        and found.late
        and due
        and found.handed_in
        and is_a_year_apart(due, found.handed_in)
    ):
        found, doubt = (
            replace(found, percent=None),
            f"It was due on {due:%Y-%m-%d}, a year before it came. Check the years",
        )
    standing.timing, standing.withheld = found, rules.withholds(due)
    standing.late_penalty = round(max(min(_penalty(standing, record, rules), standing.earned), 0.0), 9)
    if standing.status != "review" and found.percent is None:
        ways = f"Give a table with --times, or state the time under [weeks.{rules.week}.handed_in] in {POLICY_FILE}"
        ways = "" if found.handed_in else f" {ways}{'' if rules.due else ', and a due date'}."
        standing.status = "pending"
        standing.reasons.insert(0, f"{doubt or 'When it came is not known'}.{ways}")
    if standing.status == "graded":
        standing.total = round(standing.earned - standing.late_penalty, 9)


def _penalty(standing: Standing, record: Record, rules: Rules) -> float:
    """Charge by the policy; without one, by nbgrader's plugin; without that, as the gradebook was told to."""
    due, handed_in, percent = standing.timing.due, standing.timing.handed_in, standing.timing.percent or 0
    if late := rules.policy.late:
        return (rules.out_of if late.of == "maximum" and percent < 100 else standing.earned) * percent / 100
    if not rules.plugin:
        marks = marks_in_force(record, rules.outline)
        return sum(booked_penalty(marks, notebook) for notebook in rules.outline.released)
    if not (standing.late and due and handed_in):
        return 0.0
    scores = dict.fromkeys(rules.outline.released, 0.0)
    for each in (each for each in standing.answers if not each.is_void):
        scores[each.question.notebook] += (each.score or 0) * rules.weight(each.question) + each.extra_credit
    seconds = (handed_in - due).total_seconds()
    return sum(min(max(rules.plugin(record.person.id, score, seconds) or 0, 0), score) for score in scores.values())
