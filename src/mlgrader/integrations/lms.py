"""New files for Canvas's and Moodle's gradebooks."""

from collections.abc import Sequence
from typing import Literal

from mlgrader.pages.tables import Table, Value, by_student
from mlgrader.records.overview import WeekStandings
from mlgrader.records.standing import Standing

Lms = Literal["canvas", "moodle"]


def mark_for(lms: Lms, standing: Standing | None) -> Value:
    """Return the mark for an LMS. Students see it, so there is none while it would give withheld quiz results away."""
    if standing and standing.status == "excused":
        return "EX" if lms == "canvas" else None
    return standing.total if standing and not standing.withheld else None


def lms_table(lms: Lms, weeks: Sequence[WeekStandings]) -> Table:
    names = [week.id for week in weeks]
    rows: Table = [["ID number", "Email address", "Full name", *names]]
    if lms == "canvas":
        rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *names],
            ["Points Possible", None, None, None, None, *(week.rules.out_of for week in weeks)],
        ]
    for person, standings in by_student(weeks):
        who: list[Value] = [person.id, person.email, person.name]
        if lms == "canvas":
            who = [person.name or person.id, person.lms_id, None if person.lms_id else person.id, None, None]
        rows.append([*who, *(mark_for(lms, each) for each in standings)])
    return rows
