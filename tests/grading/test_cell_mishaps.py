"""Accidents with cells. One class is graded in one run, and each student has had one accident."""

import textwrap

import pytest
from support import cell, configure, grade, hand_in
from tiny import FULL_MARKS, OTHER_WEEK, UNSHIFTED_SOFTMAX, WRONG_SIGMOID

SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
STUB = "def sigmoid(z):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
QUIZ = '"B"  #@param'


def before_return(line):
    return SIGMOID.replace("    return", f"    {line}\n    return")


def copied(nb, *ids):
    for grade_id in ids:
        nb.cells.insert(nb.index(grade_id), nb.copy()[grade_id])


def merged(nb, first, last):
    start, end = nb.index(first), nb.index(last) + 1
    nb.cells[start]["source"] = "\n\n".join(
        each["source"] for each in nb.cells[start:end] if each["cell_type"] == "code"
    )
    del nb.cells[start + 1 : end]


def split(nb, grade_id, line):
    lines = nb[grade_id]["source"].split("\n")
    nb[grade_id]["source"] = "\n".join(lines[:line])
    nb.cells.insert(nb.index(grade_id) + 1, cell("\n".join(lines[line:])))


def retyped(nb, kind, wrap="{}"):
    nb["sigmoid-answer"].update(cell_type=kind, source=wrap.format(SIGMOID))


