"""What a learner's notebook is compared with. It comes from the source, since a learner has no gradebook."""

import re
from textwrap import indent

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import scratch_folder
from mlgrader.course.notebook import Cell
from mlgrader.language import _


def unabridged_release(assignment: Assignment) -> dict[str, list[Cell]]:
    """The release with its hidden parts. Importing nbgrader takes seconds, so only a classic assignment does."""
    if assignment.has_graders:
        return {
            name: [_cleared(assignment, cell) for cell in notebook.cells]
            for name, notebook in assignment.notebooks.items()
        }
    from mlgrader.build.release import generate

    with scratch_folder() as folder:
        return {name: notebook.cells for name, notebook in generate(assignment, folder).items()}


def _cleared(assignment: Assignment, cell: Cell) -> Cell:
    if not cell.is_answer or "#@param" in cell.source:
        return cell

    def option(name: str, default: object) -> str:
        value = assignment.course.option(name, default, "ClearSolutions")
        return str(value["python"] if isinstance(value, dict) else value)

    if cell.kind == "code":
        stub = option("code_stub", {"python": "# YOUR CODE HERE\nraise NotImplementedError()"})
    else:
        stub = option("text_stub", "YOUR ANSWER HERE")
    stub = stub.replace("YOUR CODE HERE", _("YOUR CODE HERE")).replace("YOUR ANSWER HERE", _("YOUR ANSWER HERE"))
    begin, end = map(re.escape, assignment.course.solution_markers)
    region = re.compile(rf"^([ \t]*).*{begin}[\s\S]*?{end}.*", re.MULTILINE)
    source, regions = region.subn(lambda found: indent(stub, found[1]), cell.source)
    return cell.with_source(source if regions else stub)
