"""Lines of `term.toml` that can be read, and yet are unlikely to say what was meant."""

import re
from collections.abc import Iterator, Sequence

from mlgrader.records.policy import Policy, read_policy
from mlgrader.records.standing import Standing
from mlgrader.records.timing import is_a_year_apart
from mlgrader.records.week import Week


def slips(week: Week, standings: Sequence[Standing]) -> list[str]:
    """List those that concern a week, whose class has these standings."""
    policy = read_policy(week.assignment.course)
    found = _strangers(week, policy), _dates(week), _hand_ins(week, standings), _sections(week.assignment.id, policy)
    return [slip for each in found for slip in each]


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


def _hand_ins(week: Week, standings: Sequence[Standing]) -> Iterator[str]:
    rules, timings = week.rules, {each.person.id: each.timing for each in standings if each.answers}
    for student, time in rules.policy.handed_in.items():
        said, due = f"Its hand-in time for {student}", rules.due_for(student, 0)
        if student not in week.term.present[rules.week]:
            yield f"{said} is not used, since no work of theirs has come."
        elif due and time != "on time":
            local = time.astimezone(rules.zone)
            if (time < due and is_a_year_apart(time, due)) or due < rules.now < time:
                yield f"{said} is {local:%Y-%m-%d}, which cannot be. Check the date."
            elif due < time and f"{local:%F %T}" == f"{due.astimezone(rules.zone):%F} 23:59:59":
                yield f"{said} is a day alone, which means its end, after the due time. Add the time of day."
    delays = [each.handed_in - each.due for each in timings.values() if each.handed_in and each.due]
    if len(delays) >= 3 and len(delays) > len(timings) / 2 and min(delays).days >= 2:
        yield f"Everybody is at least {min(delays).days} days late. Check the due date."


def _sections(week: str, policy: Policy) -> Iterator[str]:
    """A section for a week to come has a number of its own, and a due date before it names anyone."""
    for name in policy.unknown:
        own, numbers = policy.weeks[name], [re.findall(r"[1-9]\d*", each)[:1] for each in (name, week)]
        if (numbers[0] == numbers[1] != []) or (not own.due and (own.names or own.void)):
            yield f"No assignment is called '{name}', so that section is not used. Did you mean {week}?"
