"""`mlgrader new` gives an assignment that works at once."""

import shutil

import pytest
from support import Notebook, cell, grade, hand_in, mlgrader

pytestmark = pytest.mark.usefixtures("forked")

CLASSIC_CONFIG = """
c.CourseDirectory.source_directory = "masters"
c.IncludeHeaderFooter.header = "masters/header.ipynb"
c.ClearSolutions.begin_solution_delimeter = "ANSWER STARTS"
c.ClearSolutions.end_solution_delimeter = "ANSWER ENDS"
"""


def audited(course, week):
    rows = [line.split() for line in mlgrader("audit", week, cwd=course).stdout.splitlines()]
    return [row[0] for row in rows if row[-1:] == ["ok"]]


def test_in_a_course_made_by_init(tmp_path):
    mlgrader("init", "course", cwd=tmp_path)
    assert "use_mlgrader" not in mlgrader("new", "week8-통계", "--course", "course", cwd=tmp_path).stdout
    mlgrader("build", "week8", cwd=tmp_path / "course")
    assert audited(tmp_path / "course", "week8") == ["median", "q_outlier"]


def test_in_a_classic_course_with_its_own_settings(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(CLASSIC_CONFIG)
    Notebook.of([cell("Work alone.", "markdown")]).save(tmp_path / "masters/header.ipynb")
    Notebook.of([cell("x = 1", grade_id="x", solution=True)]).save(tmp_path / "masters/ps1/problem.ipynb")
    assert "use_mlgrader(c)" in mlgrader("new", "ps2", cwd=tmp_path).stdout
    mlgrader("build", cwd=tmp_path)
    assert audited(tmp_path, "ps2") == ["median", "q_outlier"]
    release = Notebook.read(tmp_path / "release/ps2/ps2.ipynb")
    assert release.cells[0]["source"] == "Work alone."
    assert release["median-answer"]["source"].startswith("def median(values):")
    release.answer("median", "def median(values):\n    return sorted(values)[len(values) // 2]")
    graded = grade(tmp_path, hand_in(tmp_path / "inbox", {"a": release.replace('"?"  #', '"B"  #')}), week="ps2")
    assert (graded["a"]["score"], graded["a"]["max_score"]) == (2, 4)
    assert graded.item("a", "median")["mistake"] == "median-one-middle"


@pytest.mark.parametrize(
    ("name", "words"),
    [("Stats", "already has the assignment stats"), ("../up", "cannot be"), ("kept", "already holds files")],
)
def test_nothing_is_overwritten(started, tmp_path, name, words):
    course = shutil.copytree(started / "course", tmp_path / "course")
    shutil.copytree(course / "graders/stats", course / "graders/kept")
    before = sorted(tmp_path.rglob("*"))
    assert words in mlgrader("new", name, cwd=course, status=2).stderr
    assert sorted(tmp_path.rglob("*")) == before
