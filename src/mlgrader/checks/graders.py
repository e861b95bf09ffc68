"""An assignment's graders, joined to its source notebook and its reference solutions."""

import contextlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mlgrader.checks.declarations import Exercise, Quiz
from mlgrader.checks.subjects import Reply, call_here, quietly
from mlgrader.checks.suite import Suite, where_raised
from mlgrader.course.lint import PANEL, proofread
from mlgrader.course.places import SourceFile
from mlgrader.course.program import Lesson, extract
from mlgrader.course.source import Source
from mlgrader.course.statements import Statement, defined_names
from mlgrader.errors import UserError
from mlgrader.sandbox.wire.messages import Answer


class Graders:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.file = SourceFile(source.course.root, source.notebook_files[0])
        proofread(source)
        (notebook,) = source.notebooks.values()
        self.cells = notebook.cells
        self.suite = Suite(source.course.graders(source.id))
        self.items = self._in_notebook_order([*self.suite.tests, *self.suite.quizzes])
        self.exercises = {name: item for name, item in self.items.items() if isinstance(item, Exercise)}
        self.quizzes = {name: item for name, item in self.items.items() if isinstance(item, Quiz)}
        refuse(list(self._in_exercises()))
        self._references = self._load_references()
        self.served: dict[tuple[str, bytes], Answer] = {}
        """What the references gave as helpers, by their name and arguments. Most students pass the same ones."""
        self._faults: dict[tuple[str, int], str | None] = {}

    def answer_place(self, name: str) -> str:
        return self.file.where(lambda cell: cell.kind == "code" and name in defined_names(cell.source))

    def reference(self, name: str, arguments: bytes) -> Reply:
        if name not in self._references:
            raise NameError(f"{name} is no exercise. The exercises are: {', '.join(self._references)}")
        return call_here(self._references[name], arguments)

    def fault(self, exercise: Exercise, seed: int) -> str | None:
        """Report a check that the reference itself fails. That is the grader's bug, and must not cost marks."""
        if (exercise.name, seed) not in self._faults:
            outcomes = (
                self.suite.run(test, self.reference, self.reference, seed) for test in self.suite.tests[exercise]
            )
            faults = (f"the reference fails its own check ({where_raised(each)})" for each in outcomes if each.error)
            self._faults[exercise.name, seed] = next(faults, None)
        return self._faults[exercise.name, seed]

    def run(self, steps: Iterable[Statement]) -> dict[str, Any]:
        """Run statements of the source notebook, in its folder as Jupyter would, and give the names they bind."""
        namespace: dict[str, Any] = {"__name__": "reference"}
        with quietly(), contextlib.chdir(self.source.folder):
            for step in steps:
                try:
                    exec(compile(step.source, f"<{self.source.id}>", "exec"), namespace)
                except (Exception, SystemExit) as error:
                    raise self._raised(step.source.splitlines()[0], error) from error
        return namespace

    def _raised(self, line: str, error: BaseException) -> UserError:
        where = self.file.where(lambda cell: line in cell.source)
        cure = "Mend it, or import what it needs in a read-only cell above"
        cure = "Put the file into data/, and read it with # EMBED" if isinstance(error, OSError) else cure
        return UserError(f"{where}: `{line}` raised {type(error).__name__}: {error}. {cure}.")

    def _in_notebook_order(self, declared: list[Exercise | Quiz]) -> dict[str, Exercise | Quiz]:
        by_name = {item.name: item for item in declared}
        checked = [cell.grade_id for cell in self.cells if cell.is_test]
        faults = [
            f"{self.suite.where(item)}: {item.name} is declared in {self.suite.where(by_name[item.name])} too. "
            "If one is a copy, change its name."
            for item in declared
            if item is not by_name[item.name]
        ]
        faults += [
            f"{self.suite.where(item)}: {self.file} has no check cell with the id {name}. Below the answer, add a "
            f'cell that holds `check("{name}")`, and make it “Autograder tests” with that id {PANEL}. '
            "If the name is misspelt, or the question is gone, mend or delete its grader."
            for name, item in by_name.items()
            if name not in checked
        ]
        faults += [
            f"{self.check_place(name)}: no grader has this name. In a file graders/{self.source.id}/test_*.py, "
            f'write `exercise = Exercise("{name}", ...)` and its checks, or `{name} = Quiz("{name}", ...)`. '
            "Otherwise mend the cell's id."
            for name in checked
            if name not in by_name
        ]
        refuse(faults)
        return {name: by_name[name] for name in checked}

    def check_place(self, name: str) -> str:
        return self.file.where(lambda cell: cell.grade_id == name)

    def _load_references(self) -> dict[str, Callable[..., Any]]:
        answers = [cell for cell in self.cells if not cell.is_manual]
        lesson = Lesson.of([cell for cell in answers if not cell.is_answer], self.exercises, self.quizzes)
        self.reference_steps = extract(answers, lesson).steps
        namespace = self.run(self.reference_steps)
        refuse(
            [
                f"{self.answer_place(name)}: {name} is no function once the notebook has run. Define it with `def`, "
                "and give nothing else its name."
                for name in self.exercises
                if not callable(namespace.get(name))
            ]
        )
        return {name: namespace[name] for name in self.exercises}

    def _in_exercises(self) -> Iterator[str]:
        names = list(self.exercises)
        answers = [cell for cell in self.cells if cell.is_answer and not cell.is_manual]
        for name, exercise in self.exercises.items():
            if not any(name in defined_names(cell.source) for cell in answers):
                yield (
                    f"{self.check_place(name)}: no answer cell defines {name}. Write `def {name}(...)` and its "
                    f"solution in a cell above, and make that an “Autograded answer” {PANEL}."
                )
            for helper in (helper for helper in exercise.helpers if helper not in names[: names.index(name)]):
                yield (
                    f"{self.suite.where(exercise, 'helpers=')}: the helper {helper} is not an earlier exercise. "
                    "List only exercises that stand above this one in the notebook."
                )
            for shortcut in exercise.shortcuts:
                try:
                    pkgutil.resolve_name(shortcut)
                except (ImportError, AttributeError, ValueError):
                    yield (
                        f"{self.suite.where(exercise, shortcut)}: the shortcut {shortcut} does not exist. "
                        "Write its full name, such as numpy.median."
                    )


def refuse(faults: list[str]) -> None:
    if faults:
        raise UserError("\n".join(faults))
