"""Marks go with the files that they were given for, when a roster or a ruling changes whose those are."""

import pytest
from gradebooks import comment, mark, query
from support import feedback, grade, hand_in, mlgrader
from tiny import OTHER_WEEK, WEEK

REMARK = "written_why: Say why, too."


@pytest.fixture
def rows(exported):
    def run(course, *columns, status=0):
        found = exported(course, "week1", status=status)[0]
        return {id: tuple(row[each] for each in columns or ("total", "comments")) for id, row in found.items()}

    return run


def with_roster(course, text):
    (course / "roster.csv").write_text(f"id,name\n{text}")
    grade(course, "--roster", "roster.csv", status=0)


def test_undoing_an_alias_gives_each_their_own_marks_back(marked, rows):
    query(marked, "UPDATE grade SET extra_credit = 3 WHERE manual_score = 1.5")
    for student in ("ben", "ada"):
        mlgrader("alias", "ada", student, cwd=marked)
        grade(marked)
    assert rows(marked) == {"ada": ("12.5", REMARK), "ben": ("10", "")}


def test_files_that_are_swapped_and_swapped_back_take_their_marks_along(marked, rows):
    for owners, totals in ((["ben", "ada"], ["10", "9.5"]), (["ada", "ben"], ["9.5", "10"])):
        for file, owner in zip(["ada", "ben"], owners):
            mlgrader("choose", "week1", f"inbox/{file}/work.ipynb", "--student", owner, cwd=marked)
        grade(marked, status=0)
        assert list(rows(marked).values()) == [(total, REMARK * (total == "9.5")) for total in totals]


def test_a_roster_whose_ids_shift_moves_each_mark_with_its_work(marked, rows):
    with_roster(marked, "s1,ada\ns2,ben")
    comment(marked, "s2", "written_why", "Upheld.")
    with_roster(marked, "s2,ada\ns3,ben")
    assert rows(marked) == {"s2": ("9.5", REMARK), "s3": ("10", "written_why: Upheld.")}


def test_of_two_ids_that_are_joined_the_later_mark_counts(marked, right, rows):
    grade(marked, hand_in(marked / "later", {"adah": right().add("# Again")}), status=0)
    mark(marked, "adah", "written_why", 2)
    mlgrader("alias", "ada", "adah", cwd=marked)
    grade(marked, status=0)
    assert rows(marked)["adah"] == ("10", REMARK)


def test_the_policy_and_a_corrected_address_follow_a_student_to_the_rosters_id(marked, rows):
    (marked / "term.toml").write_text('[weeks.week1]\nexcused = ["ada"]\ntotals.ben = 3')
    query(marked, "UPDATE student SET email = 'ben@example.edu' WHERE id = 'ben'")
    with_roster(marked, "s1,ada\ns2,ben")
    assert rows(marked, "status", "total", "email") == {
        "s1": ("excused", "", ""),
        "s2": ("graded", "3", "ben@example.edu"),
    }


def test_an_alias_that_a_week_has_yet_to_apply_is_reported(marked, right, exported):
    mlgrader("alias", "ada", "adah", cwd=marked)
    grade(marked, hand_in(marked / "second", dict.fromkeys(["ada", "ben"], right(OTHER_WEEK))), week="week2", status=0)
    assert f"The alias of ada is not applied yet. Run `mlgrader grade {WEEK}`" in exported(marked, status=1)[1]
    grade(marked, status=0)
    assert exported(marked)[0]["adah"]["total"] == "10.5"
    assert "Say why, too." in feedback(marked, "adah", WEEK)
