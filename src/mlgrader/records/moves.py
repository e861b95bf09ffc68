"""Moving attempts and marks after their files, when a roster or a ruling gives those to another student."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mlgrader.intake.outcome import Intake, Owned
from mlgrader.people.names import fold
from mlgrader.records.record import Attempt, Mark, Record


@dataclass(frozen=True)
class Moves:
    files: Mapping[str, Owned]
    """Whose each file is now, by its key in intake's ledger."""
    heirs: Mapping[str, str]
    """For each id that is no longer in use, the student who has its files."""
    names: Mapping[str, str]
    """What each id's student is now called."""
    renamed: Mapping[str, str]
    """The ids that an alias replaces, or whose files have all gone to an id that had no work."""

    @classmethod
    def of(cls, intake: Intake, aliases: Mapping[str, str], recorded: Collection[str]) -> "Moves":
        heirs = {former: each.person.id for each in intake.submissions for former in each.former_ids}
        names = {each.person.id: each.person.name for each in intake.submissions}
        renamed = {former: heir for former, heir in heirs.items() if heir not in recorded}
        renamed |= {former: alias for former in heirs if (alias := aliases.get(fold(former))) in names and alias}
        return cls(intake.owners, heirs, names, renamed)

    def concern(self, record: Record) -> bool:
        """Whether any file of a record is now someone else's. The gradebook may have marks for it."""
        keys = [key for each in _attempts(record) for key in each.entries]
        keys += [key for mark in record.live_marks for key in mark.entries]
        known = self._owned(keys)
        return self.empties(record) or any(record.person.id not in self.files[key].students for key in known)

    def empties(self, record: Record) -> bool:
        """Whether a record's student no longer exists: their files have gone to an heir, or are nobody's now."""
        entries, student = record.attempt.entries if record.attempt else [], record.person.id
        is_disowned = student not in self.names and any(key in self.files for key in entries)
        return bool(record.attempt) and (student in self.heirs or is_disowned)

    def targets(self, record: Record) -> set[str]:
        """Return the others to whom anything in a record now belongs."""
        named = {self._owner(record, each.entries) for each in _attempts(record)}
        named |= {self._owner_of_mark(record, mark) for mark in record.live_marks}
        named |= {id for mark in record.live_marks for id in self._group_left(record, mark)}
        return named - {record.person.id}

    def successor(self, record: Record, entries: Sequence[str] = ()) -> str:
        """Return the id that the student now has. A file that `choose` gives away does not take its sender along."""
        student, entries = record.person.id, self._known(record, entries)
        unruled = [key for key in entries if not self.files[key].is_given]
        return self._owner(record, unruled) if unruled or not entries else self.renamed.get(student, student)

    def pin(self, record: Record) -> None:
        """Tie each mark that is to move to its files, before the record receives anyone else's attempt."""
        moving = [mark for mark in record.live_marks if self._owner_of_mark(record, mark) != record.person.id]
        record.adopt([replace(mark, entries=self._known(record, mark.entries) or mark.entries) for mark in moving])

    def apply(self, record: Record, others: Mapping[str, Record]) -> None:
        """Hand on what belongs to the others. Each mark keeps its time, so the latest still counts."""
        for attempt in _attempts(record):
            other = others.get(self._owner(record, attempt.entries))
            if other and not any(each.files == attempt.files for each in other.attempts if not each.forgotten):
                other.add_attempt(attempt)
                if (grading := record.grading) and grading.attempt == attempt.number:
                    other.add_grading(grading.result, by=grading.by, source=grading.source)
        for mark, other in [(mark, self._taker(record, mark, others)) for mark in record.live_marks]:
            if other:
                other.adopt([replace(mark, basis="")])
            if other or self._group_left(record, mark):
                record.adopt([replace(mark, gone=f"moved to {other.person.id}" if other else "left the group")])
        if self.empties(record):
            kept, heir = record.live_marks, self.heirs.get(record.person.id)
            record.forget(f"moved to {heir}" if heir else "its files are no longer this student's")
            record.adopt(kept)

    def _taker(self, record: Record, mark: Mark, others: Mapping[str, Record]) -> Record | None:
        """Find who gets a mark. That of a member who leaves a group goes to one who has none of their own."""
        if not (group := self._group_left(record, mark)):
            return others.get(self._owner_of_mark(record, mark))
        files = set(mark.entries)
        marked = {id for id in group for m in others[id].live_marks if m.slot == mark.slot and files & set(m.entries)}
        return next((others[id] for id in group if id not in marked), None)

    def _group_left(self, record: Record, mark: Mark) -> list[str]:
        """List the former partners who keep a marked file that is no longer this student's."""
        owners = {id for key in self._owned(mark.entries) for id in self.files[key].students}
        was_shared = not owners.isdisjoint(id for attempt in record.attempts for id in attempt.partners)
        return sorted(owners) if mark.cell and was_shared and record.person.id not in owners else []

    def _owner_of_mark(self, record: Record, mark: Mark) -> str:
        """An extension goes with its student, and any other mark with the file of its notebook."""
        if not mark.notebook:
            return self.successor(record, mark.entries)
        known = self._known(record, mark.entries)
        return self._owner(record, [key for key in known if self.files[key].notebook == mark.notebook] or known)

    def _known(self, record: Record, entries: Sequence[str]) -> list[str]:
        """Select the files that are still someone's. If there is none, those of the present attempt stand in."""
        present = record.attempt.entries if record.attempt else []
        return self._owned(entries) or self._owned(present)

    def _owned(self, entries: Sequence[str]) -> list[str]:
        return [key for key in entries if key in self.files and self.files[key].students]

    def _owner(self, record: Record, entries: Sequence[str]) -> str:
        """Return who now has these files, or one of their group. If nobody does, things stay, or go to the heir."""
        student, owners = record.person.id, {self.files[key].students for key in self._owned(entries)}
        if len(owners) != 1:
            return self.heirs.get(student, student)
        return student if student in (group := owners.pop()) else group[0]


def _attempts(record: Record) -> list[Attempt]:
    return [each for each in record.attempts if not each.forgotten] if record.attempt else []
