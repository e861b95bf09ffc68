"""File operations that a crash cannot leave half done."""

import hashlib
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

LITTER = ("__pycache__", ".ipynb_checkpoints", ".DS_Store", ".git")
_SCRATCH_PREFIX = "mlgrader-"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def files_in(folder: Path, ignore: Iterable[str] = (), *, links: bool = False) -> dict[str, Path]:
    """Find the regular files below a folder, by relative name. Follow `links` only in the instructor's own folders."""
    patterns = list(ignore)

    def wanted(names: list[str]) -> list[str]:
        return [name for name in names if not any(fnmatch(name, pattern) for pattern in patterns)]

    found = {}
    for parent, folders, names in os.walk(folder, followlinks=links):
        folders[:] = wanted(folders)
        for path in (Path(parent, name) for name in wanted(names)):
            if path.is_file() and (links or not path.is_symlink()):
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


def short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_files(files: Mapping[str, Path]) -> str:
    total = hashlib.sha256()
    for name, path in files.items():
        total.update(os.fsencode(name) + b"\0" + bytes.fromhex(digest_file(path)))
    return total.hexdigest()


def parents_of(name: str) -> set[str]:
    """Return the folders in a relative path: `a` and `a/b` for `a/b/c`."""
    return {parent.as_posix() for parent in PurePosixPath(name).parents[:-1]}


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def write_file(path: Path, content: bytes) -> None:
    """Write aside and rename, so that a reader finds the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.new")
    aside.write_bytes(content)
    aside.replace(path)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Give an empty folder that takes `folder`'s place if the block succeeds.

    On Linux's own file systems that is one step. Elsewhere, a crash between two renames leaves no folder at all.
    """
    new, old = (folder.with_name(f".{folder.name}.{suffix}") for suffix in ("new", "old"))
    remove_tree(new)
    remove_tree(old)
    new.mkdir(parents=True)
    try:
        yield new
        if not _swap(new, folder):
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
    finally:
        remove_tree(new)
        remove_tree(old)


def _swap(one: Path, other: Path) -> bool:
    """Exchange two folders in one step, and tell whether that could be done."""
    if sys.platform != "linux" or not other.exists():
        return False
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return bool(rename and rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) == 0)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    folder = new_scratch_folder(parent)
    try:
        yield folder
    finally:
        remove_tree(folder)


def new_scratch_folder(parent: Path | None = None) -> Path:
    """Make a temporary folder. The caller removes it."""
    return Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=parent)).resolve()


def is_scratch_folder(folder: Path) -> bool:
    is_named_so = re.fullmatch(rf"{_SCRATCH_PREFIX}\w{{8}}", folder.name)
    return bool(is_named_so) and folder.parent.samefile(tempfile.gettempdir())


def remove_tree(folder: Path) -> None:
    """Remove a folder if it is there, with the read-only files that nbgrader leaves."""
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        _force_remove(folder)


def _force_remove(folder: Path) -> None:
    """Lift each subfolder to the top before emptying it, so that no nesting is too deep."""
    waiting = [folder]
    lifted = 0
    while waiting:
        current = waiting.pop()
        for entry in list(current.iterdir()):
            if not entry.is_symlink():
                entry.chmod(stat.S_IRWXU)
            if entry.is_dir() and not entry.is_symlink():
                lifted += 1
                waiting.append(entry.rename(folder / f".{os.getpid()}-{id(waiting)}-{lifted}"))
            else:
                entry.unlink()
        if current != folder:
            current.rmdir()
    folder.rmdir()
