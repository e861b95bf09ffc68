"""Which file counts: copies, resubmissions, changes by hand, rulings and crashes."""

import itertools
import os
import shutil
import unicodedata
from pathlib import Path

import pytest
from intake.synthetic import WEEK, Desk, blank, marks, offered, other_week, work, write, zipped

from mlgrader.errors import UserError

NOTEBOOK = f"{WEEK}.ipynb"


def dated(content: bytes, day: int) -> dict[str, bytes]:
    return {"ann/x.ipynb": content, "ann/timestamp.txt": f"2026-03-0{day} 10:00:00.000000 UTC".encode()}


@pytest.mark.parametrize("unworked", [blank(), blank("Ann"), blank(korean=True)])
@pytest.mark.parametrize("korean", [False, True])
def test_the_worked_copy_beats_the_blank(desk, unworked, korean):
    assert desk.marks({f"ann/{NOTEBOOK}": unworked, "ann/copy.ipynb": work(1, korean=korean)}) == {"ann": 1}


def test_a_quiz_answer_alone_is_work(desk):
    assert desk.marks({"ann/a.ipynb": blank().replace(b'= \\"?', b'= \\"B'), "ann/b.ipynb": work(1)}) == {"ann": "held"}


def test_copies_of_the_same_work_are_no_conflict(desk):
    assert desk.marks({"ann/a.ipynb": work(1), "ann/b.ipynb": work(1, "Ann").replace(b"null", b"7")}) == {"ann": 1}


RESUBMISSIONS = {
    "no time": ({"ann/x.ipynb": work(1)}, {"ann/y.ipynb": work(2)}),
    "flat": ({"a.ipynb": work(1, "ann")}, {"a (1).ipynb": work(2, "ann")}),
    "nbgrader": (dated(work(1), 1), dated(work(2), 2)),
    "canvas": ({"ann_11_501_x.ipynb": work(1)}, {"ann_LATE_11_502_x-1.ipynb": work(2)}),
    "moodle": ({"Ann_7_assignsubmission_file/x.ipynb": work(1)}, {"Ann_7_assignsubmission_file/x.ipynb": work(2)}),
    "blackboard": tuple({f"W_ann_attempt_2026-03-0{n}-10-00-00_x.ipynb": work(n)} for n in (1, 2)),
}


@pytest.mark.parametrize(("old", "new"), RESUBMISSIONS.values(), ids=RESUBMISSIONS)
def test_a_resubmission_replaces_and_the_old_download_does_not_come_back(desk, old, new):
    assert [list(desk.marks(files).values()) for files in (old, new, old)] == [[1], [2], [2]]
    assert desk.keeps(next(iter(old.values())))


@pytest.mark.parametrize("kind", ["nbgrader", "canvas", "blackboard"])
def test_an_older_download_seen_second_leaves_the_newer_attempt(desk, kind):
    old, new = RESUBMISSIONS[kind]
    desk.collect(new)
    assert list(desk.marks(old).values()) == [2]


def test_renaming_old_content_does_not_make_it_new(desk):
    for files in ({"ann/x.ipynb": work(1)}, {"ann/x.ipynb": work(2)}, {"ann.ipynb": work(1)}):
        result = desk.marks(files)
    assert result == {"ann": 2}


def test_an_undated_resubmission_does_not_inherit_the_old_time(desk):
    desk.collect(dated(work(1), 1))
    assert desk.collect({"ann/x.ipynb": work(2)}).submissions[0].stamp == ""
    assert list(desk.shelf()) == [f"ann/{WEEK}/{NOTEBOOK}"]


@pytest.mark.parametrize("name", ["ann/x.ipynb", "x.ipynb"])
@pytest.mark.parametrize("bad", [work(2)[:200], b"", other_week("ann"), blank("ann")])
def test_a_bad_resubmission_is_held_until_it_is_ignored_or_replaced(desk, name, bad):
    desk.collect({name: work(1, "ann")})
    (ann,) = desk.collect({name: bad}).submissions
    assert desk.marks() == {"ann": "held"}
    assert desk.shelf() == {f"ann/{WEEK}/{NOTEBOOK}": work(1, "ann")}
    desk.ignore(*offered(ann.held)[0])
    assert desk.marks({name: bad}) == {"ann": 1}
    assert desk.marks({name: work(3, "ann")}) == {"ann": 3}


