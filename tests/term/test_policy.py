"""The rules of term.toml, on one small graded class."""

import shutil
import zipfile

import pytest
import tiny
from gradebooks import mark, query
from support import grade, hand_in, mlgrader, nbgrader

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.records.overview import standings

pytestmark = pytest.mark.usefixtures("forked")

SEOUL = 'timezone = "Asia/Seoul"\n'
DUE = '[weeks.week1]\ndue = "2026-03-09 09:00"\n'
LATE = "[late]\npercent_per_day = 10\n"


@pytest.fixture(scope="module")
def graded(shared, built_tiny, right):
    """Everyone has 8 of 10 but `guesser`, who has 7. `dated` came at 10:00 in Seoul on 10 March, 25 hours late."""

    def fill(folder):
        course = shutil.copytree(built_tiny / "course", folder / "course")
        names = ("dated", "undated", "guesser")
        notebooks = {name: right().set("written_why", "") for name in names}
        notebooks["guesser"].answer("q_binary_function", 'q_binary_function = "A"')
        inbox = hand_in(folder / "inbox", notebooks)
        (inbox / "dated" / "timestamp.txt").write_text("2026-03-10 01:00:00.000000 UTC")
        notebooks["undated"].save(inbox / "flagged_LATE_71_901_hw.ipynb")
        notebooks["undated"].save(inbox / "Kim Minji_73_assignsubmission_file" / "hw.ipynb")
        grade(course, inbox, status=0)

    return shared("policy", fill) / "course"


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


@pytest.mark.parametrize(
    ("policy", "dated", "undated", "flagged"),
    [
        ("", 8, 8, 8),
        (SEOUL + DUE, 8, 8, 8),
        (SEOUL + LATE + DUE, 6.4, None, None),
        ('timezone = "America/Los_Angeles"\n' + LATE + DUE, 7.2, None, None),
        (SEOUL + "undated_is_on_time = true\n" + LATE + DUE, 6.4, 8, None),
        (SEOUL + "[late]\npercent = 25\n" + DUE, 6, None, 6),
        (SEOUL + LATE + 'of = "maximum"\n' + DUE, 6, None, None),
        (SEOUL + LATE + "max_percent = 15\n" + DUE, 6.8, None, None),
        (SEOUL + LATE + "zero_after_days = 1\n" + DUE, 0, None, None),
        (SEOUL + LATE + "grace_minutes = 1500\n" + DUE, 8, None, None),
        (SEOUL + LATE + DUE + "late = {}\n", 8, 8, 8),
        (SEOUL + LATE + DUE + "extensions.dated = 2026-03-10\n", 8, None, None),
        (SEOUL + LATE + DUE + 'handed_in = {undated = "on time", flagged_71 = "2026-03-09 09:01"}', 6.4, 8, 7.2),
        (SEOUL + LATE + DUE + "totals.undated = 3\n", 6.4, 3, None),
        (SEOUL + LATE + "[weeks.week1]\ndue = 2999-01-01\n", 8, 8, 8),
    ],
)
def test_lateness_is_never_guessed(under, course, policy, dated, undated, flagged):
    students = under(course, policy)
    assert [students[name].total for name in ("dated", "undated", "flagged_71")] == [dated, undated, flagged]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (DUE, "has no time zone"),
        ('timezone = "Seoul"', 'no time zone is called "Seoul"'),
        (SEOUL + "[weeks.week1]\ndue = 2026-03-09 09:00", "straight quotes"),
        (SEOUL + '[weeks.week1]\ndue = "3/9/2026"', "due of week1-tiny is not a time"),
        ('timezone = "America/New_York"\n[weeks.week1]\ndue = "2026-11-01 01:30"', "the clocks change"),
        ("[late]\nper_day = 10", "No setting is called `per_day`.*percent_per_day"),
        ("[late]\npercent = 110", "<= 100"),
        ("optional_weight = nan", "optional_weight"),
        ('[weeks.week1]\ndeu = "x"', r"in \[weeks.week1-tiny\]: No setting"),
        ("[weeks.wek1]", "no assignment is called 'wek1'"),
        ('[weeks.week1]\nvoid = ["q_binary"]', "write one of: .*q_binary_function"),
        ("version = 2", "version"),
    ],
)
def test_a_slip_in_the_policy_is_named(under, course, policy, cause):
    with pytest.raises(UserError, match=f"^term.toml: .*{cause}"):
        under(course, policy)


