"""What intake tells the rest of the engine."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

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


@dataclass(frozen=True)
class Submission:
    """One student's folder in `submitted/`.

    `notebooks` maps a source notebook's stem to the file that counts. `timestamp` is naive UTC.
    `held` says why a person must look before there can be a score.
    `former_ids` are the ids under which this work stood before a roster or a ruling named its student.
    `files` are the SHA-256 of all that the folder holds, `claims` say how they came, and `entries` are
    the keys of the notebooks in the ledger.
    """

    person: Person
    folder: Path
    notebooks: dict[str, Path] = field(default_factory=dict)
    timestamp: datetime | None = None
    notes: list[str] = field(default_factory=list)
    held: str | None = None
    former_ids: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Owned:
    """Whose a file is, and which source notebook. `is_given` says that `choose` has named the student."""

    student: str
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
    """Whose each file is, by its key in the ledger."""
