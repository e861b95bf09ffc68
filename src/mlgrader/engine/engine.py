"""Grading one submission. Every way of running mlgrader comes through here."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mlgrader.course.files import copy_files, scratch_folder
from mlgrader.course.notebook import Cell, Notebook
from mlgrader.course.source import HELPER_ID, HELPER_LINE
from mlgrader.course.statements import statements
from mlgrader.engine import autograded
from mlgrader.engine.alignment import align
from mlgrader.engine.classic import run_cells
from mlgrader.language import _
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.question import Audit, Question, Work
from mlgrader.questions.results import Result
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.session import MAX_FAILURES, GivenUpError, Session
from mlgrader.sandbox.wire.messages import Start

_NO_AUDIT = Audit()


@dataclass(frozen=True)
class Engine:
    assignment: Assignment
    launcher: Launcher

    def warmed(self) -> "Engine":
        """Read the assignment and run the references now, so that workers which are forked later need not."""
        _ready = self.assignment.templates, self.assignment.questions, self.assignment.lesson
        if graders := self.assignment.graders:
            for exercise in graders.exercises.values():
                graders.fault(exercise, seed=0)
        return self

    def grade(
        self, notebooks: Mapping[str, Notebook], files: Mapping[str, Path], audit: Audit = _NO_AUDIT
    ) -> tuple[Result, dict[str, Notebook]]:
        """Return the result, and the graded copies of the notebooks. They run in one folder, which holds `files`."""
        result, graded = Result(), {}
        with self.assignment.speaking(), scratch_folder(Path(self.launcher.setup.folder)) as folder:
            copy_files(files, folder)
            for name in sorted(notebooks):
                try:
                    part, graded[name] = self._grade_notebook(name, notebooks[name].cells, folder, audit)
                except GivenUpError:
                    part = Result(concerns=[f"{name} crashed or passed a limit more than {MAX_FAILURES} times"])
                result.extend(part)
        return result, graded

    def not_handed_in(self, name: str) -> Result:
        with self.assignment.speaking():
            note = _("{name} was not handed in.").format(name=f"{name}.ipynb")
        asked = [question for question in self.assignment.questions if question.notebook == name]
        return Result(
            items=[question.item("unattempted", answer="", message=note) for question in asked],
            untouched=[(name, cell.grade_id) for cell in self.assignment.templates[name].cells if cell.grade_id],
            notes=[note],
        )

    def _grade_notebook(self, name: str, cells: list[Cell], folder: Path, audit: Audit) -> tuple[Result, Notebook]:
        assignment, template = self.assignment, self.assignment.templates[name]
        sessions = []

        def open_session(protected: list[str], watched: list[str]) -> Session:
            start = Start(str(folder), watched, protected, audit.seed)
            sessions.append(Session(self.launcher, start, assignment.seconds))
            return sessions[-1]

        graders = assignment.graders
        aligned = align(list(map(_without_helper, cells)) if graders else cells, template)
        runs = {} if graders else run_cells(aligned.cells, template, open_session)
        work = Work(
            assignment, template, graders, assignment.lesson, cells,
            aligned.cells, aligned.untouched, aligned.in_doubt, runs, open_session, audit,
        )  # fmt: skip
        kinds: dict[type[Question], list[Question]] = {}
        for question in assignment.questions:
            if question.notebook == name and (question.id in audit.only or not audit.only):
                kinds.setdefault(type(question), []).append(question)
        items = [item for kind, questions in kinds.items() for item in kind.grade(questions, work)]
        unseen = {q.id for each in kinds.values() for q in each if set() < set(q.answer_cells) <= aligned.unseen}
        for item in (item for item in items if item.id in unseen and item.score == 0 and not item.answer):
            item.score, item.verdict, item.next_step = None, "grader-error", ""
            item.message = _("Your notebook does not have this question. It may be from an earlier release.")
            item.concern = "the notebook does not have it, and may be from an earlier release. Mark it, or void it"
        untouched = [(name, id) for id in sorted(aligned.untouched)]
        timed_out = any(session.timed_out for session in sessions)
        shown = autograded.with_verdicts(aligned.cells, items) if graders else autograded.with_runs(aligned.cells, runs)
        notebook = Notebook(autograded.defused(shown, template.cells), assignment.notebooks[name].metadata)
        return Result(items=items, untouched=untouched, notes=aligned.notes, timed_out=timed_out), notebook


def _without_helper(cell: Cell) -> Cell:
    """Put the source's line in place of the self-checks' code, which differs from one release to the next."""
    if cell.kind == "code" and "def _selfcheck(" in cell.source:
        is_pure = all("_selfcheck" in each.binds | each.reads for each in statements(cell.source))
        return cell.with_source(HELPER_LINE) if is_pure or cell.grade_id == HELPER_ID else cell
    return cell
