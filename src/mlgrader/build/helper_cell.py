"""The folded cell that gives a release notebook its self-checks."""

import ast
import inspect
import json
import textwrap
from functools import cache
from typing import Any

from mlgrader.checks.declarations import INPUT_CHANGED, SHORTCUT, Exercise, Quiz, mistake_message
from mlgrader.checks.graders import Graders
from mlgrader.checks.subjects import call_here, example_arguments, value_of
from mlgrader.course.english import marked_in_python
from mlgrader.language import _
from mlgrader.repair.quiz import options_in
from mlgrader.selfcheck import compare, conduct, examples, helper, options
from mlgrader.selfcheck.examples import EXAMPLE_COMPARISON, from_literal, literal
from mlgrader.wire.messages import Failure

_TEMPLATE = """\
#@title {title} {{ display-mode: "form" }}
def _selfcheck(items, catalogue):
    def _(text):
        return catalogue.get(text, text)

{code}

    helper = SelfCheck(items)
    return helper.check, helper.progress, helper.ready


check, progress, ready = _selfcheck({{
{items}
}}, {catalogue})"""


def helper_source(graders: Graders) -> str:
    items = {
        name: {"optional": item.optional}
        | (_quiz(graders, item) if isinstance(item, Quiz) else _exercise(graders, item))
        for name, item in graders.items.items()
    }
    catalogue = {text: _(text) for text in marked_in_python(_code()) if _(text) != text}
    return _TEMPLATE.format(
        title=_("Self-checks: run this cell once. You need not read it."),
        code=textwrap.indent(_code(), "    "),
        items="\n".join(f"    {name!r}: {item!r}," for name, item in items.items()),
        catalogue=json.dumps(catalogue, ensure_ascii=False, indent=4),
    )


@cache
def _code() -> str:
    """The modules of `selfcheck` end to end, less their docstrings and their imports of each other."""
    imports: set[str] = set()
    bodies = []
    for module in (compare, examples, conduct, options, helper):
        source = inspect.getsource(module)
        nodes = [node for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)]
        imports |= {ast.unparse(node) for node in nodes if "mlgrader" not in ast.unparse(node)}
        bodies.append("\n".join(source.splitlines()[nodes[-1].end_lineno :]).strip())
    return "\n\n".join(["\n".join(sorted(imports)), *bodies]).replace("\n\n\n", "\n\n")


def _quiz(graders: Graders, quiz: Quiz) -> dict[str, Any]:
    return {"options": {letter: [text] for letter, text in options_in(graders.question(quiz).source).items()}}


def _exercise(graders: Graders, exercise: Exercise) -> dict[str, Any]:
    cases = [_example(graders, exercise, code) for code in exercise.examples]
    named = [mistake for case in cases for mistake, _text in case["gives"] + case["raises"]]
    if exercise.shortcuts:
        named.append(SHORTCUT)
    if not exercise.in_place:
        named.append(INPUT_CHANGED)
    messages = {mistake: mistake_message(exercise, mistake) for mistake in named}
    return {"examples": cases, "shortcuts": list(exercise.shortcuts), "mistakes": messages}


def _example(graders: Graders, exercise: Exercise, code: str) -> dict[str, Any]:
    """What the reference gives on a visible example, and what each mistake gives or raises in its place."""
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