@pytest.mark.parametrize("bad", [{"ann/x.pdf": b"%PDF"}, {"ann/x.png": b"PNG"}, {"ann/y.ipynb": b"", "ann/y.pdf": b""}])
def test_choosing_the_earlier_file_ends_a_hold(desk, bad):
    desk.collect({"ann/x.ipynb": work(1)})
    files = bad | {"bob.ipynb": work(2)}
    assert desk.marks(files) == {"ann": "held", "bob": 2}
    desk.choose("x.ipynb")
    assert desk.marks() == desk.marks(files) == {"ann": 1, "bob": 2}


def test_a_good_resubmission_ends_a_hold(desk):
    assert [desk.marks({"x.ipynb": content}) for content in (b"", work(1, "ann"))] == [{"x": "held"}, {"ann": 1}]
    assert list(desk.submitted.iterdir()) == [desk.submitted / "ann"]


def test_a_damaged_file_beside_a_good_one_is_reported(desk):
    intake = desk.collect({"ann/a.ipynb": work(1), "ann/b.ipynb": work(2)[:300]})
    assert marks(intake) == {"ann": 1}
    assert "cut short" in intake.problems[0].reason


def test_a_choice_is_remembered_until_a_newer_file_comes(desk):
    inbox = desk.download({"ann/a b.ipynb": work(1), "ann/it's.ipynb": work(2)})
    commands = offered(desk.collect(inbox).submissions[0].held)
    for command, mark in zip(commands, (1, 2), strict=True):
        desk.choose(*command)
        assert desk.marks() == desk.marks(inbox) == {"ann": mark}
    assert desk.marks({"ann/c.ipynb": work(3)}) == desk.marks(inbox) == {"ann": 3}


def test_removing_one_of_two_copies_settles_it_too(desk):
    inbox = desk.download({"ann/a.ipynb": work(1), "ann/b.ipynb": work(2)})
    desk.collect(inbox)
    (inbox / "ann/b.ipynb").unlink()
    assert desk.marks(inbox) == {"ann": 1}


def test_an_earlier_attempt_at_the_same_path_can_be_chosen(desk):
    inbox = desk.download({"ann/x.ipynb": work(1)})
    desk.collect(inbox)
    (line,) = desk.collect(write(inbox, {"ann/x.ipynb": work(2)})).ignored
    desk.choose(*offered(line)[0])
    assert desk.marks(inbox) == {"ann": 1}


def test_choose_says_whose_a_file_is(desk):
    desk.collect({"a.ipynb": work(1, "Kim"), "b.ipynb": work(2, "Kim"), NOTEBOOK: work(3)})
    with pytest.raises(UserError, match="--student"):
        desk.choose(NOTEBOOK)
    desk.choose("b.ipynb", "kim2")
    desk.choose(NOTEBOOK, "cy")
    intake = desk.collect()
    assert (marks(intake), intake.problems) == ({"Kim": 1, "kim2": 2, "cy": 3}, [])


def test_rulings_on_what_cannot_count_are_refused(desk):
    desk.collect({"ann/x.ipynb": b"", "bob/x.ipynb": work(1)})
    for file, cause in [("ann/x.ipynb", "is empty"), ("x.ipynb", "several"), ("y.ipynb", "No file")]:
        with pytest.raises(UserError, match=cause):
            desk.choose(file)


def test_an_alias_makes_one_student_and_can_be_undone(desk):
    desk.collect({"ann/x.ipynb": work(1)})
    desk.collect({"Annie/x.ipynb": work(2)})
    desk.alias("annie", "ann")
    intake = desk.collect()
    assert (marks(intake), intake.submissions[0].former_ids) == ({"ann": 2}, ["Annie"])
    assert list(desk.shelf()) == [f"ann/{WEEK}/{NOTEBOOK}"]
    desk.alias("Annie", "Annie")
    assert desk.marks() == {"ann": 1, "Annie": 2}


def test_files_put_straight_into_submitted_are_recognised_and_never_changed(desk):
    files = {
        f"ann/{WEEK}/{NOTEBOOK}": blank(),
        f"ann/{WEEK}/sub/Copy.IPYNB": work(1),
        f"ann/{WEEK}/timestamp.txt": b"2026-03-02 10:00:00 UTC",
        f"bob/{WEEK}/hw.zip": zipped({"x.ipynb": work(2)}),
        f"cy/{WEEK}/{NOTEBOOK}": b"<html>",
        f"dee/{WEEK}/.DS_Store": b"",
        unicodedata.normalize("NFD", f"민지/{WEEK}/x.ipynb"): work(3),
    }
    write(desk.submitted, files)
    for paths in ([], [desk.submitted]):
        intake = desk.collect(*paths)
        assert marks(intake) == {"ann": 1, "bob": 2, "cy": "held", "dee": "held", "민지": 3}
        assert intake.submissions[0].stamp == "2026-03-02 10:00:00 UTC"
        assert desk.shelf() == files


