"""What stands in place of a solution in the release, worked out without importing nbgrader."""

import re
from textwrap import indent

from mlgrader.course.forms import field_in
from mlgrader.course.notebook import Cell
from mlgrader.course.settings import Course
from mlgrader.language import _

_CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def without_solution(course: Course, cell: Cell, *, keep_fields: bool = True) -> str:
    """Return the cell's text after nbgrader's ClearSolutions, which unlike this would not keep a form field."""
    if not cell.is_answer:
        return cell.source
    if cell.kind == "code":
        stubs = course.option("code_stub", {}, "ClearSolutions")
        stub = stubs if isinstance(stubs, str) else stubs.get("python", _CODE_STUB)
    else:
        stub = course.text_stub
    begin, end = map(re.escape, course.solution_markers)
    region = re.compile(rf"^([ \t]*).*{begin}[\s\S]*?{end}.*", re.MULTILINE)
    source, regions = region.subn(lambda found: indent(stub, found[1]), cell.source)
    return source if regions or (keep_fields and field_in(cell)) else str(stub)


def translate_stubs(source: str) -> str:
    return source.replace("YOUR CODE HERE", _("YOUR CODE HERE")).replace("YOUR ANSWER HERE", _("YOUR ANSWER HERE"))
