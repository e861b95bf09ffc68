"""A term's round through nbgrader's exchange. The instructor has formgrader in Chromium, and the student a terminal."""

import csv
import getpass
import os
import re

import pytest
from browsing import texts
from formgrader import PATIENCE, enter, formgrader_page, saving
from playwright.sync_api import expect
from support import BIN, Notebook, cell, configure, mlgrader, nbgrader

STUDENT = getpass.getuser()
"""The exchange takes the student's id from the system."""
UPPER_MIDDLE = "def median(values):\n    return sorted(values)[len(values) // 2]"
POLICY = """\
timezone = "UTC"

[late]
percent = 20

[weeks.stats]
due = "2020-03-09"
void = ["q_outlier"]
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("exchange")
    for folder in ("course/source", "student", "exchange", "shots"):
        (root / folder).mkdir(parents=True)
    mlgrader("new", "stats", cwd=root / "course")
    for folder in ("course", "student"):
        configure(root / folder, f"c.Exchange.root = {str(root / 'exchange')!r}", "c.CourseDirectory.course_id = 'ml'")
    (root / "course/term.toml").write_text(POLICY)
    return root


@pytest.fixture(scope="module")
def course(root):
    return root / "course"


@pytest.fixture(scope="module")
def page(root, course):
    """The environment is activated, since nbgrader runs `alembic` to make a new gradebook."""
    with formgrader_page(course, root / "home", f"{BIN}{os.pathsep}{os.defpath}") as page:
        yield page


@pytest.fixture(scope="module")
def press(root, page):
    """Presses a button of an assignment, or of one student's submission. Gives the dialog's title and text."""

    def press(button, week="stats", student=""):
        page.goto(f"/formgrader/manage_submissions/{week}" if student else "/formgrader/manage_assignments")
        row_of(page, student or week).locator(f"td.{button} a").click()
        expect(page.locator(".modal.in")).to_have_css("opacity", "1", timeout=PATIENCE)
        page.screenshot(path=root / "shots" / f"{button}-{student or week}.png", animations="disabled")
        said = page.locator(".modal-body").inner_text()
        assert "Traceback" not in said
        return page.locator(".modal-title").inner_text(), said

    return press


@pytest.fixture(scope="module")
def work(root, press):
    """The student's fetched notebook."""
    assert press("assign")[0] == "Success"
    assert press("release")[0] == "Success"
    nbgrader("fetch_assignment", "stats", cwd=root / "student")
    return root / "student/stats/stats.ipynb"


@pytest.fixture(scope="module")
def submit(root, work, press):
    """Hands in 1 of the exercise's 3 points, the right option and a written answer, and has that autograded."""

    def submit(written):
        notebook = Notebook.read(work).answer("median", UPPER_MIDDLE).answer("q_outlier", 'q_outlier = "B"')
        notebook.set("written_mean", written).save(work)
        nbgrader("submit", "stats", cwd=root / "student")
        assert press("collect")[0] == "Success"
        assert press("autograde", student=STUDENT)[0] == "Success"

    submit("The total time.")
    return submit


@pytest.fixture(scope="module")
def fetch_feedback(root, page, submit):
    """Opens the page that the student fetches for their latest submission."""
    reader = page.context.browser.new_page(viewport={"width": 1000, "height": 900})

    def fetch():
        nbgrader("fetch_feedback", "stats", cwd=root / "student")
        reader.goto(max(root.glob("student/stats/feedback/*/stats.html")).as_uri())
        return reader

    return fetch


@pytest.fixture(scope="module")
def classic(course, press):
    """The release of an assignment with one test cell."""
    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    test = cell("assert double(4) == 8", grade_id="test_double", grade=True, locked=True, points=2)
    Notebook.of([cell(answer, grade_id="double", solution=True), test]).save(course / "source/ps1/ps1.ipynb")
    assert press("assign", "ps1")[0] == "Success"
    return Notebook.read(course / "release/ps1/ps1.ipynb")


def row_of(page, name):
    return page.locator("tbody tr").filter(has=page.get_by_text(name, exact=True))


def open_for_marking(page, week="stats", student=STUDENT):
    """Finds the student's row in Manual Grading, by the name that it reveals."""
    page.goto(f"/formgrader/gradebook/{week}/{week}")
    page.locator("tbody tr", has_text=student).get_by_text("Submission #").click()
    page.wait_for_load_state("networkidle")


def listed(page, path):
    """The names in one of formgrader's lists."""
    page.goto(f"/formgrader/{path}")
    expect(page.locator("tbody")).to_contain_text(STUDENT, timeout=PATIENCE)
    names = page.locator("td.name, td.student-name").all_text_contents()
    assert names
    return names


def exported(course, week="stats", student=STUDENT):
    mlgrader("export", week, "-o", "marks.csv", cwd=course, status=None)
    with (course / "marks.csv").open(encoding="utf-8-sig") as file:
        return next(row for row in csv.DictReader(file) if row["student"] == student)


def headline(reader):
    return reader.locator("header .score [aria-hidden]").inner_text()


