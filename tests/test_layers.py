"""Imports point one way."""

import ast
from graphlib import TopologicalSorter

import pytest
from support import ROOT

PACKAGE = ROOT / "src" / "mlgrader"
EVERYWHERE = {"errors", "language"}
MAY_IMPORT = {
    "selfcheck": "",
    "nbgrader_setup": "",
    "course": "selfcheck",
    "sandbox": "course",
    "checks": "course sandbox selfcheck",
    "questions": "checks course sandbox selfcheck",
    "engine": "course questions sandbox",
    "people": "course",
    "intake": "course people",
    "records": "course intake people questions",
    "pages": "course intake questions records",
    "grading": "course engine intake pages people questions records sandbox",
    "authoring": "checks course engine questions records sandbox selfcheck",
    "integrations": "authoring course engine grading intake pages people questions records sandbox",
    "learner": "authoring course engine intake pages questions records sandbox",
    "workflows": "course grading intake integrations pages sandbox",
    "cli": "authoring course engine grading intake integrations learner pages questions records sandbox workflows",
    "__main__": "cli",
}


def imports(part):
    """The modules of mlgrader that a folder or a module imports, also inside functions."""
    files = [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_bytes()))]
    names = {f"{node.module}.{a.name}" for node in nodes if isinstance(node, ast.ImportFrom) for a in node.names}
    names |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return {name.removeprefix("mlgrader.") for name in names if name.startswith("mlgrader.")}


def test_every_folder_is_listed_and_no_two_need_each_other():
    parts = {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}
    assert parts == {*MAY_IMPORT, *EVERYWHERE, "__init__"}
    TopologicalSorter({part: allowed.split() for part, allowed in MAY_IMPORT.items()}).prepare()


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_folder_imports_only_what_it_may(part):
    assert {name.partition(".")[0] for name in imports(part)} - EVERYWHERE - {part} <= set(MAY_IMPORT[part].split())


def test_a_students_process_knows_only_the_pipe():
    assert all(name.startswith(("sandbox.child.", "sandbox.wire.")) for name in imports("sandbox/child"))
    assert all(name.startswith("sandbox.wire.") for name in imports("sandbox/wire"))


def test_only_the_assignment_and_the_migration_name_a_kind_of_question():
    kinds = tuple(f"questions.{kind}." for kind in ("choice", "exercise", "test_cell", "written"))
    modules = [path.relative_to(PACKAGE).with_suffix("").as_posix() for path in PACKAGE.rglob("*.py")]
    others = [module for module in modules if not module.startswith("questions/exercise/")]
    naming = {module for module in others if any(name.startswith(kinds) for name in imports(module))}
    assert naming == {"questions/assignment", "records/migration"}
