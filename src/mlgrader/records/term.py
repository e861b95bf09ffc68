"""Who belongs to which week, and which weeks count."""

import re
from collections.abc import Sequence
from functools import cached_property

from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.intake.outcome import Person
from mlgrader.intake.rulings import read_rulings
from mlgrader.intake.students import person_of
from mlgrader.people.names import tidy
from mlgrader.people.register import People, Seen, read_register
from mlgrader.people.roster import Member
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
        self._register = read_register(course)
        self._classes: dict[str, dict[str, Person]] = {}
        self._renamed: dict[str, dict[str, set[str]]] = {}
        self._completed: set[str] = set()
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
        if roster := self.directory.class_of(week):
            return not self.is_unsettled(week) and not any(
                self._now(week, id) & roster.keys() for id in self._handed_in[week]
            )
        return self._handed_in[week].isdisjoint(self._regulars)

    def is_under_way(self, week: str) -> bool:
        """Whether the class has begun to hand a week in, and it is known who has not."""
        return bool(self.present[week]) and not self.is_draft(week) and not self.is_unsettled(week)

    def is_unsettled(self, week: str) -> bool:
        return self._register.seen.get(week, Seen()).is_unsettled

    @cached_property
    def directory(self) -> People:
        return People(self._register, read_rulings(self._course).aliases)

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
        """List a week's class, and anyone else of the course whom its policy excuses or gives a total."""
        people, policy = dict(self._class(week)), self.policy.weeks.get(week, self.policy.usual)
        for id in filter(None, (self.named(week, str(name)) for name in [*policy.excused, *policy.totals])):
            people.setdefault(id, person_of(self.directory, id))
        return [people[id] for id in sorted(people)]

    def named(self, week: str, name: str) -> str | None:
        """Find the student whom the policy names: by id, e-mail address or name. The week's own class comes first."""
        own, fits = self._class(week), self.directory_of(week).meant(name)
        found = [name] if name in own else sorted(fits & own.keys() or fits)
        if len(found) > 1:
            raise UserError(f"{POLICY_FILE}: '{name}' could be {' or '.join(found)}. Write the id.")
        return found[0] if found else None

    def directory_of(self, week: str) -> People:
        """Return the course's people, with what the gradebook adds to those of a week."""
        if week not in self._completed:
            self._completed.add(week)
            for batch in batches(list(self._class(week))):
                for person in map(self._students(batch).person, batch):
                    self.directory.add(Member(person.id, person.name, person.email, person.lms_id, is_fixed=True))
        return self.directory

    def _class(self, week: str) -> dict[str, Person]:
        """Those who handed in, and the rest of the class: the roster, or without one, all who are known."""
        if week not in self._classes:
            people, directory = {id: Person(id) for id in self._handed_in[week]}, self.directory
            roster = directory.class_of(week)
            found = {min(fits) for id in people if roster and len(fits := self._now(week, id)) == 1}
            absent = [person_of(directory, id) for id in roster if id not in found] if roster else self._known()
            for person in () if self.is_draft(week) else absent:
                if directory.alias(person.id) in (None, person.id) and person.id not in self._course.excluded:
                    people.setdefault(person.id, person)
            self._classes[week] = people
        return self._classes[week]

    def _now(self, week: str, id: str) -> set[str]:
        """Find whom on a roster an id stands for, since the week may have been graded before the roster came."""
        if week not in self._renamed:
            seen = self._register.seen.get(week, Seen()).members
            self._renamed[week] = {each.id: {each.id} for each in seen} | self.directory.renamed(week)
        return self._renamed[week].get(id) or self.directory.mentioned(id)

    def _known(self) -> list[Person]:
        """List those in the gradebook, but for any who are there only through a draft."""
        drafts = {each for each in self.begun if self.is_draft(each)}
        tried, real = (
            set().union(*map(self._handed_in.__getitem__, each)) for each in (drafts, {*self.begun} - drafts)
        )
        for batch in batches(sorted(tried)):
            known = self._students(batch)
            tried -= {id for id in batch if known.is_entered_by_hand(id)}
        return [Person(id) for id in (self._enrolled - tried) | real]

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

    def _draft_note(self, week: str) -> str:
        if self.policy.weeks.get(week, self.policy.usual).draft:
            return f"{week} is a draft, and counts for nobody."
        return (
            f"{week} is taken for a draft, and counts for nobody, since nobody of the class has handed it in. "
            f"If it should count, put draft = false under [weeks.{week}] in {POLICY_FILE}."
        )
