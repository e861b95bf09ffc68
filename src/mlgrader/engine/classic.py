"""Running a notebook of an assignment without graders: every cell, in order."""

from mlgrader.course.notebook import Cell
from mlgrader.course.statements import statements
from mlgrader.course.template import Template
from mlgrader.sandbox.session import SessionOpener
from mlgrader.sandbox.wire.messages import Ran, Run, StderrRules


def run_cells(cells: list[Cell], template: Template, open_session: SessionOpener, *, shielded: bool) -> dict[int, Ran]:
    """Run the code cells, and return what each put out, by its place. `shielded` keeps the tests from scratch work."""
    given = {cell.source for cell in template.cells if not cell.is_answer}
    rules = StderrRules(template.modules, template.ignored_stderr)
    with open_session(_protected(template) if shielded else ()) as session:
        return {
            place: session.run(_request(f"<cell {place}>", cell, cell.source in given, rules, shielded))
            for place, cell in to_run(cells).items()
        }


def to_run(cells: list[Cell]) -> dict[int, Cell]:
    return {
        n: cell for n, cell in enumerate(cells) if cell.kind == "code" and cell.source.strip() and not cell.is_skipped
    }


def _protected(template: Template) -> list[str]:
    """List the functions and modules that tests use, unless the assignment itself makes a variable of the name."""
    found = [s for cell in template.cells if cell.kind == "code" for s in statements(cell.source)]
    names = {name for s in found for name in (s.binds if s.is_import else s.calls)}
    return sorted((names & template.tested) - template.variables)


def _request(name: str, cell: Cell, is_given: bool, rules: StderrRules, shielded: bool) -> Run:
    if cell.is_test:
        return Run(cell.source, name, "test", rules=rules)
    if is_given:
        return Run(cell.source, name, "instructor")
    return Run(cell.source, name, patches=shielded and any(s.patches for s in statements(cell.source)))
