"""One synthetic class, graded once. In its copy of the tiny course, softmax is optional."""

import shutil

import pytest
import tiny
from support import grade, hand_in

from mlgrader.course.settings import Course
from mlgrader.intake import Person
from mlgrader.questions.assignment import Assignment
from mlgrader.records.week import Week

ROSTER = """id,name
ada,Ada
formula,=1+1
oneil,"O'Neil, Jr."
tag,<b>
minji,김민지
pipe,a|b `c` *d* @everyone www.example.org
broken,Namesake
absent,Namesake
"""
POLICY = """timezone = "UTC"
[weeks.week1]
due = "2020-03-01"
[weeks.week2]
due = "2020-03-08"
excused = ["tag"]
"""


def _softmax(body):
    return f"def softmax(z):\n    {body}"


@pytest.fixture(scope="session")
def graded(shared, built_tiny, right, blank):
    def quiz(letter):
        return right().answer("q_binary_function", f'q_binary_function = "{letter}"')

    def fill(folder):
        course = shutil.copytree(built_tiny / "course", folder / "course")
        grader = course / "graders" / tiny.WEEK / "test_softmax.py"
        grader.write_text(grader.read_text().replace('Exercise("softmax",', 'Exercise("softmax", optional=True,'))
        (course / "term.toml").write_text(POLICY)
        (folder / "roster.csv").write_text(ROSTER, encoding="utf-8")
        first = {
            "ada": right(),
            "formula": quiz("A").answer("sigmoid", tiny.WRONG_SIGMOID).answer("softmax", tiny.UNSHIFTED_SOFTMAX),
            "oneil": right().answer("softmax", tiny.UNSHIFTED_SOFTMAX),
            "tag": quiz("A").answer("softmax", _softmax("return z  # </pre><script>alert(1)</script>")),
            "minji": quiz("?").answer("softmax", _softmax("return np.array([list(row) for row in z])  # " + "." * 20)),
            "pipe": quiz("A or B").answer("softmax", _softmax("return 2 * z")),
            "broken": right(),
        }
        second = {"ada": right(tiny.OTHER_WEEK), "oneil": right(tiny.OTHER_WEEK), "minji": blank(tiny.OTHER_WEEK)}
        for week, notebooks in {"week1": first, "week2": second}.items():
            inbox = hand_in(folder / week, notebooks)
            for student in notebooks:
                day = "03-02" if student == "oneil" else "02-28"
                (inbox / student / "timestamp.txt").write_text(f"2020-{day} 12:00:00 UTC")
        (folder / "week1" / "broken" / "work.ipynb").write_text(right().dumps()[:300])
        grade(course, folder / "week1", "--roster", folder / "roster.csv", status=1)
        grade(course, folder / "week2", week="week2", status=0)

    return shared("report-class", fill) / "course"


@pytest.fixture
def group(graded, tmp_path):
    """A copy to change."""
    return shutil.copytree(graded, tmp_path / "course")


@pytest.fixture
def crowd(group):
    """500 students in week 1: the class, and 492 more with the result of `formula`."""
    week = Week(Assignment.open(Course.open(group), tiny.WEEK))
    (record,), students = week.records(["formula"]), [f"synthetic-{number:03}" for number in range(492)]
    for student in students:
        shutil.copytree(group / "submitted/formula", group / "submitted" / student)
    week.receive([(Person(student), record.attempt) for student in students])
    list(week.add_results(dict.fromkeys(students, (record.result, "")), record.grading.source))
    return group


@pytest.fixture
def visit(browser):
    """Opens a file. No page may ask for another file, hold a script or a link, or be wider than its window."""
    pages = []

    def open_page(path, width=1100, scheme="light"):
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, offline=True)
        pages.append(page)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.locator("script, img, link, a, bdi *").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == width
        return page

    yield open_page
    for page in pages:
        page.close()
