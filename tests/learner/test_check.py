"""`mlgrader check`: the graders' feedback with no gradebook."""

import json
import shutil
import signal
import subprocess

import pytest
from support import BIN, Notebook, cell, grade, hand_in, mlgrader
from tiny import FULL_MARKS, UNSHIFTED_SOFTMAX, WEEK, WRONG_SIGMOID

pytestmark = pytest.mark.usefixtures("forked")


@pytest.fixture
def unbuilt(course):
    """As a fresh clone or an installed package has it."""
    (course / "gradebook.db").unlink()
    shutil.rmtree(course / "release")
    return course


def as_colab_saves(notebook):
    """Format 4.0, with ids in the cells' metadata, Colab's own keys, and the form lines as it spells them."""
    notebook = notebook.copy().replace('  #@param ["?", "A", "B", "C"]', ' # @param ["?","A","B","C"]')
    for number, each in enumerate(notebook.cells):
        each.pop("id", None)
        each["metadata"]["id"] = f"xQ{number:02}_w7y2BQa"
        each["source"] = each["source"].replace("#@title", "# @title").splitlines(keepends=True)
        if each["cell_type"] == "code":
            each["metadata"] |= {"colab": {"base_uri": "https://localhost:8080/"}, "outputId": f"0a{number}"}
    notebook.document["nbformat_minor"] = 0
    notebook.document["metadata"] = {
        "colab": {"provenance": []},
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
    }
    return notebook


def test_check_agrees_with_grade_also_as_colab_saves_it(course, right):
    work = right().answer("softmax", UNSHIFTED_SOFTMAX).replace('function = "B"', 'function = "C"')
    notebooks = {"plain": work, "colab": as_colab_saves(work), "bare": as_colab_saves(work.copy().stripped())}
    graded = grade(course, hand_in(course / "inbox", notebooks), status=0)
    assert graded.scores == dict.fromkeys(notebooks, FULL_MARKS - 3)
    assert graded["colab"]["items"] == graded["bare"]["items"] == graded["plain"]["items"]
    assert "You chose C" in graded.item("colab", "q_binary_function")["message"]

    gradebook = (course / "gradebook.db").read_bytes()
    (handed_in,) = (course / "submitted" / "colab" / WEEK).glob("*.ipynb")
    document = json.loads(mlgrader("check", handed_in, "--json", cwd=course).stdout)
    (checked,) = document["submissions"]
    assert (document["assignment"], checked["score"], checked["notes"]) == (WEEK, FULL_MARKS - 3, [])
    keys = ("id", "score", "max_score", "verdict", "mistake", "message")
    assert [[i[key] for key in keys] for i in checked["items"]] == [
        [i[key] for key in keys] for i in graded["plain"]["items"]
    ]
    assert not any(item["solution"] for item in checked["items"]), "a wrong quiz keeps its key for a second try"
    assert not list((course / "submitted").rglob("*.html"))
    assert (course / "gradebook.db").read_bytes() == gradebook


def test_with_no_sandbox_it_explains_and_shows_what_is_asked_for(unbuilt, blank, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys, psutil\ndel os.fork\nsys.modules['resource'] = sys.modules['fcntl'] = None\n"
    )
    work = blank().answer("sigmoid", WRONG_SIGMOID).answer("binary_proba", "def binary_proba(*a):\n    '\x1b[2J'.x")
    work.save(tmp_path / "내 숙제 (1).ipynb")
    asked = "--solution", "softmax", "--solution", "q_binary_function", "--solution", "written_why"
    said = mlgrader(
        "check", "내 숙제 (1).ipynb", *asked, "--course", unbuilt, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)}
    ).stdout
    page = (tmp_path / "내 숙제 (1).feedback.html").read_text(encoding="utf-8")
    assert "✗ sigmoid  0 / 2  sigmoid-sign" in said
    assert "Required: 0 of 8 points" in said
    assert "powers = np.exp(z - z.max(axis=1, keepdims=True))" in said
    assert "\x1b" not in said
    for text in said, page:
        assert "The curve falls." in text
        assert "B is right" in text
        assert "C is wrong" in text
        assert "powers" in text
        assert "It leaves the range from zero to one." in text
        assert "logaddexp" not in text
    assert not (unbuilt / "gradebook.db").exists()


def test_watch_checks_each_save_and_outlives_a_broken_one(unbuilt, right):
    path = right().answer("softmax", UNSHIFTED_SOFTMAX).save(unbuilt / "mine.ipynb")
    command = [BIN / "mlgrader", "check", path, "--watch", "--json"]
    with subprocess.Popen(command, cwd=unbuilt, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watch:

        def checked():
            return json.loads(watch.stdout.readline())["submissions"][0]

        try:
            assert checked()["score"] == FULL_MARKS - 2
            path.write_text('{"cells": [')
            assert "cut short" in watch.stdout.readline()
            right().answer("softmax", "import no_such_package\ndef softmax(z):\n    no_such_package.f()").save(path)
            assert checked()["status"] == "review"
            right().save(unbuilt / "aside.ipynb").replace(path)
            assert checked()["score"] == FULL_MARKS
            watch.send_signal(signal.SIGINT)
            assert (watch.stdout.read(), watch.wait()) == ("", 0)
        finally:
            watch.kill()


def test_a_classic_assignment_runs_its_hidden_tests(unbuilt):
    hidden = "assert double(2) == 4\n### BEGIN HIDDEN TESTS\nassert double(5) == 10\n### END HIDDEN TESTS"
    answer = cell("def double(x):\n    return 2 * x", grade_id="double", solution=True)
    source = Notebook.of([answer, cell(hidden, grade_id="test", grade=True, locked=True, points=1)])
    source.save(unbuilt / "source/classic/classic.ipynb")
    source.set("double", "def double(x):\n    return x * x").set("test", "assert double(2) == 4")
    said = mlgrader("check", source.save(unbuilt / "mine.ipynb"), cwd=unbuilt).stdout
    assert "✗ test  0 / 1" in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.ipynb"], "absent.ipynb cannot be read"),
        (["other.ipynb"], "does not look like a notebook of the course"),
        (["mine.ipynb", "-o", "mine.ipynb"], "ends in .html"),
        (
            ["mine.ipynb", "--solution", "sofmax"],
            "It has: sigmoid, binary_proba, softmax, q_binary_function, written_why.",
        ),
    ],
)
def test_what_cannot_be_checked_is_named(course, right, arguments, cause):
    right().save(course / "mine.ipynb")
    Notebook.of([cell("print('hello')")]).save(course / "other.ipynb")
    assert cause in mlgrader("check", *arguments, cwd=course, status=2).stderr
