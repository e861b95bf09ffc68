"""The marks as rows. An empty cell is None, and never a 0."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from mlgrader.intake import Person
from mlgrader.term import Standing, WeekStandings

Value = str | float | None
Table = list[list[Value]]

_PERSON = ["student", "name", "email"]
_POINTS = ["automatic", "required", "optional", "written", "extra_credit", "late_penalty"]
_WEEK = ["status", "total", "out_of", *_POINTS, "late", "due", "handed_in"]


def week_table(week: WeekStandings) -> Table:
    uses = Counter([*(part.id for part in week.parts), *_PERSON, *_WEEK, "notes", "comments"])
    items = [(p.id if uses[p.id] == 1 else f"{p.notebook}/{p.id}") + (" (void)" if p.void else "") for p in week.parts]
    rows: Table = [[*_PERSON, *_WEEK, *items, "notes", "comments"]]
    for each in week.students:
        is_scored = each.automatic is not None
        written = each.written.earned if each.result and each.result.written and not each.pending else None
        to_mark = [f"To mark: {', '.join(each.pending)}."] if each.pending else []
        rows.append(
            [
                *_person(each.person),
                each.status,
                each.total,
                week.out_of,
                each.automatic,
                each.required.earned if is_scored else None,
                each.optional.earned if is_scored else None,
                written,
                each.marks.extra_credit or None,
                each.late_penalty if each.result and each.total is not None else None,
                {True: "yes", False: "no", None: "unknown"}[each.timing.late] if each.result else None,
                _time(each.timing.due),
                _time(each.timing.handed_in),
                *(each.scores.get(part.key) for part in week.parts),
                " ".join(to_mark + each.reasons),
                "\n".join(f"{cell}: {text}" for (_notebook, cell), text in each.marks.comments.items()),
            ]
        )
    return rows


def term_table(weeks: Sequence[WeekStandings]) -> Table:
    """An excused week counts for nothing. Any other week without a total leaves the term without one."""
    headings = [f"{week.id}{suffix}" for week in weeks for suffix in ("", " automatic", " status")]
    rows: Table = [[*_PERSON, "total", "out_of", "percent", *headings]]
    for person, standings in by_student(weeks):
        counted = [(w.out_of, each) for w, each in zip(weeks, standings) if not (each and each.status == "excused")]
        totals = [each.total for _most, each in counted if each and each.total is not None]
        total, out_of = sum(totals) if len(totals) == len(counted) else None, sum(most for most, _each in counted)
        rows.append([*_person(person), total, out_of, 100 * total / out_of if total is not None and out_of else None])
        for each in standings:
            rows[-1] += [each.total, each.automatic, each.status] if each else [None, None, "not listed"]
    return rows


def by_student(weeks: Sequence[WeekStandings]) -> list[tuple[Person, list[Standing | None]]]:
    found = [{each.person.id: each for each in week.students} for week in weeks]
    people: dict[str, Person] = {}
    for person in (each.person for week in weeks for each in week.students):
        old = people.get(person.id, person)
        people[person.id] = Person(
            person.id, person.name or old.name, person.email or old.email, person.lms_id or old.lms_id
        )
    return [(person, [week.get(id) for week in found]) for id, person in sorted(people.items())]


def _person(person: Person) -> list[Value]:
    return [person.id, person.name, person.email]


def _time(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC" if time else None
