"""How the class answered each question."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from mlgrader.course.notebook import CellKey
from mlgrader.pages.figures import scored
from mlgrader.questions.question import Question
from mlgrader.questions.results import Item
from mlgrader.records.answers import Answer
from mlgrader.records.overview import WeekStandings

Outcome = Literal["passed", "wrong", "limit", "unattempted"]
OUTCOMES: dict[Outcome, str] = {
    "passed": "passed",
    "wrong": "wrong",
    "limit": "error or limit",
    "unattempted": "not attempted",
}
_OUTCOME_OF: dict[str, Outcome] = {"passed": "passed", "error": "limit", "limit": "limit", "unattempted": "unattempted"}


@dataclass(frozen=True)
class Group:
    """Wrong answers that have something in common."""

    places: list[str]
    """The questions in which they are."""
    answers: dict[str, Item]
    """One for each student."""
    among: int
    """How many students have a score."""

    @cached_property
    def sample(self) -> Item:
        """The shortest of the answers that got the commonest message."""
        messages = Counter(item.message for item in self.answers.values())
        return min(self.answers.values(), key=lambda item: (-messages[item.message], len(item.answer or "")))


class Option(NamedTuple):
    letter: str
    text: str
    size: int
    is_key: bool = False


@dataclass(frozen=True)
class Asked:
    """An automatic question, with the answer of every student who has a score."""

    name: str
    question: Question
    is_void: bool
    answers: dict[str, Answer]

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        return {student: _OUTCOME_OF.get(answer.verdict, "wrong") for student, answer in self.answers.items()}

    @cached_property
    def counts(self) -> Counter[Outcome]:
        return Counter(self.outcomes.values())

    @property
    def poll(self) -> list[Option]:
        """How many chose each option."""
        items = [each.item for each in self.answers.values() if each.item and each.item.verdict != "unattempted"]
        chosen, texts = Counter(item.choice for item in items), self.question.options
        letters = sorted({*texts, *chosen} - {""})
        others = [
            Option("", "No option could be read", chosen[""]),
            Option("", "Not answered", len(self.answers) - len(items)),
        ]
        options = [Option(x, texts.get(x, ""), chosen[x], x == self.question.right_option) for x in letters]
        return options + [other for other in others if other.size]


def questions(week: WeekStandings, suffix: str = "") -> list[Asked]:
    answers: dict[CellKey, dict[str, Answer]] = defaultdict(dict)
    for standing in scored(week):
        for answer in (answer for answer in standing.answers if answer.score is not None):
            answers[answer.question.key][standing.person.id] = answer
    listed = week.rules.outline.questions
    uses = Counter(each.id for each in listed)
    return [
        Asked((q.id if uses[q.id] == 1 else "/".join(q.key)) + suffix, q, q.key in week.rules.void, answers[q.key])
        for q in listed
        if not q.is_manual and answers[q.key]
    ]


def mistakes(asked: Iterable[Asked]) -> list[Group]:
    """Group wrong answers by their mistake's id, in whichever questions it was made."""
    return _grouped(asked, lambda name, item: item.mistake)


def unnamed(asked: Iterable[Asked]) -> list[Group]:
    """Group each question's other wrong answers by equal results, or where none are recorded, by their message."""
    return _grouped(asked, lambda name, i: None if i.mistake else (name, i.behaviour or (i.verdict, i.message)))


def _grouped(asked: Iterable[Asked], likeness: Callable[[str, Item], Hashable]) -> list[Group]:
    """Rank the groups by their number of students. An answer whose likeness is None is left out."""
    found: dict[Hashable, list[tuple[str, str, Item]]] = defaultdict(list)
    everyone: set[str] = set()
    for each in (each for each in asked if not each.question.options):
        everyone.update(each.answers)
        for student, answer in each.answers.items():
            item = answer.item
            is_wrong = answer.verdict != "passed" and item and item.verdict in ("wrong", "error", "limit")
            if item and is_wrong and (key := likeness(each.name, item)) is not None:
                found[key].append((each.name, student, item))
    groups = [
        Group(list(dict.fromkeys(name for name, _s, _i in made)), {s: item for _n, s, item in made}, len(everyone))
        for made in found.values()
    ]
    return sorted(groups, key=lambda group: -len(group.answers))
