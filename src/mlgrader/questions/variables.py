"""What a form field holds, as the notebook's own check reads it: at its last check, and at the end."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mlgrader.course.as_written import AsWritten, check_places
from mlgrader.course.forms import typed_answers
from mlgrader.course.notebook import Cell
from mlgrader.questions.question import Work
from mlgrader.sandbox.session import Session
from mlgrader.sandbox.wire.messages import Run
from mlgrader.selfcheck.options import is_blank

_PLAIN_LINE = re.compile(r"""\s*(?:#.*)?|(?:\w+ *= *(?:"[^"\\]*"|'[^'\\]*')|check\("\w+"\)) *(?:#.*)?""")


class Reading(NamedTuple):
    """Each is None where the field is blank."""

    at_its_check: str | None
    at_the_end: str | None


def readings(names: Collection[str], work: Work) -> dict[str, Reading]:
    """Read the fields as text. Run the notebook for any that stands among other code, unless that leaves it blank."""
    own = [cell for cell in work.handed_in if cell.source not in work.lesson.prose]
    cells = {name: [cell for cell in own if name in cell.source] for name in names}
    found = {name: _as_typed(name, cells[name]) for name in names}
    if in_code := [name for name in names if not all(_is_plain(cell, name) for cell in cells[name])]:
        found |= {name: reading for name, reading in _as_run(in_code, work).items() if any(reading)}
    return found


def _as_typed(name: str, cells: Sequence[Cell]) -> Reading:
    code = [cell for cell in cells if cell.kind == "code"]
    checked = code[: max(check_places(code, name), default=0)]
    return Reading(typed_answers(checked, [name]).get(name), typed_answers(cells, [name]).get(name))


def _is_plain(cell: Cell, name: str) -> bool:
    is_used = cell.kind == "code" and re.search(rf"""(?<!["'])\b{name}\b""", cell.source)
    return not is_used or all(map(_PLAIN_LINE.fullmatch, cell.source.split("\n")))


def _as_run(names: Sequence[str], work: Work) -> dict[str, Reading]:
    notebook = AsWritten(work.handed_in, work.lesson)
    checks = {name: max(check_places(notebook.cells, name), default=0) for name in names}
    ends = sorted({*checks.values(), notebook.end} - {0})
    held: dict[tuple[str, int], str | None] = {}
    with work.open_session() as session:
        for end, stage in zip(ends, notebook.stages(ends)):
            for step in stage.steps:
                session.run(Run(step.source, "<cell>"))
            held |= {(name, end): _value(name, session) for name in names if end in (checks[name], notebook.end)}
    return {name: Reading(held.get((name, checks[name])), held[name, notebook.end]) for name in names}


def _value(name: str, session: Session) -> str | None:
    ran = session.run(
        Run(f"__import__('IPython').display.display({{'text/plain': f'{{{name}!s}}'}}, raw=True)", "<cell>")
    )
    text = ran.outputs[-1].data.get("text/plain", "") if ran.outputs and not ran.failure else ""
    return None if is_blank(text) else f'"{text}"'
