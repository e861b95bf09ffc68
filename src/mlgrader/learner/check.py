"""`mlgrader check`: the graders' feedback on one's own notebook. It reads and writes no gradebook."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mlgrader.course.files import write_file
from mlgrader.course.notebook import CellKey, Notebook, UnreadableError
from mlgrader.course.package import bundled_course
from mlgrader.course.settings import Course, Language
from mlgrader.engine.engine import Engine
from mlgrader.errors import UserError
from mlgrader.intake import load
from mlgrader.intake.handouts import Handout, Handouts
from mlgrader.language import _
from mlgrader.learner.folder import course_around, in_language, is_nbgraders, language_of
from mlgrader.learner.saves import page_beside
from mlgrader.pages.feedback import Feedback, automatic_headline, no_score_yet
from mlgrader.questions.assignment import Assignment
from mlgrader.records.answers import Answer
from mlgrader.sandbox.preparation import launching
from mlgrader.sandbox.support import why_no_sandbox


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
    answers: list[Answer]
    solutions: dict[CellKey, str]
    notes: list[str]
    is_scored: bool
    """Whether every automatic question could be checked."""
    page: Path
    saved: datetime


@dataclass(frozen=True)
class Checker:
    """Stays warm, so that each further check is quick."""

    request: Request
    engine: Engine
    handouts: Handouts
    handout: Handout

    def check(self) -> Checked:
        """Grade the notebook as it is saved now, and write its page."""

        assignment, path = self.engine.assignment, self.request.notebook
        notebook = _read(path)
        saved = datetime.fromtimestamp(path.stat().st_mtime)
        if self.handouts.identify(notebook, path.name) is not self.handout:
            raise UserError(f"{path} is no longer a notebook of {assignment.id}.")
        own = {name: path.parent / name for name in assignment.students_own_files if (path.parent / name).is_file()}
        result, _graded = self.engine.grade({self.handout.stem: notebook}, assignment.data_files | own)
        items = {item.key: item for item in result.items}
        asked = [question for question in assignment.questions if question.notebook == self.handout.stem]
        answers = [Answer(question, items[question.key]) for question in asked if question.key in items]
        solutions = {
            each.question.key: each.question.explanation(each.verdict, asked=each.question.id in self.request.solutions)
            for each in answers
        }
        causes = [_("Not checked: {cause}").format(cause=cause) for cause in result.causes]
        notes = result.notes + causes
        # The page would say of a written answer that it awaits an instructor's mark.
        shown = [each for each in answers if not each.question.is_manual or solutions[each.question.key]]
        headline = (None, [no_score_yet()]) if causes else automatic_headline(shown)
        course = assignment.course
        page = self.request.page or page_beside(course.state / path.name if is_nbgraders(course, path) else path)
        feedback = Feedback(assignment.title, path.name, shown, *headline, notes=notes, solutions=solutions)
        write_file(page, feedback.html(course.settings.language))
        return Checked(self.request, assignment, answers, solutions, notes, not causes, page, saved)


@contextlib.contextmanager
def checking(request: Request) -> Iterator[Checker]:
    """Get ready to check, in the notebook's language. It is the user's own, so it may run where there is no sandbox."""
    if request.page and request.page.suffix.lower() != ".html":
        raise UserError(f"The feedback is a web page: give -o a name that ends in .html, not {request.page}.")
    notebook = _read(request.notebook)
    course = Course.open(request.course or course_around(Path.cwd(), bundled_course()))
    handouts = Handouts(course, "")
    handout = handouts.identify(notebook, request.notebook.name)
    if not handout:
        raise UserError(
            f"{request.notebook} does not look like a notebook of the course in {course.root}. "
            "If it is from another course, give --course DIR."
        )
    assignment = Assignment.open(in_language(course, request.language or language_of(notebook)), handout.week)
    with launching(assignment, trust=request.trust or course.settings.trust or bool(why_no_sandbox())) as launcher:
        _require_solutions(assignment, request.solutions)
        with assignment.speaking():
            yield Checker(request, Engine.start(assignment, launcher), handouts, handout)


def _read(path: Path) -> Notebook:
    try:
        return load(path)
    except UnreadableError as error:
        raise UserError(f"{path} {error}.") from error


def _require_solutions(week: Assignment, asked: Sequence[str]) -> None:
    if asked and not week.has_graders:
        raise UserError(f"{week.id} has no graders/ folder. For its solutions, run `mlgrader solutions {week.id}`.")
    known = [question.id for question in week.outline.questions]
    if unknown := [name for name in asked if name not in known]:
        raise UserError(f"{week.id} has nothing called '{unknown[0]}'. It has: {', '.join(known)}.")
