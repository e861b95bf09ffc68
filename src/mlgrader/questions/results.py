"""What grading finds for one attempt. All the text in here but the concerns may be shown to the student."""

from collections.abc import Iterable
from typing import Literal, get_args

import msgspec

from mlgrader.course.notebook import CellKey

Verdict = Literal["passed", "unattempted", "unmarked", "wrong", "error", "limit", "grader-error"]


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


class Item(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The grader's finding on one question. The score is None where a person has to give it."""

    notebook: str
    id: str
    score: float | None
    max_score: float
    verdict: Verdict
    is_manual: bool = False
    answer: str | None = None
    """What the student wrote for it, or None if that is not known to be in any one place."""
    mistake: str | None = None
    message: str = ""
    next_step: str = ""
    checks: list[Check] = []
    example: Example | None = None
    plots: list[Plot] = []
    choice: str = ""
    """The option that the answer was read as."""
    behaviour: str = ""
    """For a wrong answer with no named mistake: a digest that is equal for answers with equal results."""
    concern: str = ""
    """Why the grader could give no score."""

    @property
    def loses_marks(self) -> bool:
        return self.score is not None and self.score < self.max_score

    def beats(self, other: "Item") -> bool:
        """Whether this is the better of two opinions. Only full marks settle what the other leaves to a person."""
        return self.verdict == "passed" if other.score is None else (self.score or 0) > other.score

    @property
    def key(self) -> CellKey:
        return self.notebook, self.id


class Result(msgspec.Struct, kw_only=True, omit_defaults=True):
    items: list[Item] = []
    untouched: list[CellKey] = []
    """The answer cells that hold no answer."""
    notes: list[str] = []
    concerns: list[str] = []
    """Why whole notebooks could not be graded. Their questions have no items."""
    timed_out: bool = False
    """Whether the code met a limit or crashed. Such a result is never used again."""

    @property
    def causes(self) -> list[str]:
        """All that a person must look at."""
        return self.concerns + [f"{item.id}: {item.concern}" for item in self.items if item.concern]

    def extend(self, other: "Result") -> None:
        self.items += other.items
        self.untouched += other.untouched
        self.notes += other.notes
        self.concerns += other.concerns
        self.timed_out |= other.timed_out
