"""An edit of a classic course's source counts at once, without a build."""

import shutil
from importlib.resources import files

import pytest
from gradebooks import auto_scores
from support import Notebook, cell, configure, grade, mlgrader

pytestmark = pytest.mark.usefixtures("forked")

ANSWER = cell(
    "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION", grade_id="f", solution=True
)


def built_and_handed_in(course, check, answer):
    source = Notebook.of([ANSWER, check]).copy()
    source.save(course / "source/hw/one.ipynb")
    configure(course, "c = get_config()", "c.ClearSolutions.code_stub = 'pass'")
    mlgrader("build", cwd=course)
    work = Notebook.read(course / "release/hw/one.ipynb").set("f", f"def double(x):\n    return {answer}")
    work.save(course / "submitted/a/hw/one.ipynb")
    return source


def test_an_edited_autotest_applies(tmp_path):
    shutil.copy(files("nbgrader") / "docs/source/user_guide/autotests.yml", tmp_path)
    check = cell("### HASHED AUTOTEST double(2)", grade_id="check", grade=True, locked=True, points=1)
    source = built_and_handed_in(tmp_path, check, "x * x")
    assert grade(tmp_path, week="hw", status=0).scores == {"a": 1}
    shutil.copytree(tmp_path / "submitted/a", tmp_path / "submitted/b")
    assert grade(tmp_path, week="hw", status=0)["a"]["cached"]
    source.replace("double(2)", "double(3)").save(tmp_path / "source/hw/one.ipynb")
    assert grade(tmp_path, week="hw", status=0).scores == {"a": 0, "b": 0}


def test_a_read_only_cell_that_becomes_a_test_reaches_the_gradebook(tmp_path):
    source = built_and_handed_in(tmp_path, cell("assert double(2) == 4", grade_id="check", locked=True), "2 * x")
    source["check"]["metadata"]["nbgrader"].update(grade=True, points=3)
    source.save(tmp_path / "source/hw/one.ipynb")
    assert grade(tmp_path, week="hw", status=0).scores == {"a": 3}
    assert auto_scores(tmp_path) == {("a", "check"): 3}


def test_leftovers_beside_the_source_change_no_score(tmp_path):
    """A graders' folder that git could not remove, and what macOS leaves on a memory stick."""
    check = cell("assert double(2) == 4", grade_id="check", grade=True, locked=True, points=1)
    built_and_handed_in(tmp_path, check, "twice(x)\nfrom mine import twice")
    (tmp_path / "submitted/a/hw/mine.py").write_text("def twice(x):\n    return 2 * x")
    (tmp_path / "submitted").rename(tmp_path / "inbox")
    (tmp_path / "graders/hw/__pycache__").mkdir(parents=True)
    (tmp_path / "source/hw/._one.ipynb").write_bytes(b"\0\5\26\7")
    assert grade(tmp_path, "inbox", week="hw", status=0).scores == {"a": 1}
