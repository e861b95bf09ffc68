"""`mlgrader init --github`: the files with which GitHub Actions grades a group's pull requests."""

import sys
from importlib.resources import files

from mlgrader.course.catalogue import read_catalogue
from mlgrader.course.files import write_file
from mlgrader.course.settings import MEMBERS, Course
from mlgrader.integrations.archives import zip_bytes
from mlgrader.integrations.gradescope.autograder import engine_files, requirements
from mlgrader.language import _, speaking

WORKFLOW = ".github/workflows/homework.yml"


def add_workflow(course: Course) -> list[str]:
    """Write the workflow's files, and list them. They include mlgrader, so the runner needs no address or token.

    That copy is a zip, so that no `.gitignore` can drop a part of it. It is renewed each time;
    a workflow or a README that is there may have been edited, and stays.
    """
    workflow = (files(__package__) / "homework.yml").read_text(encoding="utf-8")
    with speaking(read_catalogue(course, "", course.settings.language)):
        readme = _(
            "Put your notebook into `members/<your name>/<week>/`, such as `members/me/week1/`, in a pull request."
        )
    editable = {WORKFLOW: workflow, f"{MEMBERS}/README.md": readme + "\n"}
    contents = {name: text.encode() for name, text in editable.items() if not (course.opened_at / name).exists()}
    contents[".github/mlgrader/engine.zip"] = zip_bytes(engine_files())
    contents[".github/mlgrader/requirements.txt"] = requirements(course)
    contents[".github/mlgrader/python-version"] = f"{sys.version_info.major}.{sys.version_info.minor}\n".encode()
    for name, content in contents.items():
        write_file(course.opened_at / name, content)
    return list(contents)
