"""One student's week: every attempt, every grading and every mark. Times are in UTC, and say so."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

import msgspec
from msgspec.structs import replace

from mlgrader.course.files import digest
from mlgrader.course.notebook import CellKey
from mlgrader.intake.lms import SECRET_FILE, Claim
from mlgrader.intake.outcome import Notes, Person
from mlgrader.intake.times import TIMESTAMP_FILE, as_nbgrader
from mlgrader.questions.results import Result

Field = Literal["score", "extra_credit", "comment", "penalty", "extension", "due", "name", "email", "lms_id"]
Value = float | str | None
Slot = tuple[str, str, str]
"""A field, a notebook's name and a cell's id. The last two are empty for what belongs to no notebook or no cell."""
NBGRADER = "nbgrader"
EARLIER = "earlier"
"""Stands for the fingerprint of an answer that is not known, and may have been replaced."""


class Attempt(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a student's folder in `submitted/` held."""

    number: int = 0
    files: dict[str, str] = {}
    """Each file's SHA-256, under which its content is kept in `.mlgrader/files/`."""
    notebooks: dict[str, str] = {}
    """For each source notebook, the SHA-256 of the file that counts. It is empty until intake has seen the files."""
    stamp: str = ""
    """The text of `timestamp.txt`. Which instant that is may depend on the policy's zone."""
    booked_time: datetime | None = None
    """That time as nbgrader's gradebook holds it."""
    stated_time: str = ""
    """The time that a table gave for these files."""
    received: datetime
    """When these very files were first seen. They were handed in no later."""
    claims: list[Claim] = []
    """How the files came. The last is that of the files that count."""
    entries: list[str] = []
    """The files' keys in intake's ledger, which stay the same when the files turn out to be someone else's."""
    partners: list[str] = []
    """The other members of the group whose work it is."""
    notes: Notes = msgspec.field(default_factory=Notes)
    doubt: str = ""
    """Why a person must look before anything is graded."""
    forgotten: str = ""
    """If it is set, this is no attempt, and says why none before it counts any more."""

    @classmethod
    def of(cls, files: dict[str, str], stamp: str = "") -> "Attempt":
        """Describe a folder, as of now."""
        own = {name: content for name, content in files.items() if name not in (TIMESTAMP_FILE, SECRET_FILE)}
        return cls(files=own, stamp=stamp, booked_time=as_nbgrader(stamp), received=datetime.now(UTC))

    @property
    def contents(self) -> str:
        """A digest of the files, whatever they are called."""
        return digest(sorted(self.files.values()))[:16]

    def is_like(self, other: "Attempt") -> bool:
        return (self.files, self.stamp) == (other.files, other.stamp)


