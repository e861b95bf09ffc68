"""A digest of all that a result depends on. While it holds, the submission is not graded again."""

import contextlib
import os
from pathlib import Path

from mlgrader.course.files import LITTER, digest, digest_files, is_scratch_folder
from mlgrader.course.source import Source
from mlgrader.grading.submission import own_files
from mlgrader.intake import Submission
from mlgrader.questions.assignment import Outline


class Keys:
    def __init__(self, source: Source, outline: Outline, *, trust: bool) -> None:
        self._source = source
        shared = [_listing(path, source.course.root) for path in source.course.readable]
        self._common = digest(outline.digest, shared, trust)

    def of(self, submission: Submission, notebooks: dict[str, str]) -> str:
        """Make the key of a submission whose `notebooks` have these digests."""
        return digest(self._common, notebooks, digest_files(own_files(self._source, submission.folder)))


def _listing(path: Path, course: Path) -> list[tuple[Path, int, int]]:
    """List shared data by sizes and times, since it may be far too large to read in each run.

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
    listing = []
    for file in sorted(files):
        with contextlib.suppress(FileNotFoundError):
            status = file.lstat()
            listing.append((file, status.st_size, status.st_mtime_ns))
    return listing
