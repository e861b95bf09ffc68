"""The students' folders in `submitted/`: noticing what others did there, and putting what counts there."""

import contextlib
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

from mlgrader.course.files import digest_file, parents_of, short_hash, write_file
from mlgrader.course.notebook import MAX_BYTES, dump_notebook
from mlgrader.course.settings import Course
from mlgrader.course.state import write_state
from mlgrader.intake.choice import Choice
from mlgrader.intake.history import Entry, FileStore, Folder, Ledger, ledger_file
from mlgrader.intake.lms import SECRET_FILE
from mlgrader.intake.scripts import parse_export
from mlgrader.intake.times import TIMESTAMP_FILE
from mlgrader.intake.walking import Found, walk
from mlgrader.people.names import fold, safe_name, tidy


class SubmittedFolder:
    def __init__(self, course: Course, week: str, store: FileStore) -> None:
        self._course = course
        self._week = week
        self.path = cache(partial(course.folder, "submitted", week))
        self._store = store
        self.on_disk = course.students(week)
        self._spellings = {tidy(name): name for name in self.on_disk} | {name: name for name in self.on_disk}

    def spelt(self, student: str) -> str:
        """Return the name of a student's folder, which a Mac may have written in NFD."""
        return self._spellings.get(student, student)

    def is_link(self, name: str) -> bool:
        return is_link(self._course, self.path(name))

    def survey(self, name: str) -> list[Found]:
        return [] if self.is_link(name) else list(walk(self.path(name)))

    def plan(self, name: str, folder: Folder, choice: Choice) -> dict[str, Path]:
        """Note in `folder` what must change for it to hold the choice, and give the notebooks' paths."""
        wanted = _Names(name for name in folder.files if name not in folder.placed)
        notebooks = {}
        for stem, attempt in choice.notebooks.items():
            entry, content = attempt.entry, self._as_notebook(attempt.entry)
            notebooks[stem] = self._store.path(content)
            if self._lies_in(name, folder, entry):
                inside = (file for file, digest in folder.files.items() if digest == content)
                notebooks[stem] = next(filter(Path.is_file, map(self.path(name).joinpath, inside)), notebooks[stem])
            elif wanted.add(f"{stem}.ipynb", content):
                notebooks[stem] = self.path(name) / f"{stem}.ipynb"
                if content != entry.content:
                    wanted.add(f"{stem}.py", entry.content)
        if wanted.files:
            claim = choice.newest.entry.claim
            for file, text in (
                (TIMESTAMP_FILE, claim.stamp if choice.newest.time else ""),
                (SECRET_FILE, claim.secret),
            ):
                if text:
                    wanted.add(file, self._store.keep(text.encode()))
                elif file in folder.files and not wanted.files.items() <= folder.placed.items():
                    folder.pending[file] = None  # It belongs to the attempt that is being replaced.
        for file, entry in choice.helpers.items():
            if not self._lies_in(name, folder, entry) and self._store.path(entry.content).is_file():
                wanted.add("/".join(map(safe_name, file.split("/"))), entry.content)
        self.replace(folder, wanted.files)
        return notebooks

    def replace(self, folder: Folder, files: dict[str, str]) -> None:
        folder.pending |= dict.fromkeys(folder.placed.keys() - files.keys())
        folder.pending |= {file: content for file, content in files.items() if folder.placed.get(file) != content}
        folder.placed = files

    def commit(self, ledger: Ledger) -> None:
        """Make the planned changes. They are written down first, so that the next run can finish after a crash."""
        file = ledger_file(self._course, self._week)
        changing = {name: folder for name, folder in ledger.folders.items() if folder.pending or folder.is_new}
        if changing:
            write_state(file, ledger)
        for name, folder in changing.items():
            if not self.is_link(name):
                self._apply(self.path(name), folder)
            folder.pending, folder.is_new = {}, False
        for name, folder in list(ledger.folders.items()):
            if not folder.entries and not folder.by_hand:
                _remove_empty([self.path(name), self.path(name).parent])
                del ledger.folders[name]
        write_state(file, ledger)

    def _apply(self, here: Path, folder: Folder) -> None:
        here.mkdir(parents=True, exist_ok=True)
        for file, content in sorted(folder.pending.items(), key=lambda change: change[1] is not None):
            path = here / file
            if path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_BYTES:
                self._store.keep(path.read_bytes())
            if content:
                write_file(path, self._store.read(content))
                folder.files[file] = content
            elif not path.is_dir():
                path.unlink(missing_ok=True)
                folder.files.pop(file, None)
                _remove_empty(here / parent for parent in Path(file).parents[:-1])

    def _as_notebook(self, entry: Entry) -> str:
        if entry.reading.is_python:
            return self._store.keep(dump_notebook(parse_export(self._store.read(entry.content))))
        return entry.content

    def _lies_in(self, name: str, folder: Folder, entry: Entry) -> bool:
        """Whether somebody put this file into this folder, and it is still there, perhaps inside a zip."""
        if entry.claim.by != "submitted" or entry.claim.name != tidy(name) or entry.runs != [folder.by_hand]:
            return False
        own = {file: content for file, content in folder.files.items() if file not in folder.placed}
        return entry.content in own.values() or any(f"/{file}/" in entry.file for file in own)


class _Names:
    """Files that can stand in one folder on any system: none twice, and none where another needs a folder."""

    def __init__(self, present: Iterable[str]) -> None:
        self.files: dict[str, str] = {}
        self._added: set[str] = set()
        self._leaves = set(map(fold, present))
        self._folders = {parent for leaf in self._leaves for parent in parents_of(leaf)}

    def add(self, file: str, content: str) -> bool:
        key = fold(file)
        if key in self._added or key in self._folders or parents_of(key) & self._leaves:
            return False
        self.files[file] = content
        self._added.add(key)
        self._leaves.add(key)
        self._folders |= parents_of(key)
        return True


def is_link(course: Course, folder: Path) -> bool:
    """Whether a student's folder in `submitted/` is reached through a link, and so must not be read."""
    return folder.is_symlink() or (folder.parent.is_symlink() and folder.parent != course.folder("submitted", "."))


def contents(files: Iterable[Found]) -> dict[str, str]:
    """Return each file's SHA-256, by name."""
    digests = {}
    for file in files:
        if file.path:
            digests["/".join(file.parts)] = digest_file(file.path)
        elif file.refusal:
            digests["/".join(file.parts)] = short_hash(file.refusal)
    return digests


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
