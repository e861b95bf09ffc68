"""A function that hidden pytest checks compare with the reference, declared by an `Exercise` in the graders.

The other modules here import pytest and NumPy, which takes seconds, so they are imported only to grade or to build.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

from mlgrader.course.solutions import solution_of
from mlgrader.course.source import Source
from mlgrader.course.statements import defined_names, statements
from mlgrader.course.stubs import without_solution
from mlgrader.language import _
from mlgrader.questions.question import Question, Work, section_of
from mlgrader.questions.results import Item

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders


class Exercise(Question, frozen=True, tag="exercise"):
    @classmethod
    def find(cls, source: Source, graders: "Graders | None") -> Iterator[Self]:
        if not graders:
            return
        answers = [cell for cell in graders.cells if cell.is_answer and cell.kind == "code"]
        for name, declared in graders.exercises.items():
            cells = [cell for cell in answers if name in defined_names(cell.source)]
            yield cls(
                notebook=graders.file.path.stem,
                id=name,
                points=sum(test.points for test in graders.suite.tests[declared]),
                optional=declared.optional,
                answer_cells=tuple(cell.grade_id for cell in cells),
                task=_summary(without_solution(source.course, cells[-1]), name),
                section=section_of(graders.cells, name),
                solution="\n\n".join(solution_of(source, cell) for cell in cells),
            )

    @classmethod
    def grade(cls, questions: Sequence[Self], work: Work) -> list[Item]:
        from mlgrader.questions.exercise.opinions import best_items

        items = best_items(questions, work)
        for question, item in zip(questions, items):
            item.next_step = _next_step(item).format(section=question.section)
        return items

    def selfcheck(self, graders: "Graders") -> dict[str, Any]:
        from mlgrader.questions.exercise.examples import visible_examples

        return visible_examples(graders, graders.exercises[self.id])


def _summary(code: str, name: str) -> str:
    """Return the first paragraph of a function's docstring."""
    nodes = [node for each in statements(code) if not each.error for node in ast.parse(each.source).body]
    texts = [ast.get_docstring(node) for node in nodes if isinstance(node, ast.FunctionDef) and node.name == name]
    return " ".join((["", *texts][-1] or "").partition("\n\n")[0].split())


def _next_step(item: Item) -> str:
    if item.verdict in ("passed", "grader-error"):
        return ""
    if item.verdict == "unattempted":
        return _("Start from “{section}”, and open the exercise's first hint.")
    if item.example:
        return _("Run this example in your notebook, and compare each step with “{section}”.")
    return _("Read the exercise in “{section}” again, and try a small case of each kind that it names.")
