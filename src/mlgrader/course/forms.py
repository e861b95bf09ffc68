"""Colab's form fields, `name = "?"  #@param [...]`, and reading them from a cell's text as people type them."""

import re
from collections.abc import Collection, Iterable

from mlgrader.course.notebook import Cell
from mlgrader.selfcheck.options import is_blank

ASSIGNMENT_LINE = re.compile(r"^[ \t]*(\w+)[ \t]*=(?!=)(.*)$", re.MULTILINE)
_DEFINITION = re.compile(r"^(def|class) ", re.MULTILINE)
_COMMENTED_OUT = re.compile(r"""^("{3}|'{3})[\s\S]*?\1""", re.MULTILINE)
_QUOTED_OR_BARE = re.compile(r"""(?:"[^"]*"|'[^']*'|[^#])*""")


def field_in(cell: Cell) -> str | None:
    """Return the name of the form field that is an autograded cell's answer, if one is."""
    if not cell.is_answer or cell.is_manual or _DEFINITION.search(cell.source):
        return None
    return next((name for name, rest in ASSIGNMENT_LINE.findall(cell.source) if "#@param" in rest), None)


def typed_answers(cells: Iterable[Cell], fields: Collection[str]) -> dict[str, str]:
    """Return what stands after each `field =`. The last answer counts; code beats Markdown; a "?" hides nothing."""
    answers = {}
    for cell in sorted(cells, key=lambda cell: cell.kind == "code"):
        if any(field in cell.source for field in fields):
            for name, rest in ASSIGNMENT_LINE.findall(_COMMENTED_OUT.sub("", cell.source)):
                match = _QUOTED_OR_BARE.match(rest)
                typed = match[0].strip() if match else ""
                if name in fields and not is_blank(typed):
                    answers[name] = typed
    return answers
