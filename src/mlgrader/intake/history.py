"""Every file that was ever handed in: its content, and a ledger of when and as whose it came."""

import hashlib
from pathlib import Path

import msgspec

from mlgrader.course.files import short_hash, write_file
from mlgrader.course.settings import Course
from mlgrader.course.state import VERSION, read_state
from mlgrader.errors import UserError
from mlgrader.intake.lms import Claim
from mlgrader.intake.reading import Reading
from mlgrader.intake.work import Work
from mlgrader.people.roster import Member


class Entry(msgspec.Struct, omit_defaults=True):
    """One content under one claim.

    `file` is where it was last seen, `name` its path among the student's files, `content` its SHA-256, and `runs`
    the numbers of the runs that saw it. An entry without runs was withdrawn.
    """

    file: str
    name: str
    content: str
    claim: Claim
    reading: Reading
    runs: list[int] = []
    work: Work | None = None

    @property
    def key(self) -> str:
        """The entry's id, which is the same whenever this file comes again from this student."""
        claim = self.claim
        when = self.runs[:1] if claim.by == "submitted" else claim.upload or claim.stamp
        who = claim.account if claim.is_lms or not claim.name else claim.name
        return short_hash(self.content, self.name, claim.by, who, when)


class Folder(msgspec.Struct, omit_defaults=True):
    """A student's folder in `submitted/` as intake left it. Files are given by name, with their SHA-256.

    `placed` are the files that intake put there, and `pending` the changes that it is about to make.
    `by_hand` is the last run that found notebooks there which somebody else had put in.
    """

    files: dict[str, str] = {}
    placed: dict[str, str] = {}
    pending: dict[str, str | None] = {}
    entries: list[str] = []
    former_ids: list[str] = []
    by_hand: int = 0
    is_new: bool = False


class Times(msgspec.Struct):
    """A table of hand-in times. It speaks of the files that had come by its `run`."""

    run: int
    rows: list[tuple[Member, str]]


class Ledger(msgspec.Struct):
    version: int = VERSION
    run: int = 0
    catalogue: str = ""
    """A hash of the course's notebooks, by which the entries were read."""
    entries: dict[str, Entry] = {}
    folders: dict[str, Folder] = {}
    applied: list[str] | None = None
    """The digests of the rulings that the folders follow, if they are known."""
    times: list[Times] = []

    def record(self, entries: list[Entry]) -> None:
        """Note that these files came together."""
        self.run += 1
        for entry in entries:
            entry.runs = [self.run]
            key = entry.key
            if known := self.entries.get(key):
                entry.runs, entry.work = sorted({*known.runs, self.run}), known.work
            self.entries[key] = entry

    def claims(self, name: str) -> list[Claim]:
        """List the claims under which a folder's files came. The last is that of the attempt that counts."""
        counted = self.counted(name)
        keys = [key for key in self.folders.get(name, Folder()).entries if key in self.entries]
        keys.sort(key=lambda key: (key in counted, self.entries[key].claim.upload, self.entries[key].runs[-1:]))
        return [self.entries[key].claim for key in keys]

    def counted(self, name: str) -> list[str]:
        """List the keys of the notebooks that lie in a folder, or of all its student's files if none does."""
        folder = self.folders.get(name, Folder())
        entries, present = (
            {key: self.entries[key] for key in folder.entries if key in self.entries},
            folder.files.values(),
        )
        return [key for key, entry in entries.items() if entry.reading.is_attempt and entry.content in present] or [
            *entries
        ]


class FileStore:
    """File contents by their SHA-256. Nothing is ever removed."""

    def __init__(self, course: Course) -> None:
        self._folder = course.state / "files"

    def path(self, content: str) -> Path:
        return self._folder / content

    def keep(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        if not self.path(digest).exists():
            write_file(self.path(digest), content)
        return digest

    def read(self, content: str) -> bytes:
        try:
            return self.path(content).read_bytes()
        except FileNotFoundError as error:
            raise UserError(f"{self.path(content)} is gone. Put it back, or grade the download again.") from error


def ledger_file(course: Course, week: str) -> Path:
    return course.state / "intake" / f"{week}.json"


def read_ledger(course: Course, week: str) -> Ledger:
    return read_state(ledger_file(course, week), Ledger)
