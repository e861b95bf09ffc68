"""Each slip of a new author is told with its file, its cell or line, and its cure."""

import json
import shutil

import pytest
from support import Notebook, cell, run

NOTEBOOK, GRADER, QUIZ = "source/stats/stats.ipynb", "graders/stats/test_median.py", "graders/stats/test_quiz.py"
ANSWER, CHECK, QUIZ_CELL = (
    f"{NOTEBOOK}, cell {at}" for at in ("8 (median-answer)", "9 (median)", "12 (q_outlier-answer)")
)
EXAMPLE = "median([7, 1, 3])"
FIRST_ASSERT = "assert_close(student.median(values), reference.median(values))"

# The command itself, many times in one process, since its imports take far longer than a failed build.
BUILD_EACH = """
import contextlib, io, json, sys
import mlgrader.checks.graders
from mlgrader.cli import main
outcomes = {}
for course in sys.argv[1:]:
    sys.argv = ["mlgrader", "build", "--course", course]
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(said):
        try:
            main()
        except SystemExit as end:
            outcomes[course] = end.code, said.getvalue()
print(json.dumps(outcomes))
"""


def notebook(change):
    def apply(course):
        source = Notebook.read(course / NOTEBOOK)
        change(source)
        Notebook.of(source.cells).save(course / NOTEBOOK)

    return apply


def typed(old, new):
    return notebook(lambda source: source.replace(old, new))


def labelled(cell_id, **labels):
    return notebook(lambda source: source[cell_id]["metadata"]["nbgrader"].update(labels))


def set_up(line):
    return notebook(lambda source: source.set("imports", f"from pathlib import Path\n{line}"))


def grader(old, new, file=GRADER):
    def apply(course):
        text = (course / file).read_text()
        assert old in text
        (course / file).write_text(text.replace(old, new, 1))

    return apply


def classic(*cells):
    def apply(course):
        shutil.rmtree(course / "graders")
        (course / "nbgrader_config.py").write_text("")
        Notebook.of(list(cells)).save(course / NOTEBOOK)

    return apply


def korean_excel(course):
    (course / "source/stats/a.csv").write_bytes("이름".encode("cp949"))
    set_up('A = Path("a.csv").read_text()  # EMBED')(course)


