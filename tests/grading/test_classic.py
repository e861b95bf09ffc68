"""Existing nbgrader courses, unchanged, beside stock nbgrader itself."""

import shutil
from types import SimpleNamespace

import pytest
from gradebooks import auto_scores, query
from kernels import Executed, execute
from support import Notebook, cell, configure, grade, mlgrader, nbgrader

pytestmark = pytest.mark.usefixtures("forked")

DOUBLE = "def double(x):\n    return 2 * x"
STUB = "def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
HIDDEN = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(7654) == 15308\n### END HIDDEN TESTS"
FULL_MARKS = 9


def _test(name, source, points):
    return cell(source, grade_id=name, grade=True, locked=True, points=points)


def write_course(folder):
    """With its own folder names, a header, a data file, two notebooks, partial credit and a manual cell."""
    source = folder / "hw" / "master"
    Notebook.of([cell('NAME = ""')]).save(folder / "header.ipynb")
    first = [
        cell("import sys\nimport numpy as np"),
        cell("numbers = np.loadtxt('data/numbers.txt')", grade_id="load", locked=True),
        cell("Write `double`.", "markdown"),
        cell(
            "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION",
            grade_id="double",
            solution=True,
        ),
        _test("visible", "assert np.allclose(double(numbers), [2, 4, 6]) and round(double(0.5)) == 1", 1),
        _test("hidden", HIDDEN, 2),
        _test("partial", "sum(1.0 for x in (0, 2, 5) if double(x) == x + x)", 3),
        _test("complains", "if double(3) != 6:\n    print('wrong', file=sys.stderr)", 1),
        cell("Explain it.", "markdown"),
        cell("It adds a number to itself.", "markdown", "explain", grade=True, solution=True, points=4),
    ]
    second = [
        cell("Set `answer` to six times seven.", "markdown"),
        cell("### BEGIN SOLUTION\nanswer = 42\n### END SOLUTION", grade_id="answer", solution=True),
        _test("value", "assert answer == 42", 2),
    ]
    Notebook.of(first).save(source / "one.ipynb")
    Notebook.of(second).save(source / "two.ipynb")
    (source / "data").mkdir()
    (source / "data" / "numbers.txt").write_text("1 2 3")
    configure(
        folder,
        "c = get_config()",
        "c.CourseDirectory.directory_structure = '{assignment_id}/{nbgrader_step}/{student_id}'",
        "c.CourseDirectory.source_directory = 'master'",
        "c.CourseDirectory.submitted_directory = 'in'",
        "c.IncludeHeaderFooter.header = 'header.ipynb'",
        "c.ExecutePreprocessor.timeout = 3",
    )


@pytest.fixture(scope="module")
def classic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classic")
    write_course(folder / "course")
    nbgrader("generate_assignment", "hw", cwd=folder / "course")
    mlgrader("solutions", "hw", "-o", folder / "solved", cwd=folder / "course")

    def with_class(name, students):
        course = shutil.copytree(folder / "course", folder / name)
        for student, notebook in students.items():
            notebook.save(course / "hw/in" / student / "one.ipynb")
            shutil.copy(folder / "solved/two.ipynb", course / "hw/in" / student)
        return course

    return SimpleNamespace(with_class=with_class, right=lambda: Notebook.read(folder / "solved/one.ipynb"))


def test_scores_equal_stock_nbgraders(classic):
    students = {
        "right": classic.right(),
        "square": classic.right().set("double", "def double(x):\n    return x * x").set("explain", "YOUR ANSWER HERE"),
        "edits-tests": classic.right().set("double", "def double(x):\n    return 2").set("hidden", "pass"),
    }
    ours, stock = (classic.with_class(name, students) for name in ("ours", "stock"))
    for course in (ours, stock):
        (course / "hw/in/square/two.ipynb").unlink()
        (course / "hw/in/right/data").mkdir()
        (course / "hw/in/right/data/numbers.txt").write_text("0")
    graded = grade(ours, week="hw", status=0)
    nbgrader("autograde", "hw", cwd=stock)
    assert graded.scores == {"right": FULL_MARKS, "square": 2, "edits-tests": 2}
    assert auto_scores(ours) == auto_scores(stock)
    pending = "SELECT count(*) FROM grade WHERE needs_manual_grade"
    assert query(ours, pending) == query(stock, pending) == [(2,)]
    nbgrader("generate_feedback", "hw", "--force", cwd=ours)