HARMLESS = {
    "copied": lambda nb: copied(nb, "sigmoid-answer", "sigmoid", "q_binary_function-answer"),
    "last-definition": lambda nb: nb.add(WRONG_SIGMOID, before="sigmoid-answer"),
    "merged": lambda nb: merged(nb, "sigmoid-answer", "q_binary_function"),
    "split-after-def": lambda nb: split(nb, "softmax-answer", 1),
    "split-after-docstring": lambda nb: split(nb, "softmax-answer", 2),
    "split-in-body": lambda nb: split(nb, "softmax-answer", 3),
    "no-metadata": lambda nb: nb.stripped(),
    "empty-labels": lambda nb: [each["metadata"].update(nbgrader={}) for each in nb.cells],
    "above-stub": lambda nb: nb.answer("sigmoid", STUB).add(SIGMOID, before="sigmoid-answer"),
    "below-stub": lambda nb: nb.answer("sigmoid", STUB).add(SIGMOID, before="sigmoid"),
    "at-the-end": lambda nb: nb.answer("sigmoid", STUB).add(SIGMOID),
    "stub-raise-left-below": lambda nb: nb.answer("sigmoid", f"{SIGMOID}\n    raise NotImplementedError()"),
    "lambda": lambda nb: nb.answer("sigmoid", "sigmoid = lambda z: 1 / (1 + np.exp(-z))"),
    "deleted-setup": lambda nb: nb.remove("imports").remove("selfcheck").remove("sigmoid"),
    "moved-setup": lambda nb: nb.cells.append(nb.cells.pop(nb.index("imports"))),
    "edited-setup": lambda nb: nb.set("imports", "import numpy as n p").set("softmax", "assert False"),
    "import-added-to-setup": lambda nb: nb.set("imports", "import numpy as np\nfrom numpy import exp").answer(
        "sigmoid", SIGMOID.replace("np.", "")
    ),
    "markdown": lambda nb: retyped(nb, "markdown"),
    "fenced-markdown": lambda nb: retyped(nb, "markdown", "My answer:\n```python\n{}\n```"),
    "raw": lambda nb: retyped(nb, "raw"),
    "scratch-raises": lambda nb: nb.add("1 / 0", before="sigmoid-answer"),
    "scratch-in-answer-cell": lambda nb: nb.answer("sigmoid", f"print(nothing)\nx = = 1\n{SIGMOID}\nfoo(("),
    "scratch-syntax": lambda nb: nb.add("def (:", before="softmax-answer").add(
        "'''never closed", before="sigmoid-answer"
    ),
    "scratch-input": lambda nb: nb.add("name = input()", before="softmax-answer"),
    "scratch-exit": lambda nb: nb.add("exit()\nimport sys; sys.exit(1)", before="softmax-answer"),
    "scratch-os-exit": lambda nb: nb.add("import os\nos._exit(0)", before="softmax-answer"),
    "scratch-loop": lambda nb: nb.add("while True: pass", before="softmax-answer"),
    "noisy": lambda nb: nb.answer(
        "sigmoid", before_return("import sys, warnings; print(z); warnings.warn('!'); print(z, file=sys.stderr)")
    ),
    "magics": lambda nb: nb.answer("sigmoid", f"%%time\n{SIGMOID}").add("!pip install nothing\n%pip install nothing"),
    "magic-in-answer-cell": lambda nb: nb.answer("sigmoid", f"%matplotlib inline\n!ls\n{SIGMOID}"),
    "colab": lambda nb: nb.answer("sigmoid", f"from google.colab import drive\ndrive.mount('/content')\n{SIGMOID}"),
    "unneeded-package": lambda nb: nb.add("import a_package_that_is_absent"),
    "rebound-builtin": lambda nb: nb.answer("sigmoid", before_return("round(1.5)")).add("round = 3"),
    "rebound-library": lambda nb: nb.add("np.allclose = None\nnp.asarray = None\nnp = 5"),
    "rebound-answer": lambda nb: nb.add("sigmoid = sigmoid(np.zeros(2))"),
    "helper-named-as-lesson": lambda nb: nb.answer("sigmoid", STUB).add(
        "def offset(z):\n    return -z\n\n" + SIGMOID.replace("-z", "offset(z)"), before="imports"
    ),
    "helper-rebound-by-scratch": lambda nb: nb.answer(
        "sigmoid", "def minus(z):\n    return -z\n" + SIGMOID.replace("-z", "minus(z)")
    ).add("minus = 0"),
    "constant-from-an-answer": lambda nb: nb.answer("sigmoid", SIGMOID.replace("return 1", "return ONE")).add(
        "ONE = 0\nONE = softmax(np.zeros((1, 1))).item()"
    ),
    "indented-below-stub": lambda nb: nb.answer("sigmoid", STUB).add(
        textwrap.indent(SIGMOID, "    "), before="sigmoid"
    ),
    "uses-lesson-variable": lambda nb: nb.answer("sigmoid", SIGMOID.replace("-z", "offset - z")),
    "mentions-shortcut": lambda nb: nb.answer(
        "sigmoid", f"from scipy.special import expit\nprint(expit(0))\n{SIGMOID}  # like expit"
    ),
    "compared-with-the-library": lambda nb: nb.add("from scipy.special import expit as sigmoid, softmax"),
    "star-import-at-the-end": lambda nb: nb.add("from scipy.special import *"),
    "own-import-rebound": lambda nb: nb.answer("sigmoid", "import numpy as sp\n" + SIGMOID.replace("np.", "sp.")).add(
        "for sp in 'ab': pass"
    ),
    "constant-named-as-builtin": lambda nb: nb.answer(
        "sigmoid", "print(max(1, 2))\nmax = 1\n" + SIGMOID.replace("return 1", "return max")
    ),
    "warnings-as-errors": lambda nb: nb.answer("sigmoid", before_return("np.exp(1000.0)")).add(
        "import warnings\nwarnings.simplefilter('error')"
    ),
    "overflow-as-error": lambda nb: nb.answer("sigmoid", before_return("np.exp(1000.0)")).add("np.seterr(all='raise')"),
    "namespace-reset": lambda nb: nb.add("del softmax\n%reset -f"),
    "rebound-type": lambda nb: nb.answer("sigmoid", before_return("z = np.asarray(z, float)")).add("float = 3.5"),
    "output-closed": lambda nb: nb.answer("sigmoid", before_return("print(z)")).add(
        "import sys\nwith open('log', 'w') as sys.stdout: pass"
    ),
    "old-try-in-broken-cell": lambda nb: nb.add(f"my first try:\n{WRONG_SIGMOID}"),
    "own-stub-below": lambda nb: nb.add("def sigmoid(z):\n    return NotImplemented"),
    "quiz-commented-out": lambda nb: nb.add("'''\nq_binary_function = 'A'\n'''"),
    "slow": lambda nb: nb.answer("sigmoid", before_return("import time; time.sleep(0.3)")),
    **{
        f"quiz-{number}": lambda nb, typed=typed: nb.replace(QUIZ, f"{typed}  #@param")
        for number, typed in enumerate(['"b"', '" B "', "B", '"(B)"', '"②"', "“B”", '"the sigmoid function"', '["B"]'])
    },
    "quiz-in-new-cell": lambda nb: nb.replace(QUIZ, '"?"  #@param').add(
        "q_binary_function = 'B. The sigmoid function'"
    ),
}


def sigmoid_that(line):
    return lambda nb: nb.answer("sigmoid", before_return(line))


