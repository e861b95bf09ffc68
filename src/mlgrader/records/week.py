"""A week's records: the way to read them, and their one writer.

Reading or changing one student takes a few indexed queries, whatever the size of the class. Nothing here depends on
the working folder or sets a language, and each call is its own transaction, so that threads may share a course.
"""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, TypeVar

from msgspec.structs import replace

from mlgrader.course.digests import source_digest
from mlgrader.course.notebook import CellKey
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.intake.directory import Directory
from mlgrader.intake.outcome import Person
from mlgrader.intake.roster import Member
from mlgrader.questions.assignment import Assignment, Outline
from mlgrader.questions.results import Result
from mlgrader.records.answers import cell_owners
from mlgrader.records.folders import attempt_on_disk, place_attempt
from mlgrader.records.gradebook.structure import read_sources
from mlgrader.records.gradebook.students import Students
from mlgrader.records.migration import migrate
from mlgrader.records.policy import POLICY_FILE, read_policy
from mlgrader.records.record import NBGRADER, Attempt, Mark, Record, Value
from mlgrader.records.rules import Rules, by_id, late_plugin, voided
from mlgrader.records.session import Session, session
from mlgrader.records.standing import Standing, standing_of
from mlgrader.records.store import open_store
from mlgrader.records.term import Term

BATCH = 50
"""How many students share a transaction, and a query."""
Change = Callable[[Record], None]
Thing = TypeVar("Thing")


@dataclass(frozen=True)
class WeekStandings:
    week: "Week"
    students: list[Standing]
    """By id. Someone who was not on this week's roster, and handed in nothing, is not listed."""
    warnings: list[str]

    @property
    def id(self) -> str:
        return self.week.assignment.id

    @property
    def rules(self) -> Rules:
        return self.week.rules


