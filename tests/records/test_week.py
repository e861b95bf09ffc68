"""What a server needs of the record: one student at a time, from any thread, at a cost that does not grow."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from gradebooks import column, mark
from support import configure, grade, hand_in, mlgrader
from tiny import WEEK, WRONG_SIGMOID

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.intake import Person
from mlgrader.pages.files import feedback_html
from mlgrader.questions.assignment import Assignment
from mlgrader.records.week import Week

pytestmark = pytest.mark.usefixtures("forked")

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)
WRITTEN = WEEK, "written_why"


def week_of(course):
    return Week(Assignment.open(Course.open(course), WEEK))


def test_a_hand_in_is_kept_with_its_time_and_graded_by_the_command(marked, right):
    (marked / "term.toml").write_text(
        'timezone = "UTC"\nundated_is_on_time = true\n[late]\npercent = 50\n[weeks.week1]\ndue = 2026-03-09'
    )
    week_of(marked).hand_in(Person("ada"), {WEEK: right().answer("sigmoid", WRONG_SIGMOID).dumps().encode()}, NOON)
    assert week_of(marked).standing("ada").status == "ungraded"
    assert grade(marked, status=0)["ada"]["total"] == (6 + 1.5) / 2
    (record,) = week_of(marked).records(["ada"])
    assert [attempt.booked_time for attempt in record.attempts] == [None, NOON]
    kept = [(marked / ".mlgrader/files" / each.notebooks[WEEK]).read_text() for each in record.attempts]
    assert ["logaddexp" in text for text in kept] == [True, False]


def test_every_mark_is_kept_with_who_when_and_why(marked):
    began = datetime.now(UTC)
    assert week_of(marked).set_mark("ada", WRITTEN, 2, by="assistant", why="appeal").total == 10
    assert column(marked, "manual_score")["ada", "written_why"] == 2
    (record,) = week_of(marked).records(["ada"])
    scores = [each for each in record.marks if each.field == "score"]
    assert [(each.value, each.by, each.why) for each in scores] == [
        (1.5, "formgrader", "entered in the gradebook"),
        (2, "assistant", "appeal"),
    ]
    assert began < scores[0].at < scores[1].at < datetime.now(UTC)


@pytest.mark.parametrize(
    ("student", "cell", "value", "cause"),
    [
        ("ada", WRITTEN, 2.5, "from 0 to 2"),
        ("ada", WRITTEN, float("nan"), "from 0 to 2"),
        ("ada", (WEEK, "nothing"), 1, "has no question"),
        ("nobody", WRITTEN, 1, "no graded work"),
    ],
)
def test_a_mark_that_cannot_be_right_is_refused(marked, student, cell, value, cause):
    with pytest.raises(UserError, match=cause):
        week_of(marked).set_mark(student, cell, value, by="assistant")
    assert week_of(marked).standing("ada").total == 9.5


def test_threads_mark_at_once_and_each_speaks_its_own_language(marked, monkeypatch):
    english = Assignment.open(Course.open(marked), WEEK)
    configure(marked, "c.MLGrader.language = 'ko'")
    korean = Assignment.open(Course.open(marked), WEEK)
    monkeypatch.delattr("os.chdir")

    def serve(number):
        week = Week([english, korean][number % 2])
        standing = week.set_mark("ada", WRITTEN, number / 10, by=f"marker {number}")
        return standing.total, b"Your mark for" in feedback_html(week, standing)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(serve, range(12))) == [(8 + number / 10, number % 2 == 0) for number in range(12)]
    (record,) = Week(english).records(["ada"])
    assert len({each.by for each in record.marks}) == 13
    assert column(marked, "manual_score")["ada", "written_why"] == record.marks[-1].value


def test_one_students_cost_does_not_grow_with_the_class(marked, right, monkeypatch):
    """The cost is counted in steps of SQLite's machine, and in folders listed."""
    assignment, steps = Assignment.open(Course.open(marked), WEEK), []
    (marked / "term.toml").write_text('timezone = "UTC"\n[weeks.week1]\ndue = 2026-03-09\nextensions.ben = 2026-03-12')
    (record,) = Week(assignment).records(["ada"])

    def counting(*arguments, connect=sqlite3.connect, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(lambda: steps.append(1), 10)
        return db

    def cost(student):
        steps.clear()
        with monkeypatch.context() as patched:
            patched.setattr("sqlite3.connect", counting)
            patched.setattr("sqlite3.dbapi2.connect", counting)
            patched.delattr(Course, "students")
            Week(assignment).hand_in(Person(student), {WEEK: right().dumps().encode()}, NOON)
            list(Week(assignment).add_results({student: (record.result, "")}, ""))
            Week(assignment).set_mark(student, WRITTEN, 1, by="assistant")
            assert Week(assignment).standing(student).total == 9
        return len(steps)

    small, week, crowd = cost("first"), Week(assignment), [f"s{number}" for number in range(500)]
    week.receive([(Person(student), record.attempt) for student in crowd])
    list(week.add_results(dict.fromkeys(crowd, (record.result, "")), ""))
    assert 100 < cost("last") < 1.1 * small


def test_a_mark_can_be_confirmed_while_a_hand_in_awaits_grading(marked, right):
    changed = right().set("written_why", "Second thoughts.")
    grade(marked, hand_in(marked / "later", {"ada": changed}), status=1)
    week_of(marked).hand_in(Person("ada"), {WEEK: changed.dumps().encode()}, NOON)
    mlgrader("export", cwd=marked, status=1)
    mark(marked, "ada", "written_why", 1.5)
    assert grade(marked, status=0)["ada"]["total"] == 9.5


def test_a_student_is_never_without_a_folder_during_a_hand_in(marked, right):
    week, folder, content = week_of(marked), marked / "submitted/ada" / WEEK, right().dumps().encode()
    with ThreadPoolExecutor(1) as pool:
        handing_in = pool.submit(lambda: [week.hand_in(Person("ada"), {WEEK: content}, NOON) for _ in range(100)])
        while not handing_in.done():
            assert folder.is_dir()
    assert len(handing_in.result()) == 100
