"""Verdicts and scores. All the text in here may be shown to the student."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

Verdict = Literal["passed", "unattempted", "wrong", "error", "limit", "grader-error"]
CellKey = tuple[str, str]
"""A notebook's name and a cell's id."""


def gravest(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=get_args(Verdict).index, default="passed")


class Check(msgspec.Struct):
    title: str
    passed: bool


class Example(msgspec.Struct):
    """A visible example that the answer fails."""

    code: str
    expected: str
    got: str


class Plot(msgspec.Struct):
    """A visible curve that the answer misses."""

    x_name: str
    y_name: str
    x: list[float]
    expected: list[float]
    got: list[float | None]
    """None where the answer gave NaN or infinity."""


class Item(msgspec.Struct, kw_only=True):
    """An exercise, a quiz or a classic test cell."""

    id: str
    notebook: str = ""
    score: float | None
    max_score: float
    verdict: Verdict
    mistake: str | None = None
    message: str = ""
    next_step: str = ""
    optional: bool = False
    question: str = ""
    task: str = ""
    """What an exercise asks for, in the words of its docstring."""
    code: str = ""
    checks: list[Check] = []
    example: Example | None = None
    plots: list[Plot] = []
    choice: str = ""
    """The option that a quiz answer was read as."""
    behaviour: str = ""
    """For a wrong answer with no named mistake: a digest that is equal for answers with equal results."""
    solution: str = ""
    """Set for display only, once solutions are published."""
    withheld: bool = False
    """Set for display only, while the result must not be shown."""

    def as_json(self) -> dict[str, object]:
        """What `--json` tells of it."""
        names = ("id", "notebook", "score", "max_score", "verdict", "mistake", "message", "optional")
        return {name: getattr(self, name) for name in names}


class Written(msgspec.Struct, kw_only=True):
    """A cell that a person marks."""

    id: str
    notebook: str
    max_score: float
    text: str
    answered: bool
    is_code: bool = False
    solution: str = ""
    """Set for display only, once solutions are published."""

    @property
    def auto_score(self) -> float | None:
        """Only a blank needs no person."""
        return None if self.answered else 0.0


class Result(msgspec.Struct, kw_only=True):
    items: list[Item] = []
    written: list[Written] = []
    untouched: list[CellKey] = []
    """The answer cells that hold no answer."""
    notes: list[str] = []
    concerns: list[str] = []
    """Why a person must look. For the instructor alone."""
    timed_out: bool = False

    @property
    def needs_review(self) -> bool:
        return bool(self.concerns)

    @property
    def score(self) -> float | None:
        scores = [item.score for item in self.items if item.score is not None]
        return None if self.needs_review or len(scores) < len(self.items) else round(float(sum(scores)), 9)

    @property
    def max_score(self) -> float:
        return round(float(sum(item.max_score for item in self.items)), 9)

    def answers(self) -> dict[CellKey, str]:
        """What the student wrote for each graded cell."""
        return {(i.notebook, i.id): i.code for i in self.items} | {(w.notebook, w.id): w.text for w in self.written}

    def in_brief(self) -> "Result":
        """Without what only a feedback page shows, so that a large class's results fit into memory."""
        items = [replace(item, question="", task="", code="", checks=[], plots=[]) for item in self.items]
        return replace(self, items=items, written=[replace(cell, text="") for cell in self.written], untouched=[])

    def extend(self, other: "Result") -> None:
        self.items += other.items
        self.written += other.written
        self.untouched += other.untouched
        self.notes += other.notes
        self.concerns += other.concerns
        self.timed_out |= other.timed_out


@dataclass
class Marks:
    """What people have entered for one student."""

    scores: dict[CellKey, float] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)
    extra_credit: float = 0.0
    late_penalty: float = 0.0
    outdated: list[CellKey] = field(default_factory=list)
    """Manual marks whose answer has changed since."""
