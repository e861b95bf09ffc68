"""`mlgrader study`: copy the weeks into the learner's own folder, and open JupyterLab there."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from mlgrader.authoring.release import prepare, write_release
from mlgrader.course.files import files_in, scratch_folder, write_file
from mlgrader.course.notebook import Cell, Notebook, dump_notebook, read_notebook
from mlgrader.course.package import bundled_course
from mlgrader.course.settings import Course, Language
from mlgrader.errors import UserError
from mlgrader.language import _
from mlgrader.learner.folder import (
    course_around,
    in_language,
    is_nbgraders,
    language_of,
    read_record,
    study_folder_around,
    write_record,
)
from mlgrader.questions.assignment import Assignment
from mlgrader.sandbox.process import BEFORE_IMPORTS, path_with_this_python

DEFAULT_FOLDER = "my-work"


@dataclass(frozen=True)
class Study:
    course: Course
    folder: Path

    @classmethod
    def open(cls, folder: Path | None, course_folder: Path | None, language: Language | None) -> "Study":
        folder = (folder or study_folder_around(Path.cwd()) or Path(DEFAULT_FOLDER)).resolve()
        record = read_record(folder)
        course = Course.open(course_folder or course_around(folder if record else Path.cwd(), bundled_course()))
        if folder == course.root or is_nbgraders(course, folder):
            raise UserError(f"{folder} holds the course's own files. Name a folder for your work with --into DIR.")
        return cls(in_language(course, language or (record.language if record else None)), folder)

    def copy(self, weeks: list[str]) -> Iterator[tuple[Path, bool]]:
        """Copy the weeks, and yield each notebook and whether it is new. A file that is there is never written."""
        write_record(self.folder, self.course, bundled_course())
        for week in weeks:
            assignment = Assignment.open(self.course, week)
            notebooks = [f"{name}.ipynb" for name in assignment.notebooks]
            missing = [n for n in [*notebooks, *assignment.data_files] if not os.path.lexists(self.folder / week / n)]
            if missing:
                self._copy_week(assignment, missing)
            yield from ((self.folder / week / name, name in missing) for name in notebooks)

    def _copy_week(self, assignment: Assignment, names: list[str]) -> None:
        with scratch_folder() as scratch:
            files = _release(assignment, scratch)
            for name in (name for name in names if name in files):
                is_lesson = assignment.has_graders and name.endswith(".ipynb")
                content = _with_feedback_cell(files[name]) if is_lesson else files[name].read_bytes()
                write_file(self.folder / assignment.id / name, content)


def run_jupyterlab(folder: Path, notebook: Path | None, *, browser: bool) -> int:
    """Run JupyterLab until the learner ends it. Ctrl-C reaches JupyterLab, which asks before it stops."""
    command = [sys.executable, "-P", "-m", "jupyterlab", "--expose-app-in-browser", "--ServerApp.log_level=WARN"]
    command.append(f"--ServerApp.root_dir={folder}")
    if not browser:
        command.append("--no-browser")
    if notebook:
        command.append(f"--LabApp.default_url=/lab/tree/{quote(notebook.relative_to(folder).as_posix())}")
    # What `mlgrader` set for its own sake would keep plots out of the notebook, and a kernel to one core.
    environment = {name: value for name, value in os.environ.items() if name not in BEFORE_IMPORTS}
    environment["PATH"] = path_with_this_python()
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_signal: server.terminate())
        return server.wait()


def _release(assignment: Assignment, scratch: Path) -> dict[str, Path]:
    """Return the files of the course's release if it is built, and in the right language; else of one made aside."""
    course = assignment.course
    files = files_in(course.folder("release", assignment.id), course.ignored)
    notebooks = [files.get(f"{name}.ipynb") for name in assignment.notebooks]
    if all(path and language_of(read_notebook(path)) == course.settings.language for path in notebooks):
        return files
    write_release(assignment, prepare(assignment), scratch)
    return files_in(scratch)


def _with_feedback_cell(release: Path) -> bytes:
    """Add the feedback cell. Its words are comments: grading would take Markdown for a misplaced written answer."""
    notebook = read_notebook(release)
    lines = [
        "# " + _("Run this cell at any time for the full graders' feedback on this notebook."),
        "# " + _('Stuck on an exercise? Ask for its solution: feedback(solution="NAME")'),
        "from mlgrader.learner.notebook import feedback",
        "",
        "feedback()",
    ]
    cell = Cell("code", "\n".join(lines), "study-feedback")
    return dump_notebook(Notebook([*notebook.cells, cell], notebook.metadata))
