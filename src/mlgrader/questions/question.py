"""The protocol that every kind of question follows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec

from mlgrader.course.notebook import Cell, CellKey, Notebook
from mlgrader.course.program import Lesson
from mlgrader.course.source import Source
from mlgrader.course.template import Template
from mlgrader.questions.results import Item, Verdict
from mlgrader.sandbox.session import SessionOpener
from mlgrader.sandbox.wire.messages import Ran

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders


@dataclass(frozen=True)
class Audit:
    """How the audit has a notebook graded."""

    seed: int = 0
    only: tuple[str, ...] = ()
    """If any are named, just these questions are judged, and their examples and curves are proved too."""
    whole: bool = False
    """Whether the lesson's cells run too."""


@dataclass(frozen=True)
class Work:
    """One notebook of one student, with all that its questions need to grade it."""

    source: Source
    name: str
    template: Template
    graders: "Graders | None"
    lesson: Lesson
    handed_in: list[Cell]
    metadata: Mapping[str, Any]
    """That of the notebook as it was handed in."""
    aligned: list[Cell]
    """The cells in the assignment's order, with the instructor's own restored."""
    untouched: set[str]
    """The ids of the answer cells that hold no answer."""
    in_doubt: frozenset[str]
    """Names for which neither labels nor order tell which definition is meant for which test."""
    runs: Mapping[int, Ran]
    """How each aligned cell ran, by its place. It is empty if the assignment has graders."""
    solved: Mapping[CellKey, Ran]
    """How the labelled cells ran with the source's own solutions."""
    open_session: SessionOpener
    audit: Audit


class Question(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """Something that earns points. It is plain data in the course's language, so the record can keep it."""

    is_manual: ClassVar[bool] = False
    """Whether a person marks it."""
    is_guessable: ClassVar[bool] = False
    """Whether its result would give the right answer away, and so is withheld until the due date."""

    notebook: str
    id: str
    points: float
    optional: bool = False
    answer_cells: tuple[str, ...] = ()
    """The ids of the cells that hold the answer. A marker's comments on those belong to this question."""
    prompt: str = ""
    """Markdown that is shown with every answer."""
    task: str = ""
    """A sentence that is shown with an answer that is not yet right."""
    section: str = ""
    """The heading of the part of the lesson that teaches it."""
    options: dict[str, str] = {}
    """The options to choose from, by letter, if it offers any."""
    right_option: str = ""
    solution: str = ""
    is_code: bool = True
    """Whether answers and the solution are Python. Otherwise they are Markdown."""

    @classmethod
    def find(cls, source: Source, graders: "Graders | None") -> Iterator[Self]:
        """Find the questions of this kind that an assignment declares."""
        raise NotImplementedError

    @classmethod
    def grade(cls, questions: Sequence[Self], work: Work) -> list[Item]:
        """Grade a notebook's questions of this kind. They come together, so that they can share a process."""
        raise NotImplementedError

    @property
    def key(self) -> CellKey:
        return self.notebook, self.id

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def item(self, verdict: Verdict, score: float | None = 0.0, answer: str | None = None, message: str = "") -> Item:
        return Item(
            notebook=self.notebook,
            id=self.id,
            score=score,
            max_score=self.points,
            verdict=verdict,
            is_manual=self.is_manual,
            answer=answer,
            message=message,
        )

    def graded_by_nbgrader(self, score: float | None, cells: Mapping[str, Cell]) -> Item:
        """Make an item of a score that nbgrader's own engine gave. `cells` are its graded notebook's, by id."""
        if score is None:
            return msgspec.structs.replace(self.item("grader-error", None), concern="it has no score. Grade it again")
        return self.item("passed" if score >= self.points else "wrong", score)

    def is_done(self, verdict: Verdict) -> bool:
        """Whether an answer with this verdict counts as done on a study group's board."""
        return verdict == "passed"

    def selfcheck(self, graders: "Graders") -> dict[str, Any] | None:
        """Give what the release's own `check` needs to know, or None if it checks nothing."""
        return None

    def answered(self, notebook: Notebook, option: str = "") -> Notebook:
        """Enter what the source's solutions leave out: the right option, or the one given."""
        return notebook

    def is_given_away(self, release: Sequence[Cell]) -> bool:
        """Whether a release holds a secret of this question that is in no cell of the source."""
        return False

    def explanation(self, verdict: Verdict, *, asked: bool) -> str:
        """Give what a lone learner is shown of the solution."""
        return self.solution if asked else ""


def section_of(cells: Sequence[Cell], id: str) -> str:
    """Return the last heading, of level 1 to 3, above the cell with this id."""
    place = next(place for place, cell in enumerate(cells) if cell.grade_id == id)
    prose = (re.sub(r"```[\s\S]*?```", "", cell.source) for cell in cells[:place] if cell.kind == "markdown")
    return str(["", *re.findall(r"^#{1,3} +(.+)", "\n".join(prose), re.MULTILINE)][-1])
