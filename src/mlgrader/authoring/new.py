"""`mlgrader new`: a small working assignment to start from."""

import re
from pathlib import Path, PureWindowsPath

from mlgrader.course.files import write_file
from mlgrader.course.notebook import Notebook, dump_notebook, read_notebook
from mlgrader.course.settings import CONFIG_FILE, Course
from mlgrader.errors import UserError

_STARTER = Path(__file__).with_name("starter")
HOOK = "from mlgrader.nbgrader_setup import use_mlgrader\nuse_mlgrader(c)\n"


def start_assignment(course: Course, name: str) -> list[Path]:
    """Write a starter assignment, and return its files. A bare folder's first one brings a configuration too."""
    _require_free(course, name)
    begin, end = course.solution_markers
    starter = read_notebook(_STARTER / "notebook.ipynb")
    words = {"TITLE": name, "BEGIN SOLUTION": begin, "END SOLUTION": end}
    cells = [
        cell.with_source(re.sub("|".join(words), lambda match: words[match[0]], cell.source)) for cell in starter.cells
    ]
    files = {course.folder("source", name) / f"{name}.ipynb": dump_notebook(Notebook(cells, starter.metadata))}
    files |= {course.graders(name) / path.stem: path.read_bytes() for path in sorted(_STARTER.glob("*.py.txt"))}
    if not course.assignments() and not (course.opened_at / CONFIG_FILE).exists():
        files[course.opened_at / CONFIG_FILE] = f"c = get_config()\n\n{HOOK}".encode()
    for path, content in files.items():
        write_file(path, content)
    return list(files)


def uses_mlgrader(course: Course) -> bool:
    """Whether nbgrader's own commands can build and grade an assignment with graders."""
    return "mlgrader" in str(course.option("exporter_class", None, "Autograde"))


def _require_free(course: Course, name: str) -> None:
    if not re.fullmatch(r"[^\W_][\w-]{0,79}", name) or PureWindowsPath(name).is_reserved():
        raise UserError(
            f"'{name}' cannot be an assignment's name. Use up to 80 letters, digits, - and _, such as week8-sorting."
        )
    for other in course.assignments():
        if other.casefold() == name.casefold():
            raise UserError(f"The course already has the assignment {other}. Choose another name.")
        if other.startswith(f"{name}-"):
            raise UserError(f"'{name}' already stands for {other} in commands. Choose a longer name: {name}-TOPIC.")
    for folder in (course.folder("source", name), course.graders(name)):
        if folder.exists() and any(folder.iterdir()):
            raise UserError(f"{folder} already holds files. Choose another name, or move them away.")
