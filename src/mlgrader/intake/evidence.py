"""What speaks for whose a file is, and whether it all agrees. No clue outranks another."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from mlgrader.intake.names import WeekNames, bare
from mlgrader.intake.parcels import Parcel
from mlgrader.people.directory import SHORTEST_ID, Directory
from mlgrader.people.names import pieces, same_name

Source = Literal["account", "place", "inside", "typed"]
"""An LMS's account; the folder, or a loose file's name; the name of a file in those; what is typed in a notebook."""


@dataclass(frozen=True)
class Clue:
    source: Source
    text: str
    fits: frozenset[str]
    is_id: bool = False


@dataclass(frozen=True)
class Evidence:
    clues: list[Clue]
    people: Directory

    @property
    def pointing(self) -> list[Clue]:
        return [clue for clue in self.clues if clue.fits]

    @property
    def mentioned(self) -> set[str]:
        return {id for clue in self.clues for id in clue.fits}

    @property
    def common(self) -> set[str]:
        """Those whom every clue fits that fits anybody."""
        return {id for id in self.mentioned if all(id in clue.fits for clue in self.pointing)}

    @property
    def has_id(self) -> bool:
        return any(clue.is_id for clue in self.pointing)

    @property
    def names_several(self) -> bool:
        """Whether one field names different people, as for partners. A name and an id that differ are a slip."""
        fields = ([clue.fits for clue in self.of("typed").pointing if clue.is_id == is_id] for is_id in (False, True))
        return any(fits and not frozenset.intersection(*fits) for fits in fields)

    def of(self, *sources: Source) -> "Evidence":
        return Evidence([clue for clue in self.clues if clue.source in sources], self.people)

    def __str__(self) -> str:
        said = {"account": "its account", "place": "its place", "inside": "its name", "typed": "the typed"}
        shown = [clue for clue in self.clues if clue.fits or clue.source != "inside"]
        return "; ".join(
            f"{said[clue.source]}{(' id' if clue.is_id else ' name') * (clue.source == 'typed')} '{clue.text}' is "
            + (" or ".join(map(self._who, sorted(clue.fits)[:4])) or "nobody known")
            for clue in shown
        )

    def _who(self, id: str) -> str:
        name = self.people.members[id].name
        unlisted = " (not on the roster)" if self.people.listed and id not in self.people.listed else ""
        return (f"{id} ({name})" if name not in ("", id) else id) + unlisted


def clues_in_names(parcel: Parcel, people: Directory, weeks: WeekNames) -> Iterator[Clue]:
    """Yield what the parcel's folder, its files' names and its notebooks say."""
    claim = parcel.claim
    is_loose = claim.by == "file"
    if claim.is_anonymous:
        return
    if not claim.is_lms and claim.name:
        fits = people.meant(claim.name) or _known_by_typing(parcel, people)
        whole = Clue("place", claim.name, frozenset(fits), _is_id(claim.name, people))
        among = people.members if is_loose and parcel.typed else people.listed
        yield from [whole] if whole.fits else clues_in("place", weeks.without_fillers(claim.name), people, among)
    for entry in () if is_loose else parcel.attempts:
        name = weeks.without_fillers(bare(entry.name.rpartition("/")[2]))
        yield from clues_in("inside", name, people, people.listed)
    for name, id in parcel.typed:
        yield from _typed_clues(name, id, people, is_loose=is_loose)


def is_borne_out(sender: str, name: str, id: str) -> bool:
    """Whether an account's, a folder's or a file's own name shows that what is typed there is the sender's."""
    return bool(id and id in pieces(sender)) or any(same_name(name, each) for each in (sender, *pieces(sender)))


def _known_by_typing(parcel: Parcel, people: Directory) -> set[str]:
    """Without a roster, a name in one place and an id in another are one person if both are typed in each."""
    typed = [(name, id) for name, id in parcel.typed if is_borne_out(parcel.claim.name, name, id)]
    found = ((name, each) for name, id in typed for each in people.by("typed_id", id) - people.listed)
    return {each for name, each in found if same_name(name, people.members[each].typed_name)}


def clues_in(source: Source, text: str, people: Directory, among: Collection[str]) -> Iterator[Clue]:
    """Yield a clue for each piece of a text that may be an id or a whole name."""
    for piece in (piece for piece in pieces(text) if len(piece) >= SHORTEST_ID or not piece.isascii()):
        is_id = _is_id(piece, people)
        fits = people.identified(piece) if is_id else people.named(piece)
        yield Clue(source, piece, frozenset(id for id in fits if id in among), is_id)


def _typed_clues(name: str, id: str, people: Directory, *, is_loose: bool) -> Iterator[Clue]:
    """A loose file also fits those who typed the same elsewhere, since nothing else says whose it is."""
    for text, kind in ((name, "typed_name"), (id, "typed_id")):
        is_id = kind == "typed_id" or any(map(str.isdigit, text))
        fits = people.meant(text) if is_id else people.named(text)
        fits |= people.by(kind, text) if is_loose else set()
        parts = [] if fits else [clue for clue in clues_in("typed", text, people, people.listed) if clue.fits]
        yield from parts or [Clue("typed", text, frozenset(fits), is_id and _is_id(text, people))] * bool(text)


def _is_id(text: str, people: Directory) -> bool:
    return any(map(str.isdigit, text)) or bool(people.identified(text) - people.named(text))


def narrowed(fits: set[str], parcel: Parcel, people: Directory) -> set[str]:
    """Of namesakes who are on no roster, select the one who has typed this id before."""
    return fits & {id for _name, typed in parcel.typed for id in people.by("typed_id", typed)} or fits
