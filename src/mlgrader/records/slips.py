"""Lines of `term.toml` that can be read, and yet are unlikely to say what was meant."""

import re
from collections.abc import Iterator

from mlgrader.records.policy import Policy, read_policy
from mlgrader.records.timing import is_a_year_apart
from mlgrader.records.week import Week


def slips(week: Week) -> list[str]:
    """List those that concern a week."""
    policy = read_policy(week.assignment.course)
    return [*_strangers(week, policy), *_dates(week), *_sections(week.assignment.id, policy)]


def _strangers(week: Week, policy: Policy) -> Iterator[str]:
    for name in policy.of(week.assignment.id).names:
        if not week.find(name):
            yield f"It names '{name}', who is no student of this week."
    for student in sorted(week.rules.policy.totals.keys() & week.rules.policy.excused):
        yield f"It excuses {student}, so the total that it gives them is not used."


def _dates(week: Week) -> Iterator[str]:
    own, due = week.rules.policy, week.rules.due
    if own.late and not due:
        yield "It has a late policy, but gives this week no due date."
    for name in ("percent", "percent_per_day", "max_percent") if own.late else ():
        if 0 < (value := getattr(own.late, name)) < 1:
            yield f"Its {name} is {value:g}, which is less than 1%. For {100 * value:g}%, write {100 * value:g}."
    for student, time in own.extensions.items() if due else ():
        said = f"Its extension for {student} ends on {time.astimezone(week.rules.zone):%Y-%m-%d}"
        if due and time < due:
            yield f"{said}, before the class's due date, which counts instead. Correct or remove it."
        elif due and is_a_year_apart(time, due):
            yield f"{said}, a year after the due date. Check the year."
    for student, time in own.handed_in.items():
        if due and time != "on time" and time < due and is_a_year_apart(time, due):
            yield f"Its hand-in time for {student} is a year before the due date. Check the year."


def _sections(week: str, policy: Policy) -> Iterator[str]:
    """A section for a week to come has a number of its own, or else names no student and no question yet."""
    for name in policy.unknown:
        own, numbers = policy.weeks[name], [re.findall(r"[1-9]\d*", each)[:1] for each in (name, week)]
        if (numbers[0] == numbers[1] != []) or (not numbers[0] and (own.names or own.void)):
            yield f"No assignment is called '{name}', so that section is not used. Did you mean {week}?"
