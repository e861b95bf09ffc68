"""Repairing a student's notebooks, running them in one way, and letting each question judge."""

import contextlib
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlgrader.course.files import copy_files, files_in, scratch_folder
from mlgrader.course.notebook import Cell, CellKey, Notebook, dump_notebook
from mlgrader.course.source import HELPER_ID, HELPER_LINE
from mlgrader.course.statements import statements
from mlgrader.engine.alignment import Aligned, align, unrepaired
from mlgrader.engine.classic import run_cells, to_run
from mlgrader.engine.jupyter import run_in_jupyter
from mlgrader.language import _
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.failures import for_review
from mlgrader.questions.machine import CAUSES
from mlgrader.questions.question import Audit, Question, Work
from mlgrader.questions.results import Item, Result
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.session import MAX_FAILURES, GivenUpError, Session
from mlgrader.sandbox.wire.messages import Ran, Start

_FULL_DISK_BYTES = 2**20


@dataclass
class Graded:
    result: Result = field(default_factory=Result)
    cells: dict[str, list[Cell]] = field(default_factory=dict)
    """Each notebook as it was repaired."""
    runs: dict[str, dict[int, Ran]] = field(default_factory=dict)
    """How those cells ran, by their places."""


class Runner(contextlib.ExitStack):
    """Grades one submission. Its notebooks run in one folder, which holds `files`."""

    def __init__(
        self,
        assignment: Assignment,
        launcher: Launcher,
        files: Mapping[str, Path],
        solved: Mapping[CellKey, Ran],
        audit: Audit,
    ) -> None:
        super().__init__()
        self._assignment, self._launcher = assignment, launcher
        self._files, self._solved, self._audit = files, solved, audit
        self._aligned: dict[str, Aligned] = {}
        self._sessions: list[Session] = []

    def grade(self, notebooks: Mapping[str, Notebook]) -> Graded:
        assignment, graded = self._assignment, Graded()
        if assignment.graders:
            notebooks = {name: Notebook([*map(_without_helper, n.cells)], n.metadata) for name, n in notebooks.items()}
        with assignment.speaking(), self:
            self._aligned = {name: align(each.cells, assignment.templates[name]) for name, each in notebooks.items()}
            self._folder = None if assignment.graders else self._new_folder(self._files)
            for name in sorted(notebooks):
                try:
                    part, graded.runs[name] = self._grade_notebook(name, notebooks[name])
                    graded.cells[name] = self._aligned[name].cells
                except GivenUpError:
                    part = Result(concerns=[f"{name} crashed or passed a limit more than {MAX_FAILURES} times"])
                graded.result.extend(part)
            graded.result.timed_out = any(session.was_stopped for session in self._sessions)
            self._excuse_if_spoiled(graded.result.items)
        return graded

    def _run(self, name: str, cells: list[Cell], *, shielded: bool = True) -> dict[int, Ran]:
        return run_cells(cells, self._assignment.templates[name], self._open_session, shielded=shielded)

    def _grade_notebook(self, name: str, notebook: Notebook) -> tuple[Result, dict[int, Ran]]:
        assignment, aligned = self._assignment, self._aligned[name]
        runs = {} if assignment.graders else self._run(name, aligned.cells)
        work = Work(
            assignment, name, assignment.templates[name], assignment.graders, assignment.lesson,
            notebook.cells, notebook.metadata, aligned.cells, aligned.untouched, aligned.in_doubt,
            runs, self._solved, self._open_session, self._audit,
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
        shared, self._folder = self._folder, self._new_folder(self._files)
        plain, self._folder = self._run(work.name, cells, shielded=False), shared
        again = _judge([each for each in asked if each.id in failed], replace(work, aligned=cells, runs=plain))
        better = {new.id: new for new in again for old in items if new.id == old.id and new.beats(old)}
        for place, cell in enumerate(work.aligned):
            if cell.grade_id in better:
                runs[place] = plain.get(places[cell.grade_id], Ran())
        return [better.get(item.id, item) for item in items]

    def _excuse_if_spoiled(self, items: list[Item]) -> None:
        """A file that could not be written, say, may fail any test. A program that wrote it may not even say so."""
        is_full = shutil.disk_usage(self._launcher.setup.folder).free < _FULL_DISK_BYTES
        if lacked := next(filter(None, (each.spoiled for each in self._sessions)), "resources" if is_full else None):
            run = {question.key for question in self._assignment.questions if question.is_code}
            for item in (item for item in items if item.key in run and item.loses_marks):
                if item.verdict != "unattempted":
                    for_review(item, CAUSES[lacked])

    def _open_session(
        self, protected: Sequence[str] = (), watched: Sequence[str] = (), *, apart: bool = False
    ) -> Session:
        """Classic notebooks share a folder, as in nbgrader. With graders, each session gets a new one."""
        files = self._assignment.data_files if apart else self._files
        folder = self._folder or self._new_folder(files)
        earlier = files_in(folder).keys() - files.keys()

        def new_folder() -> Path:
            left = {
                name: path for name, path in files_in(folder).items() if name in earlier and os.access(path, os.R_OK)
            }
            renewed = self._new_folder(left | dict(files))
            self._folder = self._folder and renewed
            return renewed

        start = Start(str(folder), list(watched), list(protected), self._audit.seed)
        self._sessions.append(Session(self._launcher, start, self._assignment.seconds, new_folder))
        return self._sessions[-1]

    def _new_folder(self, files: Mapping[str, Path]) -> Path:
        """Fill a folder. As in nbgrader, classic notebooks can run or read each other, less the hidden tests."""
        folder = self.enter_context(scratch_folder(Path(self._launcher.setup.folder)))
        copy_files(files, folder)
        for name, template in () if self._assignment.graders else self._assignment.templates.items():
            cells = self._aligned[name].cells if name in self._aligned else template.cells
            shown = [Cell(cell.kind, template.released(cell), cell.id, cell.metadata) for cell in cells]
            notebook = Notebook(shown, self._assignment.notebooks[name].metadata)
            (folder / f"{name}.ipynb").write_bytes(dump_notebook(notebook))
        return folder


class JupyterRunner(Runner):
    """For the source's own cells only."""

    def _run(self, name: str, cells: list[Cell], *, shielded: bool = True) -> dict[int, Ran]:
        assert self._folder
        ignored = self._assignment.templates[name].ignored_stderr
        return run_in_jupyter(cells, self._folder, self._assignment.seconds, ignored)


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
