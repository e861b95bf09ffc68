"""The audit passes sound graders, and finds each kind of hole."""

import pytest
from support import Notebook, mlgrader
from tiny import WEEK

pytestmark = pytest.mark.usefixtures("forked")

HOLES = """

@exercise.right
def rounded(z):
    return np.round(1 / (1 + np.exp(-z)), 2)


@exercise.mistake("sigmoid-nothing", "Nothing is wrong with this one.")
def not_wrong(z):
    return 1 / (1 + np.exp(-z))


@exercise.mistake("sigmoid-twin", "This one cannot be told from another.")
def twin(z):
    return 1 - 1 / (1 + np.exp(-z))
"""


def test_sound_graders_pass_and_mutants_are_listed(course):
    grader = course / "graders" / WEEK / "test_binary_proba.py"
    grader.write_text(grader.read_text().replace("0.7", "0.0"))
    lines = mlgrader("audit", "week1", "--mutate", cwd=course).stdout.splitlines()
    assert [line.split()[0] for line in lines if line.split()[-1:] == ["ok"]] == [
        *("sigmoid", "binary_proba", "softmax", "q_binary_function")
    ]
    assert any(line.startswith("binary_proba still") and line.endswith("coef - intercept)") for line in lines)
    assert not any(line.startswith("sigmoid still") for line in lines)


def test_each_kind_of_hole_is_found(course):
    with (course / "graders" / WEEK / "test_sigmoid.py").open("a") as file:
        file.write(HOLES)
    grader = course / "graders" / WEEK / "test_binary_proba.py"
    grader.write_text(grader.read_text().replace("assert_close(student", "print(student"))
    path = course / "source" / WEEK / f"{WEEK}.ipynb"
    source = Notebook.read(path).add("It squeezes every score into the unit interval.", kind="markdown")
    source.add("z = [[0.7531, 2.8642, -1.9753], [4.1111, 0.2222, 3.3333]]")
    source.add("def mine(z):\n    return np.exp(-np.logaddexp(0, -z))")
    Notebook.of(source.cells).save(path)
    said = mlgrader("audit", "week1", cwd=course, status=1).stdout
    for finding in (
        "sigmoid: rounded (seed 0) got 1.0 of 2",
        "sigmoid: not_wrong (sigmoid-nothing) got 2.0 of 2",
        "sigmoid: twin (sigmoid-twin) is named sigmoid-sign",
        "binary_proba: `return 0` got 2.0 of 2",
        "sigmoid: the release holds its solution",
        "softmax: the release holds a hidden input",
        "q_binary_function: the release holds its key",
    ):
        assert finding in said
