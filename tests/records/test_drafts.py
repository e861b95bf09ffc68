"""A week that is only being tried out counts for nobody."""

import shutil

import pytest
from gradebooks import query
from support import grade, hand_in, mlgrader
from tiny import OTHER_WEEK, WEEK

pytestmark = pytest.mark.usefixtures("forked")

REAL = {"ada": "9.5", "ben": "10"}


@pytest.fixture
def try_out(marked, right):
    def run(students, *arguments, policy=""):
        (marked / "term.toml").write_text(f"missing_is_zero = true\n{policy}")
        inbox = hand_in(marked / "trial", dict.fromkeys(students, right(OTHER_WEEK)))
        grade(marked, inbox, *arguments, week="week2", status=0)

    return run


def term(exported, course):
    rows, said = exported(course)
    assert not any(OTHER_WEEK in column for row in rows.values() for column in row)
    return {student: row["total"] for student, row in rows.items()}, said


@pytest.mark.parametrize("arguments", [[], ["--roster", "roster.csv"]], ids=["no roster", "roster"])
def test_a_trial_costs_the_class_nothing_before_or_after_it_is_deleted(marked, try_out, exported, arguments):
    (marked / "roster.csv").write_text("id\nada\nben\n")
    trial = [f"trial{number}" for number in range(6)]
    try_out(trial, *arguments)
    totals, said = term(exported, marked)
    assert totals == REAL
    assert f"{OTHER_WEEK} is taken for a draft" in said
    assert list(exported(marked, "week2")[0]) == trial
    assert "week2" not in mlgrader("board", "--format", "markdown", cwd=marked).stdout
    for student in trial:
        shutil.rmtree(marked / "submitted" / student)
    assert term(exported, marked)[0] == REAL


def test_a_declared_draft_can_be_forgotten_and_then_handed_in_for_real(marked, try_out, exported, right):
    try_out(["ada", "trial"], policy="[weeks.week2]\ndraft = true")
    assert term(exported, marked)[0] == REAL
    assert "ada, trial" in mlgrader("forget", "week2", cwd=marked).stdout
    (marked / "term.toml").write_text("missing_is_zero = true")
    assert term(exported, marked)[0] == REAL
    assert query(marked, "SELECT id FROM student ORDER BY id") == [("ada",), ("ben",)]
    assert not list(marked.glob(f"[saf]*d*/*/{OTHER_WEEK}"))
    assert grade(marked, hand_in(marked / "real", {"ben": right(OTHER_WEEK)}), week="week2", status=0).scores == {
        "ben": 1
    }
    assert {student: row[OTHER_WEEK] for student, row in exported(marked)[0].items()} == {"ada": "0", "ben": "1"}


def test_a_week_of_other_students_counts_when_the_policy_says_so(marked, try_out, exported):
    try_out(["guest"], policy="[weeks.week2]\ndraft = false")
    assert {student: row[OTHER_WEEK] for student, row in exported(marked)[0].items()} == {
        "ada": "0",
        "ben": "0",
        "guest": "1",
    }


def test_a_real_week_cannot_be_forgotten(marked):
    assert "is no draft" in mlgrader("forget", "week1", cwd=marked, status=2).stderr
    assert (marked / "submitted/ada" / WEEK).is_dir()


def test_an_enrolled_student_stays_in_the_class_when_a_trial_bears_their_id(marked, try_out, exported):
    query(marked, "INSERT INTO student (id, first_name, last_name) VALUES ('cho', 'Cho', 'Example')")
    try_out(["cho"], policy="[weeks.week2]\ndraft = true")
    assert term(exported, marked)[0] == REAL | {"cho": "0"}
    mlgrader("forget", "week2", cwd=marked)
    assert exported(marked)[0]["cho"]["name"] == "Cho Example"
