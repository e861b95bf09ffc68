"""Random notebooks, graded by mlgrader and by a real kernel. MLGRADER_TEST_NOTEBOOKS says how many of each kind."""

import os
import random
import re

import habits
from classic import Classic, exercise
from kernels import UNDRAWN, execute
from support import cell, grade, hand_in

COUNT = int(os.environ.get("MLGRADER_TEST_NOTEBOOKS", "6"))
SEED = int(os.environ.get("MLGRADER_TEST_SEED", "0"))
SHIFTED = "np.exp(z - z.max(axis=1, keepdims=True))"
BODIES = {
    "sigmoid": ("np.exp(-np.logaddexp(0, -z))", "np.tanh(z)"),
    "softmax": (f"{SHIFTED} / {SHIFTED}.sum(axis=1, keepdims=True)", "z / 7"),
}
MORE_BODIES = {"relu": ("np.maximum(z, 0)", "np.abs(z) + 1"), "centred": ("z - z.mean()", "z + 1")}
QUIZ = "q_binary_function"


def assertion(name, body):
    values = "np.array([[-1.5, 0.25], [3.0, 1.0]])"
    return f"assert np.allclose({name}({values}), (lambda z: {body})({values}))"


def in_a_kernel(notebook, folder):
    """Return each labelled cell's outputs."""
    for number, each in enumerate(notebook.cells):
        each["id"] = f"cell-{number}"
    ran = execute(notebook.save(folder / "work.ipynb"), **UNDRAWN).notebook
    return {
        each["metadata"]["nbgrader"]["grade_id"]: each["outputs"]
        for each in ran.cells
        if each.get("outputs") is not None and "nbgrader" in each["metadata"]
    }


def passes(outputs):
    return all(output["output_type"] != "error" for output in outputs)


def compare(graded, drawn, truth):
    """No pass loses a mark without a review. Only a right answer gains on the kernel, and only by a repair."""
    faults, reviews = [], {}
    for student, answers in drawn.items():
        for name, (habit, is_right) in answers.items():
            item, passed = graded.item(student, name), truth[student][name]
            if item["score"] is None:
                reviews[student, name] = habit, is_right
            elif item["score"] != item["max_score"] * passed and not (
                item["score"] and is_right and habit in habits.REPAIRED
            ):
                faults.append((student, name, habit, is_right, passed, item["score"], item["message"]))
    print(f"{len(drawn)} notebooks, {sum(map(len, drawn.values()))} answers, in review: {reviews}")
    assert faults == []
    # A person must judge only a wrong answer that may depend on a guarded import.
    assert set(reviews.values()) <= {(habit, False) for habit in ("in-try", "globals", "exec")}


def test_a_classic_assignment(tmp_path):
    bodies = BODIES | MORE_BODIES
    cells = [cell("import numpy as np", grade_id="imports", locked=True)]
    for name, (right, _wrong) in bodies.items():
        cells += exercise(name, f"def {name}(z):\n    return {right}", assertion(name, right))
    hw = Classic(tmp_path / "course", one=cells)
    drawn, truth = {}, {}
    for student in (f"s{SEED + number}" for number in range(COUNT)):
        drawn[student] = habits.draw(random.Random(student), notebook := hw.right(), bodies)
        hw.hand_in(**{student: notebook})
        outputs = in_a_kernel(notebook, tmp_path / student)
        truth[student] = {name: passes(outputs[name]) for name in bodies}
    compare(grade(hw.folder, week="hw"), drawn, truth)


def test_an_assignment_with_graders(course, right, tmp_path):
    drawn, truth = {}, {}
    for student in (f"s{SEED + number}" for number in range(COUNT)):
        rng, notebook = random.Random(f"graders {student}"), right()
        way, letter = rng.choice(habits.QUIZ_WAYS), rng.choice("AB")
        drawn[student] = habits.draw(rng, notebook, BODIES) | {QUIZ: (way, letter == "B")}
        habits.write(notebook, QUIZ, way, LETTER=letter)
        hand_in(course / "inbox", {student: notebook})
        for name, (body, _wrong) in BODIES.items():
            notebook.set(name, f'check("{name}")\n{assertion(name, body)}')
            notebook.cells.append(cell(assertion(name, body), grade_id=f"{name}-at-the-end"))
        outputs = in_a_kernel(notebook, tmp_path / student)
        truth[student] = {name: passes(outputs[name]) or passes(outputs[f"{name}-at-the-end"]) for name in BODIES}
        truth[student][QUIZ] = re.search(r"read as (\w)", "".join("".join(o["text"]) for o in outputs[QUIZ]))[1] == "B"
    compare(grade(course, "inbox"), drawn, truth)
