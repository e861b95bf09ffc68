"""Stock nbgrader's own commands, in a course whose configuration names mlgrader."""

import csv
import shutil

import nbformat
import pytest
from gradebooks import auto_scores, query
from support import Notebook, cell, grade, mlgrader, nbgrader
from tiny import FULL_MARKS, UNSHIFTED_SOFTMAX, WEEK

SECRETS = ("logaddexp", "0.7531", "914.0", "unit interval", "leaves the range")


@pytest.fixture(scope="module")
def courses(new_course, right, blank):
    stock = new_course()
    students = {
        "right": right(),
        "partly": blank().answer("softmax", UNSHIFTED_SOFTMAX).replace('"?"  #', '"A"  #').stripped(),
        "blank": blank(),
    }
    for student, notebook in students.items():
        notebook.save(stock / "submitted" / student / WEEK / f"{WEEK}.ipynb")
    (stock / "submitted/right" / WEEK / "timestamp.txt").write_text("2026-03-02 12:15:00 UTC")
    ours = shutil.copytree(stock, stock.with_name("ours"))
    (stock / "gradebook.db").unlink()
    nbgrader("generate_assignment", WEEK, "--force", cwd=stock)
    nbgrader("autograde", WEEK, cwd=stock)
    grade(ours, status=0)
    return ours, stock


def test_generate_assignment_makes_the_same_release(courses):
    ours, stock = ((course / "release" / WEEK / f"{WEEK}.ipynb").read_text() for course in courses)
    assert ours == stock
    assert not [secret for secret in SECRETS if secret in stock]


def test_autograde_fills_the_gradebook_alike(courses):
    ours, stock = courses
    assert auto_scores(ours) == auto_scores(stock)
    assert auto_scores(ours)["right", "written_why"] is None
    times = "SELECT student_id, timestamp FROM submitted_assignment WHERE timestamp IS NOT NULL"
    assert query(ours, times) == query(stock, times) == [("right", "2026-03-02 12:15:00.000000")]


@pytest.mark.parametrize("which", [0, 1], ids=["after-mlgrader", "after-autograde"])
def test_feedback_and_export(courses, which):
    course = courses[which]
    nbformat.validate(nbformat.read(course / "autograded/partly" / WEEK / f"{WEEK}.ipynb", 4))
    nbgrader("generate_feedback", WEEK, "--force", cwd=course)
    page = (course / "feedback/partly" / WEEK / f"{WEEK}.html").read_text()
    assert "overflows on large scores" in page
    assert not [secret for secret in SECRETS if secret in page.partition("<body")[2]]
    nbgrader("export", cwd=course)
    with (course / "grades.csv").open() as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file) if row["assignment"] == WEEK}
    assert scores == {"right": FULL_MARKS, "partly": 1, "blank": 0}


def test_without_our_engine_nothing_passes_in_silence(course, blank):
    blank().save(course / "submitted/a" / WEEK / f"{WEEK}.ipynb")
    (course / "nbgrader_config.py").write_text("")
    nbgrader("autograde", WEEK, cwd=course)
    assert set(auto_scores(course).values()) == {0}
    assert "graded by mlgrader" in (course / "autograded/a" / WEEK / f"{WEEK}.ipynb").read_text()


def test_stock_feedback_hides_a_classic_assignments_hidden_tests(course):
    test = "### BEGIN HIDDEN TESTS\nassert double(7654) == 15308\n### END HIDDEN TESTS"
    answer = cell("def double(x):\n    return 2 * x", grade_id="double", solution=True)
    source = Notebook.of([answer, cell(test, grade_id="test", grade=True, locked=True, points=1)])
    source.save(course / "source/classic/classic.ipynb")
    mlgrader("build", "classic", cwd=course)
    work = Notebook.read(course / "release/classic/classic.ipynb").set("double", "def double(x):\n    print(x)")
    work.save(course / "submitted/a/classic/classic.ipynb")
    grade(course, week="classic", status=0)
    assert "7654" in (course / "autograded/a/classic/classic.ipynb").read_text()
    nbgrader("generate_feedback", "classic", "--force", cwd=course)
    assert "7654" not in (course / "feedback/a/classic/classic.html").read_text().partition("<body")[2]
