"""Trying the graders on the reference solutions, before any student meets them."""

import ast
from collections.abc import Collection, Iterator

from mlgrader.checks.declarations import Exercise
from mlgrader.checks.graders import Graders, refuse
from mlgrader.checks.subjects import CallFailedError, call_here, example_arguments, value_of
from mlgrader.course.forms import field_in, typed_answers
from mlgrader.course.lint import PANEL
from mlgrader.course.places import SourceFile
from mlgrader.course.program import Lesson
from mlgrader.course.source import HELPER_ID, HELPER_LINE
from mlgrader.course.statements import defined_names
from mlgrader.errors import UserError
from mlgrader.sandbox.wire.messages import Failure
from mlgrader.selfcheck.examples import EXAMPLE_COMPARISON, from_literal, literal


def require_releasable(graders: Graders) -> None:
    if not any(cell.grade_id == HELPER_ID for cell in graders.cells):
        raise UserError(
            f"{graders.file}: no cell has the id {HELPER_ID}. Near the top, add a cell that holds "
            f"`{HELPER_LINE}`, and make it “Read-only” with that id {PANEL}."
        )
    _require_empty_fields(graders.file, graders.quizzes)
    _require_examples(graders)


def _require_empty_fields(file: SourceFile, fields: Collection[str]) -> None:
    for cell in filter(field_in, file.cells):
        for name in typed_answers([cell], fields):
            raise UserError(
                f'{file.at(cell)}: students would get this answer. Write `{name} = "?"` here, and the key in '
                "its Quiz, in graders/."
            )


def _require_examples(graders: Graders) -> None:
    """Refuse examples that are missing or do not work. The release cannot be made without their values."""
    faults = []
    for exercise in graders.exercises.values():
        if not exercise.examples:
            faults.append(
                f"{graders.suite.where(exercise)}: {exercise.name} has no example, so its check cell would pass any "
                f'answer. Give its Exercise examples=["{exercise.name}(...)"].'
            )
        for code in exercise.examples:
            if fault := _fault_of(graders, exercise, code):
                faults.append(f"{graders.suite.where(exercise, code)}: the example `{code.strip()}` {fault}.")
    refuse(faults)


def faults_of(graders: Graders) -> Iterator[str]:
    """Yield what would go wrong for students, though the release could be made."""
    setup = Lesson.of(graders.cells, graders.exercises).setup
    try:
        graders.run(step for step in setup if "get_ipython" not in step.reads)
    except UserError as error:
        yield str(error)
    for exercise in graders.exercises.values():
        yield from _borrowed_names(graders, exercise)
        if fault := graders.fault(exercise, seed=0):
            yield (
                f"{graders.suite.where(exercise)}: {fault}. Mend the check, or the solution in "
                f"{graders.answer_place(exercise.name)}. Until then, every answer to {exercise.name} goes to review."
            )


def _borrowed_names(graders: Graders, exercise: Exercise) -> Iterator[str]:
    """Report mistakes that use the notebook's names: they work when the audit pastes them in, but match no student."""
    defined = {name for cell in graders.cells if cell.kind == "code" for name in defined_names(cell.source)}
    for mistake, function in exercise.mistakes:
        reply = call_here(function, example_arguments(exercise.name, exercise.examples[0]))
        lacks = reply.message.split("'")[1:2] if isinstance(reply, Failure) and reply.type_name == "NameError" else []
        for name in defined.intersection(lacks):
            yield (
                f"{graders.suite.where(exercise, f'def {function.__name__}(')}: the mistake {mistake} uses {name}, "
                f"which only the notebook has. Define or import {name} in the grader file too."
            )


def _fault_of(graders: Graders, exercise: Exercise, code: str) -> str | None:
    name = exercise.name
    try:
        tree = ast.parse(code)
    except SyntaxError as error:
        return f"is not Python ({error.msg}). Write a call, such as `{name}(...)`"
    if not tree.body or not isinstance(tree.body[-1], ast.Expr):
        return f"does not end in an expression. End it with the call alone, `{name}(...)`: its value is what is shown"
    if not any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree)):
        return f"does not use {name}. Write a call, such as `{name}(...)`"
    try:
        value = value_of(graders.reference(name, example_arguments(name, code)))
        if value is None:
            return f"gives None. Take out any `print`, or add a `return` to {graders.answer_place(name)}"
        if not EXAMPLE_COMPARISON.difference(value, from_literal(literal(value))):
            return None
    except CallFailedError as error:
        scope = f" An example sees only np, pd and {name}." if error.failure.type_name == "NameError" else ""
        return f"fails ({error}).{scope} Mend the example, or the solution in {graders.answer_place(name)}"
    except SyntaxError:
        pass
    return "gives NaN, or something that is not data. Show numbers, text, or lists, arrays or tables of them"