def merged(nb, keep, other):
    first, second = sorted((keep, other), key=nb.index)
    nb.set(keep, f"{nb[first]['source']}\n\n{nb[second]['source']}").remove(other)


HARMLESS = {
    "warns": lambda nb: nb.set(
        "double", "import warnings\ndef double(x):\n    warnings.warn(str(x))\n    return 2 * x"
    ),
    "stderr": lambda nb: nb.set("double", "def double(x):\n    print(x, file=sys.stderr)\n    return 2 * x"),
    "no-metadata": lambda nb: nb.stripped(),
    "copied": lambda nb: nb.cells.extend(nb.copy().cells[4:7]),
    "above-stub": lambda nb: nb.set("double", STUB).add(DOUBLE, before="double"),
    "far-above": lambda nb: nb.set("double", STUB).add(DOUBLE, before="load"),
    "written-far-away": lambda nb: nb.set("explain", "YOUR ANSWER HERE").add("It adds.", "load", "markdown"),
    "written-as-code": lambda nb: nb.set("explain", "YOUR ANSWER HERE").add("# It adds."),
    "at-the-end": lambda nb: nb.set("double", STUB).add(DOUBLE),
    "end-without-metadata": lambda nb: nb.set("double", STUB).add(DOUBLE).stripped(),
    "merged-into-test": lambda nb: merged(nb, "visible", "double"),
    "merged-with-test": lambda nb: merged(nb, "double", "visible"),
    "split": lambda nb: nb.set("double", "def double(x):\n    y = 2 * x").add("    return y", before="visible"),
    "deleted": lambda nb: (nb.remove("load").remove("hidden"), nb.cells.pop(1)),
    "moved-test": lambda nb: nb.cells.insert(0, nb.cells.pop(nb.index("hidden"))),
    "markdown": lambda nb: nb["double"].update(cell_type="markdown"),
    "scratch": lambda nb: [
        nb.add(code, before="hidden") for code in ("1/0", "(", "input()", "exit()", "!pip install x")
    ],
    "scratch-exits": lambda nb: nb.add("import os; os._exit(0)", before="hidden"),
    "scratch-loops": lambda nb: nb.add("while True: pass", before="hidden"),
    "rebinds": lambda nb: nb.add("round = 3\nsum = 0\nnp.allclose = None", before="visible"),
    "own-module": lambda nb: nb.set("double", "from mine import double"),
    "colab": lambda nb: nb.set("double", f"from google.colab import drive\ndrive.mount('/content')\n{DOUBLE}"),
}
RICH = """\
%matplotlib inline
import matplotlib.pyplot as plt
from IPython.display import display
print("printed")
display([1, 2])
plt.plot([0, 1])
plt.show()
!echo shell
np.arange(3)"""


@pytest.fixture(scope="module")
def messy(classic):
    students = {}
    for student, edit in HARMLESS.items():
        edit(students.setdefault(student, classic.right()))
    students["rich"] = classic.right().add(RICH)
    students["tells"] = classic.right().set(
        "double", "def double(x):\n    if np.max(x) > 9: raise ValueError(x)\n    return 2 * x"
    )
    students["tells-later"] = classic.right().set(
        "double", "def double(x):\n    open('seen', 'w').write(str(x)) if np.max(x) > 9 else 0\n    return 2 * x"
    )
    students["needs-package"] = classic.right().set("double", f"import absent\n{DOUBLE}")
    students["answer-below"] = classic.right().set("explain", "YOUR ANSWER HERE").add("It adds.", kind="markdown")
    students["question-copied"] = classic.right().set("explain", "").add("Explain it.", "load", "markdown")
    course = classic.with_class("messy", students)
    later = course / "hw/in/tells-later/two.ipynb"
    Notebook.read(later).set("answer", "raise ValueError(open('seen').read())").save(later)
    (course / "hw/in/own-module/mine.py").write_text(DOUBLE)
    return SimpleNamespace(course=course, graded=grade(course, week="hw", status=1))


