"""Repairing a student's notebooks, running them in one way, and letting each question judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlgrader.course.notebook import Cell, CellKey, Notebook, dump_notebook
from mlgrader.course.source import HELPER_ID, HELPER_LINE
from mlgrader.course.statements import statements
from mlgrader.engine.alignment import align, unrepaired
from mlgrader.engine.classic import run_cells, to_run
from mlgrader.engine.jupyter import run_in_jupyter
from mlgrader.engine.workspace import Workspace
from mlgrader.language import _
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.failures import for_review
from mlgrader.questions.machine import CAUSES
from mlgrader.questions.question import Audit, Question, Work
from mlgrader.questions.results import Item, Result
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.session import MAX_FAILURES, GivenUpError
from mlgrader.sandbox.wire.messages import Ran


@dataclass
class Graded:
    result: Result = field(default_factory=Result)
    cells: dict[str, list[Cell]] = field(default_factory=dict)
    """Each notebook as it was repaired."""
    runs: dict[str, dict[int, Ran]] = field(default_factory=dict)
    """How those cells ran, by their places."""


class Runner:
    """Grades one submission, whose notebooks find `files` beside them."""

    def __init__(
        self,
        assignment: Assignment,
        launcher: Launcher,
        files: Mapping[str, Path],
        solved: Mapping[CellKey, Ran],
        audit: Audit,
    ) -> None:
        self._assignment, self._launcher = assignment, launcher
        self._files, self._solved, self._audit = files, solved, audit

    def grade(self, notebooks: Mapping[str, Notebook]) -> Graded:
        assignment, graded = self._assignment, Graded()
        if assignment.graders:
            notebooks = {name: Notebook([*map(_without_helper, n.cells)], n.metadata) for name, n in notebooks.items()}
        with assignment.speaking():
            self._aligned = {name: align(each.cells, assignment.templates[name]) for name, each in notebooks.items()}
            self._workspace = Workspace(assignment, self._launcher, self._files, self._as_files(), self._audit.seed)
            with self._workspace:
                for name in sorted(notebooks):
                    try:
                        part, graded.runs[name] = self._grade_notebook(name, notebooks[name])
                        graded.cells[name] = self._aligned[name].cells
                    except GivenUpError:
                        part = Result(concerns=[f"{name} crashed or passed a limit more than {MAX_FAILURES} times"])
                    graded.result.extend(part)
                graded.result.timed_out = self._workspace.was_stopped
                self._excuse_if_spoiled(graded.result.items)
        return graded

    def _as_files(self) -> dict[str, bytes]:
        """Write out a classic assignment's notebooks as they will run, less the hidden tests."""
        files = {}
        for name, template in () if self._assignment.graders else self._assignment.templates.items():
            cells = self._aligned[name].cells if name in self._aligned else template.cells
            shown = [Cell(cell.kind, template.released(cell), cell.id, cell.metadata) for cell in cells]
            files[name] = dump_notebook(Notebook(shown, self._assignment.notebooks[name].metadata))
        return files

    def _run(self, name: str, cells: list[Cell], *, shielded: bool = True) -> dict[int, Ran]:
        return run_cells(cells, self._assignment.templates[name], self._workspace.open_session, shielded=shielded)

    def _grade_notebook(self, name: str, notebook: Notebook) -> tuple[Result, dict[int, Ran]]:
        assignment, aligned = self._assignment, self._aligned[name]
        runs = {} if assignment.graders else self._run(name, aligned.cells)
        work = Work(
            assignment, name, assignment.templates[name], assignment.graders, assignment.lesson,
            notebook.cells, notebook.metadata, aligned.cells, aligned.untouched, aligned.in_doubt,
            runs, self._solved, self._workspace.open_session, self._audit,
        )  # fmt: skip
        asked = [q for q in assignment.questions if q.notebook == name and q.id in (self._audit.only or [q.id])]
        items = _judge(asked, work)
        if not assignment.graders:
            items = self._with_second_opinion(items, asked, work, runs)
        unseen = {question.id for question in asked if set() < set(question.answer_cells) <= aligned.unseen}
        for item in (item for item in items if item.id in unseen and item.score == 0 and not item.answer):
            for_review(item, "the notebook does not have it, and may be from an earlier release. Mark it, or void it")
            item.message = _("Your notebook does not have this question. It may be from an earlier release.")
        untouched = [(name, id) for id in sorted(aligned.untouched)]
        return Result(items=items, untouched=untouched, notes=aligned.notes), runs

    def _with_second_opinion(
        self, items: list[Item], asked: Sequence[Question], work: Work, runs: dict[int, Ran]
    ) -> list[Item]:
        """Where a test fails in a repaired notebook, run it unrepaired too, and keep the better score and run."""
        cells = unrepaired(work.handed_in, work.template)
        places = {cell.grade_id: place for place, cell in enumerate(cells) if cell.is_test}
        failed = {item.id for item in items if item.id in places and item.verdict != "passed"}
        is_repaired = _code_of(cells) != _code_of(work.aligned) or any(ran.was_shielded for ran in runs.values())
        if not (failed and is_repaired):
            return items
        with self._workspace.aside():
            plain = self._run(work.name, cells, shielded=False)
        again = _judge([each for each in asked if each.id in failed], replace(work, aligned=cells, runs=plain))
        better = {new.id: new for new in again for old in items if new.id == old.id and new.beats(old)}
        for place, cell in enumerate(work.aligned):
            if cell.grade_id in better:
                runs[place] = plain.get(places[cell.grade_id], Ran())
        return [better.get(item.id, item) for item in items]

    def _excuse_if_spoiled(self, items: list[Item]) -> None:
        if lacked := self._workspace.spoiled:
            run = {question.key for question in self._assignment.questions if question.is_code}
            for item in items:
                if item.key in run and item.loses_marks and item.verdict != "unattempted":
                    for_review(item, CAUSES[lacked])


class JupyterRunner(Runner):
    """For the source's own cells only."""

    def _run(self, name: str, cells: list[Cell], *, shielded: bool = True) -> dict[int, Ran]:
        ignored = self._assignment.templates[name].ignored_stderr
        return run_in_jupyter(cells, self._workspace.folder, self._assignment.seconds, ignored)


def _judge(questions: Sequence[Question], work: Work) -> list[Item]:
    kinds: dict[type[Question], list[Question]] = {}
    for question in questions:
        kinds.setdefault(type(question), []).append(question)
    return [item for kind, each in kinds.items() for item in kind.grade(each, work)]


def _code_of(cells: list[Cell]) -> list[str]:
    return [cell.source for cell in to_run(cells).values()]


def _without_helper(cell: Cell) -> Cell:
    """Put the source's line in place of the self-checks' code, which differs from one release to the next."""
    if cell.kind == "code" and "def _selfcheck(" in cell.source:
        is_pure = all("_selfcheck" in each.binds | each.reads for each in statements(cell.source))
        return cell.with_source(HELPER_LINE) if is_pure or cell.grade_id == HELPER_ID else cell
    return cell
