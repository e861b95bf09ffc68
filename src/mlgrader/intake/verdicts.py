"""Verdicts on whose files are, and the rules that test them against each other."""

from collections import defaultdict
from dataclasses import dataclass, field

from mlgrader.intake.evidence import Evidence
from mlgrader.intake.groups import LARGEST, Group, Groups
from mlgrader.intake.parcels import Parcel, sender
from mlgrader.intake.reading import Kind
from mlgrader.people.names import is_full_name, resembles


@dataclass(eq=False)
class Verdict:
    """Whose a parcel is. With a `doubt` it is nobody's yet, and `students` are only those whom it points at."""

    parcel: Parcel
    evidence: Evidence
    students: tuple[str, ...] = ()
    doubt: str = ""
    is_ruled: bool = False
    """Whether a person has said whose it is."""
    is_vouched_for: bool = False
    """Whether a person has chosen it, or has said whose its account is."""
    is_groups: bool = False
    """Whether it says by itself that it is a group's."""
    offers: list[Group] = field(default_factory=list)
    """The groups that it may be from, if it is in doubt."""

    @property
    def is_settled(self) -> bool:
        """Whether a person or a group's name has said whose it is."""
        return self.is_ruled or self.is_vouched_for or self.is_groups

    @property
    def is_only_typed(self) -> bool:
        return not self.is_settled and not self.evidence.of("account", "place").pointing

    @property
    def owners(self) -> tuple[str, ...]:
        return () if self.doubt else self.students


def keep_accounts_apart(verdicts: list[Verdict]) -> None:
    """Two accounts of one LMS are two people. The one that an id confirms keeps the student, or else the first."""
    claimed: dict[tuple[str, str], list[Verdict]] = defaultdict(list)
    for each in verdicts:
        if each.parcel.claim.is_lms and len(each.owners) == 1 and not each.is_settled:
            claimed[each.parcel.claim.by, each.owners[0]].append(each)
    for rivals in claimed.values():
        ranks: dict[str, tuple[bool, int]] = {}
        for each in rivals:
            account, rank = each.parcel.claim.account, (not each.evidence.has_id, each.parcel.since)
            ranks[account] = min(rank, ranks.get(account, rank))
        for each in rivals:
            own = each.parcel.claim.account
            if others := [account for account in ranks if account != own and ranks[account] <= ranks[own]]:
                each.doubt = f"{each.evidence}; but so is the account {others[0]}"


def keep_typists_apart(verdicts: list[Verdict]) -> None:
    """Without a roster, two people may go by one name. The whole names and the ids that they type tell them apart."""
    earlier: dict[str, list[Parcel]] = defaultdict(list)
    for each in sorted(verdicts, key=lambda each: each.parcel.since):
        if len(each.owners) != 1 or (student := each.owners[0]) in each.evidence.people.listed:
            continue
        is_settled = each.is_ruled or each.is_vouched_for or each.parcel.claim.by == "submitted"
        if not is_settled and (others := [other for other in earlier[student] if _typists_differ(each.parcel, other)]):
            now, before = (" ".join(parcel.typed[0]).strip() for parcel in (each.parcel, others[0]))
            each.doubt = f"'{now}' is typed in it, and '{before}' in the earlier work of {student}"
        else:
            earlier[student].append(each.parcel)


def _typists_differ(one: Parcel, other: Parcel) -> bool:
    if not (one.typed and other.typed) or (one.claim.is_lms and one.claim.sender == other.claim.sender):
        return False
    (name, id), (other_name, other_id) = one.typed[0], other.typed[0]
    is_other_name = is_full_name(name) and is_full_name(other_name) and not resembles(name, other_name)
    return is_other_name or (id.isdigit() and other_id.isdigit() and id.lstrip("0") != other_id.lstrip("0"))


