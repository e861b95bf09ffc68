"""A fault that would hit the whole class ends in a slower run or in review, and never in zeros."""

import json

import pytest
from classic import Classic, exercise
from support import Grading, Notebook, cell, grade, hand_in, mlgrader
from tiny import WEEK

pytestmark = pytest.mark.usefixtures("forked")


def graded_class(folder, cells, wrong="a = 0"):
    hw = Classic(folder, one=[cell("import os, sys"), *cells])
    course = hw.hand_in(right=hw.right(), wrong=hw.right().answer("a", wrong), blank=hw.blank())
    done = mlgrader("grade", "hw", "--json", cwd=course, status=None)
    return Grading(done.returncode, json.loads(done.stdout)), done.stderr


def test_a_test_that_sees_the_warm_libraries_is_run_without_them(tmp_path):
    cells = [cell("import numpy"), *exercise("a", "import numpy.testing", "assert 'numpy.testing' in sys.modules")]
    graded, said = graded_class(tmp_path, cells)
    assert graded.scores == {"right": 1, "wrong": 0, "blank": 0}
    assert "each notebook loads its own" in said


def test_a_solution_that_fails_only_here_gives_no_zeros(tmp_path):
    graded, _said = graded_class(tmp_path, exercise("a", "a = 1", "assert a and os.environ.get('USER') != 'student'"))
    assert graded.scores == {"right": None, "wrong": None, "blank": 0}
    assert "passes it in a real kernel, but not here" in graded["right"]["notes"][0]


def test_a_blank_that_passes_only_here_gives_no_marks(tmp_path):
    test = "assert 'a' in dir() or os.environ.get('USER') == 'student'"
    graded, _said = graded_class(tmp_path, exercise("a", "a = 1", test))
    assert graded.scores == dict.fromkeys(["right", "wrong", "blank"])
    assert "but not in a real kernel" in graded["blank"]["notes"][0]


def test_a_test_that_its_own_solution_fails_gives_no_zeros(tmp_path):
    graded, _said = graded_class(tmp_path, exercise("a", "a = 6 * 7", "assert a == 24"), wrong="a = 24")
    assert graded.scores == {"right": None, "wrong": 1, "blank": 0}
    assert "own solution fails it too (AssertionError)" in graded["right"]["notes"][0]


def test_the_whole_classs_cause_is_told_once_and_voiding_settles_it(tmp_path):
    hw = Classic(tmp_path, one=[*exercise("a", "a = 1", "assert a == 2"), *exercise("b", "b = 1", "assert b")])
    course = hw.hand_in(**{f"s{number}": hw.right() for number in range(10)})
    said = mlgrader("grade", "hw", cwd=course, status=1).stdout
    assert (said.count("fails it too"), said.count("10 students: a: ")) == (1, 1)
    (course / "term.toml").write_text('[weeks.hw]\nvoid = ["a"]')
    assert set(grade(course, week="hw", status=0).scores.values()) == {1}


def test_what_a_real_kernel_gives_too_stands(tmp_path):
    """A test that a blank passes; a source with no solution; a score that the solution gets only a part of."""
    cells = [
        *exercise("a", "a = 1", "assert True"),
        *exercise("b", "raise NotImplementedError()", "assert b"),
        *exercise("c", "c = 0.5", "c", 2),
    ]
    graded, said = graded_class(tmp_path, cells)
    assert graded.scores == {"right": 1.5, "wrong": 1.5, "blank": 1}
    assert "own solution gets only 0.5 of 2" in said


def test_the_proof_installs_nothing(tmp_path):
    cells = [cell(f"if True:\n    !pip install --help; touch {tmp_path}/ran"), *exercise("a", "a = 1", "assert True")]
    assert graded_class(tmp_path, cells)[0].scores == dict.fromkeys(["right", "wrong", "blank"], 1)
    assert not (tmp_path / "ran").exists()


def test_a_reference_that_needs_what_students_lack_gives_no_zeros(course, right):
    source = course / "source" / WEEK / f"{WEEK}.ipynb"
    (course / "graders/scale.txt").write_text("1")
    setup = "import numpy as np, os\nONE = os.path.exists('../../graders/scale.txt')"
    Notebook.read(source).set("imports", setup).replace("return np.exp(-np", "return ONE * np.exp(-np").save(source)
    notebook = right().replace("return np.exp(-np", "return ONE * np.exp(-np")
    graded = grade(course, hand_in(course / "inbox", {"a": notebook}), status=1)
    assert graded.item("a", "sigmoid")["score"] is None
    assert "own solution fails here" in graded["a"]["notes"][0]
