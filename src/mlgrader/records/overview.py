"""A whole class's standings, with what concerns the week and not one student."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from mlgrader.course.digests import source_digest
from mlgrader.course.settings import Course
from mlgrader.intake.rulings import read_rulings, unapplied
from mlgrader.people.names import fold
from mlgrader.questions.assignment import Assignment
from mlgrader.records.gradebook.structure import read_sources
from mlgrader.records.policy import POLICY_FILE
from mlgrader.records.record import NBGRADER
from mlgrader.records.rules import Rules
from mlgrader.records.session import session
from mlgrader.records.slips import slips
from mlgrader.records.standing import Standing, standing_of
from mlgrader.records.term import Term
from mlgrader.records.week import Week


@dataclass(frozen=True)
class WeekStandings:
    week: Week
    students: list[Standing]
    """By id. Someone who was not on this week's roster, and handed in nothing, is not listed."""
    warnings: list[str]

    @property
    def id(self) -> str:
        return self.week.assignment.id

    @property
    def rules(self) -> Rules:
        return self.week.rules


def standings(
    course: Course, week: str = "", *, earlier: bool = False, write: bool = False
) -> tuple[list[WeekStandings], list[str]]:
    """Give the weeks that `Term.choose` picks, and its notes on drafts. With `write`, update the gradebook too."""
    name, term = week and course.find(week), Term(course)
    names, notes = term.choose(name, earlier=earlier)
    return [_of_week(Week(Assignment.open(course, each), term), write=write) for each in names], notes


def _of_week(week: Week, *, write: bool) -> WeekStandings:
    people = {person.id: person for person in week.term.people(week.assignment.id)}
    read = ((record, standing_of(record, week.rules)) for record in week.records(list(people)))
    students, sources = [], set()
    for record, standing in week.update(list(people)) if write else read:
        standing.person = people[record.person.id].updated(record.person)
        students.append(standing)
        if standing.answers and record.grading and record.result is record.grading.result:
            sources.add(NBGRADER if standing.is_nbgraders else record.grading.source)
    course, id = week.assignment.course, week.assignment.id
    aliases, scored = read_rulings(course).aliases, [each.person.id for each in students if each.answers]
    aliased = [student for student in scored if aliases.get(fold(student), student) != student]
    renamed = {old: now for old, now in week.term.directory.renamed(id).items() if old not in aliased}
    waiting = [f"The alias of {student}" for student in aliased]
    waiting += [f"That {old} is now known as {' or '.join(sorted(now))}" for old, now in renamed.items()]
    waiting += [f"The ruling on {ruling.file}" for ruling in unapplied(course, id)]
    reminders = [f"{each} is not applied yet. Run `mlgrader grade {id}`." for each in waiting]
    return WeekStandings(
        week,
        students,
        [*(f"{POLICY_FILE}: {slip}" for slip in slips(week, students)), *_warnings(week, sources), *reminders],
    )


def _warnings(week: Week, sources: Collection[str]) -> Iterator[str]:
    """List what concerns the whole week. `sources` tell what the results that count were graded with."""
    assignment = week.assignment
    if week.rules.policy.missing_is_zero and week.term.is_unsettled(assignment.id):
        yield "Nobody gets 0 for missing work while it is not known whose some of the work is."
    with session(assignment, write=False) as now:
        problems = now.store.problems(assignment.id)
        restored = read_sources(now.db, now.structure) if now.db and NBGRADER in sources else {}
    yield from problems
    is_stale = any(not source_digest(assignment).startswith(source) for source in sources if source != NBGRADER)
    for name, notebook in assignment.notebooks.items() if restored else ():
        tests = [cell for cell in notebook.cells if cell.is_test and "AUTOTEST" not in cell.source]
        is_stale |= any(restored.get((name, cell.grade_id)) != cell.source for cell in tests)
    if is_stale:
        yield f"Its source or graders have changed since it was graded. Run `mlgrader grade {assignment.id}`."
