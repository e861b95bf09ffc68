"""Whose a file is: where the evidence agrees, and where it does not."""

import pytest
from intake.synthetic import OTHER_WEEK, WEEK, blank, cell, dump, marks, offered, other_week, reviewed, work, write

from mlgrader.errors import UserError

ROSTER = "학번,이름,이메일\n2026001,김민지,mj@x.kr\n2026002,이준호,jh@x.kr\n2026003,Maria Lopez,ml@x.kr\n"
CANVAS = 'Student,ID,SIS User ID,Section\n"Lee, Ann",4711,9001,A\n"Oh, Bob",9001,4711,A\n'
NOTEBOOK = f"{WEEK}.ipynb"


def moodle(name, number=7):
    return f"{name}_{number}_assignsubmission_file/x.ipynb"


@pytest.mark.parametrize(
    ("path", "name", "id"),
    [
        ("2026001_김민지.ipynb", "김민지", "2026001"),
        ("2026001_김민지.ipynb", "", ""),
        ("2026001_김민지.ipynb", "민지", ""),
        ("2026001_김민지.ipynb", "김민지", "2026901"),
        ("2026001_Logistic Regression.ipynb", "", ""),
        ("2026001_신경망.ipynb", "Your Name", ""),
        ("2026001.ipynb", "Jenny Kim", ""),
        ("2026001/Logistic Regression.ipynb", "Minji", "2026001"),
        ("Kim Min-ji/x.ipynb", "", ""),
        ("mjay99/x.ipynb", "김민지", ""),
        ("week1.ipynb", "Minji Kim", ""),
        ("week1 최종.ipynb", "MJ", "2026001"),
        ("김민지_20260302.ipynb", "", ""),
        (moodle("Minji Kim"), "MJ", ""),
        (moodle("민지 김"), "Your Name", ""),
        ("kimminji_4711_90210_x.ipynb", "", ""),
        ("2026001김민지_LATE_4712_90211_x.ipynb", "", ""),
    ],
)
def test_evidence_that_agrees_is_quiet(desk, path, name, id):
    intake = desk.collect({path: work(1, name, id)}, roster=ROSTER)
    assert (marks(intake), intake.problems) == ({"2026001": 1}, [])


@pytest.mark.parametrize("has_work", [False, True])
@pytest.mark.parametrize(
    ("path", "name", "id"),
    [
        ("2026002_김민지.ipynb", "김민지", "2026001"),
        ("2026002_김민지.ipynb", "", ""),
        ("2026002.ipynb", "김민지", ""),
        ("2026002/x.ipynb", "", "2026001"),
        ("2026002/2026001_김민지.ipynb", "", ""),
        ("2026002_박서현.ipynb", "", ""),
        ("이준호.ipynb", "이준호", "2026077"),
        ("2026002김민지과제.ipynb", "", ""),
        ("2026002_MariaLopez_probabilities.ipynb", "", ""),
        ("2026002_정하늘.ipynb", "정하늘", "2026002"),
        ("2026002.ipynb", "Ana Garcia", "2026002"),
        ("2026002.ipynb", "", "2026020"),
        ("2026002_민지.ipynb", "민지", ""),
        ("2026002.ipynb", "minji", ""),
        ("2026002_Lopez.ipynb", "", ""),
        ("week1.ipynb", "김민지", "2026002"),
        ("week1.ipynb", "박서현", "2026002"),
        ("Sam Smith.ipynb", "이준호", "2026002"),
        (moodle("Minji Kim"), "이준호", ""),
        (moodle("Sam Smith"), "이준호", "2026002"),
        (moodle("이준호"), "이준호", "2026007"),
        ("kimminji_4711_90210_x.ipynb", "이준호", "2026002"),
    ],
)
def test_evidence_that_points_at_two_people_gives_nobody_a_score(desk, path, name, id, has_work):
    desk.collect({"2026003.ipynb": work(3)} | ({"이준호/x.ipynb": work(2)} if has_work else {}), roster=ROSTER)
    intake = desk.collect({path: work(1, name, id)})
    assert reviewed(intake) == [path]
    assert 1 not in marks(intake).values()
    assert not has_work or desk.shelf()[f"2026002/{WEEK}/{NOTEBOOK}"] == work(2)


