"""The value of a form field that a student worked out in code, read as the notebook's own check reads it."""

import re

from mlgrader.course.program import statements_in, with_prerequisites
from mlgrader.course.statements import Statement, is_timed
from mlgrader.questions.question import Work
from mlgrader.sandbox.wire.messages import Run


def computed_value(name: str, work: Work) -> str | None:
    """Run what the field depends on, and return its value as text. Return None if plain text says it all."""
    sources = [cell.source for cell in work.handed_in if cell.kind == "code" and not is_timed(cell.source)]
    lines = (line for source in sources if name in source for line in source.split("\n"))
    mentions = (line for line in lines if re.search(rf"""(?<!["'])\b{name}\b""", line.partition("#")[0]))
    if all(re.fullmatch(rf"""{name} *= *("[^"\\]*"|'[^'\\]*') *(#.*)?""", line) for line in mentions):
        return None
    found = [*work.lesson.setup, *(s for s in statements_in(sources) if not s.error and not _is_unanswered(s, name))]
    wanted = Statement(f"{{'text/plain': f'{{{name}!s}}'}}", reads=frozenset({name}))
    with work.open_session() as session:
        for step in with_prerequisites([wanted], found):
            session.run(Run(step.source, "<cell>"))
        ran = session.run(Run(f"import IPython.display\nIPython.display.display({wanted.source}, raw=True)", "<cell>"))
    return ran.outputs[-1].data.get("text/plain") if ran.outputs and not ran.failure else None


def _is_unanswered(statement: Statement, name: str) -> bool:
    return bool(re.match(rf"""{name} *= *["']\??["']""", statement.source))
