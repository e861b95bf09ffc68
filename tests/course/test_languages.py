"""English and Korean."""

import re
import shutil

import pytest
from support import WEEKS, Notebook, every_week, grade, hand_in, mlgrader, release

pytestmark = pytest.mark.usefixtures("forked")


def test_no_translation_is_missing_or_stale(english, tmp_path):
    course = shutil.copytree(english, tmp_path / "course")
    assert mlgrader("translate", cwd=course).stdout.count("complete") == len(WEEKS)
    mlgrader("translate", "--engine", cwd=course)
    source = course / "source" / WEEKS[0] / f"{WEEKS[0]}.ipynb"
    Notebook.read(source).replace("# Week 1", "# The first week").save(source)
    assert "1 missing or stale" in mlgrader("translate", "week1", cwd=course, status=1).stdout


@every_week
def test_either_language_gets_the_same_score_in_either_course(english, korean, solved, week, tmp_path):
    """The English answers come from a notebook that a real kernel ran and saved."""
    done = solved(week).notebook
    answers = {
        each["id"]: each["source"] for each in done.cells if each["metadata"].get("nbgrader", {}).get("solution")
    }
    students = {"blank": Notebook.read(release(korean, week)), "en": done, "ko": Notebook.read(release(korean, week))}
    for each in students["ko"].cells:
        each["source"] = answers.get(each["id"], each["source"])
    students |= {
        f"{name}-partly": students[name].copy().stripped().replace("    return ", "    return 0, ")
        for name in ("en", "ko")
    }
    hand_in(tmp_path / "inbox", students)
    en, ko = (
        grade(shutil.copytree(c, tmp_path / c.name), tmp_path / "inbox", week=week, status=0) for c in (english, korean)
    )
    assert en.scores == ko.scores
    assert en.scores["en"] == en.scores["ko"] == en["en"]["max_score"]
    assert 0 < en.scores["en-partly"] == en.scores["ko-partly"] < en["en"]["max_score"]
    assert {item["verdict"] for item in en["blank"]["items"]} == {"unattempted"}
    assert all(re.search("[가-힣]", item["message"]) for item in ko["en-partly"]["items"] if item["message"])
