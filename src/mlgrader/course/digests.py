"""Digests of what an assignment's results depend on."""

import sys
from pathlib import Path

from mlgrader.course.catalogue import catalogue_files
from mlgrader.course.files import digest, digest_files, files_in
from mlgrader.course.package import package_files
from mlgrader.course.source import Source

_SECTIONS_THAT_SCORE = ("ClearHiddenTests", "ClearMarkScheme", "ClearSolutions", "IgnorePattern")


def source_digest(source: Source) -> str:
    """Digest the files that the instructor writes: the source, the graders and their data."""
    folders = [source.folder, source.course.graders(source.id)]
    if source.has_graders:
        folders.append(source.course.root / "data")
    return "".join(digest_files(files_in(folder, ["__pycache__", ".*"], links=True)) for folder in folders)


def environment_digest(source: Source) -> str:
    """Digest all that an engine is made from: the files, the settings, mlgrader, Python and the installed packages."""
    course = source.course
    catalogues = catalogue_files(course, source.id, course.settings.language)
    return digest(
        [digest_files(files) for files in (package_files(), source.grader_files, source.data_files)],
        digest_files(course.autotest_templates),
        digest_files({path.name: path for path in catalogues}),
        source.notebooks,
        course.settings,
        [dict(course.config[section]) for section in _SECTIONS_THAT_SCORE],
        course.option("preprocessors", [], "GenerateAssignment"),
        source.seconds,
        source.students_own_files,
        sys.version,
        # The folders' names hold the packages' versions, and are far quicker to read than their metadata.
        sorted({path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")}),
    )
