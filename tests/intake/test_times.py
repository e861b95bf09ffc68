"""Times as people and programs write them, and the names that LMSs give."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from intake.synthetic import WEEK, work, write, zipped

from mlgrader.errors import UserError
from mlgrader.intake.times import instant

SEOUL, CHICAGO = ZoneInfo("Asia/Seoul"), ZoneInfo("America/Chicago")
NOON = datetime(2026, 3, 13, 12, tzinfo=UTC)
ROSTER = "id,name,email\n1001,Ann Lee,ann@x\n1002,Bob Oh,bob@x"


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2026-03-13 12:00:00.000000 UTC", None, NOON),
        ("2026-03-13T21:00:00+09:00", CHICAGO, NOON),
        ("2026-03-13 21:00:00.000000 KST", None, NOON),
        ("2026-03-13 21:00:00.000000 Asia/Seoul", None, NOON),
        ("2026-03-13 21:00", SEOUL, NOON),
        ("2026/03/13 9:00:00 PM GMT+9", None, NOON),
        ("2026. 3. 13 오후 9:00:00", SEOUL, NOON),
        ("Friday, 13 March 2026, 9:00 PM", SEOUL, NOON),
        ("2026-03-13 07:00 CDT", CHICAGO, NOON),
        ("2026-03-13 21:00", None, None),
        ("2026-03-13 21:00 IST", SEOUL, None),
        ("2026-03-13 21:00 XYZ", SEOUL, None),
        ("2026-11-01 01:30", CHICAGO, None),
        ("03/04/2026 21:00", SEOUL, None),
        ("2026-03-13", SEOUL, None),
        ("21:00", SEOUL, None),
        ("soon", SEOUL, None),
    ],
)
def test_a_time_is_an_instant_only_if_it_reads_one_way(text, zone, expected):
    assert instant(text, zone) == expected


@pytest.mark.parametrize(
    "table",
    [
        "id,handed_in\n1001,2026-03-13 21:00\n1002,",
        "Week 1;;\n;;\nNAME;Submitted At;x\nlee, ann;13.03.2026 21:00;\n;;\n",
        "Email\tTimestamp\r\nANN@x\t3/12/2026 8:00:00\r\nann@x\t3/13/2026 21:00:00\r\n",
        "id,Submitted (UTC)\n1001,2026-03-13 12:00",
        "id,time,Time zone\n1001,2026-03-13 07:00,America/Chicago",
        "학번,제출일,제출시간\n1001,2026년 3월 13일,오후 9:00",
        "Identifier,Full name,Email address,Last modified (submission),Last modified (grade)\n"
        'Participant 7,Ann Lee,ann@x,"Friday, 13 March 2026, 9:00 PM",-\nParticipant 8,Bob Oh,bob@x,-,-',
    ],
    ids=range(7),
)
def test_every_way_of_saving_a_table_gives_the_same_times(desk, table):
    intake = desk.collect({"1001.ipynb": work(1), "1002.ipynb": work(2)}, roster=ROSTER, times=table)
    assert ([instant(each.stated_time, SEOUL) for each in intake.submissions], intake.problems) == ([NOON, None], [])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,when\n1001,2026-03-13 21:00", "no column of times"),
        ("id,time\n1001,03/04/2026 21:00", "row 2, whose day and month could be either way round"),
        ("id,time\n1001,2026-03-13", "row 2, which is no date with a time of day"),
        ("time\n2026-03-13 21:00", "needs a column called id"),
    ],
)
def test_a_table_that_could_be_misread_names_the_cause(desk, table, cause):
    with pytest.raises(UserError, match=cause):
        desk.collect({"1001.ipynb": work(1)}, times=table)


def test_a_tables_time_is_not_inherited_by_a_resubmission(desk):
    table = "id,time\n1001,2026-03-13 21:00\n1099,2026-03-13 21:00"
    first = desk.collect({"1001.ipynb": work(1)}, roster=ROSTER, times=table)
    assert [problem.reason for problem in first.problems] == ["The row of 1099 fits no one student."]
    assert desk.collect().submissions[0].stated_time == "2026-03-13 21:00"
    assert desk.collect({"1001.ipynb": work(2)}, times=table).submissions[0].stated_time == ""


def test_an_ignored_resubmission_takes_its_time_with_it(desk):
    for day, content in ((13, work(1)), (18, work(2)[:200])):
        desk.collect({"1001/x.ipynb": content}, roster=ROSTER, times=f"id,time\n1001,2026-03-{day} 21:00")
    desk.ignore("2/inbox/1001/x.ipynb")
    assert desk.collect().submissions[0].stated_time == "2026-03-13 21:00"


STAMP = b"2026-03-01 00:00:00 UTC"


@pytest.mark.parametrize(
    ("files", "is_believed"),
    [
        ({f"ann/{WEEK}/x.ipynb": work(1), f"ann/{WEEK}/timestamp.txt": STAMP}, True),
        ({"members/ann/week1/x.ipynb": work(1), "members/ann/week1/timestamp.txt": STAMP}, False),
        ({"ann.zip": zipped({"x.ipynb": work(1), "timestamp.txt": STAMP})}, False),
        ({"ann/x.ipynb": work(1), "ann/timestamp.txt": STAMP, "ann/.git/HEAD": b""}, False),
        ({"ann/x.ipynb": work(1), "ann/timestamp.txt": STAMP, ".git/HEAD": b""}, False),
        ({"Ann_7_assignsubmission_file/x.ipynb": work(1), "Ann_7_assignsubmission_file/timestamp.txt": STAMP}, False),
        ({"Week 1_ann_attempt_2026-03-01-00-00-00_x.ipynb": work(1), "bob.ipynb": work(2)}, False),
    ],
    ids=range(7),
)
def test_a_student_never_states_their_own_time(desk, files, is_believed):
    assert bool(desk.collect(files).submissions[0].stamp) == is_believed


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kimminji_4712_90211_hw.ipynb", ("canvas", "4712", 90211, False)),
        ("2026002김민지_LATE_4712_90211_hw.ipynb", ("canvas", "4712", 90211, True)),
        ("project_team_3_4714_90213_hw.ipynb", ("canvas", "4714", 90213, False)),
        ("kim_4712_90211_2026001_3_hw.ipynb", ("canvas", "4712", 90211, False)),
        ("kim_4712_90211_hw-0b9c1f52-7a41-4c3e-9d0a-5e6f7a8b9c0d.ipynb", ("canvas", "4712", 90211, False)),
        ("LATE_anon_a1B2c_90210_hw.ipynb", ("canvas", "anon_a1B2c", 90210, True)),
        ("Team A_12_assignsubmission_file_hw.ipynb", ("moodle", "12", 0, False)),
    ],
)
def test_an_lms_name_is_read_whole(desk, name, expected):
    (claim,) = (each.claims[-1] for each in desk.collect({name: work(1)}).submissions)
    assert (claim.by, claim.account, claim.upload, claim.late) == expected


@pytest.mark.parametrize("name", ["minji_2027001_2_final", "minji_2027001_20270309_final", "minji_4711_90210_final"])
def test_a_name_that_only_looks_like_canvass_vouches_for_no_time(desk, name):
    intake = desk.collect({f"{name}.ipynb": work(1), "zoe.ipynb": work(2)})
    claim = intake.submissions[0].claims[-1]
    assert claim.by == "file" or claim.is_stray


@pytest.mark.parametrize("clash", ["-1", "-0b9c1f52-7a41-4c3e-9d0a-5e6f7a8b9c0d"])
def test_a_file_that_canvas_renamed_is_found_under_its_own_name(classic, clash):
    files = {"x.ipynb": work(1), f"helper{clash}.py": b"x = 1", f"data{clash}.csv": b"1"}
    classic.collect(
        write(classic.folder / "in", {f"ann_4711_9021{n}_{k}": v for n, (k, v) in enumerate(files.items())})
    )
    assert {f"ann_4711/{WEEK}/helper.py", f"ann_4711/{WEEK}/data.csv"} <= classic.shelf().keys()
