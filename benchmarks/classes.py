"""The courses and synthetic classes that are timed. No two students' answer cells hold the same text."""

import json
import random
import shutil
from itertools import islice
from pathlib import Path

import classic_courses
import nbformat
from measure import run
from nbclient import NotebookClient

from mlgrader.authoring.audit.synthetic import synthetic_class
from mlgrader.authoring.init import copy_course
from mlgrader.course.notebook import dump_notebook, read_notebook
from mlgrader.course.settings import Course
from mlgrader.questions.assignment import Assignment

_PLOT_HEAVY_COPIES = 8
_OWN_PLOTS = ("plt.hist([1, 2, 2, {}])", "plt.scatter(range(99), [{}] * 99)", "plt.imshow([[0, {}], [2, 3]])")


def unconfigure(course: Path):
    (course / "nbgrader_config.py").write_text("c = get_config()\n")


class Bench:
    """A built course, from which fresh copies with submissions are made."""

    def __init__(self, name: str, folder: Path, seed: int):
        self.name, self.folder, self.template = name, folder, folder / "template"
        self._seed = seed
        self.is_classic = name in classic_courses.EXERCISES
        if self.is_classic:
            self.week = name
            classic_courses.write_course(self.template, name)
            run(self.template, "nbgrader", "generate_assignment", name)
        else:
            self.week = copy_course(self.template, "en").find(name)
            run(self.template, "mlgrader", "build", self.week)
        self.solved = folder / "solved.ipynb"
        run(self.template, "mlgrader", "solutions", self.week, "-o", self.solved)
        self._outputs = [cell.get("outputs") for cell in NotebookClient(nbformat.read(self.solved, 4)).execute().cells]
        self._made = 0

    def course(self, size: int, *, start: int = 0, kind: str = "clean", stock: bool = False) -> Path:
        """`stock` takes our configuration away. `kind` is clean, messy, plot-heavy or looping."""
        self._made += 1
        course = shutil.copytree(self.template, self.folder / f"course-{self._made}")
        if stock:
            unconfigure(course)
        for student, notebook in islice(self._students(start + size), start, None):
            path = course / "submitted" / student / self.week / f"{self.week}.ipynb"
            path.parent.mkdir(parents=True)
            self._as_handed_in(notebook["cells"], student, kind)
            path.write_text(json.dumps(notebook, indent=1))
        return course

    def _students(self, size: int):
        release = self.template / "release" / self.week / f"{self.week}.ipynb"
        if self.is_classic:
            yield from classic_courses.synthetic_class(release, size, self._seed)
            return
        assignment = Assignment.open(Course.open(self.template), self.week)
        for student, notebook in islice(synthetic_class(assignment, read_notebook(release), 9999, self._seed), size):
            yield student, json.loads(dump_notebook(notebook))

    def _as_handed_in(self, cells: list, student: str, kind: str):
        """With the outputs of a real run saved in it."""
        for cell, saved in zip(cells, self._outputs, strict=True):
            if cell["cell_type"] == "code":
                cell["outputs"] = saved * (_PLOT_HEAVY_COPIES if kind == "plot-heavy" else 1)
                if cell["metadata"].get("nbgrader", {}).get("solution"):
                    cell["source"] = cell["source"].replace(":\n", f":\n    # Written by {student}.\n", 1)
        if kind == "looping" and int(student[-4:]) % 20 == 0:
            cells.append(_scratch("def sigmoid(z):\n    while True:\n        pass\n\n\nsigmoid(0)"))
        if kind == "plot-heavy":
            drawn = (plot.format(int(student[-4:])) for plot in _OWN_PLOTS)
            cells += [_scratch(f"import matplotlib.pyplot as plt\n{plot}\nplt.show()") for plot in drawn]
        if kind == "messy":
            _mess_up(cells, random.Random(f"{self._seed} {student}"))


def _mess_up(cells: list, rng: random.Random):
    """No metadata, copied and moved cells, and scratch cells that print, raise or are not Python."""
    for cell in cells:
        cell["metadata"] = {}
        del cell["id"]
    for _ in range(5):
        cells.insert(rng.randrange(len(cells)), dict(rng.choice(cells)))
        cells.insert(rng.randrange(len(cells)), cells.pop(rng.randrange(len(cells))))
        source = rng.choice(["print({})", "{} / 0", "x = ({}", "!pip install package{}", "undefined + {}"])
        cells.insert(rng.randrange(len(cells)), _scratch(source.format(rng.random())))


def _scratch(source: str) -> dict:
    return {"cell_type": "code", "metadata": {}, "outputs": [], "source": source}
