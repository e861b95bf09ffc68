"""Which of a student's files came later. A file's modification time is never evidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from mlgrader.intake.history import Entry
from mlgrader.intake.identity import Owner
from mlgrader.intake.lms import parse_time


@dataclass(frozen=True, eq=False)
class Attempt:
    """A file with its owner and time. `runs` saw this content under any name, so renaming does not make a file new."""

    entry: Entry
    owner: Owner
    time: datetime | None
    runs: frozenset[int]

    @property
    def since(self) -> int:
        return min(self.runs)

    def came_with(self, other: "Attempt") -> bool:
        """Whether both were there when the later of them first came."""
        return max(self.since, other.since) in self.runs & other.runs

    def outdates(self, other: "Attempt") -> bool:
        return bool(self.time and other.time and self.time > other.time)

    def is_later(self, other: "Attempt") -> bool:
        if self.time and other.time and self.time != other.time:
            return self.time > other.time
        if self.came_with(other):  # Unless the other has since been taken out of the download.
            return self.since >= other.since and max(self.runs) > max(other.runs)
        mine, theirs = self.entry.claim, other.entry.claim
        if mine.by == theirs.by and mine.upload and theirs.upload and mine.upload != theirs.upload:
            return mine.upload > theirs.upload
        return self.since > other.since


def attempts_of(owners: Sequence[tuple[Entry, Owner]]) -> list[Attempt]:
    runs: dict[str, set[int]] = defaultdict(set)
    for entry, _ in owners:
        runs[entry.content].update(entry.runs)
    attempts = []
    for entry, owner in owners:
        time = parse_time(entry.claim.stamp)
        is_dated = time or entry.claim.upload or entry.claim.by == "submitted"
        attempts.append(Attempt(entry, owner, time, frozenset(entry.runs if is_dated else runs[entry.content])))
    return attempts


def latest(attempts: Iterable[Attempt]) -> list[Attempt]:
    """Return the attempts that no other replaces: by stated times first, and then by the order of arrival."""
    left = list(attempts)
    for replaces in (Attempt.outdates, Attempt.is_later):
        left = [
            attempt
            for attempt in left
            if not any(other.owner.handle == attempt.owner.handle and replaces(other, attempt) for other in left)
        ] or left
    return left
