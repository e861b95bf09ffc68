"""`mlgrader check`: the graders' feedback on one's own notebook. It reads and writes no gradebook."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import write_file
from mlgrader.course.notebook import Notebook, UnreadableError
from mlgrader.course.package import bundled_course
from mlgrader.course.settings import Course, Language
from mlgrader.errors import UserError
from mlgrader.grading.engines import make_engine
from mlgrader.intake import load
from mlgrader.intake.originals import Original, Originals
from mlgrader.language import _
from mlgrader.learner.folder import course_around, in_language, is_nbgraders, language_of
from mlgrader.learner.masters import unabridged_release
from mlgrader.learner.saves import page_beside
from mlgrader.repair.master import masters_of
from mlgrader.results.records import Marks, Result
from mlgrader.sandbox.preparation import launching
from mlgrader.sandbox.support import why_no_sandbox
from mlgrader.scoring.engine import Engine


@dataclass(frozen=True)
class Request:
    notebook: Path
    course: Path | None = None
    language: Language | None = None
    solutions: Sequence[str] = ()
    page: Path | None = None
    trust: bool = False


@dataclass(frozen=True)
class Checked:
    request: Request
    assignment: Assignment
    result: Result
    page: Path
    saved: datetime


@dataclass(frozen=True)
class Checker:
    """Stays warm, so that each further check is quick."""

    request: Request
    engine: Engine
    originals: Originals
    original: Original

    def check(self) -> Checked:
        from mlgrader.feedback.page import render
        from mlgrader.learner.answers import reveal

        assignment, path = self.engine.assignment, self.request.notebook
        notebook = _read(path)
        saved = datetime.fromtimestamp(path.stat().st_mtime)
        if self.originals.identify(notebook, path.name) is not self.original:
            raise UserError(f"{path} is no longer a notebook of {assignment.id}.")
        own = {name: path.parent / name for name in assignment.students_own_files if (path.parent / name).is_file()}
        result, _graded = self.engine.grade({self.original.stem: notebook}, assignment.data_files | own)
        if self.engine.scorer:
            reveal(result, self.engine.scorer.graders, self.request.solutions)
        result.notes += [_("Not checked: {cause}").format(cause=concern) for concern in result.concerns]
        # The page would say of a written answer that it awaits an instructor's mark.
        shown = msgspec.structs.replace(result, written=[each for each in result.written if each.solution])
        course = assignment.course
        page = self.request.page or page_beside(course.state / path.name if is_nbgraders(course, path) else path)
        write_file(page, render(assignment.title, path.name, shown, Marks(), course.settings.language))
        return Checked(self.request, assignment, result, page, saved)


@contextlib.contextmanager
def checking(request: Request) -> Iterator[Checker]:
    """The notebook is the user's own, so it runs unconfined where the system has no sandbox."""
    if request.page and request.page.suffix.lower() != ".html":
        raise UserError(f"The feedback is a web page: give -o a name that ends in .html, not {request.page}.")
    notebook = _read(request.notebook)
    course = Course.open(request.course or course_around(Path.cwd(), bundled_course()))
    originals = Originals(course, "")
    original = originals.identify(notebook, request.notebook.name)
    if not original:
        raise UserError(
            f"{request.notebook} does not look like a notebook of the course in {course.root}. "
            "If it is from another course, give --course DIR."
        )
    assignment = Assignment.open(in_language(course, request.language or language_of(notebook)), original.week)
    with launching(assignment, trust=request.trust or course.settings.trust or bool(why_no_sandbox())) as launcher:
        launcher.prepare()
        engine = make_engine(assignment, launcher, masters_of(assignment, unabridged_release(assignment)))
        _require_solutions(engine, request.solutions)
        yield Checker(request, engine, originals, original)


def _read(path: Path) -> Notebook:
    try:
        return load(path)
    except UnreadableError as error:
        raise UserError(f"{path} {error}.") from error


def _require_solutions(engine: Engine, asked: Sequence[str]) -> None:
    week = engine.assignment
    if asked and not engine.scorer:
        raise UserError(f"{week.id} has no graders/ folder. For its solutions, run `mlgrader solutions {week.id}`.")
    known = [c.grade_id for master in engine.masters.values() for c in master.cells if c.is_test or c.is_manual]
    if unknown := [name for name in asked if name not in known]:
        raise UserError(f"{week.id} has nothing called '{unknown[0]}'. It has: {', '.join(known)}.")
