"""A week's records: the way to read them, and their one writer.

Reading or changing one student takes a few indexed queries, whatever the size of the class. Nothing here depends on
the working folder or sets a language, and each call is its own transaction, so that threads may share a course.
"""

import contextlib
import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from mlgrader.course.notebook import CellKey
from mlgrader.errors import UserError
from mlgrader.intake.outcome import Intake, Person
from mlgrader.questions.assignment import Assignment, Outline
from mlgrader.questions.results import Result
from mlgrader.records.answers import cell_owners
from mlgrader.records.folders import attempt_on_disk, place_attempt
from mlgrader.records.migration import migrate
from mlgrader.records.moves import Moves
from mlgrader.records.policy import read_policy
from mlgrader.records.record import Attempt, Mark, Record, Value
from mlgrader.records.rules import Rules, by_id, late_plugin, voided
from mlgrader.records.session import Session, session
from mlgrader.records.standing import Standing, standing_of
from mlgrader.records.store import batches, open_store
from mlgrader.records.term import Term

Change = Callable[[Record], None]


def _no_change(record: Record) -> None:
    pass


class Week:
    """It reads the policy and the class once, so make one for each command or request."""

    def __init__(self, assignment: Assignment, term: Term | None = None) -> None:
        self.assignment = assignment
        self._term = term
        self._collected: dict[str, Attempt] = {}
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
        tables = {name: by_id(getattr(own, name), self.find) for name in ("extensions", "handed_in", "totals")}
        excused = list(by_id(dict.fromkeys(map(str, own.excused)), self.find))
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
            is_under_way=lambda: self.term.is_under_way(week),
        )

    @property
    def term(self) -> Term:
        self._term = self._term or Term(self.assignment.course)
        return self._term

    def find(self, name: str) -> str | None:
        """Find the student whom the policy names. The id of one who is on record needs no list of the class."""
        with open_store(self.assignment.course) as store:
            if store.belongs(self.assignment.id, name):
                return name
        return self.term.named(self.assignment.id, name)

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

    # Writing

    def register(self, outline: Outline) -> None:
        """Make this the outline that counts, and the gradebook's. No mark is lost, whatever it drops."""
        with session(self.assignment, write=True) as now:
            earlier = now.store.outline(self.assignment.id) or outline
            now.store.save_outline(self.assignment.id, outline)
            self._restructure(now, earlier, outline)
        self.stored_outline = outline
        vars(self).pop("rules", None)

    def receive(self, attempts: Sequence[tuple[Person, Attempt]], intake: Intake | None = None) -> None:
        """Record attempts that now lie in `submitted/`, and what else the `intake` that brought them has found."""
        week = self.assignment.id
        with open_store(self.assignment.course, write=True) as store:
            if intake:
                store.save_problems(week, [str(problem) for problem in intake.problems])
                store.save_absent(week, [person.id for person in intake.missing])
            for person, attempt in attempts:
                record = store.load(week, person.id)
                record.add_attempt(attempt)
                store.save(week, record)
                store.save_person(person, is_whole=bool(intake))
                self._collected[person.id] = attempt
        vars(self).pop("rules", None)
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
            assert record.attempt and record.result
            if field == "score":
                auto = next((item.score for item in record.result.items if item.key == owner), None)
                mark = replace(mark, out_of=most, auto=auto)
            record.add_mark(replace(mark, answer=answer, entries=record.attempt.entries))

        record, standing = next(self.update([student], add))
        self.refresh(record.attempt.partners if record.attempt else [])
        return standing

    def follow(self, moves: Moves) -> list[str]:
        """Move attempts and marks to the students who now have their files, and return the ids that are left empty."""
        week, recorded = self.assignment.id, self.recorded()
        with open_store(self.assignment.course) as store:
            stored = store.students(week, forgotten=True)
            moving = {student for student in stored if moves.concern(store.load(week, student))}
        # Where the record was lost, only the gradebook tells of the marks.
        moving |= {each.person.id for each in self.records(sorted(recorded - stored.keys())) if moves.concern(each)}
        students, emptied = sorted(moving | (moves.heirs.keys() & recorded)), set(moves.heirs)
        for batch in batches(students):
            with self._writing() as now:
                records = now.load(batch, self.outline, self._look)
                for record in records.values():
                    _check_details(now, record, moves)
                    moves.pin(record)
                now.save(records, None)
        for student in students:
            targets = moves.targets(next(self.records([student])))
            with self._writing() as now:
                records = now.load([student, *targets], self.outline, self._look)
                emptied |= {student} if moves.empties(records[student]) else set()
                moves.apply(records[student], {target: records[target] for target in targets})
                if student in moves.heirs and not now.store.person_is_known(moves.heirs[student]):
                    now.people.pass_on(student, moves.heirs[student])
                now.save(records, None)
                if student in moves.heirs or (student in emptied and not now.people.is_entered_by_hand(student)):
                    now.people.remove_if_idle(student)
        return sorted(emptied)

    def forget(self, students: Sequence[str], why: str) -> None:
        """Let nothing of these students' count, once their folders are gone."""
        for batch in batches(students):
            with self._writing() as now:
                records = now.load(batch, self.outline, lambda record: None)
                for record in records.values():
                    record.forget(why)
                now.save(records, None)
                for student in (student for student in batch if not now.people.is_entered_by_hand(student)):
                    now.people.remove_if_idle(student)

    def expire(self, students: Sequence[str]) -> None:
        """Keep results from being used again, in case the run that replaces them is cut short."""
        with open_store(self.assignment.course, write=True) as store:
            for student in students:
                record = store.load(self.assignment.id, student)
                record.gradings = [replace(grading, key="") for grading in record.gradings]
                store.save(self.assignment.id, record)

    def update(self, students: Sequence[str], change: Change = _no_change) -> Iterator[tuple[Record, Standing]]:
        """Take in the gradebook's edits, make a change to each record, and show the outcome in the gradebook."""
        rules = self.rules
        for batch in batches(students):
            if rules.plugin:  # It may look into the gradebook, which must then hold the scores already.
                self._write(batch, change, None)
            records, standings = self._write(batch, _no_change if rules.plugin else change, rules)
            yield from zip(records.values(), standings.values())

    def _write(
        self, students: Sequence[str], change: Change, rules: Rules | None
    ) -> tuple[dict[str, Record], dict[str, Standing]]:
        with self._writing() as now:
            now.show_due(self.rules.policy.due or now.booked_due())
            records = now.load(students, self.outline, self._look)
            for record in records.values():
                change(record)
            return records, now.save(records, rules)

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
        if students and not now.structure.id:
            logging.getLogger(__name__).warning(
                "mlgrader: The gradebook lacked %s, and is written anew from the record. "
                "Only what was entered in formgrader since the last grade, export or build is not in it.",
                self.assignment.id,
            )
        for batch in batches(students):
            now.save(now.load(batch, earlier, self._look), None)
        now.restructure(outline)
        for batch in batches(students):
            now.save(now.load(batch, outline, self._look), None)

    def _look(self, record: Record) -> Attempt | None:
        return self._collected.get(record.person.id) or attempt_on_disk(self.assignment, record.person.id)


def _check_details(now: Session, record: Record, moves: Moves) -> None:
    """Refuse to let an id pass to another student while it has details that were entered for the first."""
    student = record.person.id
    was, name = now.store.person(student).name, moves.names.get(student)
    if name and name != was and moves.successor(record) != student and now.people.is_entered_by_hand(student):
        raise UserError(
            f"{student} is now {name}, but the gradebook has details that were entered for its earlier student. "
            f"Empty them in formgrader's Manage Students, grade again, and enter them for {moves.successor(record)}."
        )
