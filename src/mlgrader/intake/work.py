"""What a student added to the release: enough to tell a blank copy, and two copies of the same work."""

from collections.abc import Iterable

import msgspec

from mlgrader.course.files import short_hash
from mlgrader.course.forms import field_in, typed_answers
from mlgrader.course.notebook import Cell, Notebook, squeezed
from mlgrader.course.statements import Statement, statements
from mlgrader.intake.handouts import Handout

_NAME_VARIABLES = {"student_name", "student_id", "NAME", "COLLABORATORS"}


class Work(msgspec.Struct, frozen=True):
    """What a student added to a notebook. `code` and `prose` are hashes of their own statements and text."""

    blank: bool
    code: str
    prose: str


def work_in(notebook: Notebook, handout: Handout) -> Work:
    given_prose, given_code = set(_prose(handout.given)), {each.source for each in _code(handout.given)}
    prose = _prose(notebook.cells)
    own_prose = [text for text in prose if text not in given_prose]
    own_code = [each for each in _code(notebook.cells) if each.source not in given_code]
    fields = {field for cell in handout.answers if (field := field_in(cell))}
    quizzes = sorted(typed_answers(notebook.cells, fields).items())
    code_hash, prose_hash = short_hash([each.source for each in own_code], quizzes), short_hash(own_prose)

    solutions = [
        [each for each in _code([cell]) if each.source not in given_code]
        for cell in handout.answers
        if cell.kind == "code" and not field_in(cell)
    ]
    names = {name for solution in solutions for each in solution for name in each.binds}
    nameless = any(solution and not any(each.binds for each in solution) for solution in solutions)
    if names and len(own_prose) > max(len(prose), len(handout.answers)) / 2:
        # In another language than the course's, all text differs, and so do the strings in the code.
        shapes = {each.fingerprint for each in _code(handout.given)}
        own_code, own_prose = [each for each in own_code if each.fingerprint not in shapes], []
    answered = any(nameless or each.error or names & (each.binds | each.touches) for each in own_code)
    return Work(not (answered or quizzes or own_prose), code_hash, prose_hash)


def _prose(cells: Iterable[Cell]) -> list[str]:
    return [text for cell in cells if cell.kind != "code" and (text := squeezed(cell.source))]


def _code(cells: Iterable[Cell]) -> list[Statement]:
    found = (each for cell in cells if cell.kind == "code" for each in statements(cell.source))
    return [each for each in found if not (each.is_stub or each.binds & _NAME_VARIABLES or _is_magic(each))]


def _is_magic(statement: Statement) -> bool:
    return statement.source.startswith(("get_ipython().system", "get_ipython().run_line_magic"))
