"""The folded cell that gives a release notebook its self-checks."""

import ast
import inspect
import json
import textwrap
from functools import cache

from mlgrader.authoring.english import marked_in_python
from mlgrader.language import _
from mlgrader.questions.assignment import Assignment
from mlgrader.selfcheck import compare, examples, helper, options, side_effects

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


def helper_source(assignment: Assignment) -> str:
    assert assignment.graders
    checked = ((question, question.selfcheck(assignment.graders)) for question in assignment.questions)
    items = {question.id: {"optional": question.optional} | data for question, data in checked if data is not None}
    catalogue = {text: _(text) for text in marked_in_python(_code()) if _(text) != text}
    return _TEMPLATE.format(
        title=_("Self-checks: run this cell once. You need not read it."),
        code=textwrap.indent(_code(), "    "),
        items="\n".join(f"    {name!r}: {item!r}," for name, item in items.items()),
        catalogue=json.dumps(catalogue, ensure_ascii=False, indent=4),
    )


@cache
def _code() -> str:
    """Join the modules of `selfcheck`, less their docstrings and their imports of each other."""
    imports: set[str] = set()
    bodies = []
    for module in (compare, examples, side_effects, options, helper):
        source = inspect.getsource(module)
        nodes = [node for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)]
        imports |= {ast.unparse(node) for node in nodes if "mlgrader" not in ast.unparse(node)}
        bodies.append("\n".join(source.splitlines()[nodes[-1].end_lineno :]).strip())
    return "\n\n".join(["\n".join(sorted(imports)), *bodies]).replace("\n\n\n", "\n\n")