class Week:
    """It reads the policy and the class once, so make one for each command or request."""

    def __init__(self, assignment: Assignment, term: Term | None = None) -> None:
        self.assignment = assignment
        self._term = term
        self._collected: dict[str, Attempt] = {}
        self._unknown_names: list[str] = []
        migrate(assignment)

    # Reading

    @cached_property
    def stored_outline(self) -> Outline | None:
        """The outline of the last `build` or `grade`, unless nbgrader has generated other cells since."""
        with session(self.assignment, write=False) as now:
            return None if now.has_foreign_cells() else now.store.outline(self.assignment.id)

    @property
    def outline(self) -> Outline:
        return self.stored_outline or self.assignment.outline

    @cached_property
    def rules(self) -> Rules:
        course, week = self.assignment.course, self.assignment.id
        policy = read_policy(course)
        own = policy.of(week)
        tables = {name: by_id(getattr(own, name), self._find) for name in ("extensions", "handed_in", "totals")}
        excused = list(by_id(dict.fromkeys(map(str, own.excused)), self._find))
        with session(self.assignment, write=False) as now:
            due = own.due or now.booked_due()
        return Rules(
            week=week,
            outline=self.outline,
            policy=replace(own, excused=excused, **tables),
            zone=policy.zone,
            due=due,
            void=voided(week, self.outline, own.void),
            plugin=None if own.late else late_plugin(course),
            now=datetime.now(UTC),
            is_under_way=lambda: self._is_under_way,
        )

    @property
    def term(self) -> Term:
        self._term = self._term or Term(self.assignment.course)
        return self._term

    def recorded(self) -> set[str]:
        with session(self.assignment, write=False) as now:
            return now.recorded()

    def records(self, students: Sequence[str]) -> Iterator[Record]:
        outline = self.outline
        for batch in batches(students):
            with session(self.assignment, write=False) as now:
                records = now.load(batch, outline, self._look)
            yield from records.values()

    def standing(self, student: str) -> Standing:
        return standing_of(next(self.records([student])), self.rules)

    def standings(self, *, write: bool = False) -> WeekStandings:
        """Give everyone's standing. With `write`, bring the gradebook up to date too."""
        people = {person.id: person for person in self.term.people(self.assignment.id)}
        read = ((record, standing_of(record, self.rules)) for record in self.records(list(people)))
        students, sources = [], set()
        for record, standing in self.update(list(people)) if write else read:
            standing.person = people[record.person.id].updated(record.person)
            students.append(standing)
            if standing.answers and record.grading and record.result is record.grading.result:
                sources.add(NBGRADER if standing.is_nbgraders else record.grading.source)
        return WeekStandings(self, students, self._warnings(sources))

    # Writing

    def register(self, outline: Outline) -> None:
        """Make this the outline that counts, and the gradebook's. No mark is lost, whatever it drops."""
        with session(self.assignment, write=True) as now:
            earlier = now.store.outline(self.assignment.id) or outline
            now.store.save_outline(self.assignment.id, outline)
            self._restructure(now, earlier, outline)
        self.stored_outline = outline
        vars(self).pop("rules", None)

    def receive(self, attempts: Sequence[tuple[Person, Attempt]], problems: list[str] | None = None) -> None:
        """Record attempts that now lie in `submitted/`, and the `problems` with files that are nobody's."""
        week = self.assignment.id
        with open_store(self.assignment.course, write=True) as store:
            if problems is not None:
                store.save_problems(week, problems)
            for person, attempt in attempts:
                record = store.load(week, person.id)
                record.add_attempt(attempt)
                store.save(week, record)
                store.save_person(person)
                self._collected[person.id] = attempt
        for stale in ("rules", "_directory", "_is_under_way"):
            vars(self).pop(stale, None)
        self._term = None

    def hand_in(self, person: Person, notebooks: Mapping[str, bytes], time: datetime) -> None:
        """Record an attempt of a known student at a known time. Hold the course's lock."""
        self.receive([(person, place_attempt(self.assignment, person.id, notebooks, time))])

    def add_results(self, results: Mapping[str, tuple[Result, str]], source: str) -> Iterator[tuple[Record, Standing]]:
        """Record each student's result, with its key, for the attempt that counts."""

        def add(record: Record) -> None:
            result, key = results[record.person.id]
            record.add_grading(result, key="" if result.causes or result.timed_out else key, source=source)

        return self.update(list(results), add)

    def set_mark(
        self,
        student: str,
        cell: CellKey,
        value: Value,
        *,
        by: str,
        why: str = "",
        field: Literal["score", "extra_credit", "comment"] = "score",
    ) -> Standing:
        """Mark the student's present answer. A value of None takes the mark back."""
        points = {question.key: question.points for question in self.outline.questions}
        owner = cell_owners(self.outline).get(cell)
        if not owner or (field != "comment" and cell != owner):
            raise UserError(f"{self.assignment.id} has no question {'/'.join(cell)}.")
        most = points[owner] if field == "score" else math.inf
        if field != "comment" and value is not None and (isinstance(value, str) or not 0 <= value <= most):
            raise UserError(f"A mark for {cell[1]} must be a number from 0 to {most:g}.")

        def add(record: Record) -> None:
            if not (answer := record.fingerprints([owner]).get(owner)):
                raise UserError(f"{student} has no graded work in {self.assignment.id} to mark.")
            mark = Mark(field=field, notebook=cell[0], cell=cell[1], value=value, by=by, at=datetime.now(UTC), why=why)
            record.add_mark(replace(mark, answer=answer, out_of=most if field == "score" else None))

        return next(self.update([student], add))[1]

    def move(self, former: str, student: str) -> bool:
        """Give a record to the id that a roster or a ruling has since named, and tell whether there was one."""
        if not next(self.records([former])).attempt:
            return False
        with self._writing() as now:
            records = now.load([former, student], self.outline, self._look)
            old, new = records.values()
            if not new.attempt:
                graded = old.grading and old.attempts[old.grading.attempt - 1]
                for attempt in (each for each in old.attempts if not each.forgotten):
                    new.add_attempt(attempt)
                    if old.grading and attempt is graded:
                        new.add_grading(old.grading.result, by=old.grading.by, source=old.grading.source)
            for mark in old.live_marks:
                new.add_mark(replace(mark, basis="", why=f"{mark.why} (given to {former} at {mark.at})".strip()))
            old.forget(f"moved to {student}")
            now.save(records, None)
            now.remove_if_idle(former)
        return True

    def forget(self, students: Sequence[str], why: str) -> None:
        """Let nothing of these students' count, once their folders are gone."""
        for batch in batches(students):
            with self._writing() as now:
                records = now.load(batch, self.outline, lambda record: None)
                for record in records.values():
                    record.forget(why)
                now.save(records, None)
                for student in batch:
                    now.remove_if_idle(student)

    def expire(self, students: Sequence[str]) -> None:
        """Keep results from being used again, in case the run that replaces them is cut short."""
        with open_store(self.assignment.course, write=True) as store:
            for student in students:
                record = store.load(self.assignment.id, student)
                record.gradings = [replace(grading, key="") for grading in record.gradings]
                store.save(self.assignment.id, record)

    def update(self, students: Sequence[str], change: Change | None = None) -> Iterator[tuple[Record, Standing]]:
        """Take in the gradebook's edits, make a change to each record, and show the outcome in the gradebook."""
        rules = self.rules
        for batch in batches(students):
            with self._writing() as now:
                now.show_due(rules.policy.due or now.booked_due())
                records = now.load(batch, rules.outline, self._look)
                for record in records.values() if change else ():
                    assert change
                    change(record)
                standings = now.save(records, rules)
            yield from zip(records.values(), standings.values())

    def refresh(self, students: Sequence[str]) -> None:
        for _updated in self.update(students):
            pass

    @contextlib.contextmanager
    def _writing(self) -> Iterator[Session]:
        outline, stored = self.outline, self.stored_outline
        with session(self.assignment, write=True) as now:
            if stored and not now.shows(stored):
                if now.store.outline(self.assignment.id) != stored:
                    raise UserError(f"{self.assignment.id} was built again meanwhile. Run again.")
                self._restructure(now, outline, outline)
            yield now

    def _restructure(self, now: Session, earlier: Outline, outline: Outline) -> None:
        """Change the gradebook's cells, if they differ. Every edit is taken into the record first."""
        if now.shows(outline):
            return
        students = sorted(now.recorded())
        for batch in batches(students):
            now.save(now.load(batch, earlier, self._look), None)
        now.restructure(outline)
        for batch in batches(students):
            now.save(now.load(batch, outline, self._look), None)

    # What the rules need

    def _look(self, record: Record) -> Attempt | None:
        return self._collected.get(record.person.id) or attempt_on_disk(self.assignment, record.person.id)

    @cached_property
    def _is_under_way(self) -> bool:
        return bool(self.term.present[self.assignment.id]) and not self.term.is_draft(self.assignment.id)

    def _find(self, name: str) -> str | None:
        """Find the student whom the policy names. Only a name that is no known id needs the list of the class."""
        with open_store(self.assignment.course) as store:
            if store.knows(name):
                return name
        found = sorted(member.id for member in self._directory.by_id(name) or self._directory.by_name(name))
        if len(found) > 1:
            raise UserError(f"{POLICY_FILE}: '{name}' could be {' or '.join(found)}. Write the id.")
        self._unknown_names += [] if found else [name]
        return found[0] if found else None

    @cached_property
    def _directory(self) -> Directory:
        members = []
        for batch in batches(self.term.people(self.assignment.id)):
            with session(self.assignment, write=False) as now:
                known = Students(now.db, now.store, [person.id for person in batch])
            people = (person.updated(known.person(person.id)) for person in batch)
            members += [Member(person.id, person.name, person.email) for person in people]
        return Directory(members)

    def _warnings(self, sources: set[str]) -> list[str]:
        """List what concerns the whole week. `sources` tell what the results that count were graded with."""
        assignment, rules = self.assignment, self.rules
        warnings = [f"{POLICY_FILE} names '{name}', who is no student of this week." for name in self._unknown_names]
        if rules.policy.late and not rules.due:
            warnings.append(f"{POLICY_FILE} has a late policy, but gives this week no due date.")
        with session(assignment, write=False) as now:
            warnings += now.store.problems(assignment.id)
            restored = read_sources(now.db, now.structure) if now.db and NBGRADER in sources else {}
        is_stale = any(not source_digest(assignment).startswith(source) for source in sources - {NBGRADER})
        for name, notebook in assignment.notebooks.items() if restored else ():
            tests = [cell for cell in notebook.cells if cell.is_test and "AUTOTEST" not in cell.source]
            is_stale |= any(restored.get((name, cell.grade_id)) != cell.source for cell in tests)
        if is_stale:
            warnings.append(
                f"Its source or graders have changed since it was graded. Run `mlgrader grade {rules.week}`."
            )
        return list(dict.fromkeys(warnings))


def standings(
    course: Course, week: str = "", *, earlier: bool = False, write: bool = False
) -> tuple[list[WeekStandings], list[str]]:
    """Give the standings of the weeks that `Term.choose` picks, and its notes on drafts."""
    name = week and course.find(week)
    term = Term(course)
    names, notes = term.choose(name, earlier=earlier)
    return [Week(Assignment.open(course, each), term).standings(write=write) for each in names], notes


def batches(things: Sequence[Thing]) -> Iterator[Sequence[Thing]]:
    return (things[start : start + BATCH] for start in range(0, len(things), BATCH))
