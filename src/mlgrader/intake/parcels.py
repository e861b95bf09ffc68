"""Grouping the ledger's entries into what came together."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlgrader.intake.history import Entry
from mlgrader.intake.lms import Claim
from mlgrader.people.names import resembles


@dataclass(eq=False)
class Parcel:
    """Files that came together from one sender: an account's upload, a folder's content, or one loose file."""

    claim: Claim
    entries: dict[str, Entry]
    typed: list[tuple[str, str]]
    """The name and the id in each notebook."""

    @property
    def since(self) -> int:
        return min(entry.runs[0] for entry in self.entries.values())

    @property
    def attempts(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.reading.is_attempt]

    @property
    def contents(self) -> frozenset[str]:
        return frozenset(entry.content for entry in self.attempts)

    @property
    def is_gradable(self) -> bool:
        return any(entry.reading.is_gradable for entry in self.entries.values())


def parcels_of(entries: dict[str, Entry]) -> list[Parcel]:
    """Group entries into parcels, in their order of arrival."""
    grouped: dict[tuple[object, ...], Parcel] = {}
    for key, entry in sorted(entries.items(), key=lambda item: item[1].runs[0]):
        group = (key,) if entry.claim.by == "file" else (*sender(entry), entry.runs[0])
        parcel = grouped.setdefault(group, Parcel(entry.claim, {}, []))
        parcel.entries[key] = entry
        if entry.reading.typed and (typed := (entry.reading.typed_name, entry.reading.typed_id)) not in parcel.typed:
            parcel.typed.append(typed)
    parcels = list(grouped.values())
    _fill_in_typed(parcels)
    _unmask(parcels)
    return parcels


def sender(entry: Entry) -> tuple[str, str]:
    """Return what stays the same when the same account, folder or loose file comes again."""
    return entry.claim.sender if entry.claim.name or entry.claim.is_lms else (entry.claim.by, entry.file)


def _fill_in_typed(parcels: Sequence[Parcel]) -> None:
    """Give a parcel with nothing typed in it what its sender last typed."""
    last = {sender(each.attempts[0]): each.typed for each in parcels if each.typed}
    for parcel in (parcel for parcel in parcels if not parcel.typed):
        entry = next(iter(parcel.entries.values()))
        parcel.typed, own = last.get(sender(entry), []), entry.claim.name
        # Two people may give a loose file the same name, so one that can be graded must be named for the typist.
        if entry.claim.by == "file" and entry.reading.is_gradable:
            parcel.typed = [(name, id) for name, id in parcel.typed if name and own and resembles(name, own)]


def _unmask(parcels: Sequence[Parcel]) -> None:
    """Give an anonymous account its name, once a download after the marking has the same upload under that name."""
    claims = [entry.claim for each in parcels for entry in each.entries.values() if entry.claim.is_lms]
    named = {(claim.by, claim.upload or claim.account): claim for claim in claims if not claim.is_anonymous}
    found = ((claim, named.get((claim.by, claim.upload or claim.account))) for claim in claims if claim.is_anonymous)
    masks = {claim.account: own for claim, own in found if own}
    for parcel in (parcel for parcel in parcels if parcel.claim.is_anonymous):
        parcel.claim = masks.get(parcel.claim.account, parcel.claim)
