"""Where files come from: the paths that a person gives, and `submitted/` itself."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from mlgrader.course.settings import CONFIG_FILE, Course
from mlgrader.errors import UserError
from mlgrader.intake.arrivals import Arrival, Reader
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import Entry, Folder, Ledger
from mlgrader.intake.layout import COURSE_FOLDERS, Layout
from mlgrader.intake.lms import Claim
from mlgrader.intake.names import disk_name, suffix
from mlgrader.intake.outcome import Problem
from mlgrader.intake.reading import Kind, Reading
from mlgrader.intake.submitted import SubmittedFolder, contents
from mlgrader.intake.walking import Found, Parts, single, walk
from mlgrader.people.directory import Directory
from mlgrader.people.names import tidy

LOOKED_FOR = (
    "Looked for notebooks under any name and their .py exports, in folders and zips at any depth, "
    "and in Canvas, Moodle and Blackboard downloads."
)
_EMPTY = f"It holds no submission. {LOOKED_FOR}"


@dataclass
class Sources:
    course: Course
    handouts: Handouts
    directory: Directory
    reader: Reader
    ignored: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def in_paths(self, paths: Sequence[Path], tables: Sequence[Path]) -> list[Entry]:
        """Read the files at the paths, but for the `tables`. Loose files of one folder are read together."""
        entries: list[Entry] = []
        loose: dict[Path, list[Found]] = defaultdict(list)
        outside = [path for path in dict.fromkeys(paths) if not path.resolve().is_relative_to(self._submitted)]
        skipped = {self._submitted, *(table.resolve() for table in tables)}
        for path in outside:
            try:
                if path.is_dir():
                    files = list(walk(path, lambda inner: _is_no_work(inner, skipped)))
                    entries += self._in_folder(path, files, path)
                elif suffix(path.name) == ".zip" and not self._layout(path).upload(disk_name(path.name)):
                    entries += self._in_zip(path)
                elif path.resolve() not in skipped:
                    loose[path.parent].append(single(path, (disk_name(path.name),)))
            except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
                raise UserError(f"{_label(path)} cannot be read: {error.strerror}.") from error
        for folder, files in loose.items():
            entries += self._in_folder(folder, files, None)
        if len(outside) == len(set(paths)) and not any(
            each.reading.is_attempt or each.claim.is_lms for each in entries
        ):
            seen = [f"{each.file} {each.reading.cause}" for each in entries] + self.ignored
            seen = [str(each) for each in self.problems if each.reason != _EMPTY] + seen
            found = f" Found only: {'; '.join(seen[:5])}{'; ...' if seen[5:] else ''}" if seen else ""
            places = ", ".join(map(_label, paths))
            raise UserError(f"No submission of {self.handouts.week} is in {places}. {LOOKED_FOR}{found}")
        return entries

    def in_submitted(self, submitted: SubmittedFolder, ledger: Ledger) -> None:
        """Record what others have put into, changed in or taken out of `submitted/` since the last run."""
        entries: list[Entry] = []
        for name in ledger.folders.keys() - set(submitted.on_disk):
            _withdraw(ledger, ledger.folders.pop(name))
        for name in submitted.on_disk:
            files = submitted.survey(name)
            now, folder = contents(files), ledger.folders.get(name)
            if folder and now == folder.files:
                continue
            layout = self._layout(submitted.path(name), relative=True)
            arrivals = self._read(files, layout)
            if not folder or _has_other_notebooks(folder, now, arrivals, ledger):
                folder = ledger.folders.setdefault(name, Folder())
                if not any(arrival.reading.is_attempt for arrival in arrivals):
                    _withdraw(ledger, folder)
                folder.placed, folder.by_hand = {}, ledger.run + 1
                entries += layout.students(arrivals, Claim("submitted", tidy(name)), dated=True)
            folder.files = now
        if entries or any(folder.by_hand > ledger.run for folder in ledger.folders.values()):
            ledger.record(entries)
        misplaced = [
            entry for entry in self._misplaced() if not (known := ledger.entries.get(entry.key)) or not known.runs
        ]
        if misplaced:
            ledger.record(misplaced)

    def _misplaced(self) -> list[Entry]:
        """Find this week's notebooks that lie in `submitted/`, but not in nbgrader's layout."""
        if not self._submitted.is_dir():
            return []
        root = self.course.folder("submitted", ".")
        weeks = "|".join(re.escape(handout.week) for handout in self.handouts.all)
        template = re.escape(str(self.course.folder("submitted", "\0", "\1")))
        proper = re.compile(template.replace("\0", f"(?:{weeks})").replace("\1", r"[^/\\]+"))
        files = [file for file in walk(root, lambda path: bool(proper.fullmatch(str(path)))) if not file.is_litter]
        layout = self._layout(root, relative=True)
        entries = layout.entries(list(self.reader.arrivals(files, [])), "")
        claims = {entry.claim for entry in entries if entry.reading.is_gradable or entry.reading.stem}
        return [entry for entry in entries if entry.claim in claims and entry.reading.kind is not Kind.OTHER_WEEK]

    def _in_folder(self, folder: Path, files: list[Found], given: Path | None) -> list[Entry]:
        layout = self._layout(folder)
        entries = layout.entries(self._read(files, layout), self._name_of(folder))
        if given and not entries:
            self.problems.append(Problem(_label(given), _EMPTY))
        return entries

    def _in_zip(self, path: Path) -> list[Entry]:
        """Read a zip that is given as a path, as the folder that it unpacks to."""
        name = disk_name(path.name)
        arrivals = self._read([single(path, (name,))], self._layout(path.parent))
        if [arrival.parts for arrival in arrivals] == [(name,)]:
            self.problems.append(Problem(_label(path), f"It {arrivals[0].reading.cause}. Download it again."))
            return []
        inner = [replace(each, parts=each.parts[1:]) for each in arrivals]
        return self._layout(path).entries(inner, self._name_of(path), zipped=True)

    def _read(self, files: Iterable[Found], layout: Layout) -> list[Arrival]:
        litter: list[Parts] = []
        arrivals = list(self.reader.arrivals(files, litter))
        self.ignored += [f"{layout.label(parts)}: litter" for parts in litter]
        layout.repositories |= {parts[:-1] for parts in litter if parts[-1] == ".git"}
        return arrivals + list(_lone_checkpoints(litter, arrivals))

    def _layout(self, folder: Path, *, relative: bool = False) -> Layout:
        inside = relative and folder.is_relative_to(self.course.root)
        label = _label(folder.relative_to(self.course.root) if inside else folder)
        return Layout(self.handouts, self.directory, label, self.ignored, Path(os.path.abspath(folder)).parts[-3:])

    def _name_of(self, path: Path) -> str:
        """Return the student's name that a path implies: its own, or its parent's if it is named for the week."""
        path = Path(os.path.abspath(path))
        if self.handouts.names.weeks(disk_name(path.name)) and suffix(path.name) != ".zip":
            path = path.parent
        return "" if path.resolve() in (self.course.root, Path.home()) else disk_name(path.name)

    @cached_property
    def _submitted(self) -> Path:
        return self.course.folder("submitted", ".").resolve()


def _is_no_work(path: Path, skipped: set[Path]) -> bool:
    """Whether a path is to be skipped, or is one of a course's own folders, which hold its solutions."""
    if path.name in COURSE_FOLDERS or path.name == CONFIG_FILE:
        return (path.parent / CONFIG_FILE).is_file()
    return any(path.name == each.name and path.resolve() == each for each in skipped)


