"""What a person decided about a file or a name. The next run applies it."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from mlgrader.course.files import short_hash
from mlgrader.course.settings import Course
from mlgrader.course.state import VERSION, read_state, write_state
from mlgrader.errors import UserError
from mlgrader.intake.history import Entry, Ledger, read_ledger
from mlgrader.intake.names import disk_name
from mlgrader.intake.reading import Kind
from mlgrader.people.names import fold, safe_name, tidy
from mlgrader.people.register import People, Register, read_register


class Ruling(msgspec.Struct, frozen=True, omit_defaults=True):
    """A decision on a file. `run` is the last run before it: a choice stands against every file known by then."""

    action: Literal["choose", "ignore"]
    file: str
    run: int
    student: str = ""
    stem: str = ""
    partners: tuple[str, ...] = ()
    """The other members, if the file is a group's."""

    @property
    def students(self) -> tuple[str, ...]:
        return (self.student, *self.partners) if self.student else ()

    @property
    def digest(self) -> str:
        return short_hash(*msgspec.structs.astuple(self))


class Rulings(msgspec.Struct):
    """A course's aliases and rulings. `files` holds each week's by the key of their entry in the week's ledger."""

    version: int = VERSION
    aliases: dict[str, str] = {}
    files: dict[str, dict[str, Ruling]] = {}


def read_rulings(course: Course) -> Rulings:
    return read_state(_file(course), Rulings)


def unapplied(course: Course, week: str) -> list[Ruling]:
    """List the rulings on a week's files that were made since it was last collected."""
    if not (rulings := read_rulings(course).files.get(week)) or (ledger := read_ledger(course, week)).applied is None:
        return []
    return [ruling for key, ruling in rulings.items() if key in ledger.entries and ruling.digest not in ledger.applied]


def choose(course: Course, week: str, file: str, students: Sequence[str] = ()) -> str:
    """Make a file count, and give its full name."""
    ledger = read_ledger(course, week)
    key, entry = _find(ledger, week, file)
    stem = ""
    if entry.reading.kind in (Kind.OTHER_WEEK, Kind.UNKNOWN):
        stems = [path.stem for path in course.source_notebooks(week)]
        stem = max((stem for stem in stems if len(stems) == 1 or stem in entry.name), key=len, default="")
        if not stem:
            raise UserError(
                f"{entry.file} {entry.reading.cause}. Name it as one of {', '.join(stems)}, and grade again."
            )
    elif not entry.reading.is_gradable:
        raise UserError(f"{entry.file} {entry.reading.cause}, so it cannot count.")
    rulings = read_rulings(course)
    people = People(read_register(course) if students else Register(), rulings.aliases)
    for name in students:
        if len(fits := people.meant(name)) > 1:
            raise UserError(f"'{name}' could be {' or '.join(sorted(fits))}. Write the id.")
    earlier = rulings.files.setdefault(week, {}).pop(key, None)
    student, *partners = (
        dict.fromkeys(tidy(each).strip() for each in students if each.strip()) or (earlier and earlier.students) or [""]
    )
    was_ignored = earlier and earlier.action == "ignore"
    if not student and not was_ignored and not any(key in folder.entries for folder in ledger.folders.values()):
        raise UserError(f"It is not known whose {entry.file} is. Say so with --student ID.")
    rulings.files[week][key] = Ruling("choose", entry.file, ledger.run, student, stem, tuple(partners))
    write_state(_file(course), rulings)
    return entry.file


def ignore(course: Course, week: str, file: str) -> str:
    """Treat a file as if it had never been handed in, and give its full name."""
    ledger = read_ledger(course, week)
    key, entry = _find(ledger, week, file)
    rulings = read_rulings(course)
    rulings.files.setdefault(week, {})[key] = Ruling("ignore", entry.file, ledger.run)
    write_state(_file(course), rulings)
    return entry.file


def alias(course: Course, name: str, student: str) -> str:
    """Make a name stand for a student in every week, and give the student's id. A name's own alias undoes it."""
    if not name.strip() or not student.strip():
        raise UserError("An alias needs two names.")
    rulings = read_rulings(course)
    rulings.aliases.pop(fold(name), None)
    student = rulings.aliases.get(fold(student), safe_name(student.strip()))
    rulings.aliases = {other: student if fold(old) == fold(name) else old for other, old in rulings.aliases.items()}
    if student != tidy(name):
        rulings.aliases[fold(name)] = student
    write_state(_file(course), rulings)
    return student


class Commands:
    """The commands that resolve a doubt, ready to paste."""

    def __init__(self, week: str, ledger: Ledger) -> None:
        self._week = week
        self._uses = Counter(entry.file for entry in ledger.entries.values() if entry.runs)

    def name(self, entry: Entry) -> str:
        """Name an entry for a command. A path that held several contents needs the entry's key as well."""
        return f"{entry.file}@{entry.key[:6]}" if self._uses[entry.file] > 1 else entry.file

    def choose(self, entry: Entry, *students: str) -> str:
        return _shown("choose", self._week, self._file(entry), *(word for id in students for word in ("--student", id)))

    def ignore(self, entry: Entry) -> str:
        return _shown("ignore", self._week, self._file(entry))

    def alias(self, name: str) -> str:
        return _shown("alias", name, "ID")

    def _file(self, entry: Entry) -> str:
        return f"./{name}" if (name := self.name(entry)).startswith("-") else name


def _shown(*arguments: str) -> str:
    return f"`mlgrader {subprocess.list2cmdline(arguments) if os.name == 'nt' else shlex.join(arguments)}`"


def _find(ledger: Ledger, week: str, file: str) -> tuple[str, Entry]:
    """Find an entry by its name as it was printed, or by any path to it. Of several at one path, take the latest."""
    wanted = disk_name(Path(file).as_posix())
    entries = {key: entry for key, entry in ledger.entries.items() if entry.runs}
    tests: list[Callable[[str, str], bool]] = [
        lambda key, known: wanted in (known, f"{known}@{key[:6]}"),
        lambda key, known: os.path.abspath(wanted) == os.path.abspath(known),
        lambda key, known: f"{known}@{key[:6]}".endswith(f"/{wanted}") or known.endswith(f"/{wanted}"),
    ]
    for fits in tests:
        found = {key: entry for key, entry in entries.items() if fits(key, entry.file)}
        paths = sorted({entry.file for entry in found.values()})
        if len(paths) > 1:
            raise UserError(f"'{wanted}' fits several files: {', '.join(paths[:5])}.")
        if found:
            return max(found.items(), key=lambda item: item[1].runs[-1])
    raise UserError(
        f"No file called '{wanted}' was collected for {week}. Grade it first, and name it as that run does."
    )


def _file(course: Course) -> Path:
    return course.state / "rulings.json"
