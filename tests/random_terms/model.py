"""What the tiny course's first week should show, by the documented rules. Nothing here asks mlgrader."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from tiny import WEEK

QUIZ, OPTIONAL = "q_binary_function", "binary_proba"

GRADE_FIELDS = ("score", "extra_credit")
"""Formgrader saves these two together."""


@dataclass(frozen=True)
class Source:
    notebook: str = WEEK
    essay: str = "written_why"
    essay_points: int = 2
    softmax_points: int = 3
    key: str = "B"
    removed: str = ""
    """Either nothing, "softmax" or "essay"."""

    @property
    def points(self):
        points = {"sigmoid": 2, OPTIONAL: 2, "softmax": self.softmax_points, QUIZ: 1, self.essay: self.essay_points}
        points.pop(self.essay if self.removed == "essay" else self.removed, None)
        return points


@dataclass(frozen=True)
class Work:
    number: int
    time: datetime
    wrong: frozenset[str]
    """The exercises with a mistake in them. Each mistake costs 2 points."""
    choice: str
    essay: str
    is_damaged: bool = False

    def answer(self, question):
        """Two answers are the same if this is."""
        if self.is_damaged:
            return f"damaged file {self.number}"
        if question.startswith("written"):
            return self.essay
        return self.choice if question == QUIZ else question in self.wrong

    def score(self, question, source):
        if self.is_damaged:
            return None
        if question == source.essay:
            return None if self.essay else 0
        if question == QUIZ:
            return int(self.choice == source.key)
        return source.points[question] - 2 * (question in self.wrong)


@dataclass(frozen=True)
class Mark:
    field: str
    question: str
    value: float | str | None
    answer: object
    out_of: float
    auto: float | None


@dataclass(frozen=True)
class Policy:
    due: datetime | None = None
    percent: int = 0
    percent_per_day: int = 0
    of: str = "score"
    optional_weight: float = 1
    void: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()
    extra_days: dict[str, int] = field(default_factory=dict)
    totals: dict[str, float] = field(default_factory=dict)
    max_percent = 60

    def due_for(self, name):
        return self.due and self.due + timedelta(days=self.extra_days.get(name, 0))

    def weight(self, question):
        return 0 if question in self.void else self.optional_weight if question == OPTIONAL else 1


@dataclass
class Student:
    work: Work
    graded: Work | None = None
    graded_with: Source | None = None
    marks: list[Mark] = field(default_factory=list)
    edits: dict[tuple[str, str], Mark] = field(default_factory=dict)
    """Marks from formgrader that no command has recorded yet."""
    is_in_formgrader: bool = False
    """Whether the gradebook is up to date with the work that was last graded."""

    def mark(self, field, question):
        """The latest mark for the answer that was last graded, or else the latest for any answer."""
        return self._in_force([*self.marks, *self.edits.values()], field, question)

    def value(self, field, question):
        mark = self.mark(field, question)
        return mark and mark.value

    def is_outdated(self, mark, source):
        now = self.graded.answer(mark.question), source.points[mark.question]
        if mark.value is None:
            return False
        auto = self.auto(mark.question, source)
        return (mark.answer, mark.out_of) != now or (auto not in (None, mark.auto) and auto > mark.value)

    def has_old_credit(self, question):
        mark = self.mark("extra_credit", question)
        return bool(mark and mark.value and mark.answer != self.graded.answer(question))

    def auto(self, question, source):
        """What the grader gave the work that was last graded, if it was asked this question."""
        then = self.graded_with
        return (
            self.graded.score(question, then) if then.notebook == source.notebook and question in then.points else None
        )

    def new_mark(self, field, question, value, source):
        return Mark(
            field, question, value, self.graded.answer(question), source.points[question], self.auto(question, source)
        )

    def edit(self, field, question, value, source):
        """Saving what is there already says nothing, unless it confirms a flagged score or extra credit."""
        recorded, score, extra = (self._in_force(self.marks, each, question) for each in (field, *GRADE_FIELDS))
        is_flagged = (score and self.is_outdated(score, source)) or (
            extra and extra.value and extra.answer != self.graded.answer(question)
        )
        confirms = field in GRADE_FIELDS and value is not None and is_flagged
        self.edits.pop((field, question), None)
        if confirms or value != (recorded and recorded.value):
            self.edits[field, question] = self.new_mark(field, question, value, source)

    def record_edits(self):
        self.marks += self.edits.values()
        self.edits = {}
        self.is_in_formgrader = self.graded is not None

    def _in_force(self, marks, field, question):
        given = [mark for mark in marks if (mark.field, mark.question) == (field, question)]
        present = [mark for mark in given if mark.answer == self.graded.answer(question)]
        return (present or given or [None])[-1]


@dataclass
class Expected:
    """One student's week. A view shows some of these."""

    status: str
    out_of: float
    total: float | None = None
    automatic: float | None = None
    late: bool = False
    withheld: bool = False
    headline: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    flagged: set[str] = field(default_factory=set)
    has_result: bool = False
    manual_scores: dict[str, float] = field(default_factory=dict)
    extra_credits: dict[str, float] = field(default_factory=dict)
    needs_manual_grade: set[str] = field(default_factory=set)

    @property
    def mark_or_status(self):
        return self.status if self.total is None else self.total

    @property
    def moodle(self):
        return None if self.withheld else self.total

    @property
    def canvas(self):
        return "EX" if self.status == "excused" else self.moodle

    @property
    def board(self):
        if self.status == "excused":
            return "excused"
        return "handed in" if self.automatic is None else "no points" if self.withheld else self.automatic