def _has_other_notebooks(folder: Folder, now: dict[str, str], arrivals: list[Arrival], ledger: Ledger) -> bool:
    """Whether the change to a folder goes beyond its timestamp and its helper files."""
    changed = dict(now.items() - folder.files.items()), dict(folder.files.items() - now.items())
    attempts = {arrival.content for arrival in arrivals if arrival.reading.is_attempt}
    attempts |= {ledger.entries[key].content for key in folder.entries if ledger.entries[key].reading.is_attempt}
    return any(
        suffix(name) in (".ipynb", ".zip") or content in attempts
        for files in changed
        for name, content in files.items()
    )


def _lone_checkpoints(litter: list[Parts], arrivals: list[Arrival]) -> Iterable[Arrival]:
    """Yield a stand-in for each student who handed in only Jupyter's autosave, lest they vanish with the litter."""
    busy = {arrival.parts[:1] for arrival in arrivals}
    for parts in litter:
        if parts[-1] == ".ipynb_checkpoints" and len(parts) == 2 and parts[:1] not in busy:
            yield Arrival(parts, "checkpoints", Reading(Kind.DOCUMENT, cause="holds only Jupyter's autosaves"))


def _withdraw(ledger: Ledger, folder: Folder) -> None:
    for key in folder.entries:
        ledger.entries[key].runs = []
    folder.entries = []


def _label(path: Path) -> str:
    return disk_name(path.as_posix())
