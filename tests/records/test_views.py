"""Every view shows the same standing."""

import csv
import json
import subprocess

import pytest
from gradebooks import mark, query
from support import BIN, Notebook, cell, edit, feedback, grade, hand_in, mlgrader, nbgrader, words_of
from tiny import WEEK

LATE_AND_VOID = """timezone = "UTC"
[late]
percent = 10
[weeks.week1]
due = "2026-03-09"
void = ["softmax"]
handed_in = { ada = "2026-03-10", ben = "on time" }
"""
pytestmark = pytest.mark.usefixtures("forked")
PRESS = """
import json, sys
sys.modules['rfc3987_syntax'] = None
from nbgrader.apps import NbGrader, NbGraderAPI
app = NbGrader()
app.load_config_file()
app.config.Exchange.root = "exchange"
print(json.dumps(getattr(NbGraderAPI(config=app.config), sys.argv[1])(*sys.argv[2:])))
"""


def press(course, button, *arguments):
    """Does what one of formgrader's buttons does, and gives what its dialog would show."""
    (course / "exchange").mkdir(exist_ok=True)
    done = subprocess.run(
        [BIN / "python", "-c", PRESS, button, *arguments], cwd=course, capture_output=True, check=True
    )
    assert b"Traceback" not in done.stdout + done.stderr
    return json.loads(done.stdout)


def report(course, week="week1"):
    mlgrader("report", week, "-o", "report.html", cwd=course)
    return words_of(course / "report.html")


def damage(course, student):
    (course / "later" / student).mkdir(parents=True)
    (course / "later" / student / "work.ipynb").write_text('{"cells": [')
    return grade(course, "later", status=1)


def test_a_damaged_resubmission_that_is_marked_in_full_is_graded_everywhere(marked, exported):
    assert damage(marked, "ben")["ben"]["status"] == "review"
    assert "There is no score yet" in feedback(marked, "ben", WEEK)
    for name, score in {
        "sigmoid": 2,
        "binary_proba": 2,
        "softmax": 3,
        "q_binary_function": 1,
        "written_why": 2,
    }.items():
        mark(marked, "ben", name, score)
    row = exported(marked, "week1")[0]["ben"]
    graded = grade(marked, status=0)["ben"]
    assert (row["status"], row["total"]) == ("graded", "10")
    assert [graded[key] for key in ("status", "standing", "score", "total")] == ["graded", "graded", 8, 10]
    assert "no score yet" not in feedback(marked, "ben", WEEK)
    assert "10 / 10 Your mark for this assignment is 10 of 10." in feedback(marked, "ben", WEEK)
    assert "ben 8 10 graded" in report(marked)


def test_earlier_marks_alone_do_not_settle_a_damaged_resubmission(marked):
    for name in ("binary_proba", "softmax", "q_binary_function"):
        mark(marked, "ben", name, 1)
    graded = damage(marked, "ben")["ben"]
    assert [graded[key] for key in ("status", "score", "total")] == ["review", None, None]


def test_of_two_tests_with_one_id_each_needs_its_own_mark(pair):
    course, notebook = pair
    for name in "ab":
        notebook(name, "import a_package_that_is_missing\n{name} = 1").save(course / f"submitted/s/hw/{name}.ipynb")
    grade(course, week="hw", status=1)
    rows = query(course, "SELECT id FROM grade")
    for (id,), expected in zip(rows, [("review", None), ("graded", 8)], strict=True):
        query(course, "UPDATE grade SET manual_score = 4, needs_manual_grade = 0 WHERE id = ?", id)
        graded = grade(course, week="hw", status=int(expected[1] is None))["s"]
        assert (graded["status"], graded["score"]) == expected


def test_a_student_has_one_current_page(pair):
    course, notebook = pair
    for run, names in enumerate(["b", "ab"]):
        for name in names:
            notebook(name, "{name} = 1").save(course / f"inbox{run}/s/{name}.ipynb")
        grade(course, f"inbox{run}", week="hw", status=0)
        assert f"Your mark for this assignment is {5 * len(names)} of 10." in feedback(course, "s", "hw")


