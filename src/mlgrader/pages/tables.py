"""The marks as rows. An empty cell is None, and never a 0."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from mlgrader.intake import Person
from mlgrader.records.overview import WeekStandings
from mlgrader.records.standing import Standing

Value = str | float | None
Table = list[list[Value]]

_PERSON = ["student", "name", "email"]
_POINTS = ["automatic", "required", "optional", "written", "extra_credit", "late_penalty"]
_WEEK = ["status", "total", "out_of", *_POINTS, "late", "due", "handed_in"]


def week_table(week: WeekStandings) -> Table:
    questions, void = week.rules.outline.questions, week.rules.void
    uses = Counter([*(question.id for question in questions), *_PERSON, *_WEEK, "notes", "comments"])
    items = [(q.id if uses[q.id] == 1 else "/".join(q.key)) + (" (void)" if q.key in void else "") for q in questions]
    rows: Table = [[*_PERSON, *_WEEK, *items, "notes", "comments"]]
    for each in week.students:
        is_scored = each.automatic is not None
        read = [answer for answer in each.answers if answer.question.is_manual and (answer.item or is_scored)]
        marked = [answer.score is not None or answer.is_void for answer in read]
        written = each.written.earned if marked and all(marked) else None
        to_mark = [f"To mark: {', '.join(each.pending)}."] if each.pending else []
        rows.append(
            [
                *_person(each.person),
                each.status,
                each.total,
                week.rules.out_of,
                each.automatic,
                each.required.earned if is_scored else None,
                each.optional.earned if is_scored else None,
                written,
                each.extra_credit or None,
                each.late_penalty if each.answers and each.total is not None else None,
                {True: "yes", False: "no", None: "unknown"}[each.timing.late] if each.answers else None,
                _time(each.timing.due),
                _time(each.timing.handed_in),
                *([answer.score for answer in each.answers] or [None] * len(questions)),
                " ".join(to_mark + each.reasons),
                "\n".join(f"{cell}: {text}" for (_notebook, cell), text in each.comments.items()),
            ]
        )
    return rows


def term_table(weeks: Sequence[WeekStandings]) -> Table:
    """Add up the weeks. An excused one counts for nothing; any other without a total leaves the term without one."""
    headings = [f"{week.id}{suffix}" for week in weeks for suffix in ("", " automatic", " status")]
    rows: Table = [[*_PERSON, "total", "out_of", "percent", *headings]]
    for person, standings in by_student(weeks):
        counted = [
            (w.rules.out_of, each) for w, each in zip(weeks, standings) if not (each and each.status == "excused")
        ]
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
        people[person.id] = people.get(person.id, person).updated(person)
    return [(person, [week.get(id) for week in found]) for id, person in sorted(people.items())]


def _person(person: Person) -> list[Value]:
    return [person.id, person.name, person.email]


def _time(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC" if time else None
