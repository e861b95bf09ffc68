"""Translations of a course's text, from gettext catalogues."""

import glob
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from mlgrader.course.notebook import Cell
from mlgrader.course.package import PACKAGE
from mlgrader.course.settings import Course
from mlgrader.errors import UserError

if TYPE_CHECKING:
    from babel.messages.catalog import Catalog

ENGINE_LOCALE = PACKAGE / "locale"
_WORD = re.compile(r"[^\W\d_]{2}")
_TEXT_IN_CODE = re.compile(
    r'''
    ^[ ]+"""(?P<docstring>[\s\S]+?)"""
    | \bprint\(\s*f?"(?P<printed>(?:\\.|[^"\\\n])+)"
    | """[\s\S]*?""" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \#[ ](?!EMBED|BEGIN[ ]|END[ ])(?P<comment>.+)
    ''',
    re.MULTILINE | re.VERBOSE,
)


def catalogue_files(course: Course, assignment: str, language: str) -> list[Path]:
    paths = [ENGINE_LOCALE / f"{language}.po", course.root / "locale" / language / f"{assignment}.po"]
    return [path for path in paths if path.is_file()]


def course_catalogues(course: Course, assignment: str) -> dict[str, Path]:
    """Return an assignment's own catalogues, in every language, by their paths in the course."""
    paths = sorted(course.root.glob(f"locale/*/{glob.escape(assignment)}.po"))
    return {path.relative_to(course.root).as_posix(): path for path in paths}


def read_catalogue(course: Course, assignment: str, language: str) -> dict[str, str]:
    """Read the engine's and the assignment's translations. One marked fuzzy is out of date, and is left out."""
    messages = (message for path in catalogue_files(course, assignment, language) for message in read_messages(path))
    return {str(each.id): str(each.string) for each in messages if each.id and each.string and not each.fuzzy}


def read_messages(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.StringIO(path.read_text(encoding="utf-8-sig")), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise UserError(f"{path} is not a valid catalogue in UTF-8: {error}") from error


def translate_cell(cell: Cell, translate: Callable[[str], str]) -> Cell:
    """Translate a Markdown cell whole; of code, the comments, docstrings and the first string of each `print`."""
    if cell.kind != "code":
        return cell.with_source(translate(cell.source)) if cell.source.strip() else cell

    def replace(match: re.Match[str]) -> str:
        if not match.lastgroup or not _WORD.search(re.sub(r"\{.*?\}", "", match[match.lastgroup])):
            return match[0]
        start, end = (position - match.start() for position in match.span(match.lastgroup))
        return match[0][:start] + translate(match[match.lastgroup]) + match[0][end:]

    return cell.with_source(_TEXT_IN_CODE.sub(replace, cell.source))
