"""How the class answered each exercise and quiz."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from mlgrader.course.assignment import Assignment
from mlgrader.errors import UserError
from mlgrader.repair.quiz import options_in, question_above
from mlgrader.results.records import CellKey, Item
from mlgrader.term import WeekStandings
from mlgrader.term.records import Part
from mlgrader.term.week import is_quiz

Outcome = Literal["passed", "wrong", "limit", "unattempted"]
OUTCOMES: dict[Outcome, str] = {
    "passed": "passed",
    "wrong": "wrong",
    "limit": "error or limit",
    "unattempted": "not attempted",
}


def outcome(item: Item) -> Outcome:
    """A person's mark counts before the grader's verdict."""
    is_passed = (item.score or 0) >= item.max_score if item.max_score else item.verdict == "passed"
    if is_passed:
        return "passed"
    if item.verdict in ("error", "limit"):
        return "limit"
    return "unattempted" if item.verdict == "unattempted" and not item.score else "wrong"


@dataclass(frozen=True)
class Group:
    """Answers to one exercise that have something in common, by student."""

    exercise: str
    answers: dict[str, Item]
    among: int
    """How many answers to the exercise have a score."""

    @cached_property
    def sample(self) -> Item:
        """The shortest of the answers that got the commonest message."""
        messages = Counter(item.message for item in self.answers.values())
        return min(self.answers.values(), key=lambda item: (-messages[item.message], len(item.code)))


@dataclass(frozen=True)
class Question:
    """An exercise, a quiz or a test cell, with every answer to it that has a score."""

    name: str
    part: Part
    is_quiz: bool
    answers: dict[str, Item]

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        return {student: outcome(item) for student, item in self.answers.items()}

    @cached_property
    def counts(self) -> Counter[Outcome]:
        return Counter(self.outcomes.values())

    def groups(self, likeness: Callable[[Item], Hashable]) -> list[Group]:
        """Of the wrong answers to an exercise. One whose likeness is None is left out."""
        found: dict[Hashable, dict[str, Item]] = defaultdict(dict)
        for student, item in self.answers.items():
            is_wrong = self.outcomes[student] in ("wrong", "limit") and item.verdict in ("wrong", "error", "limit")
            if is_wrong and not self.is_quiz and (key := likeness(item)) is not None:
                found[key][student] = item
        return [Group(self.name, answers, len(self.answers)) for answers in found.values()]


def questions(week: WeekStandings) -> list[Question]:
    answers: dict[CellKey, dict[str, Item]] = defaultdict(dict)
    for each in week.students:
        for item in each.result.items if each.result else ():
            is_judged = item.verdict != "grader-error" or (item.notebook, item.id) in each.marks.scores
            if item.score is not None and is_judged:
                answers[item.notebook, item.id][each.person.id] = item
    uses = Counter(part.id for part in week.parts)
    return [
        Question(p.id if uses[p.id] == 1 else "/".join(p.key), p, is_quiz(week.assignment, p.id), answers[p.key])
        for p in week.parts
        if p.kind != "written" and answers[p.key]
    ]


def mistakes(asked: Iterable[Question]) -> list[Group]:
    return _grouped(asked, lambda item: item.mistake)


def unnamed(asked: Iterable[Question]) -> list[Group]:
    """By equal results, or where none are recorded, by the same message."""
    return _grouped(asked, lambda item: None if item.mistake else item.behaviour or (item.verdict, item.message))


def _grouped(asked: Iterable[Question], likeness: Callable[[Item], Hashable]) -> list[Group]:
    groups = (group for question in asked for group in question.groups(likeness))
    return sorted(groups, key=lambda group: -len(group.answers))


class Option(NamedTuple):
    letter: str
    text: str
    size: int
    is_key: bool = False


class Poll(NamedTuple):
    question: Question
    text: str
    options: list[Option]


def polls(assignment: Assignment, asked: Iterable[Question]) -> list[Poll]:
    quizzes = [question for question in asked if question.is_quiz]
    keys = {i.id: i.choice for quiz in quizzes for i in quiz.answers.values() if i.verdict == "passed" and i.choice}
    if len(keys) < len(quizzes):
        keys = _keys_in_graders(assignment) | keys
    return [_poll(quiz, _options(assignment, quiz.part), keys.get(quiz.part.id)) for quiz in quizzes]


def _keys_in_graders(assignment: Assignment) -> dict[str, str]:
    """It takes seconds, so it is only for a quiz that nobody got right. A broken grader does not stop a report."""
    from mlgrader.checks.graders import Graders

    with contextlib.suppress(UserError):
        return Graders(assignment).keys
    return {}


def _options(assignment: Assignment, part: Part) -> dict[str, str]:
    return options_in(question_above(assignment.cells, part.id).source)


def _poll(quiz: Question, texts: dict[str, str], key: str | None) -> Poll:
    items = quiz.answers.values()
    chosen = Counter(item.choice for item in items if item.verdict != "unattempted")
    options = [Option(x, texts.get(x, ""), chosen[x], x == key) for x in sorted({*texts, *chosen} - {""})]
    others = [
        Option("", "No option could be read", chosen[""]),
        Option("", "Not answered", len(items) - chosen.total()),
    ]
    return Poll(quiz, next(iter(items)).question, options + [other for other in others if other.size])
