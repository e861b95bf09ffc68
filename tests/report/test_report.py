"""`mlgrader report`, read in Chromium."""

import sqlite3
from contextlib import closing

import pytest
from browsing import rows, sizes, texts
from support import Notebook, cell, grade, hand_in, mlgrader

from mlgrader.pages.figures import Distribution

pytestmark = pytest.mark.usefixtures("forked")

PIPE = "a|b `c` *d* @everyone www.example.org"


@pytest.fixture(scope="module")
def week_file(graded, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "week.html"
    mlgrader("report", "week1", "-o", path, cwd=graded)
    return path


@pytest.fixture
def page(visit, week_file):
    return visit(week_file)


def test_the_distribution_is_drawn_to_scale(page):
    """The scores are 8, 6, 4, 4, 4 and 3. Neither the damaged file nor the absent student counts as 0."""
    assert texts(page, ".tiles li") == [
        "7 handed in",
        "6 with a score",
        "1 missing",
        "1 late",
        "4 median of 8",
        "4.8 mean",
    ]
    assert texts(page, ".histogram span") == list("012345678")
    assert texts(page, ".histogram b") == ["", "", "", "1", "3", "", "1", "", "1"]
    heights = sizes(page, ".histogram i", "height")
    assert [3 * height / max(heights) for height in heights] == pytest.approx([0, 0, 0, 1, 3, 0, 1, 0, 1], abs=0.02)


def test_pass_rates(page):
    assert texts(page, "#pass-rates .line") == [
        "1 sigmoid 83% 5/6",
        "2 binary_proba 100% 6/6",
        "3 softmax optional 16% 1/6",
        "4 q_binary_function 33% 2/6",
    ]
    widths = sizes(page, "#pass-rates .bar .passed", "width")
    assert [6 * width / max(widths) for width in widths] == pytest.approx([5, 6, 1, 2], abs=0.05)


def test_mistakes_carry_their_ids_and_who_made_them(page):
    assert texts(page, "#mistakes .line") == ["softmax-overflow in softmax 2", "sigmoid-sign in sigmoid 1"]
    first, second = page.locator("#mistakes article").all()
    assert (texts(first, ".who li"), texts(second, ".who li")) == (["=1+1", "O'Neil, Jr."], ["=1+1"])
    assert sizes(first, ".bar i", "width")[0] / sizes(first, ".bar", "width")[0] == pytest.approx(2 / 6, abs=0.01)
    assert "np.exp overflows on large scores." in first.inner_text()


def test_unnamed_answers_are_grouped_by_results_and_not_by_code(page):
    assert texts(page, "#unnamed .line") == ["softmax equal results 2", "softmax 1"]
    first, second = page.locator("#unnamed article").all()
    assert (texts(first, ".who li"), texts(second, ".who li")) == (["김민지", "<b>"], [PIPE])
    first.get_by_text("One of the answers").click()
    assert texts(first, "details pre") == ["def softmax(z): return z # </pre><script>alert(1)</script>"]


def test_a_quizs_option_counts(page):
    assert texts(page, "#quizzes .line") == [
        "A. A straight line 2",
        "B. The sigmoid function ✓ key 2",
        "C. A step 0",
        "No option could be read 1",
        "Not answered 1",
    ]


def test_what_needs_a_person(page):
    damaged, written = page.locator("#needs-a-person article").all()
    assert "cut short" in damaged.inner_text()
    assert texts(damaged, ".who li") == ["Namesake (broken)"]
    assert texts(written, "p") == ["Mark the written answer written_why in formgrader."]
    assert len(texts(written, ".who li")) == 6
    assert rows(page)["O'Neil, Jr. oneil"] == ["", "6", "–", "pending, late"]
    assert rows(page)["Namesake broken"] == ["", "–", "–", "review"]


def test_it_fits_a_phone_and_follows_the_dark_setting(visit, week_file):
    colours = [
        visit(week_file, 360, scheme).evaluate("getComputedStyle(document.body).backgroundColor")
        for scheme in ("light", "dark")
    ]
    light, dark = (int(colour.removeprefix("rgb(").split(",")[0]) for colour in colours)
    assert light > 200 > 50 > dark


def test_the_term_follows_manual_marks_and_the_policy(group, visit):
    with closing(sqlite3.connect(group / "gradebook.db")) as db, db:
        db.execute(
            """UPDATE grade SET manual_score = 2, needs_manual_grade = 0
            WHERE cell_id IN (SELECT id FROM base_cell WHERE name IN ('written_why', 'sigmoid'))
            AND notebook_id IN (SELECT n.id FROM submitted_notebook n JOIN submitted_assignment a
                ON n.assignment_id = a.id WHERE a.student_id IN ('ada', 'oneil', 'formula'))"""
        )
    with (group / "term.toml").open("a") as file:
        file.write("[late]\npercent = 25\n")
    mlgrader("report", cwd=group)
    page = visit(group / "reports" / "term.html")
    most = float(texts(page, "thead th")[2].split()[-1])
    assert rows(page) == {
        "Ada ada": ["10", f"{most:g}", f"{10 + most:g} / {10 + most:g}"],
        "O'Neil, Jr. oneil": ["6 late", f"{most:g}", f"{6 + most:g} / {10 + most:g}"],
        "=1+1 formula": ["7", "missing", "–"],
        "<b> tag": ["(4) pending", "excused", "–"],
        "김민지 minji": ["(4) pending", "0", "–"],
        f"{PIPE} pipe": ["(4) pending", "missing", "–"],
        "Namesake broken": ["review", "missing", "–"],
        "Namesake absent": ["missing", "missing", "–"],
    }
    assert texts(page, "#mistakes .line") == ["softmax-overflow in softmax, week1 2"]
    assert (group / "reports" / ".gitignore").read_text() == "*\n"


def test_500_students_make_no_longer_a_page(crowd, visit, page):
    mlgrader("report", "week1", cwd=crowd)
    large = visit(crowd / "reports" / "week1-tiny.html")
    assert len(rows(large)) == 500
    assert texts(large, "#mistakes .line") == ["softmax-overflow in softmax 494", "sigmoid-sign in sigmoid 493"]
    assert sizes(large, "body", "height")[0] < sizes(page, "body", "height")[0] + 800


def test_the_key_of_a_quiz_that_nobody_got_right(group, visit):
    with (group / "nbgrader_config.py").open("a") as file:
        file.write('c.CourseDirectory.student_id_exclude = "ada,oneil"\n')
    mlgrader("report", "week1", cwd=group)
    page = visit(group / "reports" / "week1-tiny.html")
    assert texts(page, "#quizzes .passed") == ["B. The sigmoid function ✓ key 0"]


def test_a_classic_assignment(tmp_path, visit):
    def notebook(body):
        test = cell("assert double(3) == 6, '<b>no</b>'", grade_id="q_six", grade=True, locked=True, points=40)
        return Notebook.of([cell(f"def double(x):\n    {body}", grade_id="double", solution=True), test])

    solution = "### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    notebook(solution).save(tmp_path / "source" / "hw" / "hw.ipynb")
    answers = {"a": "return x + x", "b": "return x", "c": "return x * x", "d": "return 1 / 0"}
    grade(tmp_path, hand_in(tmp_path / "inbox", {id: notebook(body) for id, body in answers.items()}), week="hw")
    mlgrader("report", "hw", cwd=tmp_path)
    page = visit(tmp_path / "reports" / "hw.html")
    assert texts(page, "#needs-a-person") == ["Needs a person Nothing."]
    assert texts(page, "#pass-rates .line") == ["1 q_six 25% 1/4"]
    assert texts(page, "#unnamed .line") == ["q_six same message 2", "q_six 1"]
    assert "AssertionError: <b>no</b>" in texts(page, "#unnamed")[0]
    assert page.locator("#quizzes, #mistakes").count() == 0


def test_a_report_imports_nothing_slow(graded, tmp_path):
    done = mlgrader("report", "week1", "-o", tmp_path, cwd=graded, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "jinja2" in imported
    assert not imported & {"nbgrader", "nbformat", "matplotlib", "numpy", "pytest"}


@pytest.mark.parametrize(
    ("name", "words"), [("gradebook.db", "not named as a .html"), ("release/all.html", "files that students get")]
)
def test_a_report_goes_nowhere_that_it_would_do_harm(graded, name, words):
    assert words in mlgrader("report", "-o", name, cwd=graded, status=2).stderr


def test_before_any_grading(course):
    assert "mlgrader grade week1-tiny" in mlgrader("report", "week1", cwd=course, status=2).stderr


@pytest.mark.parametrize("most", [0.5, 1, 12, 12.5, 37, 100, 1000])
def test_every_score_is_in_one_bar(most):
    bars = Distribution([most * step / 20 for step in range(21)], most).bars
    assert (sum(bar.size for bar in bars), bars[-1].size) == (21, 1)
    assert len(bars) <= 13
