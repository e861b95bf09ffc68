"""With graders, an answer that passes its check in a real kernel keeps its marks, whatever our shortcuts make of it."""

import json
import time

import pytest
from support import ROOT, Notebook, configure, grade, hand_in, mlgrader
from tiny import FULL_MARKS, WEEK, WRONG_SIGMOID

pytestmark = pytest.mark.usefixtures("forked")

SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
SOFTMAX = "def softmax(z):\n    return helper(z) / helper(z).sum(axis=1, keepdims=True)"
Q = "q_binary_function"


def quiz(source):
    return lambda nb: nb.answer(Q, source)


def checked_as(letter, nb):
    nb[Q]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": f"✅ {Q}: read as {letter}. You will"}]
    return nb


RIGHT = {
    "import-corrected": lambda nb: nb.add("import pandas as np", "sigmoid-answer").add(
        "import numpy as np", "sigmoid-answer"
    ),
    "import-corrected-by-set-up": lambda nb: nb.add("import pandas as np", "imports"),
    "counts-its-calls": lambda nb: nb.answer(
        "sigmoid", SIGMOID.replace("    return", "    sigmoid.calls += 1\n    return") + "\nsigmoid.calls = 0"
    ),
    "prepared-by-a-try-out": lambda nb: nb.answer(
        "sigmoid", "seen = []\n" + SIGMOID.replace("return 1", "return len(seen)") + "\n[seen.append][0](sigmoid)"
    ),
    "experiment-under-timeit": lambda nb: nb.add(f"%%timeit\n{WRONG_SIGMOID}\nsigmoid(1)", "sigmoid"),
    "two-helpers": lambda nb: nb.answer(
        "sigmoid", "def helper(z):\n    return -z\n" + SIGMOID.replace("-z", "helper(z)")
    ).answer("softmax", f"def helper(z):\n    return np.exp(z - z.max(axis=1, keepdims=True))\n{SOFTMAX}"),
    "compared-in-a-try": lambda nb: nb.add(
        "try:\n    from scipy.special import expit as sigmoid\nexcept ImportError:\n    pass"
    ),
    "experiment-at-the-end": lambda nb: nb.add(WRONG_SIGMOID),
    "experiment-that-never-ran": lambda nb: nb.add(f"1 / 0\n{WRONG_SIGMOID}", "sigmoid"),
    "constant-changed-later": lambda nb: nb.answer("sigmoid", "T = 1\n" + SIGMOID.replace("-z", "-z / T")).add("T = 2"),
    "name-reset-by-the-lesson": lambda nb: nb.add("offset = 5", "imports").answer(
        "sigmoid", SIGMOID.replace("-z", "offset - z")
    ),
    "experiment-checked-too": lambda nb: nb.add(f'{WRONG_SIGMOID}\ncheck("sigmoid")').stripped(),
    "experiment-below-the-check": lambda nb: nb.set("sigmoid", f'check("sigmoid")\n{WRONG_SIGMOID}'),
    "check-spelt-otherwise": lambda nb: nb.set("sigmoid", "print(check( 'sigmoid' ))").add(WRONG_SIGMOID),
    "later-as-in-the-lesson": lambda nb: nb.answer(
        "sigmoid", "offset = 1.0\n" + SIGMOID.replace("-z", "-offset * z")
    ).add("offset = 0.0"),
    "timeit-below-a-comment": lambda nb: nb.add(f"# a try\n%%timeit\n{WRONG_SIGMOID}", "sigmoid"),
    "makes-a-folder": lambda nb: nb.answer("sigmoid", f"import os\nos.mkdir('out')\n{SIGMOID}").add(WRONG_SIGMOID),
    "quiz-in-a-string": quiz(f'{Q} = "B"\nold = """\n{Q} = "A"\n"""'),
    "quiz-not-reached": lambda nb: nb.add(f'print(nope)\n{Q} = "A"', Q),
    "quiz-switched-off": lambda nb: nb.add(f'%%script false\n{Q} = "A"', Q),
    "quiz-by-a-function": quiz(f'found = []\ndef add(x): found.append(x)\nadd("B")\n{Q} = found[0]'),
    "quiz-after-a-hash": quiz(f'print("#1"); {Q} = "B"'),
    "quiz-annotated": quiz(f'{Q}: str = "B"'),
    "quiz-by-name": quiz(f'answer = "B"\n{Q} = answer'),
    "quiz-by-letters-name": quiz(f'A = "B"\n{Q} = A'),
    "quiz-worked-out": quiz(f'{Q} = "B" if sigmoid(np.array([9.0]))[0] < 1 else "A"'),
    "quiz-two-on-a-line": quiz(f'x, {Q} = "A", "B"'),
    "quiz-in-a-branch-not-taken": quiz(f'{Q} = "B"\nif False:\n    {Q} = "A"'),
    "quiz-changed-and-checked": lambda nb: checked_as("B", quiz(f'{Q} = "A"')(nb).add(f'{Q} = "B"')),
}
WRONG = {
    "right-only-under-timeit": lambda nb: nb.answer("sigmoid", WRONG_SIGMOID).add(f"%%timeit\n{SIGMOID}"),
    "wrong-with-try-outs": lambda nb: nb.answer("sigmoid", f"{WRONG_SIGMOID}\nprint(sigmoid(0))").add("x = 1"),
    "right-only-in-between": lambda nb: nb.answer("sigmoid", WRONG_SIGMOID).add(SIGMOID).add(WRONG_SIGMOID),
}
COMMENTS = {
    "last-cell": lambda nb: nb.add("# A line leaves the range."),
    "as-a-string": lambda nb: nb.add('"""A line leaves the range."""'),
    "beside-progress": lambda nb: nb.replace("progress()", "progress()\n# A line leaves the range."),
}


