"""No mark is lost, whatever happens to the source, the gradebook or mlgrader's own folder."""

import shutil

import pytest
from gradebooks import column, extra_credit, mark, query
from support import Notebook, edit, feedback, grade, hand_in, mlgrader, nbgrader
from tiny import WEEK, WRONG_SIGMOID

pytestmark = pytest.mark.usefixtures("forked")

SOURCE = f"source/{WEEK}/{WEEK}.ipynb"
TOTALS = {"ada": "9.5", "ben": "10"}


@pytest.fixture
def totals(exported):
    return lambda course, status=0: {
        id: row["total"] for id, row in exported(course, "week1", status=status)[0].items()
    }


def contents(course):
    return {path: path.read_bytes() for path in course.rglob("*") if path.is_file() and "__pycache__" not in path.parts}


def rename_cell(course, old, new):
    edit(course / SOURCE, f'"grade_id": "{old}"', f'"grade_id": "{new}"')


def test_audit_and_check_write_nothing(marked, right, tmp_path):
    rename_cell(marked, "written_why", "written_how")
    before = contents(marked)
    mlgrader("audit", "week1", cwd=marked, status=None)
    mlgrader("check", right().save(tmp_path / "mine.ipynb"), "--course", marked, cwd=tmp_path)
    assert contents(marked) == before


@pytest.mark.parametrize("command", ["build", "grade"])
def test_a_mark_comes_back_with_its_cell(marked, totals, command):
    rename_cell(marked, "written_why", "written_how")
    mlgrader(command, "week1", cwd=marked)
    assert ("ada", "written_why") not in column(marked, "manual_score")
    rename_cell(marked, "written_how", "written_why")
    mlgrader(command, "week1", cwd=marked)
    assert column(marked, "manual_score")["ada", "written_why"] == 1.5
    assert totals(marked) == TOTALS
    assert "Say why, too." in feedback(marked, "ada", WEEK)


def test_marks_follow_a_renamed_notebook_there_and_back(marked, totals):
    other = (marked / SOURCE).with_name("lesson.ipynb")
    for old, new in ((marked / SOURCE, other), (other, marked / SOURCE)):
        old.rename(new)
        mlgrader("build", "week1", cwd=marked)
        assert totals(marked, status=1) == {"ada": "", "ben": ""}
        grade(marked, status=0)
        assert totals(marked) == TOTALS
        assert "Say why, too." in feedback(marked, "ada", WEEK)


def test_a_mark_is_flagged_when_its_question_is_worth_other_points(marked, totals):
    source = Notebook.read(marked / SOURCE)
    source["written_why"]["metadata"]["nbgrader"]["points"] = 1
    source.save(marked / SOURCE)
    assert "marked out of 2, and is now worth 1" in grade(marked, status=1)["ada"]["notes"][0]
    for student in TOTALS:
        mark(marked, student, "written_why", 1)
    assert totals(marked) == {"ada": "9", "ben": "9"}


@pytest.mark.parametrize("command", ["grade", "export", "build"])
def test_a_deleted_gradebook_is_written_anew(marked, totals, command):
    assert totals(marked) == TOTALS
    (marked / "gradebook.db").unlink()
    assert "written anew from the record" in mlgrader(command, "week1", cwd=marked).stderr
    assert column(marked, "manual_score")["ben", "sigmoid"] == 2
    assert query(marked, "SELECT manual_comment FROM comment WHERE manual_comment NOT NULL") == [("Say why, too.",)]
    assert totals(marked) == TOTALS
    assert "Say why, too." in feedback(marked, "ada", WEEK)


@pytest.mark.parametrize("name", ["gradebook.db", ".mlgrader/record.db"])
def test_an_old_backup_of_either_store_takes_no_mark_back(marked, totals, tmp_path, name):
    shutil.copy(marked / name, tmp_path / "backup")
    mark(marked, "ada", "binary_proba", 1)
    assert totals(marked) == {"ada": "8.5", "ben": "10"}
    shutil.copy(tmp_path / "backup", marked / name)
    assert totals(marked) == {"ada": "8.5", "ben": "10"}


def test_a_backup_that_holds_another_mark_goes_to_a_person(marked, exported, tmp_path):
    shutil.copy(marked / "gradebook.db", tmp_path / "backup")
    mark(marked, "ada", "written_why", 0.5)
    exported(marked, "week1")
    shutil.copy(tmp_path / "backup", marked / "gradebook.db")
    assert "from a backup, and the mark was also 0.5" in exported(marked, "week1", status=1)[1]
    mark(marked, "ada", "written_why", 0.5)
    assert exported(marked, "week1")[0]["ada"]["total"] == "8.5"


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_changed_answer_is_flagged_after_our_folder_is_deleted(marked, right, totals, is_exported):
    assert not is_exported or totals(marked) == TOTALS
    shutil.rmtree(marked / ".mlgrader")
    graded = grade(marked, hand_in(marked / "later", {"ada": right().set("written_why", "Second thoughts.")}), status=1)
    assert "written_why: the answer has changed since it was marked" in graded["ada"]["notes"][0]
    assert (graded["ben"]["total"], graded["ben"]["notes"]) == (10, [])


