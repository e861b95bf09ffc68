"""`mlgrader study`: the learner's own copies."""

import json
import re

import pytest
from support import Notebook, mlgrader
from tiny import FULL_MARKS, OTHER_WEEK, WEEK

pytestmark = pytest.mark.usefixtures("forked")


def test_copies_are_never_written_over_and_remember_their_course(course, right, tmp_path):
    said = mlgrader("study", "week1", "--copy-only", "--course", course, cwd=tmp_path).stdout
    path = tmp_path / "my-work" / WEEK / f"{WEEK}.ipynb"
    assert said == f"Copied {path}\n"
    work = right()
    work.cells += Notebook.read(path).cells[-1:]
    saved = work.save(path).read_bytes()

    said = mlgrader("study", "--copy-only", cwd=path.parent).stdout
    assert said == f"Kept your {path}\nCopied {tmp_path / 'my-work' / OTHER_WEEK / OTHER_WEEK}.ipynb\n"
    assert path.read_bytes() == saved
    (checked,) = json.loads(mlgrader("check", path.name, "--json", cwd=path.parent).stdout)["submissions"]
    assert (checked["score"], checked["notes"]) == (FULL_MARKS, [])


def test_the_courses_own_folders_are_refused(course):
    for folder in ".", "release", f"source/{WEEK}":
        assert "the course's own files" in mlgrader("study", "--into", folder, cwd=course, status=2).stderr


def test_the_bundled_course_in_korean_from_anywhere(tmp_path):
    mlgrader("study", "week1", "--lang", "ko", "--copy-only", "--into", "공부", cwd=tmp_path)
    (path,) = tmp_path.glob("공부/*/*.ipynb")
    work = Notebook.read(path).replace('q_binary_function = "?"', 'q_binary_function = "B"')
    assert re.search("[가-힣]", work.cells[0]["source"])
    (checked,) = json.loads(mlgrader("check", work.save(path), "--json", cwd=tmp_path).stdout)["submissions"]
    assert (checked["score"], checked["notes"]) == (1, [])
    assert {item["verdict"] for item in checked["items"]} == {"passed", "unattempted"}
    assert '<html lang="ko"' in path.with_suffix(".feedback.html").read_text(encoding="utf-8")
