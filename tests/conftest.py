import csv
import io
import shutil
import sys
from contextlib import closing

import pytest
import tiny
from browsing import launched_chromium
from filelock import FileLock
from kernels import Executed, execute, install_plain_python
from random_terms.commands import Commands
from support import ROOT, WEEKS, Notebook, forkers, mlgrader

sys.modules["rfc3987_syntax"] = None  # See quick_start/.


@pytest.fixture(scope="session")
def commands(tmp_path_factory):
    with closing(Commands(tmp_path_factory.mktemp("scratch"))) as commands:
        yield commands


@pytest.fixture
def forked(commands):
    """For tests that run many commands, and are not about how a command starts."""
    forkers.append(commands)
    yield
    forkers.clear()


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Gives a folder that is filled once for the whole run, whichever of its processes asks first."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if base.name.startswith("popen-") else base

    def make(name, fill):
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.done").exists():
                shutil.rmtree(base / name, ignore_errors=True)
                (base / name).mkdir()
                fill(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return make


@pytest.fixture(scope="session")
def built_tiny(shared):
    def fill(folder):
        tiny.write_course(folder / "course")
        mlgrader("build", cwd=folder / "course")
        for week in (tiny.WEEK, tiny.OTHER_WEEK):
            mlgrader("solutions", week, "-o", folder / f"{week}.ipynb", cwd=folder / "course")

    return shared("tiny", fill)


@pytest.fixture(scope="session")
def new_course(built_tiny, tmp_path_factory):
    """Makes a fresh, built copy of the tiny course."""
    return lambda: shutil.copytree(built_tiny / "course", tmp_path_factory.mktemp("tiny") / "course")


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def right(built_tiny):
    """Makes a notebook of the tiny course with every answer right."""
    return lambda week=tiny.WEEK: Notebook.read(built_tiny / f"{week}.ipynb")


@pytest.fixture(scope="session")
def blank(built_tiny):
    """Makes an untouched release notebook of the tiny course."""
    return lambda week=tiny.WEEK: Notebook.read(built_tiny / "course" / "release" / week / f"{week}.ipynb")


@pytest.fixture(scope="session")
def plain_python(shared):
    libraries = "--constraint", ROOT / "constraints.txt", "scikit-learn", "pandas"
    return shared("plain", lambda folder: install_plain_python(folder, *libraries)) / "bin/python"


@pytest.fixture(scope="session")
def solved(shared, plain_python):
    """Runs a bundled week's solved notebook in a real kernel."""

    def run(prefix):
        (week,) = [week for week in WEEKS if week.startswith(prefix)]

        def fill(folder):
            mlgrader("solutions", week, "-o", folder / "solved.ipynb", cwd=ROOT)
            execute(folder / "solved.ipynb", plain_python)

        return Executed(shared(f"solved-{week}", fill) / "solved.ipynb")

    return run


@pytest.fixture(scope="module")
def browser():
    with launched_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def exported():
    """Runs `export` to CSV, and gives the rows by their first cell, with what the command said."""

    def run(course, *arguments, status=0):
        done = mlgrader("export", *arguments, "-o", course / "out.csv", cwd=course, status=status)
        rows = csv.DictReader(io.StringIO((course / "out.csv").read_text(encoding="utf-8-sig"), newline=""))
        return {next(iter(row.values())): row for row in rows}, done.stdout

    return run