# What happened: the item that pays, its verdict, what it costs, and words of its message.
COSTLY = {
    "syntax": (lambda nb: nb.answer("sigmoid", "def sigmoid(z):\n    return 1 / (1 +* z)"), "error", 2, "1 +* z"),
    "raises": (sigmoid_that("z = z.nothing"), "error", 2, "`AttributeError`. It happened at `z = z.nothing`"),
    "exits": (sigmoid_that("import os; os._exit(0)"), "error", 2, "ended its own process"),
    "loop": (sigmoid_that("while True: pass"), "limit", 2, "stopped after 1 seconds"),
    "sleeps": (sigmoid_that("import time; time.sleep(1000)"), "limit", 2, "stopped after"),
    "stubborn-loop": (
        sigmoid_that("while True:\n        try:\n            while True: pass\n        except: pass"),
        "limit",
        2,
        "stopped after",
    ),
    "allocation": (sigmoid_that("np.ones(10**10)"), "limit", 2, "too much memory"),
    "printing": (sigmoid_that("while True: print('x' * 10**5)"), "limit", 2, "printed or returned too much"),
    "cell-gone": (lambda nb: nb.remove("sigmoid-answer"), "unattempted", 2, "defines `sigmoid`"),
    "helper-gone": (sigmoid_that("z = my_helper(z)"), "error", 2, "defines `my_helper`"),
    "untouched": (lambda nb: nb.answer("sigmoid", STUB), "unattempted", 2, "Not attempted"),
    "only-pass": (lambda nb: nb.answer("sigmoid", "def sigmoid(z):\n    pass"), "unattempted", 2, "Not attempted"),
    "no-return": (lambda nb: nb.answer("sigmoid", SIGMOID.replace("return", "p =")), "wrong", 2, "`return`"),
    "redefined-wrongly": (lambda nb: nb.add(WRONG_SIGMOID, before="sigmoid"), "wrong", 2, "The curve falls"),
    "shortcut": (
        sigmoid_that("from scipy.special import _ufuncs; return _ufuncs.expit(z)"),
        "wrong",
        2,
        "library's own",
    ),
    "changes-input": (
        lambda nb: nb.answer("sigmoid", "def sigmoid(z):\n    z *= -1\n    return 1 / (1 + np.exp(z))"),
        "wrong",
        1,
        "changes an argument",
    ),
    "wrong-shape": (lambda nb: nb.answer("sigmoid", SIGMOID.replace("-z", "-z.ravel()")), "wrong", 1, "wrong shape"),
}


@pytest.fixture(scope="module")
def graded(new_course, right):
    notebooks = {}
    for student, edit in (HARMLESS | {student: row[0] for student, row in COSTLY.items()}).items():
        edit(notebooks.setdefault(student, right()))
    notebooks["pasted"] = right()
    notebooks["pasted"].cells += right(OTHER_WEEK).cells[-2:]
    notebooks["partly"] = right().answer("softmax", UNSHIFTED_SOFTMAX)
    notebooks["needs-package"] = right().answer("sigmoid", "import absent\n" + before_return("absent.run()"))
    notebooks["imports-answer"] = right().answer("sigmoid", "from absent import sigmoid")
    for number, typed in enumerate(['"A, B"', '"Z"', '"A or B"', "2"]):
        notebooks[f"unclear-{number}"] = right().replace(QUIZ, f"{typed}  #@param")
    course = new_course()
    configure(course, "c.MLGrader.seconds = 1")
    return grade(course, hand_in(course / "inbox", notebooks), status=1)


@pytest.mark.parametrize("student", [*HARMLESS, "pasted"])
def test_right_work_gets_its_marks(graded, student):
    assert graded[student]["score"] == FULL_MARKS, graded[student]


@pytest.mark.parametrize("student", COSTLY)
def test_a_broken_answer_costs_only_itself(graded, student):
    _edit, verdict, cost, words = COSTLY[student]
    item = graded.item(student, "sigmoid")
    assert (item["verdict"], graded[student]["score"]) == (verdict, FULL_MARKS - cost), graded[student]
    assert words in item["message"]


def test_a_mistake_is_named_and_charged_once(graded):
    assert graded.item("redefined-wrongly", "sigmoid")["mistake"] == "sigmoid-sign"
    dependent = graded.item("redefined-wrongly", "binary_proba")
    assert dependent["verdict"] == "passed"
    assert "working `sigmoid`" in dependent["message"]


def test_partial_credit(graded):
    item = graded.item("partly", "softmax")
    assert (item["score"], item["max_score"], item["mistake"]) == (1, 3, "softmax-overflow")


def test_a_repair_leaves_a_note(graded):
    assert "The answer to sigmoid was found in another cell." in graded["at-the-end"]["notes"]
    assert "The cell imports was changed or missing, and was restored." in graded["deleted-setup"]["notes"]


@pytest.mark.parametrize("student", ["needs-package", "imports-answer"])
def test_an_answer_that_needs_a_missing_package_goes_to_review(graded, student):
    assert (graded[student]["status"], graded[student]["score"]) == ("review", None)
    assert "No module named 'absent'" in graded[student]["notes"][0]


@pytest.mark.parametrize("number", range(4))
def test_an_unclear_quiz_answer_is_not_guessed(graded, number):
    item = graded.item(f"unclear-{number}", "q_binary_function")
    assert item["score"] == 0
    assert "one letter" in item["message"]


def test_a_package_that_loads_too_slowly_is_not_the_students_fault(course, right, tmp_path):
    (library := tmp_path / "site-packages").mkdir()
    (library / "large.py").write_text("import time\ntime.sleep(30)")
    configure(course, "c.MLGrader.seconds = 0.5")
    inbox = hand_in(course / "inbox", {"a": right().answer("sigmoid", "import large\n" + before_return("large"))})
    graded = grade(course, inbox, env={"PYTHONPATH": str(library)}, status=1)
    assert graded["a"]["score"] is None
    assert "while importing" in graded["a"]["notes"][0]