def test_the_verdict_and_the_headline_follow_the_mark(marked):
    (marked / "term.toml").write_text(LATE_AND_VOID)
    mark(marked, "ada", "binary_proba", 0)
    graded = grade(marked, status=0)
    ada, ben = (feedback(marked, student, WEEK) for student in ("ada", "ben"))
    assert "4.05 / 7 Your mark for this assignment is 4.05 of 7." in ada
    assert "Required: 3 of 5 points · Written: 1.5 of 2 points · Late penalty: 0.45" in ada
    assert "binary_proba 0 / 2 Not yet right Your instructor set this score. The automatic checks gave 2 of 2." in ada
    assert "sigmoid 2 / 2 Passed Your instructor set this score. The automatic checks gave 0 of 2." in ben
    assert [graded.item("ben", "sigmoid")[key] for key in ("verdict", "score", "auto_score")] == ["passed", 2, 0]
    assert [graded["ada"][key] for key in ("score", "max_score", "total", "out_of")] == [3, 5, 4.05, 7]
    assert " ada 3 / 5 4.05 / 7 binary_proba, late " in " ".join(mlgrader("grade", "week1", cwd=marked).stdout.split())
    nbgrader("export", "--assignment", WEEK, cwd=marked)
    with (marked / "grades.csv").open() as file:
        assert {row["student_id"]: round(float(row["score"]), 6) for row in csv.DictReader(file)} == {
            "ada": 4.05,
            "ben": 7,
        }


def test_generate_feedback_writes_our_page_and_grade_restores_a_changed_one(marked):
    (marked / "term.toml").write_text(LATE_AND_VOID)
    damage(marked, "ben")
    mark(marked, "ada", "written_why", 2)
    assert press(marked, "generate_feedback", WEEK)["success"]
    assert "Your mark for this assignment is 6.3 of 7." in feedback(marked, "ada", WEEK)
    assert "There is no score yet" in feedback(marked, "ben", WEEK)
    (marked / "feedback/ada" / WEEK / f"{WEEK}.html").write_text("<body>Another program's page")
    grade(marked, status=1)
    assert "6.3 of 7" in feedback(marked, "ada", WEEK)


def test_release_feedback_sends_the_current_page_or_says_why_it_cannot(marked):
    (marked / "submitted/ada" / WEEK / "submission_secret.txt").write_text("secret")
    refused = press(marked, "release_feedback", WEEK, "ben")
    assert not refused["success"]
    assert "did not come through it: ben" in refused["log"]
    assert press(marked, "release_feedback", WEEK)["success"]
    (page,) = marked.glob("exchange/*/feedback/*.html")
    assert "Your mark for this assignment is 9.5 of 10." in words_of(page)


def test_autograde_on_a_review_or_a_doubt_keeps_the_row_with_its_cause(marked, right):
    damage(marked, "ada")
    (marked / "later/new").mkdir()
    (marked / "later/new/work.ipynb").write_text("")
    lacking = right().answer("sigmoid", "def sigmoid(z):\n    import a_package_that_is_missing")
    grade(marked, hand_in(marked / "later", {"ben": lacking}), status=1)
    for student, cause in {"ada": "cut short", "ben": "not installed", "new": "is empty"}.items():
        assert cause in press(marked, "autograde", WEEK, student)["log"]
        assert cause in Notebook.read(marked / "autograded" / student / WEEK / f"{WEEK}.ipynb").cells[0]["source"]
    listed = press(marked, "get_notebook_submissions", WEEK, WEEK)
    assert {row["student"]: row["needs_manual_grade"] for row in listed} == {"ada": True, "ben": True, "new": True}


def test_a_corrected_name_reaches_pages_and_exports(marked, exported):
    assert query(marked, "SELECT id FROM student WHERE first_name IS NULL OR last_name IS NULL") == []
    query(marked, "UPDATE student SET first_name = '민지', last_name = '김', email = 'm@example.edu' WHERE id = 'ada'")
    assert "김민지 ada" in report(marked)
    (marked / "roster.csv").write_text("id,name,email\nada,Ada Misspelt,a@example.edu\nben,Ben Example,b@example.edu\n")
    assert grade(marked, "--roster", "roster.csv", status=0)["ada"]["name"] == "김민지"
    (marked / "gradebook.db").unlink()
    rows, _said = exported(marked, "week1")
    assert [(row["name"], row["email"]) for row in rows.values()] == [
        ("김민지", "m@example.edu"),
        ("Ben Example", "b@example.edu"),
    ]
    assert "Feedback for 김민지" in feedback(marked, "ada", WEEK)
    assert query(marked, "SELECT first_name, last_name FROM student ORDER BY id") == [
        ("민지", "김"),
        ("Ben", "Example"),
    ]


