"""A course that commit 5957f9f stored in format 1. format1/make.py tells what happened in it."""

import itertools
import re
import shlex
import shutil
import signal
import tarfile
from pathlib import Path

import openpyxl
import pytest
import yaml
from gradebooks import column, query
from support import Notebook, cell, edit, grade, mlgrader, run

pytestmark = pytest.mark.usefixtures("forked")

STORED = Path(__file__).with_name("format1")
WEEK = "week1-stats"
GRADER = f"graders/{WEEK}/test_median.py"
ADA, BEN, CHO, DAN, EVE, FAY, GIL = (f"202700{number}" for number in range(1, 8))

KILLER = """
import os, signal, sqlite3, sys

left = int(os.environ["KILL_AT"])

def step():
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.set_trace_callback(lambda statement: statement == "COMMIT" and db.total_changes and step())
    return db

sqlite3.connect = sqlite3.dbapi2.connect = connect
sys.addaudithook(lambda event, paths: event == "os.rename" and "format-1" in str(paths[1]) and step())
"""
"""As sitecustomize, it kills the process before the Nth commit that changes something or move of an old file."""


def unpack(folder):
    with tarfile.open(STORED / "course.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def sheets(path):
    """Each sheet's rows by student. The notes may be worded anew, so only what they are about is kept."""
    found = {}
    for sheet in openpyxl.load_workbook(path):
        headings, *rows = sheet.values
        found[sheet.title] = {row[0]: dict(zip(headings, row)) for row in rows}
        for row in found[sheet.title].values():
            row["notes"] = row.get("notes") and row["notes"].partition(": ")[0]
    return found


def exported(course):
    mlgrader("export", "-o", "marks.xlsx", cwd=course, status=1)
    return sheets(course / "marks.xlsx")


@pytest.fixture
def course(tmp_path):
    return unpack(tmp_path / "course")


@pytest.fixture
def expected():
    """The old export, except for a name that was corrected in the gradebook, which only the new one heeds."""
    found = sheets(STORED / "exported.xlsx")
    for sheet in found.values():
        sheet[ADA]["name"] = "Ada Example"
    return found


def test_the_export_is_the_same_also_after_grading(course, expected):
    written = [path for name in ("source", "graders", "submitted", ".github") for path in (course / name).rglob("*.*")]
    before = [path.read_bytes() for path in written]
    assert exported(course) == expected
    assert exported(course) == expected, "The first export wrote something that changes the next."
    assert not list(course.glob(".mlgrader/results/*/*.json"))
    assert len(list(course.glob(".mlgrader/format-1/results/*/*.json"))) == 11
    for week in (WEEK, "ps1"):
        grade(course, week=week, status=1)
    assert exported(course) == expected
    assert [path.read_bytes() for path in written] == before


@pytest.mark.parametrize(
    "command",
    [
        "mlgrader grade week1",
        "mlgrader grade ps1",
        "mlgrader build",
        "mlgrader report week1",
        "nbgrader generate_feedback ps1",
    ],
)
def test_any_command_may_come_first(course, expected, command):
    program, *arguments = command.split()
    mlgrader(*arguments, program=program, cwd=course, status=1 if arguments[0] == "grade" else 0)
    assert exported(course) == expected


def test_earlier_attempts_come_back_with_their_marks(course):
    mlgrader("choose", WEEK, "sampleben_102_9002_first.ipynb", cwd=course)
    mlgrader("choose", WEEK, "madeupdan_104_9004_work.ipynb", cwd=course)
    mlgrader("choose", WEEK, "inventedeve_LATE_105_9015_mistaken.ipynb", "--student", EVE, cwd=course)
    grade(course, week=WEEK)
    week = exported(course)[WEEK]
    found = {id: [week[id][name] for name in ("status", "median", "written_mean", "total")] for id in (BEN, DAN, EVE)}
    assert found == {BEN: ["graded", 1, 1, 2], DAN: ["graded", 3, 2, 5], EVE: ["graded", 1, 2, 2.4]}


def test_a_mark_that_was_set_aside_counts_when_its_cell_is_back(course):
    path = course / "source" / WEEK / f"{WEEK}.ipynb"
    source = Notebook.read(path)
    dropped = cell("Sorting.", "markdown", "written_dropped", grade=True, solution=True, points=1)
    source.cells.insert(-2, dropped | {"id": "dropped"})
    source.save(path)
    grade(course, week=WEEK, status=1)
    ada = exported(course)[WEEK][ADA]
    assert (ada["written_dropped"], ada["total"]) == (0.5, 5.75)
    assert "written_dropped: Half of it." in ada["comments"]


@pytest.mark.parametrize("is_migrated", [False, True], ids=["before", "after"])
def test_revoking_the_policy_leaves_nothing_behind(course, expected, is_migrated):
    if is_migrated:
        assert exported(course) == expected
    (course / "term.toml").unlink()
    found = exported(course)
    assert [row["total"] for row in found["ps1"].values()] == [5, 3, 4.5, None, 5, 3, None]
    assert [row["total"] for row in found[WEEK].values()] == [6.25, 5, 5, None, 6, None, None]
    assert query(course, "SELECT DISTINCT duedate FROM assignment") == [(None,)]
    assert query(course, "SELECT DISTINCT extension FROM submitted_assignment") == [(None,)]
    assert query(course, "SELECT DISTINCT late_submission_penalty FROM submitted_notebook") == [(None,)]


def test_the_old_workflow_runs(course, tmp_path):
    steps = yaml.safe_load((course / ".github/workflows/homework.yml").read_text())["jobs"]["grade"]["steps"]
    (command,) = re.findall(r"^python .*", next(step["run"] for step in steps if step.get("name") == "Grade"), re.M)
    work = f"members/{GIL}/week1/work.ipynb"
    Notebook.read(course / "submitted" / FAY / WEEK / f"{WEEK}.ipynb").save(tmp_path / "proposed" / work)
    (tmp_path / "changed").write_text(f"{work}\0")
    for private in (".mlgrader", "submitted", "autograded", "feedback"):
        shutil.rmtree(course / private)
    (course / "gradebook.db").unlink()
    done = run(*shlex.split(command.replace("$GITHUB_STEP_SUMMARY", "summary.md")), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "An even number of values has two in the middle." in (tmp_path / "summary.md").read_text(encoding="utf-8")


def test_it_survives_a_kill_at_every_step(tmp_path, expected):
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    for step in itertools.count(1):
        course = unpack(tmp_path / str(step))
        marks = column(course, "manual_score")
        environment = {"PYTHONPATH": str(tmp_path), "KILL_AT": str(step)}
        assert run("mlgrader", "export", cwd=course, env=environment).returncode == -signal.SIGKILL
        is_over = not list(course.glob(".mlgrader/term/*.json"))
        assert exported(course) == expected, step
        assert column(course, "manual_score") == marks
        assert not list(course.glob(".mlgrader/term/*.json"))
        if is_over:
            break
    assert step > 8, "Each of the two weeks has two commits and two moves."


@pytest.mark.parametrize(
    "edits",
    [
        [(GRADER, "points(2)", "points(5)")],
        [(GRADER, "import pytest", "import ("), ("source/ps1/second.ipynb", '"explain"', '"renamed"')],
    ],
    ids=["more-points", "broken-grader-and-renamed-cell"],
)
def test_what_was_edited_since_grading_changes_no_mark(course, expected, edits):
    for path, old, new in edits:
        edit(course / path, old, new)
    assert exported(course) == expected
    for path, old, new in edits:
        edit(course / path, new, old)
        grade(course, week=Path(path).parent.name, status=1)
    assert exported(course) == expected


@pytest.fixture
def asking(tmp_path):
    """A course whose folder has a question mark, at which format 1 cut the gradebook's path."""
    course = unpack(tmp_path / "What is ML? 2027")
    (course / "gradebook.db").rename(tmp_path / "What is ML")
    return course


def test_a_gradebook_outside_the_course_takes_the_place_of_an_empty_one(course, asking, expected):
    for (table,) in query(course, "SELECT sql FROM sqlite_master WHERE type = 'table'"):
        query(asking, table)
    assert exported(asking) == expected
    assert column(asking, "manual_score")[CHO, "median"] == 2.5


def test_a_gradebook_outside_the_course_comes_home_before_a_new_week_is_built(asking, expected):
    mlgrader("new", "week2", cwd=asking)
    mlgrader("build", "week2", cwd=asking)
    assert exported(asking) == expected
