"""mlgrader's own files, and the course that comes with them."""

from pathlib import Path

from mlgrader.course.files import LITTER, files_in

PACKAGE = Path(__file__).resolve().parents[1]


def package_files() -> dict[str, Path]:
    """Return mlgrader's own files, without the bundled course."""
    return files_in(PACKAGE, [*LITTER, ".*", "bundled"], links=True)


def bundled_course() -> Path:
    """Return the bundled course's folder: inside an installed package, or the root of the checkout being run."""
    return PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
