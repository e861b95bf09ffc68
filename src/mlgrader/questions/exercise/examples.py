"""An exercise's visible examples, as data for the self-checks in the release."""

from typing import Any

from mlgrader.checks.declarations import INPUT_CHANGED, SHORTCUT, Exercise, mistake_message
from mlgrader.checks.graders import Graders
from mlgrader.checks.subjects import call_here, example_arguments, value_of
from mlgrader.sandbox.wire.messages import Failure
from mlgrader.selfcheck.examples import EXAMPLE_COMPARISON, from_literal, literal


def visible_examples(graders: Graders, exercise: Exercise) -> dict[str, Any]:
    cases = [_example(graders, exercise, code) for code in exercise.examples]
    named = [mistake for case in cases for mistake, _text in case["gives"] + case["raises"]]
    if exercise.shortcuts:
        named.append(SHORTCUT)
    if not exercise.in_place:
        named.append(INPUT_CHANGED)
    messages = {mistake: mistake_message(exercise, mistake) for mistake in named}
    return {"examples": cases, "shortcuts": list(exercise.shortcuts), "mistakes": messages}


def _example(graders: Graders, exercise: Exercise, code: str) -> dict[str, Any]:
    """Record what the reference gives on a visible example, and what each mistake gives or raises."""
    arguments = example_arguments(exercise.name, code)
    expected = value_of(graders.reference(exercise.name, arguments))
    case: dict[str, Any] = {"code": code, "expected": literal(expected), "gives": [], "raises": []}
    for mistake, function in exercise.mistakes:
        reply = call_here(function, arguments)
        if isinstance(reply, Failure):
            case["raises"].append((mistake, reply.message))
        elif EXAMPLE_COMPARISON.difference(value := value_of(reply), expected) and _is_literal(literal(value)):
            case["gives"].append((mistake, literal(value)))
    return case


def _is_literal(text: str) -> bool:
    try:
        from_literal(text)
    except SyntaxError:
        return False
    return True
