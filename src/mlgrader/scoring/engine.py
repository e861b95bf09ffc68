"""Grading one submission. Every way of running mlgrader comes through here."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import copy_files, scratch_folder
from mlgrader.course.notebook import Notebook
from mlgrader.language import _
from mlgrader.repair.alignment import Aligned, align
from mlgrader.repair.master import Master
from mlgrader.results.records import Item, Result, Written
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.session import MAX_SETBACKS, GivenUpError, Session, SessionOpener
from mlgrader.scoring import autograded
from mlgrader.scoring.by_test_cells import score_cells
from mlgrader.wire.messages import Start

if TYPE_CHECKING:
    from mlgrader.scoring.by_graders import GraderScorer


@dataclass(frozen=True)
class Engine:
    assignment: Assignment
    masters: Mapping[str, Master]
    launcher: Launcher
    scorer: "GraderScorer | None"

    def warmed(self) -> "Engine":
        """Run the references now, so that workers which are forked later need not."""
        if self.scorer:
            for exercise in self.scorer.graders.exercises.values():
                self.scorer.graders.fault(exercise, seed=0)
        return self

    def grade(self, notebooks: Mapping[str, Notebook], files: Mapping[str, Path]) -> tuple[Result, dict[str, Notebook]]:
        """The result of the notebooks handed in, and their graded copies. They share one folder, holding `files`."""
        result, graded = Result(), {}
        with self.sandbox(files) as open_session:
            for name, notebook in sorted(notebooks.items()):
                try:
                    part, graded[name] = self._grade_notebook(name, notebook, open_session)
                except GivenUpError:
                    part = Result(concerns=[f"{name} crashed or passed a limit more than {MAX_SETBACKS} times"])
                result.extend(part)
        return result, graded

    def not_handed_in(self, name: str) -> Result:
        cells = self.masters[name].cells
        result = self._manual_part(name, Aligned(cells, {cell.grade_id for cell in cells if cell.grade_id}))
        result.notes.append(_("{name} was not handed in.").format(name=f"{name}.ipynb"))
        result.items = [
            Item(
                id=c.grade_id,
                notebook=name,
                score=0.0,
                max_score=c.points,
                verdict="unattempted",
                message=result.notes[0],
            )
            for c in cells
            if c.is_test
        ]
        return result

    @contextlib.contextmanager
    def sandbox(self, files: Mapping[str, Path], seed: int = 0) -> Iterator[SessionOpener]:
        with scratch_folder(Path(self.launcher.setup.folder)) as folder:
            copy_files(files, folder)
            yield lambda protected, watched: Session(
                self.launcher, Start(str(folder), watched, protected, seed), self.assignment.seconds
            )

    def _grade_notebook(self, name: str, notebook: Notebook, open_session: SessionOpener) -> tuple[Result, Notebook]:
        aligned = align(notebook.cells, self.masters[name])
        if self.scorer:
            result = self.scorer.score(notebook.cells, open_session)
            cells = autograded.with_verdicts(aligned.cells, result.items)
        else:
            result, runs = score_cells(aligned, self.masters[name], open_session, self.assignment.seconds)
            cells = autograded.with_runs(aligned.cells, runs)
        for item in result.items:
            item.notebook = name
        result.extend(self._manual_part(name, aligned))
        cells = autograded.defused(cells, self.masters[name].cells)
        return result, Notebook(cells, self.assignment.notebooks[name].metadata)

    def _manual_part(self, name: str, aligned: Aligned) -> Result:
        written = []
        for cell in (cell for cell in aligned.cells if cell.is_manual):
            answered = cell.grade_id not in aligned.untouched
            text = cell.source if cell.is_answer and answered else ""
            written.append(
                Written(
                    id=cell.grade_id,
                    notebook=name,
                    max_score=cell.points,
                    text=text,
                    answered=answered,
                    is_code=cell.kind == "code",
                )
            )
        return Result(written=written, untouched=[(name, id) for id in sorted(aligned.untouched)], notes=aligned.notes)
