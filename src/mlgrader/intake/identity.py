"""Whose each file is. Where the evidence agrees, it is that person's; where it does not, it is in dispute."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from mlgrader.intake.evidence import Clue, Evidence, clues_in, clues_in_names, is_borne_out, narrowed
from mlgrader.intake.groups import Groups
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import Entry
from mlgrader.intake.lms import Claim
from mlgrader.intake.objections import is_objected_to
from mlgrader.intake.parcels import Parcel, parcels_of
from mlgrader.intake.rulings import Ruling
from mlgrader.intake.verdicts import (
    Verdict,
    adopt_neighbours,
    guard_known_work,
    keep_accounts_apart,
    keep_typists_apart,
    share_group_work,
)
from mlgrader.people.names import fold, is_full_name, name_key, pieces, safe_name, same_name
from mlgrader.people.register import People
from mlgrader.people.roster import Member

_USUAL = 3


@dataclass
class Identifier:
    people: People
    roster: Mapping[str, Member]
    """This week's rows, by id."""
    groups: Groups
    handouts: Handouts
    rulings: Mapping[str, Ruling]
    earlier: Mapping[str, str]
    """Whose each entry was after the last run."""
    _accounts: dict[tuple[str, str], str] = field(default_factory=dict)

    def attribute(self, entries: dict[str, Entry], *, helpers: bool) -> list[Verdict]:
        """Give a verdict on every entry. With `helpers`, loose files other than notebooks count too."""
        self._participants = {row.participant: id for id, row in self.roster.items() if row.participant}
        parcels = parcels_of(entries)
        senders = {(each.claim.by, each.claim.account, each.claim.name) for each in parcels}
        self._namesakes = Counter((by, name_key(name)) for by, _account, name in senders)
        self._usual = _usual_texts(parcels)
        ruled = [verdict for parcel in parcels for verdict in self._ruled(parcel)]
        parcels = [parcel for parcel in parcels if parcel.entries]
        # An account or a folder makes a student before a notebook can, so that what is typed is tested against them.
        for parcel in sorted((each for each in parcels if each.claim.by != "file"), key=lambda p: not p.claim.is_lms):
            self._enrol(parcel)
        in_order = sorted(parcels, key=lambda parcel: (parcel.claim.by == "file") * (2 - bool(parcel.typed)))
        verdicts = ruled + [self._judge(parcel) for parcel in in_order]
        keep_accounts_apart(verdicts)
        keep_typists_apart(verdicts)
        share_group_work(verdicts, self.groups)
        guard_known_work(verdicts)
        adopt_neighbours(verdicts, helpers=helpers)
        return sorted(verdicts, key=lambda verdict: verdict.parcel.since)

    def _ruled(self, parcel: Parcel) -> list[Verdict]:
        """Take the files that a person gave to students out of a parcel. The rest follow if all its notebooks go."""
        given: dict[tuple[str, ...], dict[str, Entry]] = defaultdict(dict)
        for key in [key for key in parcel.entries if key in self.rulings and self.rulings[key].student]:
            given[tuple(map(self._student_called, self.rulings[key].students))][key] = parcel.entries.pop(key)
        if len(given) == 1 and not parcel.attempts:
            next(iter(given.values())).update(parcel.entries)
            parcel.entries = {}
        for students in given:
            self.groups.add(students)
        return [
            Verdict(Parcel(parcel.claim, entries, parcel.typed), Evidence([], self.people), students, is_ruled=True)
            for students, entries in given.items()
        ]

    def _student_called(self, name: str) -> str:
        found = self.people.meant(name)
        return min(found) if len(found) == 1 else self.people.add(Member(safe_name(name)))

    def _enrol(self, parcel: Parcel) -> None:
        """Make a student of an account or a folder that is nobody known. A folder may bear a nickname."""
        claim, evidence = parcel.claim, self._evidence(parcel)
        has_namesake = self._namesakes[claim.by, name_key(claim.name)] > 1
        fits = (evidence.of("account") if claim.is_lms else evidence).mentioned
        if claim.by == "moodle" and has_namesake and not self._alias_of(claim):  # The name alone tells nothing.
            typists = {id for _name, text in parcel.typed for id in self.people.by("typed_id", text)}
            fits &= self.people.listed | typists | {self._accounts.get(claim.sender, "")}
        if fits or self.groups.called(claim.name):
            return
        if claim.is_lms:
            student = self._accounts[claim.sender] = self.people.add(member_of(claim, has_namesake=has_namesake))
        elif claim.name:
            student = self.people.add(Member(safe_name(claim.name)))
        else:
            return
        if typed := self.typed_by(student, parcel):
            self.people.add(typed)

    def _evidence(self, parcel: Parcel) -> Evidence:
        return Evidence(
            [*self._account(parcel.claim), *clues_in_names(parcel, self.people, self.handouts.names)], self.people
        )

    def _account(self, claim: Claim) -> list[Clue]:
        """Look an account up by its own kind of number, and by its name."""
        people, account = self.people, claim.account
        if claim.by == "submitted":
            return [Clue("account", claim.name, frozenset([people.alias(claim.name) or claim.name]), is_id=True)]
        if not claim.is_lms or self.groups.called(claim.name):
            return []
        if own := self._accounts.get(claim.sender) or self._alias_of(claim):
            return [Clue("account", claim.name or account, frozenset([own]), is_id=claim.by != "moodle")]
        found = people.identified(account) if claim.by == "blackboard" else people.by("lms_id", account)
        if claim.by == "moodle":  # The number may be a group's, or from another assignment, so the name must agree.
            id = self._participants.get(account)
            found = {id} if id and (claim.is_anonymous or same_name(claim.name, self.roster[id].name)) else set()
        clues = [Clue("account", account, frozenset(found), is_id=True)] if found else []
        if claim.is_anonymous or not claim.name:
            return clues
        named = people.named(claim.name, loosely=claim.by == "canvas")
        if claim.by == "canvas" and not found:
            named = {id for id in named if not people.members[id].lms_id}
        if not named and re.search(r"\d{5}", claim.name):
            return clues + list(clues_in("account", claim.name, people, people.listed))
        return [*clues, Clue("account", claim.name, frozenset(named))]

    def _judge(self, parcel: Parcel) -> Verdict:
        claim, evidence = parcel.claim, self._evidence(parcel)
        if claim.by == "file" and not evidence.pointing:
            name = next((name or id for name, id in parcel.typed), claim.name)
            if not name or (self.people.listed and not parcel.typed and not parcel.is_gradable):
                return Verdict(parcel, evidence)
            if not self.groups.called(claim.name):
                stated = [*(name for name, _id in parcel.typed), claim.name * is_full_name(claim.name)]
                self.people.add(Member(safe_name(name), next(filter(None, stated), "") if parcel.typed else name))
                evidence = self._evidence(parcel)
        if claim.by != "submitted" and (groups := self.groups.called(claim.name)):
            fitting = [each for each in groups if all(not clue.fits.isdisjoint(each) for clue in evidence.pointing)]
            is_clear = len(fitting) == 1 or (len(groups) == 1 and self._is_chosen(parcel))
            doubt = (
                ""
                if is_clear
                else f"{claim.name} is the name of {'a group' if len(groups) == 1 else 'several groups'}; {evidence}"
            )
            others = [] if is_clear else [*(fitting or groups), *map(self.groups.of, sorted(evidence.mentioned))]
            return Verdict(parcel, evidence, (fitting or groups)[0], doubt.rstrip("; "), is_groups=True, offers=others)
        fits, is_confirmed = evidence.common, claim.by == "submitted" or self._is_chosen(parcel)
        if is_confirmed:
            fits = fits or evidence.of("account").common or evidence.of("place").common
        fits = self._as_before(narrowed(fits, parcel, self.people), parcel)
        if len(fits) != 1 or (not is_confirmed and is_objected_to(evidence, min(fits), self._is_common)):
            return Verdict(parcel, evidence, tuple(sorted(fits or evidence.mentioned)), str(evidence))
        if typed := self.typed_by(min(fits), parcel):
            self.people.add(typed)
        return Verdict(
            parcel, evidence, (min(fits),), is_vouched_for=self._is_chosen(parcel) or bool(self._alias_of(claim))
        )

    def _is_common(self, text: str) -> bool:
        return fold(text) in self._usual or self.handouts.speaks_of(text)

    def _is_chosen(self, parcel: Parcel) -> bool:
        return not self.rulings.keys().isdisjoint(parcel.entries)

    def _alias_of(self, claim: Claim) -> str | None:
        return self.people.alias(member_of(claim, has_namesake=True).id) if claim.is_lms else None

    def _as_before(self, fits: set[str], parcel: Parcel) -> set[str]:
        """A namesake who joins in a later week does not unsettle what was clear."""
        owner = {self.earlier.get(key, "") for key in parcel.entries} & fits
        return owner if len(owner) == 1 and owner == fits & self.roster.keys() else fits

    def typed_by(self, student: str, parcel: Parcel) -> Member | None:
        """Return what a student on no roster has typed, if their own name or id shows that it is not a copy's."""
        people = self.people
        if student in people.listed or len(parcel.typed) != 1 or parcel.claim.is_anonymous:
            return None
        ((name, id),) = parcel.typed
        own = (parcel.claim.name, student, people.members[student].name)
        if (
            not any(is_borne_out(each, name, id) for each in own)
            or people.identified(id) - {student}
            or people.alias(name)
        ):
            return None
        return Member(student, typed_name=name, typed_id=id)


def _usual_texts(parcels: list[Parcel]) -> set[str]:
    """Find the words that several senders of one download have in their files' names, or have typed as their name."""
    senders: dict[tuple[int, str], set[str]] = defaultdict(set)
    for each in parcels:
        for text in (*pieces(each.claim.name), *(name for name, _id in each.typed)):
            senders[each.since, fold(text)].add(each.claim.name)
    return {text for (_run, text), own in senders.items() if len(own) >= _USUAL}


def member_of(claim: Claim, *, has_namesake: bool) -> Member:
    """Make the student of an account that is on no roster. Moodle's number is a last resort: it is one week's."""
    if claim.by == "blackboard":
        return Member(safe_name(claim.account), claim.name, login=claim.account)
    is_numbered = claim.by == "canvas" or has_namesake or claim.is_anonymous
    id = safe_name(f"{claim.name}_{claim.account}".lstrip("_") if is_numbered else claim.name)
    return Member(id) if claim.is_anonymous else Member(id, claim.name, lms_id=claim.account * (claim.by == "canvas"))
