"""Which of a student's files came later. A file's modification time is never evidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from mlgrader.intake.history import Entry
from mlgrader.intake.times import as_nbgrader, instant


@dataclass(frozen=True, eq=False)
class Attempt:
    """A file with its time. `runs` saw this content under any name, so renaming does not make a file new."""

    entry: Entry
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
        mine, theirs = self.entry.claim, other.entry.claim
        is_numbered = mine.by == theirs.by and mine.upload and theirs.upload and mine.upload != theirs.upload
        # Canvas numbers each file, and Blackboard each attempt.
        if is_numbered and (mine.by == "blackboard" or not self.came_with(other)):
            return mine.upload > theirs.upload
        if self.came_with(other):  # Unless the other has since been taken out of the download.
            return self.since >= other.since and max(self.runs) > max(other.runs)
        return self.since > other.since


def attempts_of(entries: Sequence[Entry], zone: tzinfo | None) -> list[Attempt]:
    """A time whose zone is not known still puts one student's attempts in order."""
    runs: dict[str, set[int]] = defaultdict(set)
    for entry in entries:
        runs[entry.content].update(entry.runs)
    attempts = []
    for entry in entries:
        stamp = entry.claim.stamp
        time = instant(stamp, zone) or as_nbgrader(stamp)
        is_dated = time or entry.claim.upload or entry.claim.by == "submitted"
        attempts.append(Attempt(entry, time, frozenset(entry.runs if is_dated else runs[entry.content])))
    return attempts


def latest(attempts: Iterable[Attempt]) -> list[Attempt]:
    """Return the attempts that no other replaces: by stated times first, and then by the order of arrival."""
    left = list(attempts)
    for replaces in (Attempt.outdates, Attempt.is_later):
        left = [attempt for attempt in left if not any(replaces(other, attempt) for other in left)] or left
    return left


def stated_time(attempt: Attempt, history: Sequence[Attempt], stated: Sequence[tuple[int, str]]) -> str:
    """Pick an attempt's time from those that tables gave its student, each with the last run before that table.

    A table speaks of the attempt that was then the latest. A time that an earlier attempt was given is that one's.
    """
    later = [each.since for each in history if each.entry.reading.is_attempt and each.is_later(attempt)]
    before = [each.since for each in history if each.entry.reading.is_attempt and attempt.is_later(each)]
    used = {stamp for run, stamp in stated if min(before, default=attempt.since) <= run < attempt.since}
    own = [stamp for run, stamp in stated if attempt.since <= run < min(later, default=run + 1) and stamp not in used]
    return own[-1] if own else ""
