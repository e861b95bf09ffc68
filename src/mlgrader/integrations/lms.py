"""New files for Canvas's and Moodle's gradebooks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from mlgrader.errors import UserError
from mlgrader.intake import Person
from mlgrader.integrations.sheets import as_text, csv_bytes
from mlgrader.pages.labels import few
from mlgrader.pages.tables import Table, Value, by_student
from mlgrader.people.directory import Directory
from mlgrader.people.roster import Member
from mlgrader.records.overview import WeekStandings
from mlgrader.records.standing import Standing

Lms = Literal["canvas", "moodle"]
_MOODLE = {"number": "ID number", "email": "Email address", "login": "Username"}
_ID = re.compile(r"(?!anon_|Participant_)[\w.@+-]+", re.ASCII)


def mark_for(lms: Lms, standing: Standing | None) -> Value:
    """Return the mark for an LMS. Students see it, so there is none while it would give withheld quiz results away."""
    if standing and standing.status == "excused":
        return "EX" if lms == "canvas" else None
    return standing.total if standing and not standing.withheld else None


@dataclass
class LmsFile:
    """A file to import, with what there is to say about it."""

    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    written: list[tuple[str, str, str]] = field(default_factory=list)
    """Each mark in it: the week, the student and the cell's text."""


class NewLmsFile(LmsFile):
    """Importing an empty cell would clear a mark, so a student without any mark has no row."""

    def __init__(self, lms: Lms, weeks: Sequence[WeekStandings]) -> None:
        super().__init__()
        self._weeks, people = weeks, weeks[0].week.term.directory
        self._rows: list[tuple[Member, list[Value]]] = []
        for person, standings in by_student(weeks):
            marks = [mark_for(lms, each) for each in standings]
            if any(mark is not None for mark in marks):
                self._rows.append((_identifiers(person, people), marks))
        self._table = self._for_canvas() if lms == "canvas" else self._for_moodle()
        for member, marks in self._rows:
            self.written += [(w.id, member.id, as_text(mark)) for w, mark in zip(weeks, marks) if mark is not None]
        if any(None in marks for _member, marks in self._rows):
            self.notes.append("An empty cell clears a mark that the LMS has. With --template, or one WEEK, none does.")

    def content(self) -> bytes:
        return csv_bytes(self._table)

    def _for_canvas(self) -> Table:
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *(week.id for week in self._weeks)],
            ["Points Possible", None, None, None, None, *(week.rules.out_of for week in self._weeks)],
            *([m.name or m.id, m.lms_id, m.number, m.login, None, *marks] for m, marks in self._rows),
        ]

    def _for_moodle(self) -> Table:
        """Moodle finds everyone by one column, never by name, and stops at the first row that it cannot find."""
        kind = max(_MOODLE, key=lambda kind: sum(bool(getattr(member, kind)) for member, _marks in self._rows))
        if lacking := [member.id for member, _marks in self._rows if not getattr(member, kind)]:
            ways = "Give Moodle's own export as --template, or grade with a --roster."
            if len(lacking) == len(self._rows):
                raise UserError(f"Moodle needs an ID number, an address or a username, and none is known. {ways}")
            self.problems.append(f"Left out, since their {_MOODLE[kind]} is not known: {few(lacking)}. {ways}")
        self._rows = [(member, marks) for member, marks in self._rows if getattr(member, kind)]
        self.notes.append(f"In Moodle's import, identify users by {_MOODLE[kind]}.")
        kinds = [each for each in _MOODLE if each != "login" or any(member.login for member, _marks in self._rows)]
        headings: list[Value] = [*map(_MOODLE.__getitem__, kinds), "Full name", *(week.id for week in self._weeks)]
        return [headings, *([*(getattr(m, each) for each in kinds), m.name, *marks] for m, marks in self._rows)]


def _identifiers(person: Person, people: Directory) -> Member:
    """Without a roster, a folder's name is taken for the school's id, unless it was made of a name or by an LMS."""
    known = people.members.get(person.id, Member(person.id))
    is_own_id = person.id not in people.listed and not (person.lms_id or known.login) and _ID.fullmatch(person.id)
    number = known.number or (person.id if is_own_id and (known.is_fixed or known.name != person.id) else "")
    return Member(person.id, person.name, person.email, person.lms_id, known.login, number=number)