def share_group_work(verdicts: list[Verdict], groups: Groups) -> None:
    """Give a group's work to each of its members, where something says that it is the group's.

    Work from one member alone counts for all only if most groups have handed in just one.
    """
    sent: dict[Group, list[Verdict]] = defaultdict(list)
    for each in verdicts:
        if group := groups.holding(each.students, [clue.fits for clue in each.evidence.pointing]):
            sent[group].append(each)
    said = [group for group, own in sent.items() if groups.setting or group in groups.ruled or _say_so(own, group)]
    others = [group for group in sent if group not in said and len(group) <= LARGEST]
    lone = [group for group in others if len(set(_works(sent[group]).values())) == 1]
    apart = [group for group in others if group not in lone]
    is_group_week = len(said) + len(lone) > len(apart)
    groups.undecided = sorted(apart) if lone or is_group_week else []
    for group in said + (lone if is_group_week else []):
        is_alone = len(_works(sent[group])) == 1
        for each in (each for each in sent[group] if not each.is_ruled or len(each.students) > 1 or is_alone):
            if not each.is_groups and not each.evidence.common:  # Its clues point at different members.
                each.doubt = ""
            each.students = each.students if each.doubt else group


def _say_so(verdicts: list[Verdict], group: Group) -> bool:
    return any(each.is_groups or (each.evidence.names_several and len(group) <= LARGEST) for each in verdicts)


def _works(verdicts: list[Verdict]) -> dict[Group, frozenset[str]]:
    """Gather the contents that each member has sent."""
    works: dict[Group, frozenset[str]] = defaultdict(frozenset)
    for each in verdicts:
        works[each.owners or tuple(each.evidence.of("account", "place").common) or each.students] |= (
            each.parcel.contents
        )
    return works


def guard_known_work(verdicts: list[Verdict]) -> None:
    """A copied notebook bears its author's name, so typed text alone replaces no work that came another way."""
    by_student: dict[str, list[Verdict]] = defaultdict(list)
    for each in verdicts:
        for student in each.owners:
            by_student[student].append(each)
    for student, own in by_student.items():
        for each in (each for each in own if each.is_only_typed and each.parcel.attempts):
            rivals = [other.parcel for other in own if other is not each and _is_displaced(other, each)]
            if rivals and not any(each.parcel.contents <= other.contents for other in rivals):
                other = rivals[0].attempts[0].file
                each.doubt = f"only what is typed in it says that it is from {student}, who has handed in {other}"


def _is_displaced(other: Verdict, typed: Verdict) -> bool:
    """Whether a parcel that only typed text ties to a student would compete with another of theirs."""
    if not other.parcel.is_gradable or sender(other.parcel.attempts[0]) == sender(typed.parcel.attempts[0]):
        return False
    stems = [{entry.reading.stem for entry in each.parcel.attempts} for each in (other, typed)]
    if stems[0].isdisjoint(stems[1]) and typed.parcel.is_gradable:
        return False
    own, others = ({id for _name, id in each.parcel.typed if id} for each in (typed, other))
    has_id, is_later = typed.evidence.has_id or bool(own & others), other.parcel.since <= typed.parcel.since
    if other.is_only_typed:
        is_unnamed = not (other.parcel.claim.name or typed.parcel.claim.name)
        return is_later and not (is_unnamed and has_id and other.parcel.typed == typed.parcel.typed)
    return is_later or not has_id


def adopt_neighbours(verdicts: list[Verdict], *, helpers: bool) -> None:
    """Give a loose file that names nobody to the only student in its folder, unless it could be another's notebook."""
    by_folder: dict[str, list[Verdict]] = defaultdict(list)
    for each in (each for each in verdicts if each.parcel.claim.by == "file"):
        by_folder[each.parcel.claim.account].append(each)
    for folder in by_folder.values():
        named = [(each, entry) for each in folder if each.students for entry in each.parcel.entries.values()]
        for each in (each for each in folder if not each.students):
            (entry,) = each.parcel.entries.values()
            beside = [pair for pair in named if set(pair[1].runs) & set(entry.runs)]
            is_wanted = entry.reading.is_gradable or (helpers and entry.reading.kind is Kind.OTHER)
            is_rival = any(other.reading.stem == entry.reading.stem for _verdict, other in beside)
            if is_wanted and not is_rival and len(owners := {verdict.owners for verdict, _entry in beside}) == 1:
                each.students = owners.pop()
