"""The table of people. Each look-up gives the ids of all who fit, since two people may share a name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from mlgrader.people.hangul import consonants, is_hangul, romanises
from mlgrader.people.names import fold, name_key, pieces, resembles, safe_name, same_name, spellings, words
from mlgrader.people.roster import IDENTIFIERS, Member

SHORTEST_ID = 4
"""A shorter number inside a text is more likely a version or a week."""


class Directory:
    """It holds those who are `listed` on a roster, and those who are known only from what they handed in."""

    def __init__(self, listed: Iterable[Member] = (), aliases: Mapping[str, str] | None = None) -> None:
        self.members: dict[str, Member] = {}
        self.listed: set[str] = set()
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._aliases: dict[str, str] = {}
        for member in listed:
            self.enlist(member)
        self._aliases = {name: _only(self.meant(id)) or id for name, id in (aliases or {}).items()}
        for id in [id for id in self.listed if self.alias(id) not in (None, id)]:
            self.listed.remove(id)
            self.listed.add(self.add(self.members.pop(id)))
        for id in self._aliases.values():
            self.members.setdefault(id, Member(id))

    def enlist(self, member: Member) -> None:
        self.listed.add(member.id)
        self._put(member)

    def add(self, member: Member) -> str:
        """Add a person, or details to one who is known, and return their id. `Minji` and `minji` are one folder."""
        id = self.alias(member.id) or (member.is_fixed and member.id) or _only(self.by("id", member.id)) or member.id
        self._put(replace(member, id=id))
        return id

    def alias(self, name: str) -> str | None:
        return self._aliases.get(fold(name))

    def by(self, kind: str, value: str) -> set[str]:
        """Find people by one kind of identifier."""
        return {self.alias(id) or id for id in self._index.get((kind, _key(kind, value)), ())} if value else set()

    def identified(self, text: str) -> set[str]:
        """Find people by a text that may be an id, a school's number, a login or an address."""
        if id := self.alias(text) or (text in self.members and text):
            return {id}
        return (
            (text and self.by("id", safe_name(text)))
            or self.by("number", text)
            or self.by("login", text) | self.by("email", text)
            or self.by("mailbox", text)
        )

    def named(self, text: str, *, loosely: bool = False) -> set[str]:
        """Find people by their whole name. Other spellings of it count for those on a roster, or else `loosely`."""
        if id := self.alias(text):
            return {id}
        near = {id for each in spellings(text) for id in self.by("spelling", each)}
        if key := min(spellings(text), default=""):
            alike = self.by("latin" if is_hangul(key) else "hangul", consonants(key))
            near |= {id for id in alike if any(same_name(text, name) for name in self._names(id))}
        return self.by("name", text) | {id for id in near if loosely or id in self.listed or self.members[id].lms_id}

    def meant(self, text: str) -> set[str]:
        """Find whom an instructor means by an id, an address or a name."""
        return self.identified(text) or self.named(text)

    def mentioned(self, text: str) -> set[str]:
        """Find those on a roster whom a folder's name stands for, as a whole or in all of its pieces that fit any."""
        found = [
            fits
            for piece in pieces(text)
            if len(piece) >= SHORTEST_ID or is_hangul(piece)
            if (fits := self.meant(piece))
        ]
        return self.meant(text) & self.listed or (set.intersection(*found, self.listed) if found else set())

    def hinted_at(self, text: str) -> set[str]:
        """Find those on a roster whose name lies inside a text, or of whose name it is a part. That proves nothing."""
        parts = list(joined) if is_hangul(joined := "".join(words(text))) else words(text)
        runs = ("".join(parts[start : start + size]) for size in range(1, 5) for start in range(len(parts[:30])))
        found = {id for run in runs for id in self.by("spelling", run)} | self.by("part", joined)
        alike = self.by("given", consonants(joined)) if joined.isascii() else ()
        return found.union(id for id in alike if romanises(name_key(self.members[id].name)[1:], joined)) & self.listed

    def of_row(self, row: Member) -> set[str]:
        """Find whom another table's row stands for. That is nobody if its columns point at different people."""
        found = {kind: fits for kind in IDENTIFIERS if (fits := self.by(kind, getattr(row, kind)))}
        named = self.named(row.name, loosely=True)
        if not found:  # One table's id may be another's login, so those two count where nothing speaks against it.
            ids = self.identified(row.number or row.login or ("" if named else row.name))
            fits = {id for id in named & ids or named | ids if id in named or self._may_be(id, row.name)}
            return {id for id in fits if not any(self._differs(id, row, kind) for kind in IDENTIFIERS)}
        fits = set.intersection(*found.values())
        if named:
            return fits & named
        return fits if found.keys() & {"email", "lms_id"} else {id for id in fits if self._may_be(id, row.name)}

    def _may_be(self, id: str, name: str) -> bool:
        return resembles(name, self.members[id].name)

    def _differs(self, id: str, row: Member, kind: str) -> bool:
        return bool(getattr(row, kind) and getattr(self.members[id], kind))

    def _names(self, id: str) -> set[str]:
        return self._index["names of", id]

    def _put(self, member: Member) -> None:
        self.members[member.id] = self.members.get(member.id, member).filled(member)
        name = member.name or ("" if any(map(str.isdigit, member.id)) or member.id in self.listed else member.id)
        self._names(member.id).add(name)
        for kind, value in _keys(member, name):
            if value:
                self._index[kind, _key(kind, value)].add(member.id)


def _keys(member: Member, name: str) -> Iterator[tuple[str, str]]:
    yield from ((kind, getattr(member, kind)) for kind in ("id", *IDENTIFIERS, "typed_name", "typed_id"))
    yield "mailbox", member.email.partition("@")[0]
    yield "name", name
    if is_hangul(key := name_key(name)):
        yield from (("part", key[1:]), ("given", consonants(key[1:])))
    else:
        yield from (("part", word) for word in words(name))
    for each in spellings(name):
        yield "spelling", each
        yield "hangul" if is_hangul(each) else "latin", consonants(each)


def _key(kind: str, value: str) -> str:
    """Normalise an identifier. A spreadsheet may have dropped a number's leading zeros."""
    if kind in ("name", "typed_name"):
        return name_key(value)
    return value.lstrip("0") if kind in ("number", "typed_id") and value.isdigit() else fold(value)


def _only(ids: set[str]) -> str | None:
    return min(ids) if len(ids) == 1 else None