def test_a_mark_for_an_earlier_answer_says_so_until_it_is_confirmed(marked, right, totals):
    grade(marked, hand_in(marked / "later", {"ada": right().set("written_why", "Second thoughts.")}), status=1)
    page = feedback(marked, "ada", WEEK)
    assert "written_why 1.5 / 2 This mark is for your earlier answer." in page
    assert "Marked by your instructor" not in page
    assert totals(marked, status=1) == TOTALS
    mark(marked, "ada", "written_why", 1.5)
    assert totals(marked) == TOTALS
    assert "Marked by your instructor Second thoughts." in feedback(marked, "ada", WEEK)
    assert not column(marked, "flagged")["ada", "written_why"]


def test_each_answer_keeps_its_own_mark_when_an_earlier_one_is_chosen(marked, right, totals):
    grade(marked, hand_in(marked / "later", {"ada": right().set("written_why", "Second thoughts.")}), status=1)
    mark(marked, "ada", "written_why", 0.5)
    mlgrader("choose", "week1", "inbox/ada/work.ipynb", cwd=marked)
    assert grade(marked, status=0)["ada"]["total"] == 9.5


def test_a_mark_can_be_taken_back(marked, totals):
    assert totals(marked) == TOTALS
    mark(marked, "ben", "sigmoid", None)
    assert totals(marked)["ben"] == "8"


def test_generate_assignment_loses_no_mark(marked, totals):
    rename_cell(marked, "written_why", "written_how")
    nbgrader("generate_assignment", WEEK, "--force", cwd=marked)
    rename_cell(marked, "written_how", "written_why")
    nbgrader("generate_assignment", WEEK, "--force", cwd=marked)
    assert totals(marked) == TOTALS


def test_a_damaged_record_is_named_and_can_be_replaced(marked, totals):
    assert totals(marked) == TOTALS
    (marked / ".mlgrader/record.db").write_text("Not a database. " * 100)
    assert "record.db is damaged" in mlgrader("export", cwd=marked, status=2).stderr
    (marked / ".mlgrader/record.db").unlink()
    grade(marked, status=0)
    assert totals(marked) == TOTALS


def test_a_mark_follows_a_renamed_notebook_to_a_changed_answer_and_is_flagged(marked, right):
    (marked / SOURCE).rename((marked / SOURCE).with_name("lesson.ipynb"))
    mlgrader("build", "week1", cwd=marked)
    mlgrader("export", cwd=marked, status=1)
    assert "There is no score yet" in feedback(marked, "ada", WEEK)
    graded = grade(marked, hand_in(marked / "later", {"ada": right().set("written_why", "Second thoughts.")}), status=1)
    assert (graded["ada"]["total"], "the answer has changed" in graded["ada"]["notes"][0]) == (9.5, True)


def test_a_removed_notebooks_mark_does_not_pass_to_another_with_the_same_id(pair):
    course, notebook = pair
    for name in "ab":
        notebook(name, "{name} = 2").save(course / f"submitted/s/hw/{name}.ipynb")
    grade(course, week="hw", status=0)
    of_a = "SELECT id FROM base_cell WHERE notebook_id = (SELECT id FROM notebook WHERE name = 'a')"
    query(course, f"UPDATE grade SET manual_score = 5 WHERE cell_id IN ({of_a})")
    for folder in ("source", "submitted/s"):
        (course / folder / "hw/a.ipynb").unlink()
    assert grade(course, week="hw", status=0)["s"]["total"] == 0


def test_an_override_is_flagged_once_the_grader_gives_more(marked, totals):
    mark(marked, "ada", "q_binary_function", 0.5)
    assert totals(marked)["ada"] == "9"
    for key, status in (("BC", 0), ("CB", 1)):
        edit(marked / "graders" / WEEK / "test_quiz.py", *(f'key="{letter}"' for letter in key))
        graded = grade(marked, status=status)
        mark(marked, "ada", "q_binary_function", 0.25)
    assert "the grader now gives 1, which is more than its mark" in graded["ada"]["notes"][0]


def test_a_booked_penalty_follows_a_renamed_notebook(marked, totals):
    query(marked, "UPDATE submitted_notebook SET late_submission_penalty = 2")
    (marked / SOURCE).rename((marked / SOURCE).with_name("lesson.ipynb"))
    grade(marked, status=0)
    assert totals(marked) == {"ada": "7.5", "ben": "8"}


def test_extra_credit_on_a_voided_question_counts_for_nobody(marked, totals):
    query(marked, "UPDATE grade SET extra_credit = 3 WHERE manual_score = 1.5")
    (marked / "term.toml").write_text('[weeks.week1]\nvoid = ["written_why"]')
    assert totals(marked) == {"ada": "8", "ben": "8"}


def test_extra_credit_for_an_earlier_answer_is_reported_until_it_is_confirmed(marked, right, exported):
    extra_credit(marked, "ada", "sigmoid", 1)
    grade(marked, hand_in(marked / "later", {"ada": right().answer("sigmoid", WRONG_SIGMOID)}), status=1)
    assert "sigmoid: the answer has changed since it was given extra credit" in exported(marked, status=1)[1]
    extra_credit(marked, "ada", "sigmoid", 1)
    assert exported(marked, "week1")[0]["ada"]["extra_credit"] == "1"
