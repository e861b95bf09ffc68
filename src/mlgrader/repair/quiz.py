"""Reading a quiz answer from a cell's text, as people type it."""

import re
from collections.abc import Iterable, Sequence

from mlgrader.course.notebook import Cell
from mlgrader.selfcheck.options import is_blank

PREFIX = "q_"
ANSWER_LINE = re.compile(r"^[ \t]*(q_\w+)[ \t]*=(?!=)(.*)$", re.MULTILINE)
_OPTION_LINE = re.compile(r"^- \*\*([A-Z])\.\*\* +(.+(?:\n {2,}\S.*)*)", re.MULTILINE)
_COMMENTED_OUT = re.compile(r"""^("{3}|'{3})[\s\S]*?\1""", re.MULTILINE)
_QUOTED_OR_BARE = re.compile(r"""(?:"[^"]*"|'[^']*'|[^#])*""")


def typed_answers(cells: Iterable[Cell]) -> dict[str, str]:
    """What stands after each `q_name =`. The last answer counts; code beats Markdown; a "?" hides nothing."""
    answers = {}
    for cell in sorted(cells, key=lambda cell: cell.kind == "code"):
        if PREFIX in cell.source:
            for name, rest in ANSWER_LINE.findall(_COMMENTED_OUT.sub("", cell.source)):
                match = _QUOTED_OR_BARE.match(rest)
                typed = match[0].strip() if match else ""
                if not is_blank(typed):
                    answers[name] = typed
    return answers


def options_in(markdown: str) -> dict[str, str]:
    return {letter: " ".join(text.split()) for letter, text in _OPTION_LINE.findall(markdown)}


def question_above(cells: Sequence[Cell], quiz: str) -> Cell:
    """The Markdown cell above a quiz's answer."""
    place = next((n for n, cell in enumerate(cells) if cell.grade_id == quiz), 0)
    return next((cell for cell in reversed(cells[:place]) if cell.kind == "markdown"), Cell("markdown", ""))
