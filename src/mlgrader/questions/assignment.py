"""An assignment, made from its source and its graders alone."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, get_args

import msgspec

from mlgrader.course.digests import environment_digest
from mlgrader.course.notebook import Notebook
from mlgrader.course.program import Lesson
from mlgrader.course.solutions import with_solutions
from mlgrader.course.source import Source
from mlgrader.course.template import Template, templates_of
from mlgrader.course.unabridged import needs_nbgrader, unabridged
from mlgrader.questions.choice import Choice
from mlgrader.questions.exercise import Exercise
from mlgrader.questions.test_cell import TestCell
from mlgrader.questions.written import Written

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders

Kind = Exercise | Choice | Written | TestCell


class Outline(msgspec.Struct, frozen=True):
    """An assignment as plain data. The record keeps it, so that showing marks needs neither pytest nor nbgrader."""

    title: str
    questions: list[Kind]
    released: dict[str, Notebook]
    version: str = ""
    """The digest of all that it was made from."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()

    @property
    def check_points(self) -> dict[str, float]:
        return {question.id: question.points for question in self.questions if not question.is_manual}

    def solved(self, source: Source, name: str, release: Notebook) -> Notebook:
        """Fill in the release notebook of this name as a student with every answer right would."""
        notebook = with_solutions(source, name, release)
        for question in (question for question in self.questions if question.notebook == name):
            notebook = question.answered(notebook)
        return notebook


@dataclass(frozen=True)
class Assignment(Source):
    """It never changes and never writes. Each part is worked out when it is first needed, since some take seconds."""

    generated: dict[str, Notebook] | None = field(default=None, compare=False, repr=False)
    """What nbgrader's release step made of this very source, if that is at hand."""

    @cached_property
    def graders(self) -> "Graders | None":
        if not self.has_graders:
            return None
        from mlgrader.checks.graders import Graders

        return Graders(self)

    @cached_property
    def questions(self) -> list[Kind]:
        """The questions, in the order of the notebooks and their cells."""
        with self.speaking():
            found = {each.key: each for kind in get_args(Kind) for each in kind.find(self, self.graders)}
        cells = ((name, cell.grade_id) for name, notebook in self.notebooks.items() for cell in notebook.cells)
        return [found[key] for key in dict.fromkeys(cells) if key in found]

    @cached_property
    def released(self) -> dict[str, Notebook]:
        """The notebooks as students get them, but with their hidden parts."""
        if self.generated and needs_nbgrader(self):
            return self.generated
        points = {each.id: each.points for each in self.questions if not each.is_manual} if self.has_graders else {}
        with self.speaking():
            return unabridged(self, points)

    @cached_property
    def templates(self) -> dict[str, Template]:
        return templates_of(self, self.released)

    @cached_property
    def lesson(self) -> Lesson:
        """What the instructor wrote around the graders' questions. It is empty if there are no graders."""
        if not self.graders:
            return Lesson.of([], ())
        (notebook,) = self.released.values()
        return Lesson.of(notebook.cells, self.graders.exercises, self.graders.quizzes)

    @cached_property
    def version(self) -> str:
        return environment_digest(self)

    @cached_property
    def outline(self) -> Outline:
        released = self.released  # It refuses a source with slips, before the questions stumble over them.
        return Outline(self.title, self.questions, released, self.version)
