"""mlgrader's own files, and the course that comes with them."""

from pathlib import Path

from mlgrader.course.files import LITTER, files_in

PACKAGE = Path(__file__).resolve().parents[1]


def package_files() -> dict[str, Path]:
    """All but the bundled course."""
    return files_in(PACKAGE, [*LITTER, ".*", "bundled"], links=True)


def bundled_course() -> Path:
    """Inside an installed package, or the root of the checkout that the package is run from."""
    return PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
