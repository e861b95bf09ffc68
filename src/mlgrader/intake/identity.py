"""Whose each file is. A name that a student typed never outweighs a folder, an LMS or the roster."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from mlgrader.intake.directory import Directory
from mlgrader.intake.history import Entry
from mlgrader.intake.lms import Claim
from mlgrader.intake.names import fold, safe_name, words
from mlgrader.intake.outcome import Person
from mlgrader.intake.reading import Kind
from mlgrader.intake.roster import Member
from mlgrader.intake.rulings import Ruling
from mlgrader.language import _

Account = tuple[str, str, str]


@dataclass(frozen=True)
class Owner:
    """Whose a file is. It replaces only files of the same `handle`: none if surely the student's, else its own name.

    `fits` lists the people on the roster who may be meant, when there are several. `matched` is a folder's or an LMS's
    name that is not on the roster, where a typed name or id was.
    """

    id: str
    name: str = ""
    lms_id: str = ""
    is_typed: bool = False
    handle: str = ""
    fits: tuple[str, ...] = ()
    matched: str = ""


@dataclass
class Student:
    person: Person
    member: Member | None
    owners: list[tuple[Entry, Owner]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Attribution:
    """Each student's files, and the `unattributed` ones of no known student, each with any student that it claims."""

    students: dict[str, Student] = field(default_factory=dict)
    unattributed: list[tuple[Entry, str]] = field(default_factory=list)


