"""Running the real commands, and making synthetic submissions."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
WEEKS = sorted(folder.name for folder in (ROOT / "source").iterdir())
QUICK_START = {"PYTHONPATH": str(ROOT / "tests" / "quick_start")}
forkers = []
"""While one is listed, `mlgrader` runs in a fork of a process that has imported it, which saves a second each time."""
every_week = pytest.mark.parametrize("week", WEEKS)


def release(course, week):
    return course / "release" / week / f"{week}.ipynb"


def system_program(name):
    """Python cannot install it, so a test that needs it is skipped where it is missing. In CI it never is."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def run(program, *arguments, cwd, env=None, timeout=600):
    """The environment is not activated: nothing of ours is on PATH."""
    environment = os.environ | {"PATH": os.defpath} | (env or {})
    environment.pop("PYTEST_CURRENT_TEST", None)  # With it, ipykernel gives its streams no descriptors.
    command = [str(BIN / program), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=timeout)


def mlgrader(*arguments, cwd, status=0, env=None, program="mlgrader"):
    """`status=None` accepts any exit status. No run may end in a traceback."""
    if forkers and not env and program == "mlgrader":
        forked = forkers[0].run(cwd, *map(str, arguments))
        done = subprocess.CompletedProcess(arguments, forked.status, forked.stdout, forked.stderr)
    else:
        done = run(program, *arguments, cwd=cwd, env=env)
    assert "Traceback" not in done.stderr, done.stderr
    assert status in (None, done.returncode), done.stdout[-3000:] + done.stderr
    return done


def nbgrader(*arguments, cwd, status=0):
    done = run("nbgrader", *arguments, cwd=cwd, env=QUICK_START | {"PATH": f"{BIN}{os.pathsep}{os.defpath}"})
    assert done.returncode == status, done.stderr
    return done


@dataclass
class Grading:
    status: int
    document: dict

    def __getitem__(self, student):
        return next(each for each in self.document["submissions"] if each["student"] == student)

    @property
    def scores(self):
        return {each["student"]: each["score"] for each in self.document["submissions"]}

    def item(self, student, name):
        return next(item for item in self[student]["items"] if item["id"] == name)


def grade(course, *arguments, week="week1", status=None, **options):
    done = mlgrader("grade", week, *arguments, "--json", cwd=course, status=status, **options)
    assert done.stdout, done.stderr
    return Grading(done.returncode, json.loads(done.stdout))


def configure(course, *lines):
    with (course / "nbgrader_config.py").open("a") as file:
        file.write("\n" + "\n".join(lines) + "\n")


def cell(source, kind="code", grade_id=None, **roles):
    made = {"cell_type": kind, "metadata": {}, "source": source}
    if kind == "code":
        made |= {"execution_count": None, "outputs": []}
    if grade_id:
        labels = {"grade": False, "locked": False, "solution": False, "task": False, "schema_version": 3}
        made["metadata"]["nbgrader"] = labels | {"grade_id": grade_id} | roles
    return made


class Notebook:
    """A notebook to edit as a student would. The methods return it, for chaining."""

    def __init__(self, document):
        self.document = document
        self.cells = document["cells"]
        for each in self.cells:
            each["source"] = "".join(each["source"])

    @classmethod
    def read(cls, path):
        return cls(json.loads(Path(path).read_text(encoding="utf-8")))

    @classmethod
    def of(cls, cells, language="python"):
        kernel = {"display_name": language, "language": language, "name": "python3"}
        cells = [each | {"id": f"c{number}"} for number, each in enumerate(cells)]
        return cls({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})

    def copy(self):
        return Notebook(json.loads(json.dumps(self.document)))

    def index(self, grade_id):
        return [each["metadata"].get("nbgrader", {}).get("grade_id") for each in self.cells].index(grade_id)

    def __getitem__(self, grade_id):
        return self.cells[self.index(grade_id)]

    def set(self, grade_id, source):
        self[grade_id]["source"] = source
        return self

    def answer(self, name, source):
        return self.set(f"{name}-answer", source)

    def replace(self, old, new):
        assert any(old in each["source"] for each in self.cells)
        for each in self.cells:
            each["source"] = each["source"].replace(old, new)
        return self

    def named(self, name):
        return self.replace('student_name = ""', f"student_name = {json.dumps(name, ensure_ascii=False)}")

    def add(self, source, before=None, kind="code"):
        self.cells.insert(self.index(before) if before else len(self.cells), cell(source, kind))
        return self

    def remove(self, grade_id):
        del self.cells[self.index(grade_id)]
        return self

    def stripped(self):
        for each in self.cells:
            each["metadata"] = {}
            each.pop("id", None)
        return self

    def dumps(self):
        return json.dumps(self.document, indent=1, ensure_ascii=False)

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.dumps(), encoding="utf-8")
        return path


def hand_in(folder, notebooks, name="work.ipynb"):
    """One folder for each student."""
    for student, notebook in notebooks.items():
        notebook.save(folder / student / name)
    return folder


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def words_of(path):
    """A page's text as it is read, on one line."""
    body = re.sub(
        r'<span class="spoken">.*?</span>', "", path.read_text("utf-8").partition("<body>")[2], flags=re.DOTALL
    )
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def feedback(course, student, week):
    """The words of a student's one feedback page."""
    (page,) = (course / "feedback" / student / week).glob("*.html")
    return words_of(page)