@dataclass
class Model:
    source: Source = Source()
    outline: Source = Source()
    """The source as of the last `build` or `grade`."""
    policy: Policy = field(default_factory=Policy)
    students: dict[str, Student] = field(default_factory=dict)

    def hand_in(self, name, work):
        self.students.setdefault(name, Student(work)).work = work

    def export(self):
        for student in self.students.values():
            student.record_edits()

    def build(self):
        self.outline = self.source
        self.export()

    def grade(self):
        for student in self.students.values():
            student.graded, student.graded_with = student.work, self.source
        self.build()

    def lose_gradebook(self):
        for student in self.students.values():
            student.edits, student.is_in_formgrader = {}, False

    def has_result(self, name):
        """Whether the present work was graded on each present question, and on the automatic ones at their points."""
        student, outline = self.students[name], self.outline
        if student.graded != student.work:
            return False
        then = student.graded_with
        points = replace(outline, essay_points=then.essay_points).points
        return student.work.is_damaged or (then.notebook == outline.notebook and points.items() <= then.points.items())

    def expected(self, name):
        policy = self.policy
        out_of = sum(points * policy.weight(question) for question, points in self.outline.points.items())
        found = self._scored(name, out_of) if self.has_result(name) else Expected("ungraded", out_of)
        if name in policy.excused:
            found = replace(found, status="excused", total=None, flagged=set())
        elif name in policy.totals:
            found = replace(found, status="graded", total=policy.totals[name], flagged=set())
        if found.total is not None and not found.withheld:
            found.headline = found.total
        elif found.automatic is not None:
            hidden = found.scores[QUIZ] if found.withheld and QUIZ not in policy.void else 0
            found.headline = found.automatic - hidden
        return found

    def _scored(self, name, out_of):
        student, policy, outline = self.students[name], self.policy, self.outline
        work, questions = student.work, outline.points
        counted = [each for each in questions if each not in policy.void]
        manual, extra, comments = (
            {each: value for each in questions if (value := student.value(field, each)) is not None}
            for field in ("score", "extra_credit", "comment")
        )
        scores = {each: manual.get(each, work.score(each, student.graded_with)) for each in questions}
        scores = {each: score for each, score in scores.items() if score is not None}
        outdated = {each for each in manual if student.is_outdated(student.mark("score", each), outline)}
        outdated |= set(filter(student.has_old_credit, scores))
        due = policy.due_for(name)
        found = Expected(
            "graded" if scores.keys() >= set(counted) else "pending",
            out_of,
            late=bool(due and work.time > due),
            withheld=bool(due and due > datetime.now(UTC)),
            scores=scores,
            comments=comments,
            has_result=True,
            manual_scores=manual,
            extra_credits=extra,
            needs_manual_grade=outdated | (questions.keys() - scores.keys()),
        )
        if work.is_damaged and (
            found.status == "pending"
            or all(student.mark("score", each).answer != work.answer(each) for each in counted)
        ):
            return replace(found, status="review")
        found.flagged = outdated.intersection(counted)
        found.automatic = sum(scores[each] for each in counted if each != outline.essay)
        if found.status == "graded":
            earned = sum(scores[each] * policy.weight(each) + extra.get(each, 0) for each in counted)
            days = math.ceil((work.time - due) / timedelta(days=1)) if found.late else 0
            percent = min(policy.percent + policy.percent_per_day * days, policy.max_percent) if days else 0
            found.total = max(earned - (out_of if policy.of == "maximum" else earned) * percent / 100, 0)
        return found
