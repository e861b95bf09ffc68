"""Reading what lies in a folder or a zip, and keeping its content."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mlgrader.course.files import short_hash
from mlgrader.course.notebook import MAX_BYTES
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import FileStore, Ledger
from mlgrader.intake.lms import SECRET_FILE
from mlgrader.intake.names import suffix
from mlgrader.intake.reading import HEAD_BYTES, Kind, Reading, by_name, may_be_notebook, read
from mlgrader.intake.times import TIMESTAMP_FILE, record_text
from mlgrader.intake.walking import Found, Parts, Unpacker


@dataclass(frozen=True)
class Arrival:
    """A file that was read. `text` is the start of a `.txt`, which may be nbgrader's or Blackboard's record."""

    parts: Parts
    content: str
    reading: Reading
    text: str = ""

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_record(self) -> bool:
        return self.name in (TIMESTAMP_FILE, SECRET_FILE) and self.reading.kind is Kind.OTHER


class Reader:
    """Reads one file at a time, so that memory does not grow with the class."""

    def __init__(self, handouts: Handouts, store: FileStore, scratch: Path, *, keeps_helpers: bool) -> None:
        self.keeps_helpers = keeps_helpers
        self._handouts = handouts
        self._store = store
        self._unpacker = Unpacker(scratch)
        self._readings: dict[tuple[str, str], Reading] = {}

    def resume(self, ledger: Ledger) -> None:
        """Trust the ledger's readings, unless the course's notebooks have changed since."""
        for entry in ledger.entries.values():
            name = entry.file.rpartition("/")[2]
            if ledger.catalogue != self._handouts.digest and self._store.path(entry.content).is_file():
                content = self._store.read(entry.content)
                if entry.reading.is_attempt or suffix(name) != ".py":
                    entry.reading, entry.work = self._reading(name, content, entry.content), None
            elif entry.reading.is_attempt:
                self._readings[name, entry.content] = entry.reading
        ledger.catalogue = self._handouts.digest

    def arrivals(self, files: Iterable[Found], litter: list[Parts]) -> Iterator[Arrival]:
        for file in files:
            members = self._unpacker.unpack(file)
            litter += [member.parts for member in members if member.is_litter]
            inside = [self._arrival(member) for member in members if not (member.is_litter or member.is_unpacked)]
            yield from map(self._arrival, self._data_zips(members, inside))
            yield from inside

    def _data_zips(self, members: list[Found], inside: list[Arrival]) -> Iterator[Found]:
        """Yield a student's zips that hold no notebook. Their code may open one, so it is kept whole as well."""
        telling = [each.parts for each in inside if each.reading.kind is not Kind.OTHER]
        holders = {parts[:depth] for parts in telling for depth in range(len(parts))}
        for member in members if self.keeps_helpers else ():
            is_data = member.is_unpacked and len(member.parts) > 1 and member.parts not in holders
            if is_data and member.path and member.path.stat().st_size <= MAX_BYTES:
                yield member

    def _arrival(self, file: Found) -> Arrival:
        if file.path is None:
            reading = by_name(file.name, self._handouts, file.refusal)
            return Arrival(file.parts, short_hash(file.refusal), reading)
        with file.path.open("rb") as stream:
            head = stream.read(HEAD_BYTES)
            stream.seek(0)
            if self.keeps_helpers or may_be_notebook(file.name, head):
                content = stream.read()
                digest = self._store.keep(content)
            else:
                content, digest = head, hashlib.file_digest(stream, "sha256").hexdigest()
        text = record_text(head) if suffix(file.name) == ".txt" else ""
        return Arrival(file.parts, digest, self._reading(file.name, content, digest), text)

    def _reading(self, name: str, content: bytes, digest: str) -> Reading:
        if not may_be_notebook(name, content[:HEAD_BYTES]) or name in self._handouts.given_files:
            return by_name(name, self._handouts)
        if (name, digest) not in self._readings:
            self._readings[name, digest] = read(name, content, self._handouts)
        return self._readings[name, digest]
