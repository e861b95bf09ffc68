import shutil

import pytest
import tiny
from gradebooks import comment, mark
from support import Notebook, cell, configure, grade, hand_in


@pytest.fixture(scope="session")
def marked_template(shared, built_tiny, right):
    def fill(folder):
        course = shutil.copytree(built_tiny / "course", folder / "course")
        notebooks = {"ada": right(), "ben": right().answer("sigmoid", tiny.WRONG_SIGMOID)}
        grade(course, hand_in(folder / "inbox", notebooks), status=0)
        mark(course, "ada", "written_why", 1.5)
        comment(course, "ada", "written_why", "Say why, too.")
        mark(course, "ben", "written_why", 2)
        mark(course, "ben", "sigmoid", 2)

    return shared("marked", fill) / "course"


@pytest.fixture
def marked(marked_template, tmp_path):
    """The tiny course, marked in formgrader and not yet exported. Of 10, ada has 9.5, and ben has 10 on appeal."""
    return shutil.copytree(marked_template, tmp_path / "course")


@pytest.fixture
def pair(tmp_path):
    """A classic course whose assignment `hw` has the notebooks a and b, each with a test `check` worth 5 points."""

    def notebook(name, body="### BEGIN SOLUTION\n{name} = 1\n### END SOLUTION"):
        answer = cell(body.format(name=f"value_{name}"), grade_id=f"answer_{name}", solution=True)
        check = cell(f"assert value_{name} == 1", grade_id="check", grade=True, locked=True, points=5)
        return Notebook.of([cell(f"# The notebook that is called {name}", "markdown"), answer, check])

    course = tmp_path / "classic"
    for name in "ab":
        notebook(name).save(course / "source/hw" / f"{name}.ipynb")
    configure(course, "c = get_config()", "from mlgrader.nbgrader_setup import use_mlgrader", "use_mlgrader(c)")
    return course, notebook