@pytest.mark.parametrize("student", HARMLESS)
def test_right_work_gets_its_marks(messy, student):
    assert (messy.graded[student]["score"], messy.graded[student]["unmarked"]) == (FULL_MARKS, 1), messy.graded[student]


def test_a_written_answer_in_a_new_cell_awaits_its_mark(messy):
    assert auto_scores(messy.course)["answer-below", "explain"] is None


def test_a_copy_of_the_lessons_text_is_no_written_answer(messy):
    assert auto_scores(messy.course)["question-copied", "explain"] == 0


def test_lost_labels_get_one_note(messy):
    assert messy.graded["no-metadata"]["notes"] == [
        "The cells had no labels, so the answers were found by name and place."
    ]


def test_a_missing_package_goes_to_review(messy):
    assert (messy.graded["needs-package"]["status"], messy.graded["needs-package"]["score"]) == ("review", None)


def test_feedback_shows_no_hidden_test(messy):
    assert messy.graded["tells"]["score"] == FULL_MARKS - 2
    assert "7654" not in (messy.course / "hw/feedback/tells/one.html").read_text()
    assert messy.graded["tells-later"]["score"] == FULL_MARKS - 2
    assert "7654" not in messy.graded.item("tells-later", "value")["message"]


def test_cells_put_out_what_a_real_kernel_does(messy, tmp_path):
    ours = Executed(messy.course / "hw/autograded/rich/one.ipynb")
    kernel = execute(shutil.copytree(ours.path.parent, tmp_path / "copy") / "one.ipynb")
    assert ours.text.split() == kernel.text.split()
    assert len(ours.pictures) == len(kernel.pictures) == 1


