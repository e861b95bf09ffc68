"""What travels to a cluster's workers, by content: they share no file with the client."""

import importlib.metadata
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import structs
from traitlets.config.loader import Config

from mlgrader.course.catalogue import course_catalogues
from mlgrader.course.files import digest_files, write_file
from mlgrader.course.package import package_files
from mlgrader.course.settings import Course, Settings
from mlgrader.grading.submission import own_files
from mlgrader.intake import Person, Submission
from mlgrader.questions.assignment import Assignment

_INSTALLERS = {"pip", "setuptools", "uv", "wheel"}
_MAX_NAMED = 5


@dataclass(frozen=True)
class Environment:
    """The versions of Python, mlgrader and the packages on a machine, any of which can change a score."""

    python: str
    code: str
    packages: dict[str, str]

    @classmethod
    def here(cls) -> "Environment":
        labels = [each.metadata for each in importlib.metadata.distributions()]
        return cls(
            f"{sys.version_info.major}.{sys.version_info.minor}",
            digest_files(package_files()),
            {_plain(label["Name"]): label["Version"] for label in reversed(labels) if "Name" in label},
        )

    def differences(self, client: "Environment") -> list[str]:
        """List what differs from the client. A package that only one side has counts only if mlgrader needs it."""
        needed = {_plain(need) for need in importlib.metadata.requires("mlgrader") or [] if ";" not in need}
        compared = (client.packages.keys() & (self.packages.keys() | needed)) - _INSTALLERS
        versions = {"Python": (self.python, client.python)}
        versions |= {name: (self.packages.get(name, "missing"), client.packages[name]) for name in sorted(compared)}
        found = [] if self.code == client.code else ["its mlgrader code differs from the client's"]
        found += [f"its {name} is {own}, not {wanted}" for name, (own, wanted) in versions.items() if own != wanted]
        return [*found[:_MAX_NAMED], f"{len(found) - _MAX_NAMED} more differ"] if found[_MAX_NAMED:] else found


@dataclass(frozen=True)
class CoursePayload:
    """One assignment. Of the configuration, which may hold passwords, only what grading reads."""

    id: str
    files: dict[str, bytes]
    settings: Settings
    options: dict[str, dict[str, Any]]
    parts: dict[str, Any]
    """The assignment's parts as the client made them, since those depend on the rest of its configuration."""

    @classmethod
    def pack(cls, assignment: Assignment) -> "CoursePayload":
        course, week = assignment.course, assignment.id
        readable = tuple(str(path) for path in course.readable if path.exists())
        options: dict[str, dict[str, Any]] = {
            "CourseDirectory": {"ignore": course.ignored},
            "Autograde": {"exclude_overwriting": {week: assignment.students_own_files}},
            "Execute": {"timeout": assignment.seconds},
            "ClearSolutions": dict(course.config.ClearSolutions),
        }
        return cls(
            week,
            _read(_course_files(assignment)),
            structs.replace(course.settings, readable=readable),
            options,
            {part: getattr(assignment, part) for part in ("notebooks", "released", "templates", "questions")},
        )

    def unpack(self, folder: Path) -> Assignment:
        _write(self.files, folder)
        assignment = Assignment.open(Course(folder, Config(self.options), self.settings, folder), self.id)
        vars(assignment).update(self.parts)
        return assignment


@dataclass(frozen=True)
class WorkPayload:
    """One submission, without its student's id."""

    notebooks: dict[str, tuple[str, bytes]]
    """For each source notebook, the name and content of the file that was handed in."""
    files: dict[str, bytes]

    @classmethod
    def pack(cls, assignment: Assignment, submission: Submission) -> "WorkPayload":
        notebooks = {stem: (path.name, path.read_bytes()) for stem, path in submission.notebooks.items()}
        return cls(notebooks, _read(own_files(assignment, submission.folder)))

    def unpack(self, folder: Path) -> Submission:
        paths = {stem: folder / "notebooks" / stem / name for stem, (name, _content) in self.notebooks.items()}
        for stem, (_name, content) in self.notebooks.items():
            write_file(paths[stem], content)
        _write(self.files, folder / "files")
        return Submission(Person(""), folder / "files", paths)


def _course_files(assignment: Assignment) -> dict[str, Path]:
    """Return the assignment's files, by their places in a course with nbgrader's default layout."""
    course, week = assignment.course, assignment.id
    files = {f"source/{week}/{name}": path for name, path in assignment.data_files.items()}
    files |= {f"source/{week}/{path.name}": path for path in assignment.notebook_files}
    return files | assignment.grader_files | course_catalogues(course, week)


def _plain(requirement: str) -> str:
    """Return the name of a package, as PyPI compares it."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _read(files: Mapping[str, Path]) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in files.items()}


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