class Grading(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    number: int = 0
    attempt: int
    result: Result
    at: datetime
    by: str = "mlgrader"
    key: str = ""
    """The digest of all that the result depends on. It is empty if the result must not be used again."""
    source: str = ""
    """The digest of the source and the graders, if it is known."""


class Mark(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Something that a person set. A value of None takes it back."""

    field: Field
    notebook: str = ""
    cell: str = ""
    value: Value
    by: str
    at: datetime
    why: str = ""
    answer: str = ""
    """The fingerprint of the answer that it was given for, if it is about one."""
    out_of: float | None = None
    """What the question was then worth."""
    auto: float | None = None
    """What the grader had then given."""
    entries: list[str] = []
    """The `entries` of the attempt that was marked. The mark goes wherever those go."""
    gone: str = ""
    """Why it no longer counts for this student, if it does not."""
    basis: str = ""
    """For an edit made in the gradebook: which writing of ours it was made over."""
    rival: Value = None
    """Another value, of which it is not known whether it was entered before this one or after it."""

    @property
    def slot(self) -> Slot:
        return self.field, self.notebook, self.cell


@dataclass
class Record:
    """The lists only grow. Of the gradings, just the latest is loaded."""

    person: Person
    attempts: list[Attempt] = field(default_factory=list)
    gradings: list[Grading] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    on_disk: Attempt | None = None
    """What `submitted/` holds right now, or None if the student has no folder. It is not stored."""
    shared: list[Mark] = field(default_factory=list)
    """The marks that were given to partners for the same work. They are stored with those."""

    @property
    def attempt(self) -> Attempt | None:
        """The attempt that counts."""
        return self.attempts[-1] if self.attempts and not self.attempts[-1].forgotten else None

    @property
    def grading(self) -> Grading | None:
        """The latest grading, which may be of an earlier attempt."""
        last = self.gradings[-1] if self.gradings else None
        return last if last and not any(each.forgotten for each in self.attempts[last.attempt :]) else None

    @property
    def result(self) -> Result | None:
        """The result of the attempt that counts, if it has one."""
        attempt, grading = self.attempt, self.grading
        if attempt and attempt.doubt:
            return Result(concerns=[attempt.doubt])
        return grading.result if attempt and grading and grading.attempt == attempt.number else None

    @property
    def live_marks(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.gone]

    def as_last_graded(self) -> "Record":
        """Leave out the attempts that await grading."""
        if self.result or not self.grading:
            return self
        last = max([self.grading.attempt, *(each.number for each in self.attempts if each.doubt)])
        return Record(self.person, self.attempts[:last], self.gradings, self.marks, shared=self.shared)

    def value(self, field: Field) -> Value:
        """Return the latest value of something that belongs to no notebook."""
        return next((mark.value for mark in reversed(self.live_marks) if mark.slot == (field, "", "")), None)

    @property
    def whole_fingerprint(self) -> str:
        """A digest of the attempt that counts. A mark that was given for it fits any of its answers."""
        return digest(self.attempt.contents, self.result.concerns)[:16] if self.attempt and self.result else ""

    def fingerprints(self, keys: list[CellKey]) -> dict[CellKey, str]:
        """Digest the answer to each of these questions. Where an answer is not known, the whole attempt stands in."""
        result, whole = self.result, self.whole_fingerprint
        if not result:
            return {}
        known = {item.key: fingerprint(item.answer) for item in result.items if item.answer is not None}
        return {key: known.get(key, whole) for key in keys}

    def add_attempt(self, attempt: Attempt) -> None:
        """Add an attempt. If it is the present one seen again, only bring that one's details up to date."""
        times = [each.received for each in self.attempts if each.contents == attempt.contents and not each.forgotten]
        attempt = replace(attempt, received=min([attempt.received, *times]))
        last = self.attempt
        if last and last.is_like(attempt) and last.doubt == attempt.doubt and last.notebooks in ({}, attempt.notebooks):
            self.attempts.pop()
        self.attempts.append(replace(attempt, number=len(self.attempts) + 1))

    def add_grading(self, result: Result, *, by: str = "mlgrader", key: str = "", source: str = "") -> None:
        """Add a grading of the present attempt. One that only repeats the last takes its place."""
        attempt, last = len(self.attempts), self.gradings[-1] if self.gradings else None
        number = last.number if last else 0
        if last and (last.attempt, last.result) == (attempt, result):
            self.gradings.pop()
        else:
            number += 1
        now = datetime.now(UTC)
        self.gradings.append(
            Grading(number=number, attempt=attempt, result=result, at=now, by=by, key=key, source=source)
        )

    def adopt(self, marks: list[Mark]) -> None:
        """Add marks that were given earlier, at their own times. One that had left this record comes back."""
        self.marks = sorted({mark.at: mark for mark in self.marks + marks}.values(), key=lambda mark: mark.at)

    def add_mark(self, mark: Mark) -> None:
        """Add a mark after all others, even if the clock was set back."""
        time = max([mark.at, *(last.at + timedelta(microseconds=1) for last in self.marks[-1:])])
        self.marks.append(replace(mark, at=time))

    def forget(self, why: str) -> None:
        """Let nothing so far count. It all stays in the record."""
        self.marks = [replace(mark, gone=mark.gone or why) for mark in self.marks]
        self.attempts.append(Attempt(number=len(self.attempts) + 1, received=datetime.now(UTC), forgotten=why))


def fingerprint(answer: str) -> str:
    """Digest an answer, without trailing space or the invisible joiners that a graded notebook adds."""
    return digest([line.rstrip() for line in answer.replace("\u2060", "").strip().splitlines()])[:16]
