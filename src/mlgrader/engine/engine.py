"""Grading one submission. Every way of running mlgrader comes through here."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mlgrader.course.notebook import Notebook
from mlgrader.engine import autograded
from mlgrader.engine.proof import Proof, prove
from mlgrader.engine.runner import Runner
from mlgrader.language import _
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.failures import for_review
from mlgrader.questions.question import Audit
from mlgrader.questions.results import Result
from mlgrader.sandbox.launcher import Launcher

_NO_AUDIT = Audit()


@dataclass(frozen=True)
class Engine:
    assignment: Assignment
    proof: Proof

    @classmethod
    def start(cls, assignment: Assignment, launcher: Launcher) -> "Engine":
        """Prove the sandbox and the assignment. That also warms all that workers which are forked later will need."""
        return cls(assignment, prove(assignment, launcher))

    def grade(
        self, notebooks: Mapping[str, Notebook], files: Mapping[str, Path], audit: Audit = _NO_AUDIT
    ) -> tuple[Result, dict[str, Notebook]]:
        """Return the result, and the graded copies of the notebooks. They find `files` beside them."""
        assignment, copies = self.assignment, {}
        graded = Runner(assignment, self.proof.launcher, files, self.proof.solved, audit).grade(notebooks)
        with assignment.speaking():
            for item in graded.result.items if audit is _NO_AUDIT else ():
                if cause := self.proof.doubt(item):
                    for_review(item, cause)
            for name, cells in graded.cells.items():
                if assignment.graders:
                    shown = autograded.with_verdicts(cells, graded.result.items)
                else:
                    shown = autograded.with_runs(cells, graded.runs[name])
                shown = autograded.defused(shown, assignment.templates[name].cells)
                copies[name] = Notebook(shown, assignment.notebooks[name].metadata)
        return graded.result, copies

    def not_handed_in(self, name: str) -> Result:
        with self.assignment.speaking():
            note = _("{name} was not handed in.").format(name=f"{name}.ipynb")
        asked = [question for question in self.assignment.questions if question.notebook == name]
        return Result(
            items=[question.item("unattempted", answer="", message=note) for question in asked],
            untouched=[(name, cell.grade_id) for cell in self.assignment.templates[name].cells if cell.grade_id],
            notes=[note],
        )
