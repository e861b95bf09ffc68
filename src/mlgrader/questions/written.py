"""A written answer or a task, which a person marks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from mlgrader.course.notebook import Cell
from mlgrader.course.solutions import solution_of
from mlgrader.course.source import Source
from mlgrader.course.template import hidden_regions
from mlgrader.questions.question import Question, Work
from mlgrader.questions.results import Item

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders


class Written(Question, frozen=True, tag="written"):
    is_manual: ClassVar[bool] = True

    @classmethod
    def find(cls, source: Source, graders: "Graders | None") -> Iterator[Self]:
        hidden = hidden_regions(source.course)
        for name, notebook in source.notebooks.items():
            for cell in (cell for cell in notebook.cells if cell.is_manual):
                yield cls(
                    notebook=name,
                    id=cell.grade_id,
                    points=cell.points,
                    answer_cells=(cell.grade_id,),
                    solution=hidden.sub("", solution_of(source, cell)) if cell.is_answer else "",
                    is_code=cell.kind == "code",
                )

    @classmethod
    def grade(cls, questions: Sequence[Self], work: Work) -> list[Item]:
        cells = {cell.grade_id: cell for cell in work.aligned}
        return [each._read(cells[each.id], is_blank=each.id in work.untouched) for each in questions]

    def graded_by_nbgrader(self, score: float | None, cells: Mapping[str, Cell]) -> Item:
        return self._read(cells.get(self.id), is_blank=score is not None)

    def _read(self, cell: Cell | None, *, is_blank: bool) -> Item:
        """Give a blank its 0, and leave all else to a person. The work for a task may be in any cell."""
        if is_blank:
            return self.item("unattempted", answer="")
        return self.item("unmarked", None, answer=cell.source if cell and cell.is_answer else None)
