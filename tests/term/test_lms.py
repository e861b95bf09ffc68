"""Files that Canvas and Moodle will take, and that spoil no mark which is there."""

import csv
import io
import shutil
import zipfile

import pytest
import tiny
from gradebooks import extra_credit, mark
from support import grade, mlgrader

from mlgrader.people.tables import number_in

pytestmark = pytest.mark.usefixtures("forked")

ROSTER = "id,name,email,canvas id\n1001,Ann Lee,ann@x,4711\n1002,Bob Oh,bob@x,4712\n1003,Cy Young,cy@x,1001\n"
CANVAS = """Student,ID,SIS User ID,Section,Week 1 (55),Week 1 Attendance (54)
    Points Possible,,,,{},50
"Lee, Ann",4711,1001,A,{},50
"Oh, Bob",4712,1002,A,{},50
"Young, Cy",1001,1003,A,{},50
"""
WORKSHEET = """Identifier,Full name,Email address,Grade,Maximum Grade
Participant 8,Ann Lee,ann@x,{1},{0}
Participant 7,Bob Oh,bob@x,{2},{0}
Participant 9,Cy Young,cy@x,{3},{0}
"""


@pytest.fixture(scope="module")
def graded(shared, built_tiny, right, automatic):
    """Ann has 8 of 10, from Moodle as its participant 7. Bob awaits a mark, and Cy handed in nothing."""

    def fill(folder):
        course = shutil.copytree(built_tiny / "course", folder / "course")
        automatic().save(folder / "inbox/Ann Lee_7_assignsubmission_file/hw.ipynb")
        right().save(folder / "inbox/1002.ipynb")
        (folder / "roster.csv").write_text(ROSTER)
        grade(course, folder / "inbox", "--roster", folder / "roster.csv", status=0)

    return shared("lms", fill) / "course"


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def filled(course, lms, template, *options, status=0):
    """Export, and give the marks of the last three rows, with what the command said."""
    (course / "template.csv").write_text(template, encoding="utf-8", newline="")
    command = ["export", "week1", "--format", lms, "--template", "template.csv", "-o", "out.csv", *options]
    said = " ".join(mlgrader(*command, cwd=course, status=status).stdout.split())
    text = (course / "out.csv").read_text(encoding="utf-8-sig")
    headings, *rows = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count))
    (column,) = (n for n, heading in enumerate(headings) if heading.lower() in ("week 1 (55)", "grade"))
    return [row[column] for row in rows[-3:]], said


def resaved(text, separator):
    rows = csv.reader(io.StringIO(text))
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(rows)
    return out.getvalue()


SAVES = {
    "plain": lambda text: text,
    "semicolons and a title": lambda text: "Spring term\n;;\n" + resaved(text, ";") + ";;;;\n",
    "tabs and upper case": lambda text: resaved(text, "\t").upper(),
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
@pytest.mark.parametrize(("lms", "template"), [("canvas", CANVAS), ("moodle", WORKSHEET)], ids=["canvas", "moodle"])
def test_a_mark_goes_to_its_own_row_and_marks_entered_by_hand_stay(course, lms, template, save):
    marks, said = filled(course, lms, save(template.format('"1,000.00"', "", "3.50", "4")))
    assert marks == ["800", "3.50", "4"]
    assert "The LMS's mark stays, since there is none here, for 1002, 1003" in said


def test_only_our_own_mark_is_replaced_unasked(course):
    marks, said = filled(course, "canvas", CANVAS.format(10, "9.5", "", ""), status=1)
    assert (marks[0], "1001 has 8 here, but 9.5 in template.csv" in said) == ("9.5", True)
    assert filled(course, "canvas", CANVAS.format(10, "9.5", "", ""), "--overwrite")[0] == ["8", "", ""]
    mark(course, "1001", "written_why", 1)
    assert filled(course, "canvas", CANVAS.format(10, "8.00", "", ""))[0] == ["9", "", ""]


def test_a_mark_above_the_worksheets_maximum_is_capped_and_named(course):
    extra_credit(course, "1001", "sigmoid", 4)
    marks, said = filled(course, "moodle", WORKSHEET.format("10.00", "", "", ""))
    assert (marks[0], "Moodle takes no mark above 10.00, so that is written for 1001" in said) == ("10", True)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1,000.00", 1000),
        ("1.000,00", 1000),
        ("1 000", 1000),
        ("1,000", 1000),
        ("25,50", 25.5),
        ("8.125", 8.125),
        ("A", None),
    ],
)
def test_a_number_is_read_with_either_decimal_sign(cell, number):
    assert number_in(cell) == number


def test_a_new_file_has_only_rows_that_moodle_can_find_and_no_empty_mark(course, exported, automatic):
    grade(course, automatic().save(course / "late/Dee Park_11_assignsubmission_file/hw.ipynb").parent, status=0)
    rows, said = exported(course, "week1", "--format", "moodle", status=1)
    assert list(rows.values()) == [
        {"ID number": "1001", "Email address": "ann@x", "Full name": "Ann Lee", tiny.WEEK: "8"}
    ]
    assert "Left out, since their ID number is not known: Dee Park" in said


def test_a_moodle_groups_number_is_no_participants(new_course, automatic):
    course = new_course()
    automatic().save(course / "inbox/Team A_7_assignsubmission_file/hw.ipynb")
    automatic().answer("sigmoid", tiny.WRONG_SIGMOID).save(course / "inbox/Team B_8_assignsubmission_file/hw.ipynb")
    sheet = "Identifier,Full name,Email address,Group,Grade,Maximum Grade\n" + "".join(
        f"Participant {row},,10\n"
        for row in ("8,Ann Lee,ann@x,Team A", "7,Bob Oh,bob@x,Team B", "9,Cy Young,cy@x,Team A")
    )
    assert grade(course, "inbox", status=0).scores == {"Team A": 8, "Team B": 6}
    assert filled(course, "moodle", sheet)[0] == ["8", "6", "8"]
    mark(course, "Team A", "written_why", 1)
    assert grade(course, "--roster", "template.csv", status=0).scores == {"ann": 8, "bob": 6, "cy": 8}
    assert filled(course, "moodle", sheet)[0] == ["9", "6", "9"]
    mlgrader("export", "week1", "--format", "feedback", "-o", "out.zip", cwd=course)
    assert sorted(name.partition("_assign")[0] for name in zipfile.ZipFile(course / "out.zip").namelist()) == [
        "Team A_7",
        "Team B_8",
    ]


def test_feedback_goes_back_to_canvas_for_anonymous_work_and_odd_names(new_course, automatic):
    course = new_course()
    for name in ("LATE_anon_a1B2c_90210", "project_team_3_4714_90213", "2026002_4712_90211"):
        automatic().save(course / f"inbox/{name}_hw.ipynb")
    grade(course, "inbox", status=0)
    mlgrader("export", "week1", "--format", "feedback", "-o", "out.zip", cwd=course)
    assert {name.partition("_week1")[0] for name in zipfile.ZipFile(course / "out.zip").namelist()} == {
        "anon_a1B2c_90210",
        "project team 3_4714_90213",
        "student_4712_90211",
    }
