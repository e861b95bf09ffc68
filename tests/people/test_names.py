"""The one matcher of names."""

import unicodedata

import pytest

from mlgrader.people.directory import Directory
from mlgrader.people.names import pieces, resembles, same_name
from mlgrader.people.roster import Member


@pytest.mark.parametrize(
    ("one", "other", "is_same", "may_be"),
    [
        ("Alex Kim", "alex  KIM", True, True),
        ("Alex Kim", "Kim, Alex", True, True),
        ("José García", "garciajose", True, True),
        ("김민지", unicodedata.normalize("NFD", "민지 김"), True, True),
        ("김민지", "Min-ji Kim", True, True),
        ("이준호", "Lee Joonho", True, True),
        ("박서현", "Seo Hyun Park", True, True),
        ("김민지", "Jenny Kim", False, True),
        ("Michael Lee", "Mike Lee", False, True),
        ("Maria Lopez", "Ana Maria Lopez", False, True),
        ("Alex Kim", "Alex", False, True),
        ("Ana Maria Lopez", "Ana Maria Li", False, False),
        ("김민지", "김민재", False, False),
        ("김민지", "김지민", False, False),
        ("김민지", "Junho Lee", False, False),
    ],
)
def test_only_whole_names_are_the_same(one, other, is_same, may_be):
    assert same_name(one, other) == same_name(other, one) == is_same
    assert resembles(one, other) == resembles(other, one) == may_be


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026001_김민지", ["2026001", "김민지"]),
        ("2026001김민지", ["2026001", "김민지"]),
        ("essay - Ana Maria Lopez", ["essay", "Ana Maria Lopez"]),
        ("Ann Lee and Bob Oh", ["Ann Lee", "Bob Oh"]),
        ("minji2026001", ["minji", "2026001"]),
        ("mj.kim@x.kr (1)", ["mj.kim@x.kr", "1"]),
    ],
)
def test_a_text_is_split_into_whole_names_and_ids(text, expected):
    assert pieces(text) == expected


PEOPLE = [
    Member("4711", "Ann Lee", "ann@x.kr", lms_id="90", number="4711"),
    Member("0072", "Bob Oh", lms_id="4711", login="bob", number="0072"),
    Member("73", "Ann Lee", number="73"),
]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"lms_id": "4711"}, {"0072"}),
        ({"number": "4711"}, {"4711"}),
        ({"number": "90"}, set()),
        ({"number": "72"}, {"0072"}),
        ({"email": "ANN@x.kr", "name": "Annie"}, {"4711"}),
        ({"name": "Lee, Ann"}, {"4711", "73"}),
        ({"name": "Lee"}, set()),
        ({"number": "4711", "name": "Bob Oh"}, set()),
        ({"number": "4711", "name": "Cy Young"}, set()),
        ({"number": "4711", "login": "bob"}, set()),
        ({"number": "99", "name": "Bob Oh"}, set()),
    ],
)
def test_a_row_is_somebody_only_if_its_columns_agree(row, expected):
    assert Directory(PEOPLE).of_row(Member("", **row)) == expected
