"""Moving attempts and marks after their files, when a roster or a ruling gives those to another student."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mlgrader.records.record import Record


@dataclass(frozen=True)
class Moves:
    owners: Mapping[str, str]
    """Whose each file is now, by its key in intake's ledger."""
    heirs: Mapping[str, str]
    """For each id that is no longer in use, the student who has its files."""

    def targets(self, record: Record) -> set[str]:
        """Return the others to whom anything in a record now belongs."""
        student = record.person.id
        named = {self._owner(student, each.entries) for each in record.attempts if not each.forgotten}
        named |= {self._owner(student, mark.entries) for mark in record.live_marks}
        return named - {student} if record.attempt else set()

    def apply(self, record: Record, others: Mapping[str, Record]) -> None:
        """Hand on what belongs to the others. Each mark keeps its time, so the latest still counts."""
        student = record.person.id
        for attempt in (each for each in record.attempts if not each.forgotten):
            other = others.get(self._owner(student, attempt.entries))
            if other and not any(each.files == attempt.files for each in other.attempts if not each.forgotten):
                other.add_attempt(attempt)
                if (grading := record.grading) and grading.attempt == attempt.number:
                    other.add_grading(grading.result, by=grading.by, source=grading.source)
        for mark in record.live_marks:
            if other := others.get(self._owner(student, mark.entries)):
                entries = mark.entries or (record.attempt.entries if record.attempt else [])
                other.adopt([replace(mark, entries=entries, basis="")])
                record.adopt([replace(mark, gone=f"moved to {other.person.id}")])
        if student in self.heirs:
            record.forget(f"moved to {self.heirs[student]}")

    def _owner(self, student: str, entries: Sequence[str]) -> str:
        """Return the one student who now has these files. If there is none, things stay, or go to the id's heir."""
        owners = {self.owners[key] for key in entries if key in self.owners}
        return owners.pop() if len(owners) == 1 else self.heirs.get(student, student)
