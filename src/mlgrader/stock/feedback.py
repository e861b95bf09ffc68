"""The steps of `nbgrader generate_feedback`."""

from typing import Any

from nbformat.v4 import new_markdown_cell
from nbgrader.preprocessors import NbGraderPreprocessor

from mlgrader.build.preprocessors import Converted, assignment_of
from mlgrader.gradebook.scores import read_recorded
from mlgrader.language import _
from mlgrader.repair.master import hidden_regions
from mlgrader.term.week import Week, is_quiz


class HideTests(NbGraderPreprocessor):  # type: ignore[misc]
    """Keep hidden tests out of nbgrader's feedback, with every output that could have seen them."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        hidden = hidden_regions(assignment_of(self, resources).course)
        hidden_has_run = False
        for cell in nb.cells:
            cell.source, regions = hidden.subn("", cell.source)
            if cell.cell_type == "code":
                hidden_has_run |= regions > 0
                cell.outputs = [] if hidden_has_run else cell.outputs
        return nb, resources


class WithholdQuizzes(NbGraderPreprocessor):  # type: ignore[misc]
    """After GetGrades: take the quizzes' verdicts, scores and comments out of the page and its total."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> Converted:
        assignment, facts = assignment_of(self, resources), resources["nbgrader"]
        week = Week(assignment)
        recorded = read_recorded(assignment.course, assignment.id, [facts["student"]]).get(facts["student"])
        if not week.withholds(week.due_for(facts["student"], recorded)):
            return nb, resources
        facts["score"] = facts["max_score"] = facts["late_penalty"] = 0
        for cell in nb.cells:
            labels = cell.metadata.get("nbgrader", {})
            if is_quiz(assignment, labels.get("grade_id", "")):
                cell.metadata, cell.outputs = {}, []
            elif "score" in labels:
                facts["score"] += labels["score"]
                facts["max_score"] += labels["points"]
        nb.cells.insert(0, new_markdown_cell(_("Quiz results are not shown yet, and are left out of this score.")))
        return nb, resources
