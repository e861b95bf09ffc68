"""`mlgrader demo`: a scratch course, and a synthetic class's week 1 in its inbox."""

import tempfile
from pathlib import Path

from mlgrader.authoring.audit.synthetic import synthetic_class
from mlgrader.authoring.init import copy_course
from mlgrader.authoring.release import build, prepare
from mlgrader.course.files import write_file
from mlgrader.course.notebook import dump_notebook, read_notebook
from mlgrader.course.settings import Language
from mlgrader.questions.assignment import Assignment

CLASS_SIZE = 12


def prepare_demo(language: Language) -> tuple[Assignment, Path]:
    course = copy_course(Path(tempfile.mkdtemp(prefix="mlgrader-demo-")), language)
    assignment = Assignment.open(course, "week1")
    blank = read_notebook(build(assignment, prepare(assignment)) / f"{assignment.id}.ipynb")
    inbox = course.root / "inbox"
    for student, notebook in synthetic_class(assignment, blank, CLASS_SIZE):
        write_file(inbox / student / f"{assignment.id}.ipynb", dump_notebook(notebook))
    return assignment, inbox
