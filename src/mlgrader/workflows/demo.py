"""`mlgrader demo`: a scratch course, and a synthetic class's week 1 in its inbox."""

import tempfile
from pathlib import Path

from mlgrader.audit.synthetic import synthetic_class
from mlgrader.build.inserts import Inserts
from mlgrader.build.release import build
from mlgrader.checks.graders import Graders
from mlgrader.course.assignment import Assignment
from mlgrader.course.files import write_file
from mlgrader.course.notebook import dump_notebook, read_notebook
from mlgrader.course.settings import Language
from mlgrader.workflows.init import copy_course

CLASS_SIZE = 12


def prepare_demo(language: Language) -> tuple[Assignment, Path]:
    course = copy_course(Path(tempfile.mkdtemp(prefix="mlgrader-demo-")), language)
    assignment = Assignment.open(course, "week1")
    graders = Graders(assignment)
    blank = read_notebook(build(assignment, Inserts.of(graders)) / f"{assignment.id}.ipynb")
    inbox = course.root / "inbox"
    for student, notebook in synthetic_class(graders, blank, CLASS_SIZE):
        write_file(inbox / student / f"{assignment.id}.ipynb", dump_notebook(notebook))
    return assignment, inbox
