"""Who belongs to a week, and what the LMS said of their work."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.gradebook.scores import enrolled
from mlgrader.intake.directory import Directory
from mlgrader.intake.history import last_roster, read_ledger
from mlgrader.intake.lms import SECRET_FILE, TIMESTAMP_FILE, Claim
from mlgrader.intake.names import fold, short_hash, tidy
from mlgrader.intake.records import Person
from mlgrader.intake.roster import Member
from mlgrader.intake.rulings import read_rulings
from mlgrader.intake.shelf import contents
from mlgrader.intake.walking import walk


class People:
    def __init__(self, course: Course, week: str) -> None:
        self._course = course
        self._week = week
        self._ledger = read_ledger(course, week)
        self._aliases = read_rulings(course).aliases
        self.folders = {tidy(name): name for name in course.students(week)}
        """The folder in `submitted/` of each student who has one. A Mac may have spelt it otherwise."""

    @cached_property
    def roster(self) -> list[Member]:
        return self._ledger.roster or last_roster(self._course)

    def everyone(self, others: Collection[Person], recorded: Collection[str]) -> dict[str, Person]:
        """Those with work or scores, the others, and the roster. Without a roster, all whom the gradebook knows."""
        known = {row[0]: Person(*row) for row in enrolled(self._course)}
        given = {person.id: person for person in others}
        people = {id: given.get(id) or known.get(id, Person(id)) for id in [*self.folders, *given, *recorded]}
        directory = Directory(self.roster)
        present = {next(iter(found)) for id in [*self.folders, *given] if len(found := directory.find(id)) == 1}
        absent = [Person(m.id, m.name, m.email, m.lms_id) for m in self.roster if m not in present]
        for person in absent if self.roster else known.values():
            if fold(person.id) not in self._aliases:
                people.setdefault(person.id, person)
        excluded = self._course.excluded
        return {id: person for id, person in sorted(people.items()) if id not in excluded}

    def folder(self, student: str) -> Path:
        return self._course.folder("submitted", self._week, self.folders.get(student, student))

    def work_collected(self, student: str) -> str:
        """A digest of the student's files as intake last saw them, which costs no reading."""
        folder = self._ledger.folders.get(self.folders.get(student, student))
        return _digest(folder.files if folder else {})

    def work_on_disk(self, student: str) -> str:
        return _digest(contents(walk(self.folder(student))))

    def claims(self, student: str) -> list[Claim]:
        """Under which the student's files came. The last is that of the attempt that counts, if it is known."""
        folder = self._ledger.folders.get(self.folders.get(student, student))
        if not folder:
            return []
        entries = [self._ledger.entries[key] for key in folder.entries if key in self._ledger.entries]
        counted = set(folder.files.values())
        entries.sort(key=lambda e: (e.content in counted and e.reading.is_attempt, e.claim.upload, e.runs[-1:]))
        return [entry.claim for entry in entries]


def _digest(files: Mapping[str, str]) -> str:
    return short_hash(sorted(file for file in files.items() if file[0] not in (TIMESTAMP_FILE, SECRET_FILE)))


class Names:
    """Finds the student whom the policy names: by id, e-mail address or name."""

    def __init__(self, people: Collection[Person]) -> None:
        self._directory = Directory([Member(person.id, person.name, person.email) for person in people])

    def find(self, name: str | int) -> str | None:
        found = sorted(m.id for m in self._directory.by_id(str(name)) or self._directory.by_name(str(name)))
        if len(found) > 1:
            raise UserError(f"term.toml: '{name}' could be {' or '.join(found)}. Write the id.")
        return found[0] if found else None
