"""Grading a notebook of an assignment that has `graders/`."""

import ast
import re
from collections.abc import Collection
from typing import get_args

from mlgrader.checks.graders import Graders
from mlgrader.course.catalogue import read_catalogue
from mlgrader.course.notebook import Cell
from mlgrader.course.settings import Language
from mlgrader.language import _
from mlgrader.repair.master import Master
from mlgrader.repair.program import Lesson, extract
from mlgrader.repair.quiz import typed_answers
from mlgrader.repair.statements import statements
from mlgrader.results.records import Item, Result
from mlgrader.sandbox.session import SessionOpener
from mlgrader.scoring.exercises import Examiner
from mlgrader.scoring.quizzes import score_quiz


class GraderScorer:
    def __init__(self, graders: Graders, master: Master) -> None:
        self.graders = graders
        self.lesson = Lesson.of(master.cells, graders.exercises)
        self.watched = sorted({name for exercise in graders.exercises.values() for name in exercise.shortcuts})
        self._sections = _sections(master.cells)
        self._tasks = _tasks(master.cells)
        self._questions = self._in_every_language()

    def score(
        self,
        cells: list[Cell],
        open_session: SessionOpener,
        *,
        seed: int = 0,
        only: Collection[str] = (),
        whole: bool = False,
    ) -> Result:
        """`only` and `whole` are for the audit: judge just these items; run the lesson too."""
        names = [name for name in self.graders.items if name in only or not only]
        program = extract(cells, self.lesson, whole=whole)
        with open_session(program.protected, self.watched) as session:
            examiner = Examiner(self.graders, session, program, seed)
            items = examiner.examine(names, prove_curves=bool(only))
        typed = typed_answers(cell for cell in cells if cell.source not in self.lesson.prose)
        for name, quiz in self.graders.quizzes.items():
            items[name] = score_quiz(quiz, typed.get(name), self._questions[name])
        for name in names:
            items[name].optional = self.graders.items[name].optional
            items[name].task = self._tasks.get(name, "")
            items[name].next_step = self._next_step(items[name])
            if only:
                items[name].example = examiner.failed_example(name)
        return Result(items=[items[name] for name in names], concerns=examiner.concerns, timed_out=session.timed_out)

    def _next_step(self, item: Item) -> str:
        if item.verdict in ("passed", "grader-error"):
            return ""
        if item.id in self.graders.quizzes:
            step = _("Read “{section}” again, and look at what its cells print.")
        elif item.verdict == "unattempted":
            step = _("Start from “{section}”, and open the exercise's first hint.")
        elif item.example:
            step = _("Run this example in your notebook, and compare each step with “{section}”.")
        else:
            step = _("Read the exercise in “{section}” again, and try a small case of each kind that it names.")
        return step.format(section=self._sections[item.id])

    def _in_every_language(self) -> dict[str, list[str]]:
        assignment = self.graders.assignment
        catalogues = [read_catalogue(assignment.course, assignment.id, language) for language in get_args(Language)]
        english = {translated: text for catalogue in catalogues for text, translated in catalogue.items()}
        questions = {}
        for name, quiz in self.graders.quizzes.items():
            shown = self.graders.question(quiz).source
            original = english.get(shown, shown)
            questions[name] = [shown, *(catalogue.get(original, original) for catalogue in catalogues)]
        return questions


def _tasks(cells: list[Cell]) -> dict[str, str]:
    """The first paragraph of each function's docstring, as the release has it."""
    stubs = [each for cell in cells if cell.is_answer and cell.kind == "code" for each in statements(cell.source)]
    nodes = [node for stub in stubs if not stub.error for node in ast.parse(stub.source).body]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    return {each.name: " ".join((ast.get_docstring(each) or "").partition("\n\n")[0].split()) for each in functions}


def _sections(cells: list[Cell]) -> dict[str, str]:
    """The heading of the lesson's section for each cell id."""
    sections, current = {}, ""
    for cell in cells:
        if cell.kind == "markdown":
            prose = re.sub(r"```[\s\S]*?```", "", cell.source)
            current = [current, *re.findall(r"^#{1,3} +(.+)", prose, re.MULTILINE)][-1]
        sections[cell.grade_id] = current
    return sections
