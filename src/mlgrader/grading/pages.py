"""Feedback pages, as the marks and the policy stand now."""

from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from mlgrader.course.files import digest, write_file
from mlgrader.course.notebook import Cell
from mlgrader.grading.engines import load_graders
from mlgrader.intake.lms import SECRET_FILE, TIMESTAMP_FILE
from mlgrader.language import _
from mlgrader.repair.master import hidden_regions
from mlgrader.results.records import CellKey, Marks, Result
from mlgrader.term import Standing
from mlgrader.term.display import as_shown
from mlgrader.term.week import Week


class Pages:
    def __init__(self, week: Week) -> None:
        self.week = week
        self._assignment = week.assignment

    def path(self, student: str) -> Path:
        receipt = self.week.receipts.students.get(student)
        name = (receipt and receipt.page) or min(self._assignment.notebooks)
        return self._assignment.course.folder("feedback", self._assignment.id, student) / f"{name}.html"

    def write(self, standing: Standing, key: str, unless: str = "") -> str:
        """Give a digest of what the page is made from. A page that is there, made from `unless`, is left as it is."""
        student, shown = standing.person.id, self._shown(standing)
        made_from, page = digest(shown, standing.person, key), self.path(student)
        if made_from != unless or not page.exists():
            write_file(page, self._render(standing, *shown))
            for name in (TIMESTAMP_FILE, SECRET_FILE):
                if (original := self.week.people.folder(student) / name).is_file() and not original.is_symlink():
                    write_file(page.with_name(name), original.read_bytes())
                else:
                    page.with_name(name).unlink(missing_ok=True)
        return made_from

    def render(self, standing: Standing) -> bytes:
        return self._render(standing, *self._shown(standing))

    def _render(self, standing: Standing, result: Result, marks: Marks) -> bytes:
        from mlgrader.feedback.page import render

        name = standing.person.name or standing.person.id
        return render(self._assignment.title, name, result, marks, self._assignment.course.settings.language)

    def _shown(self, standing: Standing) -> tuple[Result, Marks]:
        solutions = self._solutions if self.week.shows_solutions(standing.timing.due) else {}
        result, marks = as_shown(self.week, standing, solutions)
        receipt = self.week.receipts.students.get(standing.person.id)
        return replace(result, notes=result.notes + (receipt.notes if receipt else [])), marks

    @cached_property
    def _solutions(self) -> dict[CellKey, str]:
        """A test cell's solution is the answer cells since the test before it. Marking schemes stay hidden."""
        from mlgrader.build.solutions import solve

        assignment, found = self._assignment, {}
        graders, hidden = load_graders(assignment), hidden_regions(assignment.course)
        for name, notebook in assignment.notebooks.items():
            answers: list[Cell] = []
            for cell in solve(assignment, name, notebook, {}).cells:
                if cell.is_answer and not cell.is_manual:
                    answers.append(cell)
                if cell.is_test or (cell.is_manual and cell.is_answer):
                    sources = [hidden.sub("", each.source) for each in (answers if cell.is_test else [cell])]
                    found[name, cell.grade_id] = "\n\n".join(sources)
                    answers = [] if cell.is_test else answers
            for quiz in graders.quizzes.values() if graders else ():
                found[name, quiz.name] = f"{quiz.key}: {_(quiz.why[quiz.key])}"
        return found
