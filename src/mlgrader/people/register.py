"""What the table of people is made from: the rosters that were given, and those who handed in each week."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from mlgrader.course.settings import Course
from mlgrader.course.state import VERSION, read_state, write_state
from mlgrader.people.directory import Directory
from mlgrader.people.names import fold, safe_name, tidy
from mlgrader.people.roster import IDENTIFIERS, Member


class Roster(msgspec.Struct):
    members: list[Member]
    given_for: str
    weeks: list[str]
    """The weeks whose class it lists. Without any, it only adds details to the people of other rosters."""


class Seen(msgspec.Struct):
    """Those who have work in a week, each with what their files told of them."""

    members: list[Member] = []
    rosters: int = 0
    """How many rosters had been given by then."""
    is_unsettled: bool = False
    """Whether some work may be that of a student who seems to have handed in nothing."""


class Register(msgspec.Struct):
    version: int = VERSION
    rosters: list[Roster] = []
    seen: dict[str, Seen] = {}

    def roster(self, week: str) -> Roster | None:
        """Return a week's own roster, or else the last that was given."""
        return next((each for each in self.rosters if week in each.weeks), self.rosters[-1] if self.rosters else None)

    def enrol(self, week: str, members: list[Member] | None) -> None:
        """Give a week a roster, or tie it to the one that it has now."""
        roster = self.roster(week)
        if members and not (roster and (roster.members, roster.given_for) == (members, week)):
            self.rosters.append(roster := Roster(members, week, []))
        for each in self.rosters:
            each.weeks = sorted({*each.weeks, week} if each is roster else {*each.weeks} - {week})

    def save(self, course: Course) -> None:
        write_state(_file(course), self)


class People(Directory):
    """The whole course's people. Without the `week` that is being collected, which has these `folders` made by hand."""

    def __init__(self, register: Register, aliases: Mapping[str, str], week: str = "", folders: Sequence[str] = ()):
        seen = [each for name, each in register.seen.items() if name != week]
        fixed = [*folders, *(member.id for each in seen for member in each.members if member.is_fixed)]
        rows = _joined(register.rosters, fixed)
        super().__init__((replace(row, id=id) for id, own in rows.items() for row in own), aliases)
        self._register, self.folders = register, set(folders)
        self._ids = {row: self.alias(id) or id for id, own in rows.items() for row in own}
        for id in folders:
            self.add(Member(id, is_fixed=True))
        for each in seen:
            for member in each.members:
                if not self._successors(member, each):
                    self.add(member)

    def class_of(self, week: str) -> dict[str, Member]:
        """Return the rows of a week's roster, by id. Moodle's numbers are left out unless they are this week's."""
        roster = self._register.roster(week)
        rows = {self._ids.get(row, row.id): row for row in (roster.members if roster else ())}
        is_own = roster and roster.given_for == week
        return {id: row if is_own else replace(row, participant="") for id, row in rows.items() if id in self.members}

    def renamed(self, week: str) -> dict[str, set[str]]:
        """Return those of a week who now stand under another id, or may, each with the ids that fit."""
        seen = self._register.seen.get(week, Seen())
        found = {member.id: self._successors(member, seen) or {self.add(Member(member.id))} for member in seen.members}
        fixed = {member.id for member in seen.members if member.is_fixed and not self.alias(member.id)}
        return {id: now for id, now in found.items() if id not in now and id not in fixed}

    def _successors(self, member: Member, seen: Seen) -> set[str]:
        """Find who someone is on a roster that came after their work, or under an id that nbgrader has since fixed."""
        if member.id in self.listed:
            named = self.named(member.name) & self.listed
            return set() if member.id in named else named
        if seen.rosters == len(self._register.rosters):
            return self.by("number", member.number)
        texts = (member.id, member.name, member.login, member.typed_name, member.typed_id)
        return self.by("lms_id", member.lms_id) & self.listed or set().union(*map(self.mentioned, filter(None, texts)))


def _joined(rosters: list[Roster], fixed: list[str]) -> dict[str, list[Member]]:
    """Gather each person's rows in all the rosters, newest first, under the id that the person gets."""
    found, rows = Directory(), defaultdict(list)
    for roster in reversed(rosters):
        fits = [found.of_row(row) if found.members else set() for row in roster.members]
        uses = Counter(id for each in fits for id in each)
        for row, each in zip(roster.members, fits):
            if len(each) == 1 == uses[min(each)]:
                rows[min(each)].append(row)
                found.enlist(replace(row, id=min(each)))
            elif roster.weeks and not found.by("id", row.id):
                rows[row.id].append(row)
                found.enlist(row)
    ids = {
        id: max(own, key=lambda row: [bool(getattr(row, k)) for k in IDENTIFIERS[:3]]).id for id, own in rows.items()
    }
    for folder in sorted(fixed, key=lambda folder: bool(found.by("id", folder))):
        if len(owners := found.mentioned(folder)) == 1:
            ids[min(owners)] = folder
    uses = Counter(map(fold, ids.values()))
    return {ids[id] if uses[fold(ids[id])] == 1 else id: own for id, own in rows.items()}


def read_register(course: Course) -> Register:
    return read_state(_file(course), Register) if _file(course).exists() else _from_format_1(course)


def _file(course: Course) -> Path:
    return course.state / "people.json"


class _Folder(msgspec.Struct):
    by_hand: int = 0


class _Format1(msgspec.Struct):
    roster: list[Member] = []
    members: list[Member] = []
    folders: dict[str, _Folder] = {}


def _from_format_1(course: Course) -> Register:
    """Read the people that format 1 kept: a roster and the folders in each week's ledger, and the last roster."""
    register = Register()
    ledgers = {path.stem: read_state(path, _Format1) for path in sorted(course.state.glob("intake/*.json"))}
    last = read_state(course.state / "roster.json", _Format1).members
    for week, ledger in ledgers.items():
        folders = [Member(tidy(name), is_fixed=bool(each.by_hand)) for name, each in ledger.folders.items()]
        register.seen[week] = Seen(folders)
    for members in sorted([*(each.roster for each in ledgers.values()), last], key=lambda members: members == last):
        weeks, numbered = [week for week in ledgers if ledgers[week].roster == members], list(map(_numbered, members))
        if members and not any(each.members == numbered for each in register.rosters):
            register.rosters.append(Roster(numbered, min(weeks, default=""), weeks or [""]))
    for week, seen in register.seen.items():
        seen.rosters = len(register.rosters) if ledgers[week].roster == last else -1
    return register


def _numbered(member: Member) -> Member:
    """Format 1 did not say where an id came from. It is the school's number if it is none of the other details."""
    others = (member.login, member.email.partition("@")[0], member.lms_id, member.name)
    return member if member.id in map(safe_name, others) else replace(member, number=member.id)
