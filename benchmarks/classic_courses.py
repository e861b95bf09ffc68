"""Three classic nbgrader courses.

`light` has sigmoid, softmax, log loss, two small models and one plot. `heavy` adds a 300-epoch `partial_fit` curve and
four ensembles. `tiny` has two tests of next to no work, so that a very large class shows what the writer costs.
"""

import json
import random
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlgrader.authoring.new import HOOK

_SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

X, y = load_iris(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)"""

_PLOT = """\
z = np.linspace(-6, 6, 100)
plt.plot(z, sigmoid(z))
plt.title("The sigmoid")
plt.show()"""

# For each exercise: its signature, right bodies, a wrong body, a visible test and a hidden one.
_LIGHT = [
    (
        "sigmoid(z)",
        ["1 / (1 + np.exp(-z))", "0.5 + 0.5 * np.tanh(z / 2)"],
        "1 / (1 + np.exp(z))",
        "assert sigmoid(0) == 0.5",
        "assert np.allclose(sigmoid(np.array([-2.0, 3.0])), [0.11920292, 0.95257413])",
    ),
    (
        "softmax(z)",
        ["np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)", "np.exp(z - np.logaddexp.reduce(z, axis=1)[:, None])"],
        "np.exp(z) / np.exp(z).sum()",
        "assert np.allclose(softmax(np.zeros((1, 2))), 0.5)",
        "assert np.allclose(softmax(np.log([[1.0, 3.0], [1.0, 1.0]])), [[0.25, 0.75], [0.5, 0.5]])",
    ),
    (
        "log_loss(y, p)",
        ["-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))", "-np.log(np.where(y == 1, p, 1 - p)).mean()"],
        "-np.mean(y * np.log(p))",
        "assert np.isclose(log_loss(np.array([1]), np.array([0.5])), np.log(2))",
        "assert np.isclose(log_loss(np.array([1, 0]), np.array([0.9, 0.8])), 0.8573992)",
    ),
    (
        "fit_logistic(X, y)",
        ["LogisticRegression(max_iter=200).fit(X, y)", "LogisticRegression(C=0.5, max_iter=300).fit(X, y)"],
        "LogisticRegression(max_iter=200)",
        "model = fit_logistic(X_train, y_train)",
        "assert model.score(X_test, y_test) > 0.9",
    ),
    (
        "fit_tree(X, y)",
        ["DecisionTreeClassifier(max_depth=3).fit(X, y)", "DecisionTreeClassifier(random_state=0).fit(X, y)"],
        "DecisionTreeClassifier(max_depth=1).fit(X, y)",
        "tree = fit_tree(X_train, y_train)",
        "assert tree.score(X_test, y_test) > 0.9",
    ),
]
_CURVE = "[model.partial_fit(X_train, y_train, [0, 1, 2]).score(X_test, y_test) for _ in range({})]"
_ENSEMBLES = "[model(random_state=0).fit(X_train, y_train).score({}) for model in models]"
_HEAVY = [
    (
        "epoch_curve(model)",
        [_CURVE.format(300)],
        _CURVE.format(299),
        "from sklearn.linear_model import SGDClassifier\ncurve = epoch_curve(SGDClassifier(random_state=0))",
        "assert len(curve) == 300",
    ),
    (
        "compare(models)",
        [_ENSEMBLES.format("X_test, y_test")],
        _ENSEMBLES.format("X_train, y_train"),
        "from sklearn import ensemble\nnames = 'RandomForest', 'ExtraTrees', 'AdaBoost', 'GradientBoosting'\n"
        "scores = compare([getattr(ensemble, name + 'Classifier') for name in names])",
        "assert 0.8 < scores[0] < 1",
    ),
]
_TINY = [(f"add_{n}(x)", [f"x + {n}"], "x", f"assert add_{n}(0)", f"assert add_{n}(1) == {n + 1}") for n in (1, 2)]
EXERCISES = {"light": _LIGHT, "heavy": _LIGHT + _HEAVY, "tiny": _TINY}


def _labelled(source, grade_id, **roles):
    labels = {"grade": False, "locked": False, "solution": False, "task": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": labels | roles | {"grade_id": grade_id}})


def write_course(folder: Path, course: str):
    setup, ending = ("import math", "print('Done')") if course == "tiny" else (_SETUP, _PLOT)
    cells = [new_markdown_cell(f"# A {course} assignment"), _labelled(setup, "setup", locked=True)]
    for signature, right, _wrong, visible, hidden in EXERCISES[course]:
        name = signature.partition("(")[0]
        answer = f"def {signature}:\n    ### BEGIN SOLUTION\n    return {right[0]}\n    ### END SOLUTION"
        test = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells += [
            new_markdown_cell(f"Write `{signature}`."),
            _labelled(answer, name, solution=True),
            _labelled(test, f"test_{name}", grade=True, locked=True, points=2),
        ]
    cells.append(new_code_cell(ending))
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    (folder / "source" / course).mkdir(parents=True)
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "source" / course / f"{course}.ipynb")
    (folder / "nbgrader_config.py").write_text(f"c = get_config()\n{HOOK}")


def synthetic_class(release: Path, size: int, seed: int):
    """Each student's id and notebook. One answer in five is wrong."""
    rng, text = random.Random(seed), release.read_text()
    for number in range(1, size + 1):
        notebook = json.loads(text)
        answers = [cell for cell in notebook["cells"] if cell["metadata"].get("nbgrader", {}).get("solution")]
        for cell, (signature, right, wrong, *_tests) in zip(answers, EXERCISES[release.stem]):
            cell["source"] = f"def {signature}:\n    return {wrong if rng.random() < 0.2 else rng.choice(right)}"
        yield f"synthetic-{number:04}", notebook


def write_otter_tests(folder: Path, course: str):
    """The same tests for Otter, each as a function that runs in the student's namespace."""
    folder.mkdir(parents=True)
    for signature, _right, _wrong, visible, hidden in EXERCISES[course]:
        name, code = signature.partition("(")[0], f"{visible}\n{hidden}"
        lines = [
            "from otter.test_files import test_case",
            "OK_FORMAT = False",
            f"name = {name!r}",
            "@test_case(points=2)",
        ]
        (folder / f"{name}.py").write_text("\n".join([*lines, "def test(env):", f"    exec({code!r}, env)"]))
