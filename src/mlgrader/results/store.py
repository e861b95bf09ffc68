"""Each student's last result, under a key of everything that it depends on."""

from typing import Literal

import msgspec

from mlgrader.course.assignment import Assignment
from mlgrader.course.files import write_file
from mlgrader.results.records import CellKey, Result


class Stored(msgspec.Struct):
    result: Result
    key: str
    """Empty if the result must not be used again."""
    page: str = ""
    """A digest of what the feedback page was made from."""
    format: Literal[1] = 1


class Store:
    def __init__(self, assignment: Assignment) -> None:
        self.folder = assignment.course.state / "results" / assignment.id

    def read(self, student: str) -> Stored | None:
        try:
            return msgspec.json.decode((self.folder / f"{student}.json").read_bytes(), type=Stored)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def write(self, student: str, stored: Stored) -> None:
        write_file(self.folder / f"{student}.json", msgspec.json.encode(stored))

    def rename(self, former: str, student: str) -> None:
        if (stored := self.read(former)) and not self.read(student):
            self.write(student, Stored(stored.result, key=""))
        (self.folder / f"{former}.json").unlink(missing_ok=True)


def changed_answers(earlier: Stored | None, result: Result) -> list[CellKey]:
    before = earlier.result.answers() if earlier else {}
    return [key for key, text in result.answers().items() if before.get(key, text) != text]
