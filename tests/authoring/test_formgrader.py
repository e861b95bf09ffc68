"""nbgrader's real formgrader, in Chromium."""

import csv
import re
import shutil

import pytest
from formgrader import PATIENCE, enter, formgrader_page
from gradebooks import auto_scores
from playwright.sync_api import expect
from support import Notebook, mlgrader

UPPER_MIDDLE = "def median(values):\n    return sorted(values)[len(values) // 2]"
PROSE = "The **total**, if `a<b`. <b>Bold</b> <script>window.ran = 1</script> [More](javascript:void(0))"


@pytest.fixture
def course(started, tmp_path):
    course = shutil.copytree(started / "course", tmp_path / "course")
    work = Notebook.read(started / "solved.ipynb").answer("median", UPPER_MIDDLE).set("written_mean", PROSE)
    work.add("<script>window.ran = 2</script>", kind="raw").save(course / "submitted/a/stats/stats.ipynb")
    return course


@pytest.fixture
def page(course, tmp_path):
    with formgrader_page(course, tmp_path / "home") as page:
        page.goto("/formgrader/manage_submissions/stats")
        yield page


def exported(course):
    mlgrader("export", "stats", "-o", "marks.csv", cwd=course)
    with (course / "marks.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    return [row[column] for column in ("status", "median", "written_mean", "total", "comments")]


def test_autograde_then_mark_then_export(course, page, tmp_path):
    page.locator("td.autograde a").click()
    expect(page.locator(".modal-body")).to_contain_text("Successfully autograded", timeout=PATIENCE)
    assert auto_scores(course) == {("a", "median"): 1, ("a", "q_outlier"): 1, ("a", "written_mean"): None}
    assert exported(course) == ["pending", "1", "", "", ""]

    page.goto("/formgrader/gradebook/stats/stats")
    page.get_by_text("Submission #1").click()
    page.wait_for_load_state("networkidle")
    below_answer = page.locator(".cell:has(#median-answer-comment) + .cell")
    expect(below_answer).to_contain_text("median: wrong, 1 / 3 (median-one-middle)")
    expect(below_answer).to_contain_text("An even number of values has two in the middle.")
    expect(below_answer).to_contain_text("✗ Finds the middle of an even number of values.")
    expect(page.locator(".cell:has(#q_outlier)")).to_contain_text("You chose B")
    expect(page.locator("body")).not_to_contain_text("class SelfCheck")
    expect(page.locator("#median")).to_have_attribute("placeholder", "1")
    expect(page.locator("#written_mean")).to_have_class(re.compile("needs_manual_grade"))

    enter(page, "#written_mean", "1.5")
    enter(page, "#written_mean-comment", "Say why, too.")
    enter(page, "#median", "2")
    page.screenshot(path=tmp_path / "marked.png", full_page=True)
    assert exported(course) == ["graded", "2", "1.5", "4.5", "written_mean: Say why, too."]
    assert "Say why, too." in (course / "feedback/a/stats/stats.html").read_text()

    written = page.locator(".cell:has(#written_mean)")
    assert "if a<b. <b>Bold</b> <script>window.ran = 1</script>" in written.inner_text().replace("\u2060", "")
    expect(written.locator("strong")).to_have_text("total")
    expect(written.locator("a")).to_have_count(0)
    expect(page.locator("details summary")).to_have_text("Hint 1")
    assert page.evaluate("window.ran") is None
