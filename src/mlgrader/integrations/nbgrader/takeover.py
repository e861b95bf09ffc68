"""Running our code in place of one of nbgrader's commands.

nbgrader's settings reach only the inside of its loop over notebooks. By then it has stopped with a traceback at a
damaged or renamed file, and has deleted the folder that keeps a submission listed in formgrader. So importing this
module wraps two of nbgrader's functions. Both behave as before for a course that does not call `use_mlgrader`.
"""

import contextlib
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import nbgrader.apps.api
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.converters.base import BaseConverter
from nbgrader.exchange import ExchangeError

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.questions.assignment import Assignment

_stock_start, _stock_capture_log = BaseConverter.start, nbgrader.apps.api.capture_log


class RefusedError(NbGraderException, ExchangeError):  # type: ignore[misc]
    """Its cause is in the log already. nbgrader's commands end on it with exit status 1."""


class Command(NotebookExporter):
    """As a converter's `exporter_class`, it does all of that converter's work."""

    @staticmethod
    def run(app: Any, assignment: Assignment) -> None:
        raise NotImplementedError


@contextlib.contextmanager
def assignments_of(app: Any) -> Iterator[list[Assignment]]:
    """Open the assignments that one of nbgrader's commands is about, and turn an error into a line of its log."""
    mask = os.umask(0o077)
    os.umask(mask)
    try:
        course = Course.configured(Path(app.coursedir.root), app.config)
        course.share_with_group()
        wanted = app.coursedir.assignment_id
        names = [name for name in course.assignments() if fits(name, wanted)] or [course.find(wanted)]
        yield [Assignment.open(course, name) for name in names]
    except (UserError, OSError) as error:
        app.log.error("%s", error)
        raise RefusedError(str(error)) from None
    finally:
        os.umask(mask)


def fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern or "*")


def _start(converter: Any) -> None:
    if not issubclass(converter.exporter_class, Command):
        return _stock_start(converter)  # type: ignore[no-any-return]
    with assignments_of(converter) as assignments:
        for assignment in assignments:
            converter.exporter_class.run(converter, assignment)
    return None


def _capture_log(*arguments: Any, **options: Any) -> Any:
    """Leave the traceback out of formgrader's dialog where the log tells the cause in a sentence."""
    outcome = _stock_capture_log(*arguments, **options)
    if f"{__name__}.{RefusedError.__name__}: " in outcome.get("error", ""):
        del outcome["error"]
    return outcome


BaseConverter.start, nbgrader.apps.api.capture_log = _start, _capture_log
