"""Regrading, changed graders and sources, crashes, and other writers."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest
from gradebooks import auto_scores, column, mark, query
from support import BIN, Notebook, cell, configure, edit, grade, hand_in, mlgrader
from tiny import FULL_MARKS, OTHER_WEEK, UNSHIFTED_SOFTMAX, WEEK, WRONG_SIGMOID

from mlgrader.course.settings import Course

pytestmark = pytest.mark.usefixtures("forked")

KILLS = int(os.environ.get("MLGRADER_TEST_KILLS", 3))


def start(course, *arguments):
    command = [BIN / "mlgrader", "grade", "week1", *arguments]
    return subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def test_only_what_changed_is_graded_again_and_manual_marks_stay(course, right):
    grade(course, hand_in(course / "inbox", {"a": right(), "b": right(), "c": right()}), status=0)
    for student in "abc":
        mark(course, student, "written_why", 1.5)
    later = {"b": right().answer("sigmoid", WRONG_SIGMOID), "c": right().set("written_why", "Second thoughts.")}
    graded = grade(course, hand_in(course / "later", later), status=1)
    assert [(each["cached"], each["score"]) for each in graded.document["submissions"]] == [
        (True, 8),
        (False, 6),
        (False, 8),
    ]
    assert [column(course, "manual_score")[student, "written_why"] for student in "abc"] == [1.5] * 3
    assert [column(course, "flagged")[student, "written_why"] for student in "abc"] == [0, 0, 1]
    assert "has changed since it was marked" in graded["c"]["notes"][0]
    assert "1.5 / 2" in (course / "feedback/a" / WEEK / f"{WEEK}.html").read_text()
    mark(course, "c", "written_why", 2)
    assert not grade(course, "--force", status=0)["a"]["cached"]


def test_a_renamed_student_keeps_their_marks(course, right):
    grade(course, hand_in(course / "inbox", {"mj": right()}), status=0)
    mark(course, "mj", "written_why", 2)
    mlgrader("alias", "mj", "minji", cwd=course)
    assert grade(course, status=0).scores == {"minji": FULL_MARKS}
    assert {key: score for key, score in column(course, "manual_score").items() if score} == {
        ("minji", "written_why"): 2
    }
    assert not (course / "feedback/mj" / WEEK).exists()


@pytest.mark.parametrize("bug", ["reference.softmax(z).nothing", "2 * reference.softmax(z)"])
def test_a_graders_bug_goes_to_review_until_it_is_mended(course, right, bug):
    grader = course / "graders" / WEEK / "test_softmax.py"
    edit(grader, "reference.softmax(z)", bug)
    graded = grade(course, hand_in(course / "inbox", {"a": right()}), status=1)
    assert (graded["a"]["status"], graded["a"]["score"]) == ("review", None)
    assert graded.item("a", "softmax")["verdict"] == "grader-error"
    assert "test_softmax.py:" in graded["a"]["notes"][0]
    assert auto_scores(course)["a", "softmax"] is None
    edit(grader, bug, "reference.softmax(z)")
    assert grade(course, status=0).scores == {"a": FULL_MARKS}


def test_a_check_that_crashes_on_one_answer_goes_to_review_until_a_person_marks_it(course, right):
    edit(course / "graders" / WEEK / "test_softmax.py", "student.softmax(z),", "student.softmax(z).T.T,")
    as_list = right().replace(
        "return powers / powers.sum(axis=1, keepdims=True)", "return list(powers / powers.sum(1)[:, None])"
    )
    assert grade(course, hand_in(course / "inbox", {"a": right(), "b": as_list}), status=1).scores == {
        "a": 8,
        "b": None,
    }
    mark(course, "b", "softmax", 3)
    assert grade(course, status=0).scores == {"a": 8, "b": 8}


def test_cells_can_be_added_and_removed_after_grading(course, right):
    grade(course, hand_in(course / "inbox", {"a": right()}), status=0)
    mark(course, "a", "written_why", 1)
    mark(course, "a", "binary_proba", 0.5)
    path = course / "source" / WEEK / f"{WEEK}.ipynb"
    source = Notebook.read(path).remove("binary_proba").remove("binary_proba-answer")
    source.cells.append(cell("More.", "markdown", "written_more", grade=True, solution=True, points=1) | {"id": "more"})
    source.save(path)
    (course / "graders" / WEEK / "test_binary_proba.py").unlink()
    mlgrader("build", "week1", cwd=course)
    assert "written_more: the notebook does not have it" in grade(course, status=1)["a"]["notes"][0]
    mark(course, "a", "written_more", 1)
    graded = grade(course, status=0)
    assert (graded["a"]["score"], graded["a"]["max_score"]) == (6, 6)
    assert column(course, "manual_score")["a", "written_why"] == 1
    assert "binary_proba is no longer a question, so its mark is set aside" in graded["a"]["notes"][0]


def test_a_failed_build_leaves_the_release(course):
    release = course / "release" / WEEK / f"{WEEK}.ipynb"
    before = release.read_bytes()
    edit(course / "source" / WEEK / f"{WEEK}.ipynb", "### END SOLUTION", "")
    assert "no end solution" in mlgrader("build", "week1", cwd=course, status=2).stderr
    assert release.read_bytes() == before


def test_a_fresh_clone_grades_without_a_gradebook(course, right):
    (course / "gradebook.db").unlink()
    assert grade(course, hand_in(course / "inbox", {"a": right()}), status=0).scores == {"a": FULL_MARKS}
    assert query(course, "SELECT count(*) FROM alembic_version") == [(1,)]


def test_a_second_run_says_why_it_cannot(course, right):
    with Course.open(course).locked():
        done = mlgrader("grade", "week1", hand_in(course / "inbox", {"a": right()}), cwd=course, status=2)
    assert "Another mlgrader run" in done.stderr


def test_a_run_waits_for_another_writer_of_the_gradebook(course, right):
    with closing(sqlite3.connect(course / "gradebook.db")) as db:
        db.execute("BEGIN EXCLUSIVE")
        process = start(course, hand_in(course / "inbox", {"a": right()}))
        time.sleep(3)
        assert process.poll() is None
    assert process.communicate() == (None, "")
    assert auto_scores(course)["a", "softmax"] == 3


@pytest.fixture(scope="module")
def class_of_60(new_course, right):
    """An ungraded course, with the scores and the duration of a clean run. It takes more than one batch."""
    course = new_course()
    kinds = [right(), right().answer("sigmoid", WRONG_SIGMOID), right().answer("softmax", UNSHIFTED_SOFTMAX)]
    hand_in(course / "inbox", {f"s{n}": kinds[n % 3].copy().add(f"# {n}") for n in range(60)})
    clean = shutil.copytree(course, course.with_name("clean"))
    began = time.monotonic()
    assert sorted(grade(clean, "inbox", status=0).scores.values()) == [6] * 40 + [8] * 20
    return course, auto_scores(clean), time.monotonic() - began


def assert_a_rerun_ends_clean(course, scores):
    grade(course, "inbox", status=0)
    assert auto_scores(course) == scores
    assert len(list(course.glob("feedback/*/*/*.html"))) == len(list(course.glob("autograded/*/*/*.ipynb"))) == 60


@pytest.mark.parametrize(("sent", "seed"), [(signal.SIGINT, 0), *((signal.SIGKILL, n) for n in range(1, KILLS + 1))])
def test_a_rerun_after_a_kill_ends_with_the_scores_of_a_clean_run(class_of_60, tmp_path, sent, seed):
    template, scores, seconds = class_of_60
    course = shutil.copytree(template, tmp_path / "course")
    process = start(course, "inbox")
    time.sleep(random.Random(seed).uniform(0.1, 0.95) * seconds)
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(sent)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    deadline = time.monotonic() + 60
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline, "a process outlived the run"
        time.sleep(0.1)
    assert_a_rerun_ends_clean(course, scores)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_rerun_after_a_full_disk_ends_with_the_scores_of_a_clean_run(class_of_60, tmp_path):
    template, scores, _seconds = class_of_60
    course = shutil.copytree(template, tmp_path / "course")
    aside = course / "feedback/s7" / WEEK / f".{WEEK}.html.new"
    aside.parent.mkdir(parents=True)
    aside.symlink_to("/dev/full")
    assert "No space left" in mlgrader("grade", "week1", "inbox", cwd=course, status=2).stderr
    aside.unlink()
    assert_a_rerun_ends_clean(course, scores)


def test_a_file_that_is_nobodys_reaches_the_report(course, right):
    hand_in(course / "inbox", {"a": right()})
    (course / "inbox/essay.docx").write_text("No notebook.")
    assert grade(course, "inbox", status=1).scores["a"] == FULL_MARKS
    mlgrader("report", "week1", "-o", "report.html", cwd=course)
    assert "essay.docx" in (course / "report.html").read_text()


def test_no_query_names_the_whole_class(class_of_60, tmp_path):
    """SQLite takes 32,766 values in a query. With 60, a class of 60 stands for a larger one."""
    template, scores, _seconds = class_of_60
    (tmp_path / "sitecustomize.py").write_text(
        "from sqlite3 import dbapi2\n"
        "def connect(*args, unlimited=dbapi2.connect, **kwargs):\n"
        "    db = unlimited(*args, **kwargs)\n"
        "    db.setlimit(dbapi2.SQLITE_LIMIT_VARIABLE_NUMBER, 60)\n"
        "    return db\n"
        "dbapi2.connect = connect\n"
    )
    course = shutil.copytree(template.with_name("clean"), tmp_path / "course")
    configure(course, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    for command in ("grade", "export"):
        mlgrader(command, "week1", cwd=course, env={"PYTHONPATH": str(tmp_path)})
    assert auto_scores(course) == scores
    assert len((course / "exports" / f"{WEEK}.csv").read_text().splitlines()) == 61


def test_a_slip_in_a_later_week_leaves_the_earlier_one_built(course):
    shutil.rmtree(course / "release")
    edit(course / "graders" / OTHER_WEEK / "test_gini.py", "import pytest", "import pytest)")
    assert "test_gini.py" in mlgrader("build", cwd=course, status=2).stderr
    assert [folder.name for folder in (course / "release").iterdir()] == [WEEK]
