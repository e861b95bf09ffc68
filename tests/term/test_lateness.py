"""When work came, and the slips in a policy that would charge the wrong student."""

import shutil

import pytest
from support import feedback, grade, hand_in, mlgrader
from tiny import WEEK

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.records.overview import standings

pytestmark = pytest.mark.usefixtures("forked")

LATE = "[late]\npercent_per_day = 10\n"
SEOUL = 'timezone = "Asia/Seoul"\n' + LATE
DUE = '[weeks.week1]\ndue = "2026-03-09 23:59"\n'
STAMPS = {
    "kst": "2026-03-09 22:00:00.000000 KST",
    "bare": "2026-03-09 22:00:00.000000",
    "vague": "2026-03-09 22:00:00.000000 IST",
    "late": "2026-03-10 22:00:00.000000 KST",
}


@pytest.fixture(scope="module")
def graded(shared, built_tiny, automatic):
    """All have 8 of 10. `late` is a day late, and a table says that Moodle's Ann Lee is two days late."""

    def fill(folder):
        course = shutil.copytree(built_tiny / "course", folder / "course")
        inbox = hand_in(folder / "inbox", dict.fromkeys([*STAMPS, "Ann Lee_7_assignsubmission_file"], automatic()))
        for student, stamp in STAMPS.items():
            (inbox / student / "timestamp.txt").write_text(stamp)
        automatic().save(inbox / "minji_2027001_2_final.ipynb")
        automatic().save(inbox / "oh_4711_90210_final.ipynb")
        (folder / "times.csv").write_text('Full name,Last modified (submission)\nAnn Lee,"11 March 2026, 9:00 AM"')
        grade(course, inbox, "--times", folder / "times.csv", status=0)

    return shared("lateness", fill) / "course"


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def test_each_time_is_read_in_its_own_zone_or_is_unknown(course, under):
    students = under(course, SEOUL + DUE)
    assert {id: each.total for id, each in students.items()} == {
        "kst": 8,
        "bare": 8,
        "late": 7.2,
        "Ann Lee": 6.4,
        "vague": None,
        "minji_2027001_2_final": None,
        "oh_4711": None,
    }
    assert "IST', and its zone is not certain" in students["vague"].reasons[0]
    assert under(course, "undated_is_on_time = true\n" + SEOUL + DUE)["vague"].total is None


def test_without_the_courses_zone_a_bare_time_is_unknown(course, under):
    students = under(course, LATE + '[weeks.week1]\ndue = "2026-03-09 23:59+09:00"')
    assert [students[id].total for id in ("kst", "bare", "Ann Lee")] == [8, None, None]
    assert 'timezone = "Asia/Seoul"' in students["bare"].reasons[0]


@pytest.mark.parametrize(
    ("lines", "totals", "said"),
    [
        ('extensions.kst = "2026-03-08"', (8, 7.2), "extension for kst ends on 2026-03-08, before the class's"),
        ('extensions.late = "2025-03-12"', (8, 7.2), "extension for late ends on 2025-03-12"),
        ('extensions.late = "2027-03-12"', (8, 8), "a year after the due date"),
        ('extensions.lait = "2026-03-12"', (8, 7.2), "names 'lait', who is no student"),
        ('[weeks.Week1.extensions]\nlate = "2026-03-12"', (8, 8), ""),
        ('[weeks."1주차".extensions]\nLATE = "2026-03-12"', (8, 8), ""),
        ('[weeks.wek1.extensions]\nlate = "2026-03-12"', (8, 7.2), "No assignment is called 'wek1'"),
        ('[weeks.week11.extensions]\nlate = "2026-03-12"', (8, 7.2), "No assignment is called 'week11'"),
        ('[weeks.week9]\ndue = "2026-06-01"', (8, 7.2), ""),
        ("totals.late = 320", (8, None), "sets the total to 320, but the most is 10"),
        ("late = {percent = 0.1}", (8, 7.992), "For 10%, write 10"),
    ],
)
def test_a_slip_is_named_by_grade(course, under, lines, totals, said):
    students = under(course, f'{SEOUL}{DUE}handed_in = {{vague = "on time", oh_4711 = "on time"}}\n{lines}')
    assert (students["kst"].total, students["late"].total) == totals
    done = grade(course)
    named = " ".join([*(each["reason"] for each in done.document["problems"]), *done["late"]["notes"]])
    assert said in named
    assert said or not done.document["problems"]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('due = "2026-01-09"', "Everybody is at least 58 days late"),
        ('due = "2026-03-09 17:00"\nhanded_in.kst = "2026-03-09"', "for kst is a day alone"),
        ('due = "2026-03-09"\nhanded_in.kst = "2926-03-09"', "for kst is 2926-03-09, which cannot be"),
    ],
)
def test_a_date_that_is_unlikely_is_named(course, lines, said):
    (course / "term.toml").write_text(f"{SEOUL}[weeks.week1]\n{lines}")
    assert said in standings(Course.open(course))[0][0].warnings[0]


def test_a_due_date_with_last_years_number_charges_nobody(course, under):
    kst = under(course, SEOUL + DUE.replace("2026", "2025"))["kst"]
    assert (kst.total, kst.reasons) == (
        None,
        ["It was due on 2025-03-09, a year before it came. Check the years."],
    )


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('[weeks.Week1]\ndue = "2026-03-10"', "has two sections, and both set due"),
        ("totals = {late = 3, LATE = 4}", "'LATE' is late, who has another line"),
    ],
)
def test_two_lines_that_disagree_are_refused(course, under, lines, cause):
    with pytest.raises(UserError, match=cause):
        under(course, SEOUL + DUE + lines)


def test_routine_notes_reach_neither_the_terminal_nor_the_student(course):
    assert "graded as" not in mlgrader("grade", "week1", cwd=course).stdout + feedback(course, "kst", WEEK)
    assert grade(course)["kst"]["notes"][-1] == f"work.ipynb was graded as {WEEK}.ipynb."
