"""Names, folders and settings as people really have them."""

import os
import re
import shutil
import stat

import pytest
from support import configure, edit, grade, hand_in, mlgrader, nbgrader
from tiny import FULL_MARKS, WEEK

pytestmark = pytest.mark.usefixtures("forked")


def test_week1_is_not_week10(marked, exported):
    mlgrader("new", "week10-extra", cwd=marked)
    (marked / "term.toml").write_text('[weeks.week1]\nvoid = ["softmax"]')
    assert grade(marked, status=0).document["assignment"] == WEEK
    assert exported(marked, "week1")[0]["ada"]["total"] == "6.5"


@pytest.mark.parametrize("name", ["What is ML? 2027", "[2027-1] 기계학습", "100%25 (a+b) #1 {x}"])
def test_a_course_may_lie_in_any_folder(course, right, exported, tmp_path, name):
    course = shutil.copytree(
        course, tmp_path / "courses" / name, ignore=shutil.ignore_patterns("gradebook.db", "release")
    )
    mlgrader("build", "week1", cwd=course)
    said = mlgrader("grade", "week1", hand_in(tmp_path / "inbox", {"a": right()}), cwd=course).stdout
    assert ("Formgrader finds no course" in said) == ("[" in name)
    nbgrader("autograde", WEEK, "--force", cwd=course)
    assert "a (None, None)" not in (listed := nbgrader("db", "student", "list", cwd=course).stdout)
    assert "There are 1 students" in listed
    assert exported(course, "week1")[0]["a"]["automatic"] == "8"
    assert os.listdir(course.parent) == [name]


@pytest.mark.parametrize("command", ["build", "grade", "audit"])
def test_a_plus_in_an_assignments_name_gets_a_sentence(course, command):
    shutil.copytree(course / "source" / WEEK, course / "source/c++")
    assert "cannot take a +" in mlgrader(command, "c++", cwd=course, status=2).stderr


def test_the_older_name_of_db_url_gives_no_second_gradebook(course, right):
    (course / "gradebook.db").rename(course / "marks.db")
    configure(course, "c.NbGrader.db_url = 'sqlite:///marks.db'")
    assert grade(course, hand_in(course / "inbox", {"a": right()}), status=0).scores == {"a": FULL_MARKS}
    assert "There are 1 students" in nbgrader("db", "student", "list", cwd=course).stdout
    assert not (course / "gradebook.db").exists()


def test_groupshared_lets_a_co_instructor_write_all_that_we_write(course, right):
    for name in (".mlgrader", "release"):
        shutil.rmtree(course / name)
    (course / "gradebook.db").unlink()
    configure(course, "c.CourseDirectory.groupshared = True")
    inbox = hand_in(course / "inbox", {"a": right()})
    before = set(course.rglob("*"))
    for command in (["build", "week1"], ["grade", "week1", inbox], ["export"], ["report"]):
        mlgrader(*command, cwd=course)
    modes = {path: path.stat().st_mode for path in set(course.rglob("*")) - before}
    assert [path for path, mode in modes.items() if mode & 0o060 != 0o060] == []
    assert modes[course / "autograded/a" / WEEK] & stat.S_ISGID


@pytest.mark.parametrize("command", ["build", "grade"])
def test_an_old_metadata_schema_names_nbgraders_cure(pair, command):
    course, notebook = pair
    notebook("a").save(course / "submitted/s/hw/a.ipynb")
    edit(course / "source/hw/a.ipynb", '"schema_version": 3', '"schema_version": 2')
    assert "nbgrader update ." in mlgrader(command, "hw", cwd=course, status=2).stderr
    nbgrader("update", "source", cwd=course)
    mlgrader(command, "hw", cwd=course)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("nbgrader_config.py", "c.MLgrader.seconds = 9", "c.MLgrader, which nothing reads. Write c.MLGrader"),
        ("nbgrader_config.py", "c.MlGrader.seconds = 9", "Write c.MLGrader"),
        ("nbgrader_config.py", "c.CourseDirectory.student_id_exclude = ['ada']", "student_id_exclude .* must be text"),
        ("Term.toml", "missing_is_zero = true", "saved as Term.toml"),
        (".mlgrader/lock", "Not a database. " * 100, "lock is damaged. It holds no data: delete it"),
    ],
    ids=["MLgrader", "MlGrader", "exclude", "Term.toml", "lock"],
)
@pytest.mark.parametrize("command", ["grade", "export"])
def test_a_slip_in_the_settings_gets_a_message(marked, command, file, text, message):
    with (marked / file).open("a") as stream:
        stream.write(f"\n{text}\n")
    assert re.search(message, mlgrader(command, "week1", cwd=marked, status=2).stderr)


def test_a_policy_outside_the_courses_root_is_not_passed_over(marked, tmp_path):
    configure(tmp_path, "c = get_config()", f"c.CourseDirectory.root = {str(marked)!r}")
    (tmp_path / "term.toml").write_text("missing_is_zero = true")
    assert "Move it there" in mlgrader("export", cwd=tmp_path, status=2).stderr


def test_a_courses_own_late_plugin_finds_the_submission_in_the_gradebook(course, right, exported):
    (course / "late.py").write_text(
        "from nbgrader.api import Gradebook\nfrom nbgrader.plugins import BasePlugin\n"
        "class Half(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        with Gradebook('sqlite:///gradebook.db', 'machine-learning') as book:\n"
        f"            return book.find_submission({WEEK!r}, student).score / 2\n"
    )
    configure(course, "c.AssignLatePenalties.plugin_class = 'late.Half'")
    (course / "term.toml").write_text('timezone = "UTC"\n[weeks.week1]\ndue = 2026-03-09\nhanded_in.a = 2026-03-10')
    assert grade(course, hand_in(course / "inbox", {"a": right().set("written_why", "")}), status=0)["a"]["total"] == 4
    assert exported(course, "week1")[0]["a"]["total"] == "4"


def test_a_students_file_cannot_stand_where_the_source_has_a_folder(pair):
    course, notebook = pair
    for name in ("data/x.csv", "notes"):
        (course / "source/hw" / name).parent.mkdir(exist_ok=True)
        (course / "source/hw" / name).write_text("1")
    for student in ("ann", "bob"):
        for name in "ab":
            notebook(name, "{name} = int(open('data/x.csv').read())").save(
                course / f"submitted/{student}/hw/{name}.ipynb"
            )
    (course / "submitted/ann/hw/data").write_text("mine")
    (course / "submitted/bob/hw/notes").mkdir()
    (course / "submitted/bob/hw/notes/a.txt").write_text("mine")
    assert grade(course, week="hw", status=0).scores == {"ann": 10, "bob": 10}