def test_the_student_reads_our_page_with_the_exported_mark(root, course, page, press, fetch_feedback):
    open_for_marking(page)
    enter(page, "#written_mean", "1.25")
    enter(page, "#written_mean-comment", "Say why, too.")
    assert press("generate-feedback")[0] == "Success"
    assert press("release-feedback")[0] == "Success"
    reader = fetch_feedback()
    reader.screenshot(path=root / "shots/fetched.png", full_page=True)

    row = exported(course)
    assert [row[name] for name in ("status", "q_outlier (void)", "late_penalty")] == ["graded", "1", "0.45"]
    assert headline(reader) == f"{row['total']} / {row['out_of']}" == "1.8 / 5"
    expect(reader.locator("main")).to_contain_text("An even number of values has two in the middle.")
    expect(reader.locator(".comment")).to_contain_text("Say why, too.")


def test_releasing_straight_after_a_change_gives_the_current_page(course, page, press, fetch_feedback):
    for score, total in (("0", "0.8"), ("1", "1.6")):
        open_for_marking(page)
        enter(page, "#written_mean", score)
        assert press("release-feedback", student=STUDENT)[0] == "Success"
        assert headline(fetch_feedback()) == f"{total} / 5"
    assert exported(course)["total"] == "1.6"


def test_resolve_keeps_the_mark_of_an_answer_that_has_changed(root, course, page, submit):
    open_for_marking(page)
    enter(page, "#written_mean", "2")
    submit("The total time, which is the mean times the count.")
    assert "written_mean: the answer has changed since it was marked" in exported(course)["notes"]

    open_for_marking(page)
    written = page.locator(".cell:has(#written_mean)")
    expect(written).to_contain_text("the mean times the count")
    page.screenshot(path=root / "shots/resolve.png", full_page=True)
    with saving(page):
        written.get_by_role("button", name="Resolve").click()
    row = exported(course)
    assert [row[name] for name in ("status", "written_mean", "total", "notes")] == ["graded", "2", "2.4", ""]
    open_for_marking(page)
    expect(page.locator("#written_mean")).to_have_value("2")
    expect(written.get_by_role("button", name="Resolve")).to_be_hidden()


def test_work_from_a_folder_cannot_be_released_and_the_dialog_says_why(course, page, press, classic):
    classic.copy().set("double", "def double(x):\n    return x + x").save(course / "inbox/mailed/work.ipynb")
    mlgrader("grade", "ps1", "inbox", cwd=course, status=None)
    title, said = press("release-feedback", "ps1", "mailed")
    assert title == "Error"
    assert "The exchange cannot return work that did not come through it: mailed." in said
    open_for_marking(page, "ps1", "mailed")
    expect(page.locator("#test_double")).to_have_attribute("placeholder", "2")


@pytest.mark.parametrize(
    ("student", "cause"),
    [("damaged", "cut short or damaged"), ("doubtful", "mlgrader choose"), ("lacking", "absent_package")],
)
def test_what_needs_a_person_stays_in_manual_grading_with_its_cause(root, course, page, press, classic, student, cause):
    def answered(code):
        return classic.copy().set("double", f"def double(x):\n    {code}").dumps()

    files = {
        "damaged": {"ps1.ipynb": answered("return x + x")[:200]},
        "doubtful": {"draft.ipynb": answered("return x"), "final.ipynb": answered("return x + x")},
        "lacking": {"ps1.ipynb": answered("import absent_package")},
    }
    folder = course / "submitted" / student / "ps1"
    folder.mkdir(parents=True)
    for name, text in files[student].items():
        (folder / name).write_text(text)

    title, said = press("autograde", "ps1", student)
    assert title == "Error"
    assert cause in said
    assert f"This needs a person, and stays in Manual Grading with its cause: {student}." in said
    open_for_marking(page, "ps1", student)
    page.screenshot(path=root / "shots" / f"review-{student}.png", full_page=True)
    expect(page.get_by_text(cause).first).to_be_visible()
    expect(page.locator("#test_double")).to_have_class(re.compile("needs_manual_grade"))
    assert exported(course, "ps1", student)["status"] == "review"


@pytest.mark.parametrize("path", ["manage_submissions/stats", "gradebook/stats/stats", "manage_students"])
def test_a_student_without_a_name_is_listed_by_id(page, submit, path):
    assert not [name for name in listed(page, path) if "None" in name]


def test_a_corrected_name_reaches_the_page_and_the_export(course, page, press, fetch_feedback):
    page.goto("/formgrader/manage_students")
    row_of(page, STUDENT).locator("td.edit a").click()
    page.locator(".modal-first-name").fill("Ada")
    page.locator(".modal-last-name").fill("Example")
    with saving(page):
        page.get_by_role("button", name="Save").click()
    assert press("release-feedback")[0] == "Success"
    assert "Ada Example" in texts(fetch_feedback(), "header p")[0]
    assert exported(course)["name"] == "Ada Example"


def test_a_student_who_is_collected_but_not_yet_graded_is_listed_by_id(root, page, press, submit):
    nbgrader("submit", "stats", "--student", "newcomer", cwd=root / "student")
    assert press("collect")[0] == "Success"
    for path in ("manage_submissions/stats", "manage_students"):
        assert "newcomer, " in listed(page, path)