def test_a_slip_in_a_files_name_leaves_the_classmates_work_and_is_settled_by_the_command_shown(desk):
    desk.collect({"2026002_이준호.ipynb": work(2)}, roster=ROSTER)
    intake = desk.collect({"2026002_김민지.ipynb": work(1, "김민지", "2026001")})
    assert marks(intake) == {"2026001": "held", "2026002": 2}
    said = intake.submissions[0].held
    assert "'2026002' is 2026002 (이준호)" in said and "the typed id '2026001' is 2026001 (김민지)" in said
    desk.choose(*offered(said)[0])
    assert desk.marks() == {"2026001": 1, "2026002": 2}


def test_a_copied_notebook_holds_its_account_and_not_the_friend(desk):
    files = {moodle("Junho Lee"): work(2, "김민지"), moodle("Minji Kim", 8): work(1, "김민지")}
    assert desk.marks(files, roster=ROSTER) == {"2026001": 1, "2026002": "held"}
    desk.choose(moodle("Junho Lee"))
    assert desk.marks() == {"2026001": 1, "2026002": 2}


@pytest.mark.parametrize(
    "path",
    [moodle("Ana Maria Lopez"), "Ana Maria Lopez/x.ipynb", "Ana_Maria_Lopez.ipynb", "Lopez/x.ipynb", "민지.ipynb"],
)
def test_a_part_of_a_name_matches_nobody(desk, path):
    desk.collect({"Maria Lopez/x.ipynb": work(3), "김민지/x.ipynb": work(1)}, roster=ROSTER)
    found = desk.marks({path: work(9)})
    assert (found.pop("2026003"), found.pop("2026001"), list(found.values())) == (3, 1, [9])


@pytest.mark.parametrize("roster", ["", "id,name\n1001,김민지\n1002,김민지"])
def test_namesakes_with_different_ids_do_not_replace_each_other(desk, roster):
    (first,) = desk.marks({"김민지.ipynb": work(1, "김민지", "1001")}, roster=roster)
    intake = desk.collect({"김민지.ipynb": work(2, "김민지", "1002")})
    assert desk.shelf()[f"{first}/{WEEK}/{NOTEBOOK}"] == work(1, "김민지", "1001")
    assert marks(intake) == {"1001": 1, "1002": 2} if roster else reviewed(intake) == ["김민지.ipynb"]


def test_two_people_with_one_folder_name_do_not_replace_each_other(desk):
    desk.collect({"alex/x.ipynb": work(1, "Alex Kim")})
    intake = desk.collect({"alex/x.ipynb": work(2, "Alex Jones")})
    assert (reviewed(intake), desk.shelf()) == (["alex/x.ipynb"], {f"alex/{WEEK}/{NOTEBOOK}": work(1, "Alex Kim")})


def test_an_account_does_not_replace_the_loose_file_of_a_namesake(desk):
    desk.collect({"김현준.ipynb": work(1, "김현준", "2026017")})
    intake = desk.collect({moodle("김현준"): work(2, "", "2026019")})
    assert (reviewed(intake), 2 in marks(intake).values()) == ([moodle("김현준")], False)


def test_a_ruling_must_say_which_namesake(desk):
    desk.collect({"x.ipynb": work(1, "김민지")}, roster="id,name\n1001,김민지\n1002,김민지")
    with pytest.raises(UserError, match="could be 1001 or 1002"):
        desk.choose("x.ipynb", "김민지")


def test_typed_text_alone_replaces_no_work_that_came_another_way(desk):
    desk.collect({moodle("김민지"): work(1)}, roster=ROSTER)
    intake = desk.collect({"week1.ipynb": work(2, "김민지", "2026001")})
    assert (marks(intake), reviewed(intake)) == ({"2026001": 1}, ["week1.ipynb"])


