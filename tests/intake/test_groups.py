"""One notebook, and a mark for each member."""

import pytest
from intake.synthetic import marks, offered, reviewed, work

from mlgrader.errors import UserError

ROSTER = "id,name,canvas id,group\n1001,Ann Lee,4711,Team 3\n1002,Bob Oh,4712,Team 3\n1003,Cy Young,4713,The Owls\n"
ROSTER += "1004,Dee Park,4714,The Owls\n"
UNGROUPED = ROSTER.replace(",group", ",other")
PAIR = {"1001": 1, "1002": 1}


@pytest.mark.parametrize(
    "files",
    [
        {"team3_4712_90210_x.ipynb": work(1)},
        {"project_team_3_4711_90213_x.ipynb": work(1, "Ann Lee")},
        {"ohbob_4712_90210_x.ipynb": work(1, "Ann Lee")},
        {"Team 3_1003_assignsubmission_file/x.ipynb": work(1)},
        {f"{name}_{n}_assignsubmission_file/x.ipynb": work(1) for n, name in enumerate(["Ann Lee", "Bob Oh"], 1)},
        {"3조/x.ipynb": work(1)},
        {"1001_1002.ipynb": work(1)},
        {"x.ipynb": work(1, "Ann Lee, Bob Oh")},
        {"1002/x.ipynb": work(1)},
    ],
    ids=lambda files: ascii(min(files)),
)
def test_a_groups_work_is_each_members(desk, files):
    intake = desk.collect(files, roster=ROSTER)
    assert (marks(intake), intake.problems) == (PAIR, [])
    assert [each.partners for each in intake.submissions] == [["1002"], ["1001"]]
    assert [each.id for each in intake.missing] == ["1003", "1004"]


def test_a_group_has_one_time(desk):
    intake = desk.collect({"Team 3/x.ipynb": work(1)}, roster=ROSTER, times="id,time\n1002,2026-03-13 21:00")
    assert [each.stated_time for each in intake.submissions] == ["2026-03-13 21:00"] * 2


def test_a_resubmission_by_either_member_is_the_groups(desk):
    desk.collect({"team3_4711_90210_x.ipynb": work(2)}, roster=ROSTER)
    assert desk.marks({"team3_4712_90300_x.ipynb": work(1)}) == PAIR


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        (None, {"1001.ipynb": work(1), "1002.ipynb": work(2)}, {"1001": 1, "1002": 2}),
        (True, {"1001.ipynb": work(1), "1002.ipynb": work(2)}, {"1001": "held", "1002": "held"}),
        (False, {"1001.ipynb": work(1)}, {"1001": 1}),
    ],
)
def test_the_policy_says_whether_a_week_is_group_work(desk, groups, files, expected):
    assert marks(desk.collect(files, roster=ROSTER, groups=groups)) == expected


def test_a_group_that_names_an_outsider_goes_to_review(desk):
    intake = desk.collect({"Team 3/x.ipynb": work(1, "Cy Young"), "The Owls/x.ipynb": work(2)}, roster=ROSTER)
    assert (marks(intake), reviewed(intake)) == ({"1003": 2, "1004": 2}, ["Team 3/x.ipynb"])
    assert [command[1:] for command in offered(intake.problems[0].reason)] == [["1001", "1002"], ["1003", "1004"]]


def test_a_mistyped_id_is_no_partner(desk):
    desk.collect({"Ann Lee/x.ipynb": work(1), "Bob Oh/x.ipynb": work(2)}, roster=ROSTER)
    assert desk.marks({"Ann Lee/x.ipynb": work(3, "Ann Lee", "1002")}) == {"1001": "held", "1002": 2}


def test_a_week_that_may_be_individual_is_asked_about(desk):
    intake = desk.collect({f"{id}.ipynb": work(id) for id in (1001, 1002, 1003)}, roster=ROSTER)
    assert marks(intake) == {"1001": 1001, "1002": 1002, "1003": 1003}
    assert "groups = true or groups = false" in intake.problems[0].reason


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        (["A,1", "A,1", "B,1", "B,1"], PAIR),
        ([",Team 1-1", ",Team 1-1", ",Team 11", ",Team 11"], PAIR),
        ([",Team 1", ",Team 1", ",Pair 1", ",Pair 1"], PAIR),
        (["A,Owls", "B,Owls", "A,Cats", "B,Cats"], PAIR),
        *(([f",{word}"] * 4, {"1001": 1}) for word in ("개인", "TBD", "0", "-", "Not in a group")),
    ],
)
def test_only_one_group_is_one_group(desk, groups, expected):
    roster = "\n".join(["학번,분반,조", *(f"{id},{group}" for id, group in enumerate(groups, 1001))])
    assert desk.marks({"1001.ipynb": work(1)}, roster=roster) == expected


def test_merged_cells_in_the_group_column_are_named(desk):
    with pytest.raises(UserError, match="as merged cells do"):
        desk.collect({"1조.ipynb": work(1)}, roster="학번,조\n1001,1조\n1002,\n1003,2조\n1004,")


def test_canvas_work_under_a_groups_name_is_remarked_on_without_groups(desk):
    (ann,) = desk.collect({"gradients_4711_90210_x.ipynb": work(1)}, roster=UNGROUPED).submissions
    assert ann.notes.instructor[0].startswith("This may be a group's work.")


def test_a_ruling_makes_a_pair(desk):
    intake = desk.collect({"x.ipynb": work(1, "Ann Lee & Bob Oh"), "1003.ipynb": work(3)}, roster=UNGROUPED)
    assert "--student 1001 --student 1002" in intake.problems[0].reason
    desk.choose("x.ipynb", "1001", "Bob Oh")
    assert desk.marks() == PAIR | {"1003": 3}
    assert desk.marks({"1002.ipynb": work(5)}) == {"1001": 5, "1002": 5, "1003": 3}


def test_an_anonymous_account_is_one_student_until_a_download_names_it(desk):
    desk.collect({"anon_a1B2c_90210_x.ipynb": work(1), "anon_Z9y8x_90211_x.ipynb": work(2)}, roster=UNGROUPED)
    intake = desk.collect({"LATE_anon_a1B2c_90300_x-1.ipynb": work(3)})
    assert marks(intake) == {"anon_a1B2c": 3, "anon_Z9y8x": 2}
    assert intake.submissions[1].claims[-1].late
    named = {"leeann_LATE_4711_90300_x-1.ipynb": work(3), "ohbob_4712_90211_x.ipynb": work(2)}
    assert desk.marks(named) == {"1001": 3, "1002": 2}