def _answer(name, solution, given="{}"):
    return cell(given.format(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"), grade_id=name, solution=True)


def _function(name, body):
    return f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION\n"


# Test cells as instructors write them: the cells before it, the test, and the score that stock nbgrader gives.
IDIOMS = {
    "history": (["6 * 7"], "assert _ == Out[max(Out)] == 42 and In[-2] == '6 * 7' and In[1] == 'import sys'", 1),
    "source": (["def f(x):\n    return 2 * x"], "import inspect\nassert '2 * x' in inspect.getsource(f)", 1),
    "mock": ([], "from unittest import mock\nwith mock.patch('__main__.f', str): assert f(1) == '1'", 1),
    "task": (["import asyncio", "task = asyncio.create_task(asyncio.sleep(0, 1))"], "assert await task", 1),
    "given-complains": (["def complain():\n    print('wrong', file=sys.stderr)"], "complain()", 0),
    "module-complains": ([], "import checks\nchecks.complain()", 0),
    "script-complains": ([], "%%bash\necho wrong >&2", 0),
    "ignored-pattern": ([], "print('Ran 1 test: OK', file=sys.stderr)", 1),
    "cleared": (["from IPython.display import clear_output"], "complain()\nclear_output()", 1),
    "given-patch": (["import math\nmath.tau = 6"], "assert math.tau == 6", 1),
    "calls-builtin": ([], "assert min(1, 2) == 1", 1),
    "variable-named-as-builtin": (["min = 3"], "assert min == 3", 1),
    "python": ([], "said = !python -c 'import numpy; print(1)'\nassert said == ['1']", 1),
    "descriptor": (["import subprocess"], "subprocess.run(['echo'], stdout=sys.stdout, check=True)", 1),
    "user": ([], "import getpass\nassert getpass.getuser()", 1),
}
# What cannot run here as in a kernel, and so goes to a person.
DOUBTS = {
    "program-complains": ([], "subprocess.run('echo wrong >&2', shell=True)", None),
    "other-notebook": ([], "%run other.ipynb", None),
    "home": ([], "import os\nopen(os.path.expanduser('~/data.csv'))", None),
    "download": (["!wget --version"], "open('data.csv')", None),
    "star-import": (["from absent import *"], "assert_equal(1, 1)", None),
}


@pytest.fixture(scope="module")
def idioms(tmp_path_factory):
    course = tmp_path_factory.mktemp("idioms")
    cells = [cell("import sys")]
    for name, (before, test, _score) in (IDIOMS | DOUBTS).items():
        cells += [*map(cell, before), _test(name, test, 1)]
    for folder in ("source", "submitted/a"):
        Notebook.of(cells).save(course / folder / "hw/one.ipynb")
    (course / "source/hw/checks.py").write_text("import sys\ndef complain():\n    print('wrong', file=sys.stderr)")
    configure(course, "c = get_config()", "c.IgnorePattern.enabled = True", "c.IgnorePattern.pattern = 'OK'")
    return grade(course, week="hw", status=1)


@pytest.mark.parametrize("name", IDIOMS | DOUBTS)
def test_test_cells_work_as_in_a_kernel(idioms, name):
    assert idioms.item("a", name)["score"] == (IDIOMS | DOUBTS)[name][2], idioms.item("a", name)


SCRIPT = [
    cell("data = [3, 1, 2]"),
    cell("queue = [5, 6]", grade_id="queue", locked=True),
    _answer("scale", "total = scale * sum(data)", "scale = 10\n{}"),
    _test("total", "assert total == 60", 1),
    _answer("first", "result = data[0]"),
    _test("first-test", "assert result == 3", 1),
    cell("import math"),
    cell("more = [7, 3]"),
    _answer("second", "result = more[1]"),
    _test("second-test", "assert result == 3", 1),
    _answer("grow", "item = 4\ndata.append(item)"),
    _test("grown", "assert data == [3, 1, 2, 4]", 1),
    cell(_function("inc", "x + 1") + _function("dec", "x - 1"), grade_id="pair", solution=True),
    _test("both", "assert (inc(1), dec(1)) == (2, 0)", 1),
    cell(_function("half", "x / 2"), grade_id="half", solution=True),
    _test("halved", "assert half(4) == 2 and queue == [5, 6]", 1),
    cell("### BEGIN SOLUTION\nshown = data\n### END SOLUTION", grade_id="show", solution=True, grade=True, points=1),
]
RAISE = "# YOUR CODE HERE\nraise NotImplementedError()"
INC, DEC = "def inc(x):\n    return x + 1\n", "def dec(x):\n    return x - 1\n"
DEC_STUB = STUB.replace("double", "dec")


def unscaled(nb):
    return nb.set("scale", f"scale = 10\n{RAISE}")


def moved(nb, index, before):
    nb.cells.insert(nb.index(before), nb.cells.pop(index))
    return nb


def copy_to(nb, grade_id, before, source=None):
    copy = nb.copy()[grade_id]
    nb.cells.insert(nb.index(before), copy | {"source": source or copy["source"]})
    return nb


# What happened, and the tests that should fail for it.
REARRANGED = {
    "below-given-code": (lambda nb: unscaled(nb).add("total = scale * 6", before="total"), []),
    "above-given-code": (lambda nb: unscaled(nb).add("total = 60", before="scale"), []),
    "far-from-given-code": (lambda nb: unscaled(nb).add("total = scale * 6"), []),
    "below-its-test": (lambda nb: unscaled(nb).add("total = 6\ntotal *= scale", before="first"), []),
    "at-the-end-with-helper": (lambda nb: unscaled(nb).add("six = 6").add("total = scale * six"), []),
    "two-at-the-end": (lambda nb: unscaled(nb).set("pair", DEC_STUB).add(f"{INC}{DEC}total = dec(61)"), []),
    "one-of-two-above": (lambda nb: nb.set("pair", INC + DEC_STUB).add(DEC, before="pair"), []),
    "one-of-two-at-the-end": (lambda nb: nb.set("pair", INC + DEC_STUB).add(DEC), []),
    "other-names": (lambda nb: nb.set("grow", "data.append(4)").add("item = 0", before="scale"), []),
    "below-stub-test-deleted": (
        lambda nb: nb.set("grow", RAISE).add("data.append(4)", before="grown").remove("grown"),
        [],
    ),
    "set-up-deleted": (lambda nb: nb.cells.pop(0), []),
    "import-copied-up": (lambda nb: nb.set("scale", "total = math.ceil(59.5)").add("import math", before="scale"), []),
    "import-moved-up": (lambda nb: moved(nb.set("scale", "total = math.ceil(59.5)"), 6, "scale"), []),
    "answer-moved-up": (lambda nb: moved(nb.set("scale", "total = half(120)"), nb.index("half"), "scale"), []),
    "set-up-run-again": (lambda nb: copy_to(nb.add("queue.pop()", before="pair"), "queue", "half"), []),
    "copied-as-a-start": (lambda nb: copy_to(nb, "first", "second", "result = more[1]").remove("second"), []),
    "blank-then-same-name": (lambda nb: nb.set("first", RAISE).stripped(), ["first-test"]),
    "blank-name-used-later": (
        lambda nb: unscaled(nb).set("grow", "total = 4\ndata.append(total)"),
        ["total"],
    ),
    "manual-other-names": (lambda nb: nb.set("show", "print('mine')").add("shown = 0", before="scale"), []),
}


@pytest.fixture(scope="module")
def rearranged(tmp_path_factory):
    course = tmp_path_factory.mktemp("script")
    source = Notebook.of(SCRIPT).copy()
    source.save(course / "source/hw/one.ipynb")
    configure(course, "c = get_config()")
    for student, (edit, _failing) in REARRANGED.items():
        edit(notebook := source.copy())
        notebook.save(course / "submitted" / student / "hw/one.ipynb")
    return SimpleNamespace(course=course, graded=grade(course, week="hw", status=0))


@pytest.mark.parametrize("student", REARRANGED)
def test_a_repair_breaks_nothing_that_ran(rearranged, student):
    graded = rearranged.graded[student]
    assert [item["id"] for item in graded["items"] if not item["score"]] == REARRANGED[student][1], graded


def test_a_failure_that_the_repair_may_have_caused_goes_to_review(rearranged, tmp_path):
    course = shutil.copytree(rearranged.course, tmp_path / "course", ignore=shutil.ignore_patterns("submitted", ".*"))
    notebook = Notebook.of(SCRIPT).copy().set("first", "result = 0")
    moved(notebook, notebook.index("first-test"), "scale").stripped().save(course / "submitted/a/hw/one.ipynb")
    graded = grade(course, week="hw", status=1)
    assert graded["a"]["score"] is None
    assert "unclear which `result`" in graded["a"]["notes"][0]


def test_the_marker_sees_what_the_student_wrote(rearranged):
    graded = Notebook.read(rearranged.course / "autograded/manual-other-names/hw/one.ipynb")
    assert graded["show"]["source"] == "print('mine')"


def test_a_mended_test_applies_without_a_build(classic):
    course = classic.with_class("mended", {"a": classic.right()})
    source = course / "hw/master/one.ipynb"
    mended = Notebook.read(source).replace("return 2 * x", "return 2 * x + (np.max(x) > 99)")
    mended.replace("15308", "15309").replace("(0, 2, 5)", "(0, 1, 2, 5)").save(source)
    graded = grade(course, week="hw", status=1)
    assert graded.item("a", "hidden")["score"] == 0
    assert "not from 0 to 3" in graded["a"]["notes"][0]


def test_another_language_is_refused(tmp_path):
    Notebook.of([cell("x <- 1")], language="R").save(tmp_path / "source/stats/stats.ipynb")
    assert "runs only Python" in mlgrader("grade", "stats", cwd=tmp_path, status=2).stderr


def test_the_quickstart_course(tmp_path):
    nbgrader("quickstart", "ours", cwd=tmp_path)
    ours, stock = tmp_path / "ours", tmp_path / "stock"
    nbgrader("generate_assignment", "ps1", cwd=ours)
    mlgrader("solutions", "ps1", "-o", "submitted/right/ps1", cwd=ours)
    shutil.copytree(ours / "release", ours / "submitted/blank")
    partly = shutil.copytree(ours / "submitted/right", ours / "submitted/partly") / "ps1/problem1.ipynb"
    Notebook.read(partly).set(
        "sum_of_squares", "def sum_of_squares(n):\n    return n * (n + 1) * (2 * n + 1) // 6"
    ).save(partly)
    shutil.copytree(ours, stock)
    graded = grade(ours, week="ps1", status=0)
    nbgrader("autograde", "ps1", cwd=stock)
    assert graded.scores == {"right": 3, "partly": 2.5, "blank": 0}
    assert {item["verdict"] for item in graded["blank"]["items"]} == {"unattempted"}
    assert auto_scores(ours) == auto_scores(stock)
