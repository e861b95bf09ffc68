"""Whose each file is, in every arrangement of folders."""

import unicodedata

import pytest
from intake.synthetic import OTHER_WEEK, WEEK, blank, marks, other_week, reviewed, work, write, zipped, zipped_in

from mlgrader.errors import UserError

NOTEBOOK = f"{WEEK}.ipynb"
TWO = {"ann": 1, "bob": 2}
LAYOUTS = {
    "folders": ({"ann/x.ipynb": work(1, "Ann Lee"), "bob/deep/er/y.ipynb": work(2)}, TWO),
    "flat": ({"ann.ipynb": work(1), "x.ipynb": work(2, "bob")}, TWO),
    "flat with the week": ({"ann_week1.ipynb": work(1), "Copy of Week 01 - bob (1).ipynb": work(2)}, TWO),
    "nbgrader": ({f"submitted/ann/{WEEK}/{NOTEBOOK}": work(1), f"submitted/bob/{WEEK}/{NOTEBOOK}": work(2)}, TWO),
    "week first": (
        {"week1/ann.ipynb": work(1), "1주차 과제/bob/x.ipynb": work(2), "week2/cy.ipynb": other_week()},
        TWO,
    ),
    "zips": ({"ann.zip": zipped({"a/x.ipynb": work(1)}), "bob/hw.zip": zipped({"b.zip": zipped({"y": work(2)})})}, TWO),
    "zipped folder": ({"c.zip": zipped({"class/ann/x.ipynb": work(1), "class/bob/x.ipynb": work(2)})}, TWO),
    "zipped flat": ({"c.zip": zipped({"class/ann.ipynb": work(1), "class/bob.ipynb": work(2)})}, TWO),
    "repository": (
        {
            "study-main/README.md": b"# Study",
            "study-main/.git/HEAD": b"",
            "study-main/data/fish.csv": b"1",
            f"study-main/{NOTEBOOK}": blank(),
            "study-main/ann/week1/x.ipynb": work(1),
            "study-main/ann/week2/x.ipynb": other_week(),
            "study-main/bob/week1/x.ipynb": work(2),
            "study-main/bob/README.md": b"",
            f"study-main/cy/{OTHER_WEEK}/x.ipynb": other_week(),
        },
        TWO,
    ),
    "misfiled": ({"ann/week2/x.ipynb": work(1), "bob/week1.ipynb": work(2), "bob/week2.ipynb": other_week()}, TWO),
    "sections": (
        {f"section {s}/{s}{n}.ipynb": work(n, f"{s}{n}") for s in "ab" for n in range(3)},
        {f"{s}{n}": n for s in "ab" for n in range(3)},
    ),
    "one student's versions": ({"ann/old/x.ipynb": work(1), "ann/new/x.ipynb": work(2)}, {"ann": "held"}),
    "canvas": (
        {"leeann_11_501_x.ipynb": work(1, "bob"), "leeann_LATE_12_502_x_1_2_y.ipynb": work(2), "cy_13_link.html": b"<"},
        {"leeann_11": 1, "leeann_12": 2, "cy_13": "held"},
    ),
    "canvas in a folder": (
        {"mon/ann_11_501_x.ipynb": work(1), "mon/bob_12_502_x.ipynb": work(2), "cy/hw_1_2024_x.ipynb": work(3)},
        {"ann_11": 1, "bob_12": 2, "cy": 3},
    ),
    "moodle": (
        {
            "Ann Lee_7_assignsubmission_file_/x.ipynb": work(1),
            "김 민지_8_assignsubmission_file/x.zip": zipped({"x.ipynb": work(2)}),
            "Bob Oh_9_assignsubmission_file_a_1_2_x.ipynb": work(3),
            "Bob Oh_10_assignsubmission_file_x.ipynb": work(4),
        },
        {"Ann Lee": 1, "김 민지": 2, "Bob Oh_9": 3, "Bob Oh_10": 4},
    ),
    "blackboard": (
        {
            "Week_1_kim_minji_attempt_2026-03-02-10-00-00_x.ipynb": work(1),
            "Week_1_lee_minji_attempt_2026-03-02-11-00-00_x.ipynb": work(2),
            "ML_Sums_bob_attempt_2026-03-02-11-00-00_x.ipynb": work(3),
            "ML_Sums_bob_attempt_2026-03-02-11-00-00.txt": b"Name: Bob Oh (bob)\r\nAssignment: ML_Sums",
        },
        {"kim_minji": 1, "lee_minji": 2, "bob": 3},
    ),
    "an LMS name inside an upload": (
        {"ann_11_501_x.ipynb": work(1), "mal_12_502_x.zip": zipped({"ann_11_999_x.ipynb": work(2)})},
        {"ann_11": 1, "mal_12": 2},
    ),
    "encodings of names": (
        {
            "Archive.zip": zipped_in("cp949", "김민지/과제.ipynb", work(1)),
            "Archive (1).zip": zipped_in("utf-8", unicodedata.normalize("NFD", "김민지/x.ipynb"), work(1)),
        },
        {"김민지": 1},
    ),
}


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(("files", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(desk, files, expected, as_zip):
    if as_zip and "held" in expected.values() and len(expected) == 1:
        files = files | {"bob/x.ipynb": work(3)}
        expected = expected | {"bob": 3}
    path = desk.download({"download.zip": zipped(files)}) / "download.zip" if as_zip else desk.download(files)
    first = desk.collect(path)
    assert marks(first) == expected
    assert first.problems == []
    assert desk.collect(path) == first
    assert desk.collect().submissions == first.submissions


def test_a_students_own_folder_or_zip_may_be_the_path(desk):
    inbox = desk.download({f"ann/{NOTEBOOK}": work(1), "bob.zip": zipped({NOTEBOOK: work(2)}), "cy.ipynb": work(3)})
    assert desk.marks(*inbox.iterdir()) == {"ann": 1, "bob": 2, "cy": 3}


def test_what_counts_is_copied_unchanged_with_nbgraders_records(desk):
    stamp = b"2026-03-02 09:00:00.000000 Asia/Seoul"
    files = {
        "x.ipynb": b"\xef\xbb\xbf" + work(1),
        "timestamp.txt": stamp,
        "submission_secret.txt": b"abc",
        "n.txt": b"",
    }
    (ann,) = desk.collect({f"ann/{WEEK}/{name}": content for name, content in files.items()}).submissions
    assert ann.stamp == stamp.decode()
    assert desk.shelf() == {
        f"ann/{WEEK}/{NOTEBOOK}": files["x.ipynb"],
        f"ann/{WEEK}/timestamp.txt": stamp,
        f"ann/{WEEK}/submission_secret.txt": b"abc",
    }


def test_a_timestamp_inside_an_upload_is_not_believed(desk):
    upload = zipped({"x.ipynb": work(1), "timestamp.txt": b"2020-01-01"})
    assert desk.collect({"ann_11_501_x.zip": upload}).submissions[0].stamp == ""


def test_files_that_share_only_a_typed_name_do_not_replace_each_other(desk):
    assert desk.marks({"a.ipynb": work(1, "Ann Lee")}) == {"Ann Lee": 1}
    intake = desk.collect({"b.ipynb": work(2, "ann  lee")})
    (problem,) = intake.problems
    assert (marks(intake), problem.file[-7:], "a.ipynb" in problem.reason) == ({"Ann Lee": 1}, "b.ipynb", True)


@pytest.mark.parametrize("own", ["ann/x.ipynb", "ann.ipynb"])
def test_a_typed_name_cannot_touch_another_students_result(desk, own):
    intake = desk.collect({own: work(1), "mal.ipynb": work(2, "ann"), "eve/x.ipynb": work(3, "ann")})
    assert marks(intake) in ({"ann": 1}, {"ann": 1, "eve": 3})
    assert "mal.ipynb" in reviewed(intake)


@pytest.mark.parametrize("name", ["../../up", "..", "a/b", "CON", "x" * 500, "*", "\\x1b[31m", "<b>. "])
def test_a_typed_name_becomes_a_safe_folder(desk, name):
    (student,) = desk.collect({"a.ipynb": work(1, name)}).submissions
    assert student.folder.parent.parent == desk.submitted
    assert desk.course.students(WEEK) == [student.person.id]


def test_every_other_file_is_accounted_for(desk):
    files = {"ann/x.ipynb": work(1), "ann/x.pdf": b"%PDF", ".DS_Store": b"", "notes.docx": b"PK", NOTEBOOK: work(2)}
    intake = desk.collect(files | {"bob/x.pdf": b"%PDF", "cy/.ipynb_checkpoints/x.ipynb": work(3)})
    assert marks(intake) == {"ann": 1, "bob": "held", "cy": "held"}
    assert sorted(problem.file.rpartition("/")[2] for problem in intake.problems) == ["notes.docx", NOTEBOOK]
    assert all(any(name in line for line in intake.ignored) for name in ("ann/x.pdf", ".DS_Store"))
    assert [problem.file.rpartition("/")[2] for problem in desk.collect().problems] == [NOTEBOOK]


@pytest.mark.parametrize("files", [{}, {"notes.docx": b"PK"}, {"a/b.txt": b"", ".DS_Store": b""}])
def test_a_path_without_submissions_says_what_was_looked_for(desk, files):
    with pytest.raises(UserError, match="Looked for notebooks"):
        desk.collect(files)


def test_paths_that_cannot_be_read_give_their_cause(desk):
    with pytest.raises(UserError, match="nowhere cannot be read"):
        desk.collect(desk.folder / "nowhere")
    with pytest.raises(UserError, match="not a valid zip"):
        desk.collect(desk.download({"all.zip": zipped({"ann.ipynb": work(1)})[:-30]}) / "all.zip")
    with pytest.raises(UserError, match="No submission"):
        desk.collect()


def test_the_course_itself_as_the_path_leaves_out_its_solutions(desk):
    write(desk.course.root, {"inbox/ann/x.ipynb": work(1)})
    desk.collect(desk.course.root)
    intake = desk.collect(desk.course.root)
    assert (marks(intake), intake.problems) == ({"ann": 1}, [])


def test_a_classic_assignment_gets_the_students_other_files(classic):
    helper = b"def total(xs):\n    return 0\n"
    classic.collect(
        {"ann/hw/x.ipynb": work(1), "ann/hw/helper.py": helper, "ann/hw/data/a.csv": b"1"}
        | {"bob_12_501_x.ipynb": work(2), "bob_12_502_helper-1.py": helper}
    )
    assert set(classic.shelf()) == {
        *(f"ann/{WEEK}/{name}" for name in (NOTEBOOK, "helper.py", "data/a.csv")),
        *(f"bob_12/{WEEK}/{name}" for name in (NOTEBOOK, "helper.py")),
    }


def test_a_zip_of_data_stays_a_zip(classic):
    data = zipped({"a.csv": b"1"})
    classic.collect({"ann.zip": zipped({"x.ipynb": work(1), "data.zip": data})})
    assert classic.shelf() == {f"ann/{WEEK}/{NOTEBOOK}": work(1), f"ann/{WEEK}/data.zip": data}


def test_loose_helpers_go_with_the_only_student(classic):
    classic.collect({"x.ipynb": work(1, "ann"), "helper.py": b"x = 1", "data/a.csv": b"1"})
    assert set(classic.shelf()) == {f"ann/{WEEK}/{name}" for name in (NOTEBOOK, "helper.py", "data/a.csv")}