class Identifier:
    def __init__(self, directory: Directory, aliases: Mapping[str, str], rulings: Mapping[str, Ruling]) -> None:
        self._directory = directory
        self._aliases = aliases
        self._rulings = rulings
        self._spellings: dict[str, str] = {}
        self._members: dict[str, Member] = {}
        self._ids: dict[Member, str] = {}

    def attribute(self, entries: Mapping[str, Entry], folders: Iterable[str], *, helpers: bool) -> Attribution:
        """Settle whose each entry is. `folders` are students' folders that others made in `submitted/`: ids to keep."""
        self._enrol(list(folders))
        accounts: dict[Account, list[str]] = defaultdict(list)
        for key, entry in entries.items():
            accounts[_account(entry)].append(key)
        owners = self._by_account({account: [entries[key] for key in keys] for account, keys in accounts.items()})
        owned = {key: owner for account, keys in accounts.items() if (owner := owners[account]) for key in keys}
        for keys in accounts.values():
            self._apply_rulings({key: entries[key] for key in keys}, owned)
        loose = {key: entry for key, entry in entries.items() if entry.claim.by == "file"}
        owned |= _by_neighbours(loose, owned, self._rulings, helpers)
        return self._gather(entries, owned)

    def _enrol(self, folders: list[str]) -> None:
        for student in folders:
            self._spellings[student] = student
            self._spellings.setdefault(fold(student), student)
        for student in sorted(folders, key=lambda student: not self._directory.by("id", fold(student))):
            if len(found := self._directory.find(student)) == 1 and fold(student) not in self._aliases:
                self._ids.setdefault(next(iter(found)), student)
        for member in self._directory.members:
            self._members[self._ids.setdefault(member, self._spelt(member.id))] = member

    def _spelt(self, name: str) -> str:
        """Return a name's first seen spelling. `Minji` and `minji` are one student: one folder on macOS and Windows."""
        student = safe_name(name)
        return self._spellings.get(student) or self._spellings.setdefault(fold(student), student)

    def _named(self, student: str) -> str:
        """Return the id of a student whom a person named in a ruling."""
        found = self._directory.by_id(student) or self._directory.by_name(student)
        return self._ids[next(iter(found))] if len(found) == 1 else self._spelt(student)

    def _by_account(self, accounts: Mapping[Account, list[Entry]]) -> dict[Account, Owner | None]:
        """Find each account's owner, by the roster first. A name alone never gives one person to two accounts."""
        claims = {account: entries[-1].claim for account, entries in accounts.items()}
        listed = {account: self._listed(claim) for account, claim in claims.items()}
        namesakes = _shared((claim.by, fold(claim.name)) for claim in claims.values() if claim.is_lms)
        typed = {account: self._typed(entries, listed[account][0]) for account, entries in accounts.items()}
        sure = {
            account: next(iter(found))
            for account, (found, by_number) in listed.items()
            if len(found) == 1 and (by_number or (account[0], fold(claims[account].name)) not in namesakes)
        }
        unsure = [account for account in accounts if account not in sure and claims[account].by != "file"]
        taken = set(sure.values()) | _shared(member for account in unsure for member in typed[account])
        owners: dict[Account, Owner | None] = {}
        for account, claim in claims.items():
            entry, candidates = accounts[account][-1], listed[account][0]
            name = _own_name(entry, (claim.by, fold(claim.name)) in namesakes)
            if claim.by == "submitted":
                owner = self._owner(entry, name, set())
            elif account in sure:
                owner = self._owner(entry, name, candidates)
            elif claim.by == "file":
                owner = _by_typed_name(self._owner(entry, name, typed[account] or candidates), entry)
            elif len(typed[account]) == 1 and not typed[account] & taken:
                owner = self._owner(entry, name, typed[account])
                owner = owner and replace(owner, matched=name)
            else:
                owner = self._owner(entry, name, candidates, is_doubtful=True)
            owners[account] = owner
        return owners

    def _owner(self, entry: Entry, name: str, members: set[Member], *, is_doubtful: bool = False) -> Owner | None:
        """Make an entry's owner: by an alias, else by the roster if just one person fits, else by the name itself."""
        claim = entry.claim
        fits = tuple(sorted(self._ids[member] for member in members))
        if len(fits) == 1 and not is_doubtful:
            student, fits = fits[0], ()
        else:
            student = name and self._spelt(name)
        if ruled := self._aliases.get(fold(name)) or self._aliases.get(fold(student)):
            student, fits = self._named(ruled), ()
        shown = claim.name if claim.is_lms and claim.by != "canvas" else entry.reading.typed_name
        lms_id = claim.account if claim.by in ("canvas", "blackboard") else ""
        return Owner(student, shown, lms_id, fits=fits) if student else None

    def _listed(self, claim: Claim) -> tuple[set[Member], bool]:
        """Return whom the roster has for a claim, and whether by a number rather than a name."""
        directory = self._directory
        if claim.by == "canvas":
            found = directory.by("lms_id" if directory.has_lms_ids else "id", claim.account)
            if found or directory.has_lms_ids:
                return found, True
        if claim.by == "moodle" and (found := directory.by("participant", claim.account)):
            return found, True
        if claim.by == "blackboard" and (found := directory.find(claim.account)):
            return found, True
        return directory.find(claim.name), False

    def _typed(self, entries: list[Entry], listed: set[Member]) -> set[Member]:
        """Return whom the roster has for what was last typed, among those that the claim allows."""
        reading = next((entry.reading for entry in reversed(entries) if entry.reading.typed), None)
        if not reading:
            return set()
        by_id, by_name = self._directory.by_id(reading.typed_id), self._directory.find(reading.typed_name)
        found = (by_id & by_name) or (by_id | by_name)
        return found & listed if listed else found

    def _apply_rulings(self, entries: Mapping[str, Entry], owned: dict[str, Owner]) -> None:
        """Give files to the students that rulings name. Other files follow if all the notebooks go to one student."""
        moved = {
            key: self._named(self._aliases.get(fold(ruling.student), ruling.student))
            for key in entries
            if (ruling := self._rulings.get(key)) and ruling.student
        }
        staying = [entry for key, entry in entries.items() if key not in moved]
        if len(set(moved.values())) == 1 and not any(entry.reading.is_attempt for entry in staying):
            moved = dict.fromkeys(entries, min(moved.values()))
        for key, student in moved.items():
            owned[key] = replace(owned[key], fits=()) if key in owned and owned[key].id == student else Owner(student)

    def _gather(self, entries: Mapping[str, Entry], owned: Mapping[str, Owner]) -> Attribution:
        sure = {owner.id for owner in owned.values() if not owner.is_typed}
        known = {(owner.id, entries[key].content) for key, owner in owned.items() if not owner.handle}
        result = Attribution()
        for key, entry in entries.items():
            owner = owned.get(key)
            if owner and owner.handle and owner.id in sure:
                if key in self._rulings or (owner.id, entry.content) in known:
                    owner = replace(owner, handle="")
                elif fold(entry.reading.typed) not in self._aliases:
                    result.unattributed.append((entry, owner.id))
                    continue
            if owner:
                student = result.students.setdefault(owner.id, Student(Person(owner.id), self._members.get(owner.id)))
                student.owners.append((entry, owner))
            else:
                result.unattributed.append((entry, ""))
        for student in result.students.values():
            self._describe(student)
        return result

    def _describe(self, student: Student) -> None:
        member = student.member or Member("")
        owners = [owner for _entry, owner in reversed(student.owners)]
        name = member.name or next((owner.name for owner in owners if owner.name), "")
        lms_id = member.lms_id or next((owner.lms_id for owner in owners if owner.lms_id), "")
        student.person = Person(student.person.id, name, member.email, lms_id)
        if matched := next((owner.matched for owner in owners if owner.matched), ""):
            note = _("{name} was matched to the roster by what is typed in the notebook.")
            student.notes.append(note.format(name=matched))
        if self._directory.members and not student.member:
            student.notes.append(_("This student is not on the roster."))


