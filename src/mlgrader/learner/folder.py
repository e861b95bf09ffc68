"""A learner's own folder, and the course and language that it belongs to."""

import copy
import os
import re
from pathlib import Path
from typing import Literal, get_args

import msgspec

from mlgrader.course.files import write_file
from mlgrader.course.notebook import Notebook
from mlgrader.course.settings import CONFIG_FILE, Course, Language, Step
from mlgrader.errors import UserError

_RECORD = ".mlgrader-study.json"
_HANGUL = re.compile("[가-힣]")


class Record(msgspec.Struct, kw_only=True):
    format: Literal[1] = 1
    language: Language
    course: str | None
    """None for the bundled course, which lies somewhere else on each computer."""


def read_record(folder: Path) -> Record | None:
    path = folder / _RECORD
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Record) if path.is_file() else None
    except (msgspec.DecodeError, ValueError) as error:
        raise UserError(f"{path} cannot be read ({error}). Delete it, and run `mlgrader study` again.") from error


def write_record(folder: Path, course: Course, bundled: Path) -> None:
    place = course.opened_at
    path = os.path.relpath(place, folder) if folder.is_relative_to(place) else str(place)
    record = Record(language=course.settings.language, course=None if place == bundled else path)
    write_file(folder / _RECORD, msgspec.json.encode(record) + b"\n")


def study_folder_around(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / _RECORD).is_file()), None)


def course_around(start: Path, bundled: Path) -> Path:
    """Find the course of the nearest study folder or course at or above `start`; else the bundled one."""
    for folder in (start, *start.parents):
        if record := read_record(folder):
            return folder / record.course if record.course else bundled
        if (folder / CONFIG_FILE).is_file() and (folder / "source").is_dir():
            return folder
    return bundled


def is_nbgraders(course: Course, path: Path) -> bool:
    """Whether a file there could be handed out to students, taken for their work, or replaced by the next run."""
    folders = (course.root / course.option(f"{step}_directory", step) for step in get_args(Step))
    return any(map(path.resolve().is_relative_to, folders))


def in_language(course: Course, language: Language | None) -> Course:
    if language is None:
        return course
    config = copy.deepcopy(course.config)
    config.MLGrader.language = language
    return Course(course.root, config, msgspec.structs.replace(course.settings, language=language), course.opened_at)


def language_of(notebook: Notebook) -> Language | None:
    """Return the language of most of the prose, whatever language the learner answers in."""
    prose = [bool(_HANGUL.search(cell.source)) for cell in notebook.cells if cell.kind == "markdown"]
    return "ko" if 2 * sum(prose) > len(prose) else "en" if prose else None
