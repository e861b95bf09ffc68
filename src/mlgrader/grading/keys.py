"""A digest of all that a result depends on. While it holds, the submission is not graded again."""

import contextlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from mlgrader.course.assignment import Assignment
from mlgrader.course.catalogue import catalogue_files
from mlgrader.course.files import LITTER, digest, digest_files, is_scratch_folder
from mlgrader.course.package import package_files
from mlgrader.gradebook.structure import registered
from mlgrader.grading.submission import own_files
from mlgrader.intake import Submission

_SECTIONS_THAT_SCORE = ("ClearHiddenTests", "ClearMarkScheme", "ClearSolutions", "IgnorePattern")


class Keys:
    def __init__(self, assignment: Assignment, submissions: Iterable[Submission], *, trust: bool) -> None:
        self._assignment = assignment
        course = assignment.course
        self._common = circumstances(assignment), [_outline(path, course.root) for path in course.readable], trust
        self._own = {
            each.person.id: (digest_files(each.notebooks), digest_files(own_files(assignment, each.folder)))
            for each in submissions
        }

    def current(self) -> dict[str, str]:
        """By student. They change when the gradebook's copy of the cells is brought up to date."""
        common = digest(self._common, registered(self._assignment.course, self._assignment.id))
        return {student: digest(common, own) for student, own in self._own.items()}


def circumstances(assignment: Assignment) -> str:
    """All that an engine is made from, but for the gradebook's copy of the cells."""
    course = assignment.course
    catalogues = catalogue_files(course, assignment.id, course.settings.language)
    return digest(
        [digest_files(files) for files in (package_files(), assignment.grader_files, assignment.data_files)],
        digest_files(course.autotest_templates),
        digest_files({path.name: path for path in catalogues}),
        assignment.notebooks,
        course.settings,
        [dict(course.config[section]) for section in _SECTIONS_THAT_SCORE],
        assignment.seconds,
        assignment.students_own_files,
        sys.version,
        sorted(_installed(sys.path)),
    )


def _outline(path: Path, course: Path) -> list[tuple[Path, int, int]]:
    """Shared data may be far too large to read in each run, so its sizes and times stand for it.

    A course or a scratch folder that lies inside it is closed to students, and changes with each run.
    """
    path = path.resolve()
    files = [path] if path.is_file() else []
    for parent, folders, names in os.walk(path):
        folder = Path(parent)
        if folder == course or folder.name in LITTER or is_scratch_folder(folder):
            folders.clear()
        else:
            links = [name for name in folders if (folder / name).is_symlink()]
            files += [folder / name for name in names + links if name not in LITTER]
    outline = []
    for file in sorted(files):
        with contextlib.suppress(FileNotFoundError):
            status = file.lstat()
            outline.append((file, status.st_size, status.st_mtime_ns))
    return outline


def _installed(folders: Iterable[str]) -> set[str]:
    """Every installed package with its version, from the folders' names, which is far quicker than their metadata."""
    return {path.name for folder in folders for path in Path(folder).glob("*.dist-info")}