def test_files_in_submitted_outside_its_layout_are_collected(desk):
    write(desk.submitted, {"ann.ipynb": work(1), "bob/x.ipynb": work(2), "cy/x.ipynb": other_week()})
    assert desk.marks() == desk.marks() == {"ann": 1, "bob": 2}


def test_a_change_by_hand_counts_and_the_download_does_not_undo_it(desk):
    inbox = desk.download({"ann/x.ipynb": work(1)})
    desk.collect(inbox)
    write(desk.submitted, {f"ann/{WEEK}/{NOTEBOOK}": work(2)})
    assert desk.marks(inbox) == {"ann": 2}
    assert desk.marks({"ann/x.ipynb": work(3)}) == desk.marks() == {"ann": 3}
    assert desk.keeps(work(2))


def test_a_timestamp_changed_by_hand_stays(desk):
    inbox = desk.download(dated(work(1), 5))
    desk.collect(inbox)
    write(desk.submitted, {f"ann/{WEEK}/timestamp.txt": b"2026-03-01 00:00:00 UTC"})
    assert desk.collect(inbox).submissions[0].stamp == "2026-03-01 00:00:00 UTC"


def test_a_deleted_folder_stays_away_until_its_files_come_again(desk):
    inbox = desk.download({"ann/x.ipynb": work(1), "bob/x.ipynb": work(2)})
    desk.collect(inbox)
    shutil.rmtree(desk.submitted / "bob")
    assert desk.marks() == {"ann": 1}
    assert desk.marks(inbox) == {"ann": 1, "bob": 2}


def test_helpers_follow_the_attempt_that_counts(classic):
    old, new = ({"ann/x.ipynb": work(n), "ann/helper.py": b"x = %d" % n} for n in (1, 2))
    for files in (old, new, old):
        classic.collect(files)
    assert classic.shelf()[f"ann/{WEEK}/helper.py"] == b"x = 2"
    classic.collect(new | {"ann/helper.py": b"x = 3"})
    assert classic.shelf()[f"ann/{WEEK}/helper.py"] == b"x = 3"


class Killed(BaseException):
    pass


def test_a_crash_before_any_write_loses_nothing(tmp_path, monkeypatch):
    first = dated(work(1), 1) | {"ann/old.py": b"1", "b.ipynb": b""}
    second = {"ann/x.ipynb": work(2), "b.ipynb": work(3, "bob"), "cy/x.ipynb": b"", "dee/x.ipynb": work(5)}

    def run(folder: Path, writes: int) -> tuple[bool, object]:
        desk = Desk(folder, classic=True)
        write(desk.submitted, {f"dee/{WEEK}/{NOTEBOOK}": work(4)})
        desk.collect(first)
        inbox, left = desk.download(second), itertools.count(writes, -1)

        def failing(real):
            def call(*arguments, **options):
                if next(left) <= 0:
                    raise Killed
                return real(*arguments, **options)

            return call

        crashed = False
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink", "rmdir", "mkdir"):
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                desk.collect(inbox)
            except Killed:
                crashed = True
        students = [(each.person, each.notes, each.stamp, each.former_ids) for each in desk.collect(inbox).submissions]
        return crashed, (students, desk.marks(), desk.shelf(), desk.course.students(WEEK), desk.keeps(work(4)))

    _, clean = run(tmp_path / "clean", 10**6)
    for writes in itertools.count():
        crashed, result = run(tmp_path / str(writes), writes)
        assert result == clean, writes
        if not crashed:
            break
    assert writes > 10


@pytest.mark.parametrize(("content", "cause"), [(b"{", "damaged"), (b'{"version": 99}', "another version")])
def test_a_ledger_that_cannot_be_read_is_named(desk, content, cause):
    write(desk.course.state, {f"intake/{WEEK}.json": content})
    with pytest.raises(UserError, match=cause):
        desk.collect({"ann.ipynb": work(1)})
