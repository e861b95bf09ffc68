"""Slips in a source notebook that show without running it. Each is told with its cell and its cure."""

import re
from collections.abc import Iterator

from mlgrader.course.forms import field_in
from mlgrader.course.notebook import Cell
from mlgrader.course.places import SourceFile
from mlgrader.course.settings import Course
from mlgrader.course.source import HELPER_ID, HELPER_LINE, Source
from mlgrader.course.statements import statements
from mlgrader.errors import UserError

PANEL = "in JupyterLab's Create Assignment panel"
_ROLES = ("grade", "solution", "locked", "task")
_CHECK = re.compile(r"""^check\(["'](.*?)["']\)""", re.MULTILINE)
_BARE_FIELD = re.compile(r"""(\w+) *= *["'].?["']""")
_SCHEMA = 3
_EMBED_MARK = re.compile(r"^[^#\n]*\S[ \t]*# ?EMBED\b", re.MULTILINE)


def proofread(source: Source) -> None:
    """Raise an error that lists the slips, if there are any."""
    if faults := list(slips_in(source)):
        raise UserError("\n".join(faults))


def slips_in(source: Source) -> Iterator[str]:
    """Find the slips. Without graders, those are only what nbgrader refuses too, under its default settings."""
    for file in (SourceFile(source.course.root, path) for path in source.notebook_files):
        for cell in file.cells:
            found = [*_in_labels(cell, file), *_in_markers(cell, source.course)]
            if source.has_graders and cell.kind == "code":
                found += _in_code(cell, source)
            yield from (f"{file.at(cell)}: {fault}." for fault in found)


def require_no_selfcheck(source: Source) -> None:
    """Refuse an assignment that has lost its graders, which would pass as a classic one that is worth no points."""
    for file in (SourceFile(source.course.root, path) for path in source.notebook_files):
        for cell in (cell for cell in file.cells if cell.grade_id == HELPER_ID and HELPER_LINE in cell.source):
            raise UserError(
                f"{file.at(cell)}: the notebook has self-checks, but there is no file "
                f"graders/{source.id}/test_*.py. Name the graders' folder as the source's is named."
            )


def _in_labels(cell: Cell, file: SourceFile) -> Iterator[str]:
    if not any(map(cell.nbgrader.get, _ROLES)):
        return
    if (schema := cell.nbgrader.get("schema_version")) != _SCHEMA:
        is_newer = isinstance(schema, int) and schema > _SCHEMA
        cure = "Upgrade nbgrader and mlgrader" if is_newer else "Back up the course, and run `nbgrader update .` in it"
        yield f"its labels are from {'a newer' if is_newer else 'an older'} nbgrader. {cure}"
    first = next(each for each in file.cells if each is cell or each.grade_id == cell.grade_id != "")
    if not re.fullmatch(r"[\w-]+", cell.grade_id, re.ASCII):
        yield f"its id must be made of English letters, digits, - and _. Set it {PANEL}"
    elif first is not cell:
        yield f"an earlier cell has this id too. If this cell is a copy, give it an id of its own {PANEL}"
    points = cell.nbgrader.get("points")
    if cell.nbgrader.get("grade") and not (isinstance(points, int | float) and points >= 0):
        yield f"its points must be a number, 0 or more. Set them {PANEL}"
    if cell.kind == "markdown" and cell.is_answer != cell.is_manual and not cell.nbgrader.get("task"):
        yield f"a Markdown cell cannot be autograded. Make it a code cell, or a “Manually graded answer” {PANEL}"


def _in_markers(cell: Cell, course: Course) -> Iterator[str]:
    begin, end = course.solution_markers
    order = "".join("(" if begin in line else ")" if end in line else "" for line in cell.source.splitlines())
    if "((" in order or order.endswith("("):
        yield f"there is no end solution marker. Put a line `### {end}` after the solution"
    elif order.startswith(")"):
        yield f"there is no begin solution marker. Put a line `### {begin}` before the solution"
    elif order and not cell.is_answer:
        yield f"it holds a solution, but is no answer cell. Make it an “Autograded answer” {PANEL}"


def _in_code(cell: Cell, source: Source) -> Iterator[str]:
    try:
        prepared = source.prepare(cell).source
    except UserError as error:
        cause = getattr(error.__cause__, "filename", None)
        yield (
            f"the file to embed cannot be read: {cause}. Put it there, or mend the path, which starts at this notebook"
            if cause
            else "the file to embed is not UTF-8 text. Save it as UTF-8, or put it beside the notebook and drop # EMBED"
        )
    else:
        if _EMBED_MARK.search(prepared):
            yield 'nothing would be embedded. Write exactly `Path("../../data/FILE").read_text()  # EMBED`'
    if field_in(cell) or not cell.grade_id or cell.grade_id == HELPER_ID:
        return
    begin, end = source.course.solution_markers
    is_unmarked = cell.is_answer and not cell.is_manual and begin not in cell.source and end not in cell.source
    if is_unmarked and (quiz := _BARE_FIELD.match(cell.source.strip())):
        yield f'a quiz needs its list of options. Write `{quiz[1]} = "?"  #@param ["?", "A", "B", "C"]`'
        return
    for statement in (statement for statement in statements(cell.source) if statement.error):
        problem, _newline, line = statement.error.partition("\n")
        yield f"{problem}, at `{line}`. Mend it until the cell runs"
    if is_unmarked:
        yield (
            "it has no solution markers, so students would not even get the `def` line. "
            f"Put the function's body between the lines `### {begin}` and `### {end}`"
        )
    if cell.is_test and (checked := _CHECK.findall(cell.source)) != [cell.grade_id]:
        advice = f'Write `check("{cell.grade_id}")` in it'
        if len(checked) == 1:
            advice = f"Change the id to {checked[0]} {PANEL}, or else mend the call"
        yield f"a check cell calls `check` once, and its id is the name of what it checks. {advice}"