IMPORTS = f"{NOTEBOOK}, cell 4 (imports)"
SLIPS = {
    "no-check-cell": (
        notebook(lambda nb: nb.remove("median")),
        f"{GRADER}:10",
        'add a cell that holds `check("median")`',
    ),
    "no-helper-cell": (notebook(lambda nb: nb.remove("selfcheck")), NOTEBOOK, "from mlgrader.selfcheck import"),
    "no-answer-cell": (notebook(lambda nb: nb.remove("median-answer")), "cell 8 (median)", "Write `def median(...)`"),
    "no-quiz-cell": (notebook(lambda nb: nb.remove("q_outlier-answer")), "cell 12 (q_outlier)", 'Put `q_outlier = "?"'),
    "wrong-id": (labelled("median", grade_id="cell-1a2b"), "cell 9 (cell-1a2b)", "Change the id to median"),
    "wrong-check": (typed('check("median")', 'check("mean")'), CHECK, "mend the call"),
    "id-with-space": (labelled("imports", grade_id="my imports"), "cell 4 (my imports)", "letters, digits"),
    "empty-id": (labelled("imports", grade_id=""), "cell 4 (“import numpy as np”)", "letters, digits"),
    "duplicate-id": (labelled("imports", grade_id="selfcheck"), "cell 4 (selfcheck)", "an id of its own"),
    "no-points": (labelled("written_mean", points=None), "cell 15 (written_mean)", "must be a number"),
    "autograded-prose": (labelled("written_mean", grade=False), "cell 15 (written_mean)", "Manually graded answer"),
    "not-an-answer": (labelled("median-answer", solution=False), "cell 8 (“def median", "Autograded answer"),
    "other-function": (typed("def median", "def middle"), CHECK, "no answer cell defines median"),
    "solution-syntax": (typed("sorted(values)", "sorted(values"), ANSWER, "at `ordered = sorted(values`"),
    "no-end-marker": (typed("### END SOLUTION", ""), ANSWER, "`### END SOLUTION` after"),
    "no-begin-marker": (typed("### BEGIN SOLUTION", "### Begin solution"), ANSWER, "`### BEGIN SOLUTION` before"),
    "no-markers": (typed(" SOLUTION", ""), ANSWER, "between the lines"),
    "embed-missing": (set_up('A = Path("../../data/a.csv").read_text()  # EMBED'), IMPORTS, "a.csv. Put it there"),
    "embed-form": (set_up('A = Path("a.csv").read_text("utf-8")  # EMBED'), IMPORTS, "Write exactly"),
    "embed-encoding": (korean_excel, IMPORTS, "Save it as UTF-8"),
    "key-in-source": (typed('q_outlier = "?"', 'q_outlier = "B"'), QUIZ_CELL, 'Write `q_outlier = "?"`'),
    "no-drop-down": (typed('  #@param ["?", "A", "B", "C"]', ""), QUIZ_CELL, "needs its list of options"),
    "short-drop-down": (typed(', "C"]', "]"), QUIZ_CELL, '#@param ["?", "A", "B", "C"]'),
    "option-form": (typed("- **C.** ", "C) "), QUIZ_CELL, "options A, B, but"),
    "unknown-key": (grader('key="B"', 'key="b"', QUIZ), f"{QUIZ}:5", "a key among its options"),
    "quiz-unnamed": (grader("outlier = Quiz", "Quiz", QUIZ), "cell 13 (q_outlier)", "`q_outlier = Quiz("),
    "grader-syntax": (grader("reference, rng):", "reference, rng)"), f"{GRADER}:18", "expected ':'"),
    "grader-import": (grader("import pytest\n", "\n"), f"{GRADER}:17", "name 'pytest' is not defined"),
    "grader-package": (grader("import numpy", "import nmupy"), f"{GRADER}:3", "install the package"),
    "grader-argument": (grader("examples=", "example="), f"{GRADER}:9", "'example'"),
    "conftest": (
        lambda c: (c / "graders/stats/conftest.py").write_text("\n1 / 0"),
        "conftest.py:2",
        "division by zero",
    ),
    "grader-misnamed": (lambda c: (c / GRADER).rename(c / "graders/stats/median.py"), CHECK, "graders/stats/test_*.py"),
    "grader-copied": (lambda c: shutil.copy(c / GRADER, c / "graders/stats/test_mode.py"), "test_mode.py:10", "a copy"),
    "folder-misnamed": (
        lambda c: (c / "graders/stats").rename(c / "graders/s"),
        "cell 3 (selfcheck)",
        "graders' folder",
    ),
    "no-check-points": (grader("@pytest.mark.points(1)\n", ""), f"{GRADER}:17", "@pytest.mark.points(n)"),
    "no-title": (grader('"""Finds the middle of an odd', '# "'), f"{GRADER}:17", "no docstring"),
    "check-never-runs": (grader("def test_odd", "def check_odd"), f"{GRADER}:18", "Start its name with test_"),
    "check-hidden": (grader("def test_odd", "def test_even"), f"{GRADER}:26", "its own name"),
    "unknown-fixture": (grader("(student, ref", "(students, ref"), f"{GRADER}:17", "students, which does not exist"),
    "unknown-mistake": (
        grader(FIRST_ASSERT, 'expect(1, "No.", mistake="x")'),
        f"{GRADER}:22",
        "one of: median-unsorted",
    ),
    "unknown-helper": (grader("shortcuts=", "helpers="), f"{GRADER}:12", "not an earlier exercise"),
    "unknown-shortcut": (grader("numpy.median", "np.median"), f"{GRADER}:12", "its full name"),
    "no-example": (grader("examples=", "# "), f"{GRADER}:10", 'examples=["median(...)"]'),
    "example-alone": (grader("examples=[", "examples='median([1])',  # "), GRADER, "must be a list"),
    "example-fails": (grader(EXAMPLE, "median([])"), f"{GRADER}:11", f"Mend the example, or the solution in {ANSWER}"),
    "example-name": (grader(EXAMPLE, "median(minutes)"), f"{GRADER}:11", "sees only np, pd and median"),
    "example-statement": (grader(EXAMPLE, f"m = {EXAMPLE}"), f"{GRADER}:11", "does not end in an expression"),
    "example-syntax": (grader(EXAMPLE, f">>> {EXAMPLE}"), f"{GRADER}:11", "is not Python"),
    "example-prints": (grader(EXAMPLE, f"print({EXAMPLE})"), f"{GRADER}:11", "Take out any `print`"),
    "example-nan": (grader(EXAMPLE, "median([np.nan])"), f"{GRADER}:11", "gives NaN"),
    "example-of-other": (grader(EXAMPLE, "np.mean([1])"), f"{GRADER}:11", "does not use median"),
    "byte-order-mark": (grader("{", "\ufeff{", NOTEBOOK), NOTEBOOK, "UTF-8 without one"),
    "classic-duplicate": (classic(*[cell("x = 1", grade_id="a", solution=True)] * 2), "cell 2 (a)", "an id of its own"),
    "classic-marker": (classic(cell("### BEGIN SOLUTION", grade_id="a", solution=True)), "cell 1 (a)", "END SOLUTION"),
}
FAULTS = {
    "mistake-borrows": (grader("return sorted(values)", "return sorted(minutes)"), f"{GRADER}:40", "uses minutes"),
    "set-up-raises": (set_up("import nmupy"), IMPORTS, "No module named 'nmupy'"),
    "set-up-reads": (set_up('A = open("a.csv").read()'), IMPORTS, "read it with # EMBED"),
    "wrong-expectation": (grader("reference.median(values)", "0"), "test_median.py:22", ANSWER),
    "unknown-function": (grader("student.median", "student.medain"), "test_median.py:22", "The exercises are: median"),
}


@pytest.fixture(scope="module")
def builds(started, shared):
    def fill(folder):
        slips = SLIPS | FAULTS
        for name, (slip, *_words) in slips.items():
            slip(shutil.copytree(started / "course", folder / name))
        done = run("python", "-c", BUILD_EACH, *slips, cwd=folder)
        assert done.returncode == 0, done.stderr
        (folder / "said.json").write_text(done.stdout)

    folder = shared("slips", fill)
    return folder, json.loads((folder / "said.json").read_text())


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_named_and_leaves_the_release(builds, started, name):
    folder, outcomes = builds
    (status, said), (_slip, place, cure) = outcomes[name], SLIPS[name]
    assert status == 2, said
    assert place in said
    assert cure in said
    release = "release/stats/stats.ipynb"
    assert (folder / name / release).read_bytes() == (started / "course" / release).read_bytes()


@pytest.mark.parametrize("name", FAULTS)
def test_what_would_go_wrong_for_students_needs_a_person(builds, name):
    (status, said), (_slip, place, cure) = builds[1][name], FAULTS[name]
    assert status == 1, said
    assert place in said
    assert cure in said
