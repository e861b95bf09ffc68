"""An instructor who edits a graded week is told whose scores change."""

import shutil

import pytest
from gradebooks import auto_scores, mark
from support import Notebook, grade, hand_in, mlgrader

pytestmark = pytest.mark.usefixtures("forked")

UPPER_MIDDLE = "def median(values):\n    return sorted(values)[len(values) // 2]"
CHANGES = """\
  marked: 4 / 4 -> 3 / 4 (q_outlier 1/1 -> 0/1, but your mark of 0.5 stands)
  other: 1 / 4 -> 2 / 4 (q_outlier 0/1 -> 1/1)
  right, twin: 4 / 4 -> 3 / 4 (q_outlier 1/1 -> 0/1)
"""


def results(course):
    folders = [course / name for name in ("autograded", "feedback")]
    return auto_scores(course), {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


def test_build_foretells_what_grade_then_reports(started, tmp_path):
    course = shutil.copytree(started / "course", tmp_path / "course")
    right = Notebook.read(started / "solved.ipynb")

    def choosing(letter):
        return right.copy().replace('q_outlier = "B"', f'q_outlier = "{letter}"')

    students = dict.fromkeys(["right", "twin", "marked"], right) | dict.fromkeys(["again", "same"], choosing("A"))
    students["other"] = choosing("C").answer("median", UPPER_MIDDLE)
    first = grade(course, hand_in(tmp_path / "inbox", students), week="stats", status=0)
    assert [each["changed_from"] for each in first.document["submissions"]] == [None] * 6
    mark(course, "marked", "q_outlier", 0.5)

    quiz = course / "graders/stats/test_quiz.py"
    quiz.write_text(quiz.read_text().replace('key="B"', 'key="C"'))
    before = results(course)
    assert f"will change the scores of 4 of 6:\n{CHANGES}" in mlgrader("build", cwd=course).stdout
    assert results(course) == before

    said = mlgrader("grade", "stats", hand_in(tmp_path / "later", {"again": choosing("C")}), cwd=course).stdout
    assert f"Scores that changed, though the work did not\n{CHANGES}\n" in said
    assert auto_scores(course)["again", "q_outlier"] == 1

    source = course / "source/stats/stats.ipynb"
    Notebook.read(source).remove("q_outlier").remove("q_outlier-answer").save(source)
    quiz.unlink()
    assert "other: 2 / 4 -> 1 / 3 (q_outlier is gone: it was 1/1)" in mlgrader("build", cwd=course).stdout
    last = grade(course, week="stats", status=0)
    assert last["other"]["changed_from"] == {"score": 2, "max_score": 4, "items": ["q_outlier"]}
    assert last["other"]["score"] == 1

    Notebook.read(source).replace("Five people", "Five friends").save(source)
    assert "No score will change (6 graded aside)" in mlgrader("build", cwd=course).stdout
