"""What a grading run knew that neither the gradebook nor a result has a place for."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import digest_files, files_in
from mlgrader.intake.history import VERSION, read_state, write_state
from mlgrader.intake.records import Person


class Receipt(msgspec.Struct, omit_defaults=True):
    person: Person
    work: str
    """A digest of the files in the student's folder."""
    collected: datetime
    """When that work was first seen. It was handed in no later."""
    notes: list[str] = []
    page: str = ""


class Mirrored(msgspec.Struct):
    """What the policy last put into the gradebook, so that it is not taken for nbgrader's own once it is revoked."""

    due: datetime | None = None
    extended: list[str] = []
    penalties: bool = False


class Receipts(msgspec.Struct):
    version: int = VERSION
    graded_with: str = ""
    students: dict[str, Receipt] = {}
    problems: list[str] = []
    """The files that the last run could give to no student, each with its cause."""
    mirrored: Mirrored = msgspec.field(default_factory=Mirrored)

    def note(self, person: Person, work: str, now: datetime, notes: Sequence[str] = (), page: str = "") -> None:
        earlier = self.students.get(person.id)
        collected = earlier.collected if earlier and earlier.work == work else now
        self.students[person.id] = Receipt(person, work, collected, list(notes), page)


def read_receipts(assignment: Assignment) -> Receipts:
    return read_state(_file(assignment), Receipts)


def write_receipts(assignment: Assignment, receipts: Receipts) -> None:
    write_state(_file(assignment), receipts)


def graders_digest(assignment: Assignment) -> str:
    """One digest after another. A stored one is compared for as many as it has."""
    folders = [assignment.folder, assignment.course.graders(assignment.id)]
    if assignment.has_graders:
        folders.append(assignment.course.root / "data")
    return "".join(digest_files(files_in(folder, ["__pycache__", ".*"], links=True)) for folder in folders)


def _file(assignment: Assignment) -> Path:
    return assignment.course.state / "term" / f"{assignment.id}.json"
