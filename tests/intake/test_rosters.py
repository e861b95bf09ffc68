"""Rosters as people save them, and what they decide."""

import io

import openpyxl
import pytest
from intake.synthetic import marks, work, write

from mlgrader.errors import UserError
from mlgrader.intake import Person
from mlgrader.people.roster import roster_in
from mlgrader.people.tables import read_table

PLAIN = "id,name,email\n0071,김민지,mj@x.kr\n0072,Bob Oh,bob@x.kr\n"
PEOPLE = [("0071", "김민지", "mj@x.kr"), ("0072", "Bob Oh", "bob@x.kr")]
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (5)\n    Points Possible,,,,,10\n"
    '"Lee, Ann",11,s1,ann,A,\n"Lee, Ann",12,s2,ann2,A,\n"Oh, Bob",13,,bob,A,\n"Student, Test",99,,f00,A,\n'
)
NAMESAKES = "학번,이름\n2026001,김민지\n2026002,김민지\n2026003,Bob Oh\n"


def workbook() -> bytes:
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (["2026년 명단"], [], [None, "학번", "이름", "이메일"], *([None, int(p[0]), *p[1:]] for p in PEOPLE)):
        sheet.append(row)
    sheet["B4"].number_format = sheet["B5"].number_format = "0000"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


VARIANTS = {
    "plain": PLAIN.encode(),
    "semicolons": PLAIN.replace(",", ";").encode(),
    "tabs and CRLF": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-8-sig"),
    "title and gaps": ("Class list, spring\n,,\n" + PLAIN.replace("\n", "\n,,\n\n") + "Total: 2\n").encode(),
    "order and case": "E-Mail , NAME,Student ID\nmj@x.kr, 김민지 ,0071\nbob@x.kr,Bob  Oh,0072".encode(),
    "korean": PLAIN.replace("id,name,email", "학 번,성명,이메일 (학교)").encode(),
    "ids kept as text": PLAIN.replace("0071", '="0071"').replace("0072", "'0072").encode(),
    "pasted": f"```\n{PLAIN}```".replace("지", "지\u200b").encode(),
    "repeated rows": (PLAIN + PLAIN).encode(),
    "moodle": "First name,Last name,ID number,Email address\n민지,김,0071,mj@x.kr\nBob,Oh,0072,bob@x.kr".encode(),
    "xlsx": workbook(),
}


def read(tmp_path, content, encoding="utf-8-sig"):
    table = read_table(write(tmp_path, {"r": content}) / "r", "roster", encoding, "--roster-encoding")
    return [(m.id, m.name, m.email) for m in roster_in(table)]


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_every_way_of_saving_gives_the_same_people(tmp_path, content):
    assert read(tmp_path, content) == PEOPLE


def test_cp949_takes_an_option(tmp_path):
    assert read(tmp_path, PLAIN.encode("cp949"), "cp949") == PEOPLE
    with pytest.raises(UserError, match="no encoding called"):
        read(tmp_path, PLAIN.encode(), "korean-excel")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.encode("cp949"), "--roster-encoding cp949"),
        (b"", "no row of headings"),
        (b"71,Ann\n72,Bob", "no row of headings"),
        (b"id,name\n", "nobody"),
        (b"id,name\n1,Ann\n1,Bob", "rows 2 and 3"),
        (b"name\nAnn\nAnn", "rows 2 and 3"),
        (b"id,name\n2.03E+09,Ann", "rounded"),
        (b'id,name\n1,"Ann\n2,Bob\n', "row 2"),
        (workbook()[:900], "not a valid .xlsx"),
    ],
    ids=range(9),
)
def test_a_roster_that_cannot_be_used_names_the_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "files",
    [
        {"김민지/x.ipynb": work(1, "Minji Kim")},
        {"mj.ipynb": work(1, "Minji")},
        {"71.ipynb": work(1)},
        {"0071_과제.ipynb": work(1)},
        {"x.ipynb": work(1, "김 민지")},
        {"nickname/x.ipynb": work(1, number="0071")},
        {"민지 김_5_assignsubmission_file/x.ipynb": work(1)},
        {"W_mj_attempt_2026-03-02-10-00-00_x.ipynb": work(1)},
    ],
    ids=lambda files: ascii(*files),
)
def test_the_roster_names_the_student_and_who_is_missing(desk, files):
    intake = desk.collect(files, roster=PLAIN)
    assert [(each.person.id, each.person.name, each.person.email) for each in intake.submissions] == PEOPLE[:1]
    assert intake.missing == desk.collect().missing == [Person(*PEOPLE[1])]


def test_canvas_ids_tell_namesakes_apart(desk):
    intake = desk.collect({"leeann_12_501_x.ipynb": work(2), "ohbob_14_502_x.ipynb": work(3)}, roster=CANVAS)
    assert marks(intake) == {"s2": 2, "ohbob_14": 3}
    assert [(each.id, each.lms_id) for each in intake.missing] == [("s1", "11"), ("bob", "13")]


def test_moodles_worksheet_tells_namesakes_apart(desk):
    roster = "Identifier,Full name,Email address\nParticipant 7,Ann Lee,a@x\nParticipant 8,Ann Lee,b@x"
    files = {f"Ann Lee_{n}_assignsubmission_file/x.ipynb": work(n) for n in (7, 8)}
    assert desk.marks(files, roster=roster) == {"a": 7, "b": 8}


def test_a_shared_name_is_never_guessed(desk):
    files = {"a.ipynb": work(1, "김민지"), "b.ipynb": work(2, "김민지", "2026002"), "c.ipynb": work(3, "Cy")}
    assert desk.marks(files, roster=NAMESAKES) == {"2026001": "held", "2026002": 2, "Cy": 3}
    desk.choose("a.ipynb", "2026001")
    assert desk.marks() == {"2026001": 1, "2026002": 2, "Cy": 3}


def test_typing_a_classmates_id_does_not_take_their_place(desk):
    files = {"Bob Oh/x.ipynb": work(1), "mal/x.ipynb": work(2, number="2026003"), "z.ipynb": work(3, number="2026003")}
    assert desk.marks(files, roster=NAMESAKES) == {"2026003": 1}
    assert len(desk.collect().problems) == 2


def test_a_roster_given_later_renames_the_student(desk):
    desk.collect({"Bob Oh/x.ipynb": work(1)})
    (bob,) = desk.collect(roster=PLAIN).submissions
    assert (bob.person.id, bob.former_ids) == ("0072", ["Bob Oh"])
    assert [path.name for path in desk.submitted.iterdir()] == ["0072"]


def test_a_folder_made_by_hand_keeps_its_id(desk):
    write(desk.submitted, {"bob/week1-sums/x.ipynb": work(1)})
    intake = desk.collect({"0072/x.ipynb": work(2)}, roster=PLAIN)
    assert (marks(intake), [each.id for each in intake.missing]) == ({"bob": 2}, ["0071"])