@pytest.mark.parametrize(("policy", "out_of"), [("optional_weight = 2", 13), ("optional_is_bonus = true", 7)])
def test_optional_work_may_weigh_more_or_be_a_bonus(under, course, policy, out_of):
    grader = course / "graders" / tiny.WEEK / "test_softmax.py"
    grader.write_text(grader.read_text().replace('Exercise("softmax",', 'Exercise("softmax", optional=True,'))
    grade(course, status=0)
    assert under(course, policy)["dated"].total == {13: 11, 7: 8}[out_of]
    assert standings(Course.open(course))[0][0].rules.out_of == out_of


def test_a_revoked_policy_leaves_nothing_behind(under, course, exported):
    state = """SELECT duedate, extension, late_submission_penalty FROM submitted_assignment AS s
        JOIN assignment ON assignment.id = s.assignment_id JOIN submitted_notebook AS n ON n.assignment_id = s.id
        WHERE student_id = 'dated'"""
    under(course, SEOUL + LATE + DUE + 'extensions.dated = "2026-03-09 11:00"\nexcused = ["nobody"]')
    rows, said = exported(course, "week1", status=1)
    assert rows["dated"]["total"] == "7.2"
    assert "names 'nobody', who is no student" in said
    assert query(course, state) == [("2026-03-09 00:00:00.000000", "1970-01-01 02:00:00.000000", 0.8)]
    (course / "term.toml").unlink()
    assert {each.total for each in standings(Course.open(course))[0][0].students} == {7, 8}
    assert exported(course, "week1")[0]["dated"]["total"] == "8"
    assert query(course, state) == [(None, None, None)]


def test_work_that_is_not_graded_has_empty_cells(under, course, right, exported):
    right().save(course / "submitted/new" / tiny.WEEK / "work.ipynb")
    right().answer("sigmoid", "").save(course / "submitted/undated" / tiny.WEEK / f"{tiny.WEEK}.ipynb")
    query(course, "INSERT INTO student (id) VALUES ('absent')")
    rows, said = exported(course, "week1", status=1)
    cells = {name: [rows[name][key] for key in ("status", "total", "automatic", "sigmoid")] for name in rows}
    assert cells["new"] == cells["undated"] == ["ungraded", "", "", ""]
    assert cells["absent"] == ["missing", "", "", ""]
    assert "undated: The work has changed since it was graded" in said
    assert under(course, "missing_is_zero = true")["absent"].total == 0
    assert under(course, SEOUL + "missing_is_zero = true\n[weeks.week1]\ndue = 2999-01-01")["absent"].total is None


def test_a_damaged_resubmission_takes_the_old_score_out_of_exports(course, exported):
    (course / "later/undated").mkdir(parents=True)
    (course / "later/undated/work.ipynb").write_text('{"cells": [')
    grade(course, course / "later", status=1)
    rows, said = exported(course, "week1", status=1)
    assert [rows["undated"][key] for key in ("status", "total", "sigmoid")] == ["review", "", ""]
    assert "cut short" in said


