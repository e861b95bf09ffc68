"""`mlgrader translate`: bring catalogues into step with the English, and say what is still to translate."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from mlgrader.authoring import english
from mlgrader.checks.graders import Graders
from mlgrader.course.catalogue import ENGINE_LOCALE, read_messages
from mlgrader.course.files import write_file
from mlgrader.course.notebook import read_notebook
from mlgrader.course.package import package_files
from mlgrader.course.settings import Course
from mlgrader.course.source import Source

_HEADER = 'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'
_FIELD = re.compile(r"\{[^{}]*\}")


def translate_engine(language: str) -> tuple[Path, list[str]]:
    path = ENGINE_LOCALE / f"{language}.po"
    return path, _update(path, _engine_text(), language)


def translate_weeks(course: Course, weeks: Sequence[str], language: str) -> Iterator[tuple[Path, list[str]]]:
    for week in course.find_all(weeks):
        if (source := Source(course, week)).has_graders:
            path = course.root / "locale" / language / f"{week}.po"
            yield path, _update(path, _assignment_text(source), language)


def _engine_text() -> list[str]:
    files = sorted(package_files().values())
    modules, templates = (
        [path.read_text(encoding="utf-8") for path in files if path.suffix == s] for s in (".py", ".html")
    )
    texts = [text for module in modules for text in english.marked_in_python(module)]
    texts += [text for template in templates for text in english.marked_in_template(template)]
    return texts


def _assignment_text(source: Source) -> list[str]:
    """List all that a student reads of one assignment: the notebook, and what its graders say."""
    graders = Graders(source)
    (path,) = source.notebook_files
    texts = english.text_in_cells(read_notebook(path).cells)
    for exercise in graders.exercises.values():
        texts += [*(test.title for test in graders.suite.tests[exercise]), *exercise.messages.values()]
    texts += [why for quiz in graders.quizzes.values() for why in quiz.why.values()]
    for grader in sorted(source.course.graders(source.id).glob("*.py")):
        texts += english.sentences_in_grader(grader.read_text(encoding="utf-8"))
    return texts


def _update(path: Path, texts: Iterable[str], language: str) -> list[str]:
    """Rewrite a catalogue if the English has changed. Return the texts whose translation is missing or stale."""
    template = Catalog()
    for text in texts:
        template.add(text)
    catalogue = read_messages(path) if path.exists() else Catalog(language, fuzzy=False)
    if [message.id for message in catalogue] != [message.id for message in template]:
        catalogue.update(template, update_creation_date=False)
        for message in catalogue:
            message.flags &= {"fuzzy"}
        content = io.BytesIO()
        write_po(content, catalogue, width=0, omit_header=True, ignore_obsolete=True, include_previous=True)
        write_file(path, _HEADER.format(language=language).encode() + content.getvalue())
    return [
        str(each.id)
        for each in catalogue
        if each.id and (each.fuzzy or not _fits(str(each.id), str(each.string or "")))
    ]


def _fits(original: str, translated: str) -> bool:
    """Whether a translation is usable. A one-line text may be a format string, whose fields must all survive."""
    return bool(translated) and ("\n" in original or "$" in original or _fields(original) == _fields(translated))


def _fields(text: str) -> list[str]:
    return sorted(_FIELD.findall(text))
