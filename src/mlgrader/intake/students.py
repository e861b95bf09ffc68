"""Each student of a week, with the files that the verdicts give them."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from mlgrader.intake.groups import looks_like_a_group
from mlgrader.intake.history import Entry
from mlgrader.intake.identity import Identifier, member_of
from mlgrader.intake.lms import Claim
from mlgrader.intake.outcome import Person, Problem
from mlgrader.intake.verdicts import Verdict
from mlgrader.people.directory import Directory
from mlgrader.people.names import resembles
from mlgrader.people.roster import Member


@dataclass
class Student:
    learned: Member
    """What this week's files tell of them, for the other weeks."""
    person: Person
    entries: list[Entry] = field(default_factory=list)
    disputed: list[Entry] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """For the instructor."""
    partners: list[str] = field(default_factory=list)
    typed_name: str = ""
    may_hide_others: bool = False
    """Whether the work may be that of people on the roster who seem to have handed in nothing."""


def students_of(
    verdicts: list[Verdict], holds: list[tuple[str, Entry, str]], identifier: Identifier, problems: list[Problem]
) -> dict[str, Student]:
    people, groups = identifier.people, identifier.groups
    students: dict[str, Student] = {}

    def student(id: str) -> Student:
        known = people.members[id]
        learned = Member(id, known.name, number=known.number, is_fixed=id in people.folders)
        return students.setdefault(id, Student(learned, Person(id)))

    for verdict in verdicts:
        for id in verdict.owners:
            _receive(student(id), verdict, identifier)
    for id, entry, reason in holds:
        student(id).disputed.append(entry)
        student(id).doubts.append(reason)
    for id, each in students.items():
        people.add(each.learned)
        each.person = person_of(people, id, each.typed_name)
        if identifier.roster and id not in identifier.roster and not each.may_hide_others:
            each.remarks.append("Not on the roster.")
        if each.partners:
            each.remarks.append("Group work: one notebook, and a mark for each member.")
    if groups.undecided:
        cause = "Members of this group handed in different work, while other groups handed in one."
        ways = "Say whether the week is group work, with groups = true or groups = false in its section of term.toml."
        problems.append(Problem(", ".join(groups.undecided[0]), f"{cause} {ways}"))
    return students


def person_of(people: Directory, id: str, typed_name: str = "") -> Person:
    """Canvas runs a name's words together, so one that is on no roster is shown as it was typed."""
    member = people.members[id]
    is_canvas = member.lms_id and id not in people.listed and member.name == member.name.lower()
    name = ("" if is_canvas else member.name) or typed_name or member.typed_name
    return Person(id, name, member.email, member.lms_id)


def _receive(student: Student, verdict: Verdict, identifier: Identifier) -> None:
    people, id, claim = identifier.people, student.person.id, verdict.parcel.claim
    student.entries += verdict.parcel.entries.values()
    student.partners = sorted({*student.partners, *verdict.owners} - {id})
    if others := (verdict.evidence.mentioned - set(verdict.owners)) if not verdict.evidence.common else None:
        student.remarks.append(f"The notebook names {', '.join(sorted(others))}.")
    if len(verdict.owners) > 1:
        return
    if not verdict.evidence.of("typed").mentioned - {id} and not claim.is_anonymous:
        student.typed_name = next((name for name, _id in verdict.parcel.typed if name), student.typed_name)
    if typed := identifier.typed_by(id, verdict.parcel):
        student.learned = replace(typed.filled(student.learned), typed_id=student.learned.typed_id or typed.typed_id)
    if not claim.is_lms:
        return
    account = member_of(claim, has_namesake=True)
    is_taken = people.by("lms_id", account.lms_id) - {id} or people.alias(account.id)
    if claim.by == "canvas" and not is_taken:
        student.learned = student.learned.filled(Member(id, lms_id=account.lms_id))
    if identifier.roster and claim.is_anonymous and id not in people.listed:
        student.may_hide_others = True
        student.remarks.append("Anonymous. To learn whose it is, grade the download again once the LMS shows names.")
    elif (
        identifier.roster
        and not verdict.is_groups
        and identifier.groups.setting is not False
        and _is_groups(claim, people.members[id])
    ):
        student.may_hide_others = True
        student.remarks.append("This may be a group's work. Give a roster with a Group column to mark each member.")


def _is_groups(claim: Claim, member: Member) -> bool:
    """Canvas gives a group's file the group's name, and one member's number."""
    is_other_name = claim.by == "canvas" and claim.account == member.lms_id and not resembles(claim.name, member.name)
    return looks_like_a_group(claim.name) or is_other_name