def _account(entry: Entry) -> Account:
    """Return a key that groups the files which are one student's for certain."""
    claim = entry.claim
    if claim.by == "file":
        return claim.by, claim.name or entry.file, f"{entry.reading.typed_name}\n{entry.reading.typed_id}"
    return claim.by, "" if claim.is_lms else claim.name, claim.account


def _own_name(entry: Entry, has_namesake: bool) -> str:
    """Return a student's id without a roster. Moodle's number changes with each assignment, so it is a last resort."""
    claim = entry.claim
    if claim.by == "canvas" or (claim.by == "moodle" and has_namesake):
        return f"{claim.name}_{claim.account}".lstrip("_")
    if claim.by == "blackboard":
        return claim.account
    return (entry.reading.typed if claim.by == "file" else "") or claim.name


def _by_typed_name(owner: Owner | None, entry: Entry) -> Owner | None:
    """Mark a loose file's owner as resting on what was typed: on that alone, unless the file's name agrees."""
    reading = entry.reading
    if not owner or not reading.typed:
        return owner
    names = {"".join(words(name)) for name in (owner.id, reading.typed_name, reading.typed_id)} - {""}
    agrees = "".join(words(entry.claim.name)) in names
    return replace(owner, is_typed=True, handle="" if agrees else fold(entry.claim.name) or entry.file)


def _by_neighbours(
    loose: Mapping[str, Entry], owned: Mapping[str, Owner], rulings: Mapping[str, Ruling], helpers: bool
) -> dict[str, Owner]:
    """Give each loose file without a typed name to the one student who typed theirs in a file of the same name.

    So a damaged resubmission stays its student's. A file named for nobody goes with the only student in its folder,
    unless it could be another student's copy of the same notebook.
    """
    by_name: dict[str, set[Owner]] = defaultdict(set)
    by_folder: dict[str, list[tuple[Entry, Owner]]] = defaultdict(list)
    for key, entry in loose.items():
        if owner := owned.get(key):
            by_folder[entry.claim.account].append((entry, owner))
            if entry.reading.typed:
                by_name[fold(entry.claim.name) or entry.file].add(owner)
    adopted = {}
    for key, entry in loose.items():
        reading = entry.reading
        if reading.typed or (key in rulings and key in owned):
            continue
        owners = by_name[fold(entry.claim.name) or entry.file] if entry.claim.name or not reading.is_gradable else set()
        if not entry.claim.name and (reading.is_gradable or (helpers and reading.kind is Kind.OTHER)):
            beside = [pair for pair in by_folder[entry.claim.account] if set(pair[0].runs) & set(entry.runs)]
            if not any(other.reading.stem == reading.stem for other, _owner in beside):
                owners = {owner for _other, owner in beside}
        if len({owner.id for owner in owners}) == 1:
            adopted[key] = min(owners, key=lambda owner: owner.handle)
    return adopted


def _shared(items: Iterable[Hashable]) -> set[Hashable]:
    return {item for item, uses in Counter(items).items() if uses > 1}