def test_a_changed_key_is_reported_after_nbgraders_autograde_too(course, right, exported):
    right().save(course / "submitted/a" / WEEK / f"{WEEK}.ipynb")
    nbgrader("autograde", WEEK, cwd=course)
    exported(course, "week1")
    edit(course / "graders" / WEEK / "test_quiz.py", 'key="B"', 'key="C"')
    assert "have changed since it was graded" in exported(course, "week1", status=1)[1]


def test_a_questions_kind_is_declared_and_not_guessed_from_its_name(course, right):
    for path in [*course.glob(f"graders/{WEEK}/*.py"), course / "source" / WEEK / f"{WEEK}.ipynb"]:
        path.write_text(path.read_text().replace("binary_proba", "q_update").replace("q_binary_function", "pick"))
    mlgrader("build", "week1", cwd=course)
    work = right().replace("binary_proba", "q_update").replace("q_binary_function", "pick")
    work.add("def q_update(*arguments):\n    return 42", before="binary_proba").stripped()
    graded = grade(course, hand_in(course / "inbox", {"a": work}), status=0)
    assert [(each["kind"], each["score"]) for each in graded["a"]["items"]][1::2] == [("exercise", 0), ("choice", 1)]
    assert "| a | 3/4 | 0 |" in mlgrader("board", "--format", "markdown", cwd=course).stdout
    (course / "term.toml").write_text("[weeks.week1]\nquiz_results = false")
    grade(course, status=0)
    assert "q_update Not yet right 0 / 2" in feedback(course, "a", WEEK)
    assert "pick After the due date" in feedback(course, "a", WEEK)


def test_a_report_counts_one_population_and_ranks_mistakes_by_id(course, right):
    for name in ("sigmoid", "softmax"):
        with (course / "graders" / WEEK / f"test_{name}.py").open("a") as file:
            file.write('\n\n@exercise.mistake("as-given", "It returns its input.")\ndef unchanged(z):\n    return z\n')

    def lazy(name):
        return right().answer(name, f"def {name}(z):\n    return z")

    lacking = right().answer("softmax", "def softmax(z):\n    import a_package_that_is_missing")
    notebooks = {"a": lazy("sigmoid"), "b": lazy("softmax"), "excused": lazy("sigmoid"), "review": lacking}
    (course / "roster.csv").write_text("\n".join(["id", *notebooks, "extended", "absent"]))
    policy = (
        'timezone = "UTC"\n[weeks.week1]\ndue = 2020-01-01\nexcused = ["excused"]\nextensions.extended = 2999-01-01'
    )
    (course / "term.toml").write_text(policy)
    grade(course, hand_in(course / "inbox", notebooks), "--roster", "roster.csv", status=1)
    page = report(course)
    assert "3 handed in 2 with a score 1 missing 1 not yet 1 excused 0 late 5.5 median of 8 5.5 mean" in page
    assert "sigmoid 50% 1/2 2 binary_proba 100% 2/2 3 softmax 50% 1/2" in page
    assert "as-given in sigmoid, softmax 2 It returns its input. a b" in page
    assert "extended – – not yet" in page


def test_a_changed_task_flags_its_mark(tmp_path):
    task = cell("Draw a plot.", "markdown", "plot", task=True, locked=True, points=3)
    source = Notebook.of([cell("# A long enough title for a notebook", "markdown"), task])
    source.save(tmp_path / "source/hw/one.ipynb")
    source.copy().add("print(1)").save(tmp_path / "submitted/s/hw/one.ipynb")
    grade(tmp_path, week="hw", status=0)
    mark(tmp_path, "s", "plot", 3)
    assert grade(tmp_path, "--force", week="hw", status=0)["s"]["total"] == 3
    source.copy().add("print(2)").save(tmp_path / "submitted/s/hw/one.ipynb")
    assert "plot: the answer has changed" in grade(tmp_path, week="hw", status=1)["s"]["notes"][0]


def test_a_stated_total_reaches_the_gradebook_while_the_work_is_ungraded(marked, right, exported):
    (marked / "term.toml").write_text("[weeks.week1]\ntotals.ada = 2.5")
    right().add("# More").save(marked / "submitted/ada" / WEEK / f"{WEEK}.ipynb")
    assert exported(marked, "week1")[0]["ada"]["total"] == "2.5"
    assert query(marked, "SELECT sum(late_submission_penalty) FROM submitted_notebook") == [(9.5 - 2.5,)]