@pytest.fixture(scope="module")
def graded(new_course, right):
    notebooks = {student: edit(right()) for student, edit in (RIGHT | WRONG).items()}
    notebooks |= {student: edit(right().set("written_why", "YOUR ANSWER HERE")) for student, edit in COMMENTS.items()}
    notebooks["no-comment"] = right().set("written_why", "YOUR ANSWER HERE").add("print(1)")
    notebooks["quiz-changed-after-its-check"] = right().add(f'{Q} = "A"')
    course = new_course()
    return grade(course, hand_in(course / "inbox", notebooks), status=1)


@pytest.mark.parametrize("student", RIGHT)
def test_right_work_gets_its_marks(graded, student):
    assert graded[student]["score"] == FULL_MARKS, graded[student]


@pytest.mark.parametrize("student", WRONG)
def test_wrong_work_gains_nothing(graded, student):
    item = graded.item(student, "sigmoid")
    assert (graded[student]["score"], item["mistake"]) == (FULL_MARKS - 2, "sigmoid-sign")


def test_a_quiz_answer_that_its_check_contradicts_goes_to_review(graded):
    assert graded.item("quiz-changed-after-its-check", Q)["score"] is None


def test_a_written_answer_in_a_code_cell_awaits_its_mark(graded):
    assert {student: graded[student]["unmarked"] for student in [*COMMENTS, "no-comment"]} == {
        "no-comment": 0
    } | dict.fromkeys(COMMENTS, 1)


def test_a_working_helper_gets_a_generator_and_moves_it_on(tmp_path):
    week = "week2-gradient-descent"
    mlgrader("solutions", week, "-o", tmp_path / "work.ipynb", cwd=ROOT)
    blank = "def minibatches(n, batch_size, rng):\n    raise NotImplementedError()"
    Notebook.read(tmp_path / "work.ipynb").answer("minibatches", blank).save(tmp_path / "work.ipynb")
    said = mlgrader("check", "work.ipynb", "--json", cwd=tmp_path, status=None).stdout
    (submission,) = json.loads(said)["submissions"]
    assert [item["id"] for item in submission["items"] if item["verdict"] != "passed"] == ["minibatches"]


def test_a_working_helper_is_held_to_the_limits(course, right):
    source = course / "source" / WEEK / f"{WEEK}.ipynb"
    slow = "__import__('time').sleep(30 * (np.size(z) > 99))\n    return np.exp(-np"
    Notebook.read(source).replace("return np.exp(-np", slow).save(source)
    configure(course, "c.MLGrader.seconds = 0.5")
    calls = {"slow": "sigmoid(np.zeros(100))", "unsendable": "sigmoid(len)"}
    notebooks = {
        student: right().answer("sigmoid", WRONG_SIGMOID).replace("positive = ", f"{call}\n    positive = ")
        for student, call in calls.items()
    }
    began = time.monotonic()
    graded = grade(course, hand_in(course / "inbox", notebooks), status=1)
    assert time.monotonic() - began < 30
    assert [graded.item(student, "binary_proba")["score"] for student in calls] == [0, None]