def test_a_right_and_a_wrong_quiz_look_alike_until_they_are_due(under, course, exported):
    def pages():
        found = (course / "feedback" / name / tiny.WEEK / f"{tiny.WEEK}.html" for name in ("undated", "guesser"))
        return [path.read_text("utf-8").replace(path.parts[-3], "NAME").replace("as A.", "as B.") for path in found]

    def differences():
        right, wrong = (page.splitlines() for page in pages())
        return [line for line in {*right} ^ {*wrong} if "q_binary_function" not in line or "=" not in line]

    mark(course, "guesser", "q_binary_function", 0.5)
    under(course, SEOUL + "[weeks.week1]\ndue = 2999-01-01\nsolutions = true")
    rows, said = exported(course, "week1", "--format", "canvas")
    assert "guesser" not in rows
    assert "while quiz results are withheld" in said
    assert differences() == []
    assert not any(text in page for page in pages() for text in ("squeezes", "no bounds"))

    under(course, SEOUL + DUE + "extensions.undated = 2999-01-01")
    grade(course, status=0)
    assert ["Quiz results are not shown" in page for page in pages()] == [True, False]
    assert "A line has no bounds." in pages()[1]

    nbgrader("generate_feedback", tiny.WEEK, "--student", "undated", "--force", cwd=course)
    assert "7 / 7" in pages()[0]
    assert "squeezes" not in pages()[0]


def test_nbgraders_autograde_keeps_marks_and_applies_the_policy(under, course, exported):
    under(course, SEOUL + "undated_is_on_time = true\n[late]\npercent = 50\n" + DUE)
    mark(course, "dated", "written_why", 2)
    nbgrader("autograde", tiny.WEEK, "--student", "dated", "--force", cwd=course)
    assert query(course, "SELECT sum(late_submission_penalty) FROM submitted_notebook") == [(5,)]
    assert exported(course, "week1")[0]["dated"]["total"] == "5"


def test_moodles_worksheet_is_filled_in_any_language(course):
    headings = "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Feedback\r\n"
    rows = "Teilnehmer/in73;Kim Minji;Abgegeben;{};25,00;- gut\r\nTeilnehmer/in74;Other Person;Keine;3,00;25,00;\r\n"
    (course / "sheet.csv").write_text(headings + rows.format(""), encoding="cp1252", newline="")
    mark(course, "Kim Minji", "written_why", 0.5)
    command = ["export", "week1", "--format", "moodle", "--template", "sheet.csv", "-o", "filled.csv"]
    assert "give --encoding" in mlgrader(*command, cwd=course, status=2).stderr
    command += ["--encoding", "cp1252"]
    assert "name its column with --column" in mlgrader(*command, cwd=course, status=2).stderr
    done = mlgrader(*command, "--column", "Bewertung", cwd=course, status=1)
    assert (course / "filled.csv").read_bytes().decode("cp1252") == headings + rows.format("21,25")
    assert "dated has a mark, but no one row" in done.stdout


def test_moodles_gradebook_is_matched_by_id_or_name(course, exported):
    (course / "book.csv").write_text(
        "First name,Last name,ID number,Email address,Assignment: Week 01 (Real),Assignment: Week 10 (Real)\n"
        "Minji,Kim,,m@example.edu,-,-\nAny,One,guesser,a@example.edu,-,-\nNo,Body,,n@example.edu,-,-\n"
    )
    rows, _said = exported(course, "--format", "moodle", "--template", "book.csv", status=1)
    assert [list(row.values())[4:] for row in rows.values()] == [["8", "-"], ["7", "-"], ["-", "-"]]


def test_feedback_goes_back_under_each_lms_name(course):
    mlgrader("export", "week1", "--format", "feedback", cwd=course)
    with zipfile.ZipFile(course / "exports" / f"{tiny.WEEK}-feedback.zip") as archive:
        assert set(archive.namelist()) == {
            "Kim Minji_73_assignsubmission_file_week1-tiny-feedback.html",
            "flagged_71_901_week1-tiny-feedback.html",
            *(f"{name}/week1-tiny.html" for name in ("dated", "undated", "guesser")),
        }
    assert (course / "exports/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["week2"], "Nothing is handed in yet"),
        (["--format", "feedback"], "Name the week"),
        (["-o", "gradebook.db"], "writes a .csv file"),
        (["week1", "--format", "gradescope", "-o", f"release/{tiny.WEEK}"], "files that students get"),
    ],
)
def test_an_export_that_cannot_be_done_says_why(graded, arguments, cause):
    assert cause in mlgrader("export", *arguments, cwd=graded, status=2).stderr
