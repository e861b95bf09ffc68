"""Prints the CPU seconds that a submission's own code takes in a warm process: `floor.py WEEK`, in a course.

For a classic assignment that is every cell, with plots drawn as mlgrader draws them.
With graders, it is the answers' definitions and the calls that the checks and examples make.
"""

import contextlib
import os
import pickle
import sys
import time
from pathlib import Path

from mlgrader.sandbox.process import BEFORE_IMPORTS

os.environ.update(BEFORE_IMPORTS)

from mlgrader.checks.subjects import example_arguments, quietly
from mlgrader.course.notebook import read_notebook
from mlgrader.course.program import extract
from mlgrader.course.settings import Course
from mlgrader.questions.assignment import Assignment

assignment = Assignment.open(Course.open(Path()), sys.argv[1])
(source,) = assignment.notebooks.values()
submitted = [read_notebook(path).cells for path in sorted(Path("submitted").rglob("*.ipynb"))[:12]]
calls = []
if graders := assignment.graders:
    programs = [[s.source for s in extract(cells, assignment.lesson).steps] for cells in submitted]
    for name, exercise in graders.exercises.items():
        calls += [(name, example_arguments(name, code)) for code in exercise.examples]
        for test in graders.suite.tests[exercise]:
            made = graders.suite.run(test, graders.reference, graders.reference, 0).calls
            calls += [(call.name, call.arguments) for call in made]
else:
    import matplotlib.pyplot as plt

    from mlgrader.sandbox.child.plots import png

    plt.show = lambda: (png(plt.gcf()), plt.close("all"))
    pairs = [zip(cells, source.cells, strict=True) for cells in submitted]
    programs = [[(ours if ours.is_test else own).source for own, ours in pair if own.kind == "code"] for pair in pairs]


def run(program):
    names = {}
    for code in program:
        with contextlib.suppress(Exception):
            exec(code, names)
    for name, arguments in calls:
        args, kwargs, probe = pickle.loads(arguments)
        with contextlib.suppress(Exception):
            probe(names[name], *args, **kwargs) if probe else names[name](*args, **kwargs)


with quietly():
    run(programs[0])
    began = time.process_time()
    for program in programs:
        run(program)
    seconds = time.process_time() - began
print(seconds / len(programs))
