"""What intake tells the rest of the engine."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from mlgrader.intake.lms import Claim


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    email: str = ""
    lms_id: str = ""

    def updated(self, news: "Person") -> "Person":
        """Take over the details that `news` has, and keep the rest."""
        return Person(self.id, news.name or self.name, news.email or self.email, news.lms_id or self.lms_id)


@dataclass(frozen=True)
class Problem:
    """A file that needs a person. The reason gives the cause and the way to resolve it."""

    file: str
    reason: str

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}"


class Notes(msgspec.Struct, omit_defaults=True):
    """What there is to say about a student's files, by who needs to read it."""

    student: list[str] = []
    instructor: list[str] = []
    routine: list[str] = []
    """What changes nothing for anybody, such as a file's name."""


@dataclass(frozen=True)
class Submission:
    """One student's folder in `submitted/`."""

    person: Person
    folder: Path
    notebooks: dict[str, Path] = field(default_factory=dict)
    """The file that counts, by its source notebook's stem."""
    stamp: str = ""
    """The text of the folder's `timestamp.txt`."""
    stated_time: str = ""
    """The time that a table gave for these files."""
    notes: Notes = field(default_factory=Notes)
    held: str | None = None
    """Why a person must look before there can be a score."""
    partners: list[str] = field(default_factory=list)
    """The other members of the group whose work it is."""
    former_ids: list[str] = field(default_factory=list)
    """The ids under which this work stood before a roster or a ruling named its student."""
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of all that the folder holds."""
    claims: list[Claim] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    """The keys of its notebooks in the ledger."""


@dataclass(frozen=True)
class Owned:
    """Whose a file is, if it is anybody's, and which source notebook. `is_given` says that `choose` has named them."""

    students: tuple[str, ...]
    notebook: str
    is_given: bool


@dataclass(frozen=True)
class Intake:
    """Every student of the week, and an account of each file that does not count."""

    submissions: list[Submission]
    problems: list[Problem] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    missing: list[Person] = field(default_factory=list)
    owners: dict[str, Owned] = field(default_factory=dict)
    """By each file's key in the ledger."""