def test_canvas_numbers_are_not_the_schools(desk):
    files = {"leeann_4711_90210_x.ipynb": work(1), "ohbob_9001_90211_x.ipynb": work(2)}
    assert desk.marks(files, roster=CANVAS) == {"9001": 1, "4711": 2}
    assert desk.marks(roster="id,name\n4711,Cy Young\n9001,Dee Park") == {"leeann_4711": 1, "ohbob_9001": 2}


def test_participant_numbers_hold_for_one_assignment(desk):
    sheet = "Identifier,Full name,Email address\nParticipant 7,Ann Lee,ann@x\nParticipant 8,Bob Oh,bob@x"
    assert desk.marks({moodle("Bob Oh", 7): work(2)}, roster=sheet) == {"bob": 2}
    later = desk.collect({moodle("Participant", 7): other_week()}, week=OTHER_WEEK)
    assert [each.person.id for each in later.submissions] == ["Participant_7"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"Alex Kim/x.ipynb": work(1)}, {"Alex kim/x.ipynb": other_week()}),
        ({"a.ipynb": work(1, "Alex Kim")}, {"b.ipynb": other_week("kim,  alex")}),
        ({moodle("Alex Kim"): work(1)}, {moodle("Alex Kim", 81): other_week()}),
        ({"kimalex_4711_90210_x.ipynb": work(1)}, {"parkalex_4711_95000_x.ipynb": other_week()}),
        ({"Alex Kim/x.ipynb": work(1, "Alex Kim", "1001")}, {"b.ipynb": other_week("Alex", "1001")}),
    ],
)
def test_a_person_is_one_for_the_whole_course(desk, first, second):
    (one,), (other,) = desk.collect(first).submissions, desk.collect(second, week=OTHER_WEEK).submissions
    assert (other.person.id, other.held) == (one.person.id, None)


def test_a_folder_of_nbgraders_keeps_its_id_whatever_it_holds(desk):
    write(desk.submitted, {f"campus\\kim/{WEEK}/{NOTEBOOK}": work(1, "이준호")})
    assert desk.marks(roster=ROSTER) == desk.marks() == {"campus\\kim": 1}
    assert desk.course.students(WEEK) == ["campus\\kim"]
    assert "The notebook names 2026002." in desk.collect().submissions[0].notes.instructor


@pytest.mark.parametrize(
    ("source", "beside"),
    [
        ({}, {f"{WEEK}-Copy1.ipynb": work(2)}),
        ({f"ps_old/{NOTEBOOK}": work(0)}, {}),
        ({f"{WEEK}/data.tar.gz": b"\x1f\x8b\x08"}, {"data.tar.gz": b"\x1f\x8b\x08"}),
        ({f"{WEEK}/scratch.ipynb": dump([cell("code", "")])}, {"scratch.ipynb": dump([cell("code", "1 + 1")])}),
        ({f"{WEEK}/extra/demo.ipynb": dump([cell("code", "2")])}, {"extra/demo.ipynb": dump([cell("code", "2")])}),
    ],
    ids=["a copy", "an archived week", "data", "a scratch notebook", "a demo"],
)
def test_in_submitted_the_exact_name_counts_and_the_sources_files_are_not_judged(classic, source, beside):
    write(classic.course.root / "source", source)
    write(classic.submitted / "ann" / WEEK, {NOTEBOOK: work(1)} | beside)
    intake = classic.collect()
    assert (marks(intake), intake.problems) == ({"ann": 1}, [])


def test_routine_notes_are_kept_from_the_student(desk):
    desk.collect({"ann/old.ipynb": work(1)}, roster=ROSTER)
    (ann,) = desk.collect({"ann/new.ipynb": work(2), "ann/blank.ipynb": blank()}).submissions
    assert ann.notes.student == ["blank.ipynb holds no answers, so new.ipynb was graded."]
    assert ann.notes.instructor == ["Not on the roster."]
    assert ann.notes.routine == [f"new.ipynb was graded as {NOTEBOOK}.", "This attempt replaces an earlier one."]
