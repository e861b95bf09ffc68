"""Marks go with the files that they were given for, when a roster or a ruling changes whose those are."""

import shutil

import pytest
from gradebooks import comment, extra_credit, mark, query
from support import feedback, grade, hand_in, mlgrader
from tiny import OTHER_WEEK, WEEK

pytestmark = pytest.mark.usefixtures("forked")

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


def give(course, owners, file="inbox/{}/work.ipynb"):
    for sender, owner in owners.items():
        mlgrader("choose", "week1", file.format(sender), "--student", owner, cwd=course)


def test_undoing_an_alias_gives_each_their_own_marks_back(marked, rows):
    query(marked, "UPDATE grade SET extra_credit = 3 WHERE manual_score = 1.5")
    for student in ("ben", "ada"):
        mlgrader("alias", "ada", student, cwd=marked)
        grade(marked)
    assert rows(marked) == {"ada": ("12.5", REMARK), "ben": ("10", "")}


def test_files_that_are_swapped_and_swapped_back_take_their_marks_along(marked, rows):
    for owners, totals in ((["ben", "ada"], ["10", "9.5"]), (["ada", "ben"], ["9.5", "10"])):
        give(marked, dict(zip(["ada", "ben"], owners)))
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


def test_a_ruling_that_is_not_applied_yet_is_reported(marked, exported):
    give(marked, {"ada": "adah"})
    assert "inbox/ada/work.ipynb is not applied yet." in exported(marked, status=1)[1]
    grade(marked, status=0)
    assert exported(marked)[0]["adah"]["total"] == "9.5"


def test_choose_undoes_ignore_and_the_marks_are_back(marked, rows):
    for command in ("ignore", "choose"):
        mlgrader(command, "week1", "inbox/ada/work.ipynb", cwd=marked)
        grade(marked)
    assert rows(marked)["ada"] == ("9.5", REMARK)


def test_one_of_two_notebooks_takes_only_its_own_marks(pair):
    course, notebook = pair
    for student, name in (("ada", "a"), ("ada", "b"), ("ben", "a")):
        notebook(name, "{name} = 1").save(course / f"inbox/{student}/{name}.ipynb")
    grade(course, "inbox", week="hw", status=0)
    extra_credit(course, "ada", "check", 0.5, "a")
    extra_credit(course, "ada", "check", 2, "b")
    mlgrader("choose", "hw", "ada/b.ipynb", "--student", "ben", cwd=course)
    graded = grade(course, week="hw", status=0)
    assert (graded["ada"]["total"], graded["ben"]["total"]) == (5.5, 12)


def test_marks_follow_files_that_were_collected_anew(marked, rows):
    grade(marked, status=0)
    shutil.rmtree(marked / ".mlgrader")
    grade(marked, status=0)
    give(marked, {"ada": "ben", "ben": "ada"}, f"submitted/{{}}/{WEEK}/{WEEK}.ipynb")
    grade(marked, status=0)
    assert rows(marked) == {"ada": ("10", ""), "ben": ("9.5", REMARK)}


def test_marks_that_only_the_gradebook_has_move_at_once(marked, marked_template, rows):
    give(marked, {"ada": "ben", "ben": "ada"})
    grade(marked, status=0)
    shutil.rmtree(marked / ".mlgrader")
    grade(marked, marked_template.parent / "inbox", status=0)
    assert rows(marked) == {"ada": ("9.5", REMARK), "ben": ("10", "")}


def test_marks_of_an_ignored_file_go_with_their_student(marked, right, rows):
    with_roster(marked, "s1,ben\ns2,ada")
    grade(marked, hand_in(marked / "later", {"ada": right().add("# Again")}), status=0)
    mlgrader("ignore", "week1", "inbox/ada/work.ipynb", cwd=marked)
    with_roster(marked, "s2,ben\ns3,ada")
    assert rows(marked) == {"s2": ("10", ""), "s3": ("9.5", REMARK)}


@pytest.mark.parametrize(
    ("owners", "alias", "extended"),
    [({"ada": "ben", "ben": "ada"}, [], "ada"), ({"ada": "adah"}, [], "adah"), ({"ada": "ada"}, ["adah"], "adah")],
)
def test_an_extension_stays_with_its_student(marked, owners, alias, extended):
    query(marked, "UPDATE submitted_assignment SET extension = '1970-01-03 00:00:00.000000' WHERE student_id = 'ada'")
    give(marked, owners)
    for id in alias:
        mlgrader("alias", "ada", id, cwd=marked)
    grade(marked, status=0)
    assert query(marked, "SELECT student_id FROM submitted_assignment WHERE extension IS NOT NULL") == [(extended,)]


def test_an_id_does_not_pass_on_with_the_details_of_its_earlier_student(marked, rows):
    with_roster(marked, "s1,ada\ns2,ben")
    query(marked, "UPDATE student SET email = 'ben@example.edu' WHERE id = 's2'")
    (marked / "roster.csv").write_text("id,name\ns2,ada\ns3,ben")
    refused = mlgrader("grade", "week1", "--roster", "roster.csv", cwd=marked, status=2)
    assert "s2 is now ada, but the gradebook has details" in refused.stderr
    query(marked, "UPDATE student SET email = '' WHERE id = 's2'")
    grade(marked, status=0)
    assert rows(marked, "total", "name", "email") == {"s2": ("9.5", "ada", ""), "s3": ("10", "ben", "")}
