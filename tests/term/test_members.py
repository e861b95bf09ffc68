"""Who is in the class, from week to week, and whose mark a group's is."""

import pytest
import tiny
from gradebooks import column, mark, query
from support import grade, hand_in, mlgrader

pytestmark = pytest.mark.usefixtures("forked")


def totals(exported, course, *arguments, **options):
    return {id: row["total"] for id, row in exported(course, *arguments, **options)[0].items()}


def test_a_late_joiner_is_named_and_can_be_excused(course, automatic, right, exported):
    (course / "first.csv").write_text("id,name\n1001,Ann Lee")
    (course / "second.csv").write_text("id,name\n1001,Ann Lee\n1002,Bob Oh")
    grade(course, hand_in(course / "a", {"1001": automatic()}), "--roster", "first.csv")
    second = hand_in(course / "b", dict.fromkeys(["1001", "1002"], right(tiny.OTHER_WEEK)))
    worth = grade(course, second, "--roster", "second.csv", week="week2").scores["1002"]
    rows, said = exported(course)
    assert rows["1002"]["total"] == ""
    assert "not on this week's roster, and so without a total for the term: 1002" in " ".join(said.split())
    (course / "term.toml").write_text('[weeks.week1]\nexcused = ["Bob Oh"]')
    assert {id: float(total) for id, total in totals(exported, course).items()} == {"1001": 8 + worth, "1002": worth}


def test_a_week_that_was_graded_before_the_roster_came_is_named(course, automatic, right, exported):
    (course / "roster.csv").write_text("id,name\n1001,Ann Lee")
    grade(course, hand_in(course / "a", {"Ann Lee": automatic()}))
    grade(course, hand_in(course / "b", {"ann lee": right(tiny.OTHER_WEEK)}), "--roster", "roster.csv", week="week2")
    assert "Ann Lee is now known as 1001" in exported(course, status=1)[1]
    grade(course)
    assert list(totals(exported, course)) == ["1001"]


def test_a_file_that_is_nobodys_makes_nobody(course, automatic, exported):
    inbox = hand_in(course / "inbox", {"ann": automatic(), "eve": automatic()})
    (inbox / "1주차 숙제 최종.ipynb").write_text(automatic().dumps()[:900])
    (inbox / "뭔가.ipynb").write_text(automatic().dumps()[:800])
    grade(course, inbox, status=1)
    mark(course, "eve", "written_why", 1)
    for file in ("1주차 숙제 최종.ipynb", "뭔가.ipynb", "eve/work.ipynb"):
        mlgrader("ignore", "week1", file, cwd=course)
    assert grade(course, status=0).document["withdrawn"] == []
    assert totals(exported, course) == {"ann": "8"}
    assert query(course, "SELECT id FROM student") == [("ann",)]
    mlgrader("choose", "week1", "eve/work.ipynb", "--student", "bob", cwd=course)
    grade(course, status=0)
    assert totals(exported, course) == {"ann": "8", "bob": "9"}


def test_nobody_gets_zero_while_work_may_be_theirs(course, automatic, exported):
    (course / "roster.csv").write_text("id,name\n1001,Ann Lee\n1002,Bob Oh\n1003,Cy Young")
    (course / "term.toml").write_text("missing_is_zero = true")
    automatic().add("print('Another copy')").save(course / "inbox/week1.ipynb")
    grade(course, hand_in(course / "inbox", {"1001": automatic()}), "--roster", "roster.csv", status=1)
    assert totals(exported, course, status=1) == {"1001": "8", "1002": "", "1003": ""}
    mlgrader("choose", "week1", "week1.ipynb", "--student", "1002", cwd=course)
    grade(course, status=0)
    assert totals(exported, course) == {"1001": "8", "1002": "8", "1003": "0"}


def test_a_group_is_marked_once_and_a_member_may_have_their_own_mark(course, right, exported):
    (course / "roster.csv").write_text("id,name,team\n1001,Ann Lee,1\n1002,Bob Oh,1\n1003,Cy Young,1")
    right().save(course / "inbox/team1_4711_90210_hw.ipynb")
    assert grade(course, "inbox", "--roster", "roster.csv", status=0)["1002"]["partners"] == ["1001", "1003"]
    mark(course, "1002", "written_why", 1.5)
    assert totals(exported, course) == dict.fromkeys(["1001", "1002", "1003"], "9.5")
    assert column(course, "manual_score")["1001", "written_why"] == 1.5
    mark(course, "1001", "written_why", 0.5)
    mark(course, "1002", "written_why", 2)
    assert totals(exported, course) == {"1001": "8.5", "1002": "10", "1003": "10"}
    mlgrader("choose", "week1", "team1_4711_90210_hw.ipynb", "--student", "1001", "--student", "1003", cwd=course)
    assert list(grade(course, status=0).scores) == ["1001", "1003"]
    assert totals(exported, course) == {"1001": "8.5", "1002": "", "1003": "10"}
