"""Who belongs to which week, and which weeks count."""

import re
from collections.abc import Sequence
from functools import cached_property

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.intake.directory import Directory
from mlgrader.intake.history import last_roster, read_ledger
from mlgrader.intake.names import fold, tidy
from mlgrader.intake.outcome import Person
from mlgrader.intake.roster import Member
from mlgrader.intake.rulings import read_rulings
from mlgrader.records.gradebook.rows import enrolled, with_submission
from mlgrader.records.gradebook.students import Students
from mlgrader.records.gradebook.tables import transaction
from mlgrader.records.policy import POLICY_FILE, read_policy
from mlgrader.records.store import batches, open_store


class Term:
    """The course's weeks and people, as they are when it is made."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self.policy = read_policy(course)
        self._rosters: dict[str, Directory] = {}
        self._names: dict[str, Directory] = {}
        weeks = sorted(course.assignments(), key=lambda week: re.sub(r"\d+", lambda digits: digits[0].zfill(9), week))
        self.present = {week: set(map(tidy, course.students(week))) for week in weeks}
        """By week, those who have work in `submitted/`."""
        with transaction(course, write=False) as db, open_store(course) as store:
            recorded = {week: store.students(week) for week in weeks}
            booked = {week: with_submission(db, week) if db else set() for week in weeks}
            self._enrolled = set(enrolled(db)) if db else set()
        excluded = set(course.excluded)
        self._handed_in = {week: {*self.present[week], *recorded[week], *booked[week]} - excluded for week in weeks}
        self._began = {week: min(recorded[week].values(), default="") for week in weeks}
        self.begun = [week for week in weeks if self._handed_in[week]]
        """The weeks for which anything was handed in, in the order of their numbers: week2 before week10."""

    def is_draft(self, week: str) -> bool:
        """Whether a week is only being tried out: the policy says so, or nobody of the class has handed it in."""
        stated = self.policy.weeks.get(week, self.policy.usual).draft
        if stated is not None or not self._handed_in[week]:
            return bool(stated)
        if (roster := self._roster(week)).members:
            return not any(map(roster.find, self._handed_in[week]))
        return self._handed_in[week].isdisjoint(self._regulars)

    def is_under_way(self, week: str) -> bool:
        """Whether the class has begun to hand a week in."""
        return bool(self.present[week]) and not self.is_draft(week)

    def choose(self, week: str, *, earlier: bool = False) -> tuple[list[str], list[str]]:
        """Return the weeks to show, and a note on each draft that is left out.

        Those are this week, with the `earlier` ones if they are wanted, or with no week given, all that count.
        """
        if not self.begun or (week and week not in self.begun):
            raise UserError(f"Nothing is handed in yet. Run `mlgrader grade {week or 'WEEK'} FOLDER_OR_ZIP` first.")
        last = self.begun.index(week) if week else len(self.begun) - 1
        weeks = self.begun[last if week and not earlier else 0 : last + 1]
        drafts = [each for each in weeks if self.is_draft(each)]
        shown = [each for each in weeks if each == week or each not in drafts]
        notes = [self._draft_note(each) for each in drafts if self.present[each] or not shown]
        if not shown:
            raise UserError(" ".join(notes))
        return shown, notes

    def people(self, week: str) -> list[Person]:
        """List those who handed in, and the rest of the class: the roster, or without one, all who are known."""
        people = {id: Person(id) for id in self._handed_in[week]}
        directory = self._roster(week)
        found = {id: next(iter(fits)) for id in people if len(fits := directory.find(id)) == 1}
        absent = [Person(m.id, m.name, m.email, m.lms_id) for m in set(directory.members) - set(found.values())]
        if not directory.members:
            drafts = {each for each in self.begun if self.is_draft(each)}
            tried, real = (
                set().union(*map(self._handed_in.__getitem__, each)) for each in (drafts, {*self.begun} - drafts)
            )
            for batch in batches(sorted(tried)):
                known = self._students(batch)
                tried -= {id for id in batch if known.is_entered_by_hand(id)}
            absent = [Person(id) for id in (self._enrolled - tried) | real]
        aliases, excluded = read_rulings(self._course).aliases, self._course.excluded
        for person in () if self.is_draft(week) else absent:
            if fold(person.id) not in aliases and person.id not in excluded:
                people.setdefault(person.id, person)
        return [people[id] for id in sorted(people)]

    def named(self, week: str, name: str) -> str | None:
        """Find the student whom the policy names: by id, e-mail address or name."""
        if week not in self._names:
            people = []
            for batch in batches(self.people(week)):
                known = self._students([person.id for person in batch])
                people += [person.updated(known.person(person.id)) for person in batch]
            self._names[week] = Directory([Member(person.id, person.name, person.email) for person in people])
        found = sorted(member.id for member in self._names[week].by_id(name) or self._names[week].by_name(name))
        if len(found) > 1:
            raise UserError(f"{POLICY_FILE}: '{name}' could be {' or '.join(found)}. Write the id.")
        return found[0] if found else None

    @cached_property
    def _regulars(self) -> set[str]:
        """Without a roster, the class: those of the main week, and of every week that shares a student with it.

        The main week is one with a due date, then the one that shares students with most others, then the oldest.
        """
        policies = {week: self.policy.weeks.get(week, self.policy.usual) for week in self.begun}
        weeks = {week: self._handed_in[week] for week in self.begun if not policies[week].draft}
        linked = {week: [each for each in weeks.values() if not each.isdisjoint(weeks[week])] for week in weeks}
        main = min(weeks, key=lambda week: (not policies[week].due, -len(linked[week]), self._began[week]))
        return set().union(*linked[main])

    def _students(self, ids: Sequence[str]) -> Students:
        with transaction(self._course, write=False) as db, open_store(self._course) as store:
            return Students(db, store, ids)

    def _roster(self, week: str) -> Directory:
        if week not in self._rosters:
            self._rosters[week] = Directory(read_ledger(self._course, week).roster or last_roster(self._course))
        return self._rosters[week]

    def _draft_note(self, week: str) -> str:
        if self.policy.weeks.get(week, self.policy.usual).draft:
            return f"{week} is a draft, and counts for nobody."
        return (
            f"{week} is taken for a draft, and counts for nobody, since nobody of the class has handed it in. "
            f"If it should count, put draft = false under [weeks.{week}] in {POLICY_FILE}."
        )
