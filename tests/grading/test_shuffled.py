"""Whatever becomes of a classic notebook's cells, its score stays."""

import random

import pytest
from support import Notebook, cell, grade, hand_in

pytestmark = pytest.mark.usefixtures("forked")

NAMES = ("double", "triple", "square", "negate")
RIGHT = ("2 * x", "3 * x", "x * x", "-x")
SCRATCH = ("print({})", "{} / 0", "x = ({}", "!pip install package{}", "undefined + {}")


def notebook(bodies, *, is_source=False):
    cells = [cell("import math", grade_id="setup", locked=True)]
    for name, body, right in zip(NAMES, bodies, RIGHT):
        lines = ["### BEGIN SOLUTION", f"return {body}", "### END SOLUTION"] if is_source else [f"return {body}"]
        test = f"assert math.isclose({name}(5), {right.replace('x', '5')})"
        cells += [
            cell(f"Write `{name}`.", "markdown"),
            cell("\n    ".join([f"def {name}(x):", *lines]), grade_id=name, solution=True),
            cell(test, grade_id=f"test_{name}", grade=True, locked=True, points=1),
        ]
    return Notebook.of(cells)


def shuffled(work, rng):
    cells = (work.stripped() if rng.random() < 0.7 else work).cells
    for _ in range(rng.randrange(1, 7)):
        cells.insert(rng.randrange(len(cells)), dict(rng.choice(cells)))
        cells.insert(rng.randrange(len(cells)), cells.pop(rng.randrange(len(cells))))
        cells.insert(rng.randrange(len(cells)), cell(rng.choice(SCRATCH).format(rng.random())))
    return work


def test_copied_moved_and_broken_cells_change_no_score(tmp_path):
    notebook(RIGHT, is_source=True).save(tmp_path / "source/hw/one.ipynb")
    rng = random.Random(0)
    answers = {f"s{number}": [body if rng.random() < 0.8 else "x" for body in RIGHT] for number in range(200)}
    inbox = hand_in(tmp_path / "inbox", {name: shuffled(notebook(bodies), rng) for name, bodies in answers.items()})
    expected = {name: len(RIGHT) - bodies.count("x") for name, bodies in answers.items()}
    assert grade(tmp_path, inbox, week="hw", status=0).scores == expected


def test_a_variable_that_strayed_among_other_answers_goes_to_review(tmp_path):
    def with_total(answer):
        work = notebook(RIGHT, is_source="SOLUTION" in answer)
        work.cells[1:1] = [
            cell(answer, grade_id="total", solution=True) | {"id": "total"},
            cell("assert total == 7", grade_id="test_total", grade=True, locked=True, points=1) | {"id": "test_total"},
        ]
        return work

    with_total("### BEGIN SOLUTION\ntotal = 7\n### END SOLUTION").save(tmp_path / "source/hw/one.ipynb")
    students = {
        "strayed": with_total("").add("total = 7", before="square"),
        "skipped": with_total("").set("square", "total = 25\ndef square(x):\n    return total"),
        "tried-too-soon": with_total("").add("total.bit_length()").add("total = 7"),
    }
    graded = grade(tmp_path, hand_in(tmp_path / "inbox", students), week="hw", status=1)
    assert graded.scores == {"strayed": None, "skipped": 4, "tried-too-soon": 5}
    assert "unclear which `total`" in graded["strayed"]["notes"][0]


def test_an_answer_built_over_several_cells_is_taken_whole(tmp_path):
    def with_words(answer):
        test = cell("assert words == ['a', 'b']", grade_id="test_words", grade=True, locked=True, points=1)
        return Notebook.of([cell(answer, grade_id="words", solution=True), test])

    with_words("### BEGIN SOLUTION\nwords = ['a', 'b']\n### END SOLUTION").save(tmp_path / "source/hw/one.ipynb")
    students = {
        "in-steps": with_words("").add("words = list('cba')").add("words.sort()").add("words = words[:2]"),
        "second-try": with_words("").add("words = 'ba'\nwords.reverse()").add("words = list('ba')\nwords.sort()"),
    }
    graded = grade(tmp_path, hand_in(tmp_path / "inbox", students), week="hw", status=0)
    assert graded.scores == dict.fromkeys(students, 1)


def test_the_marker_sees_the_right_one_of_two_unlabelled_cells(tmp_path):
    def with_answers(total, shown):
        cells = [
            cell(total, grade_id="total", solution=True),
            cell(shown, grade_id="shown", solution=True, grade=True, points=2),
            cell("assert total == 7", grade_id="test_total", grade=True, locked=True, points=1),
        ]
        return Notebook.of(notebook(RIGHT, is_source="SOLUTION" in total).cells + cells)

    solutions = (f"### BEGIN SOLUTION\n{code}\n### END SOLUTION" for code in ("total = 7", "print(total)"))
    with_answers(*solutions).save(tmp_path / "source/hw/one.ipynb")
    students = {
        "misspelt": with_answers("totl = 7", "print('seven')"),
        "moved": with_answers("", "print('seven')").remove("total").add("1 + 1", "test_total").add("total = 7"),
    }
    grade(tmp_path, hand_in(tmp_path / "inbox", {name: nb.stripped() for name, nb in students.items()}), week="hw")
    for name in students:
        assert Notebook.read(tmp_path / "autograded" / name / "hw/one.ipynb")["shown"]["source"] == "print('seven')"
