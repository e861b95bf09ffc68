"""Finding people on the roster."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mlgrader.intake.names import fold, words
from mlgrader.intake.roster import Member


class Directory:
    """An index of the roster. Each look-up gives everyone who fits, since two people may share a name."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.has_lms_ids = any(member.lms_id for member in members)
        self._index: dict[tuple[str, str], set[Member]] = defaultdict(set)
        for member in members:
            for key in _keys(member):
                if key[1]:
                    self._index[key].add(member)

    def by(self, field: str, value: str) -> set[Member]:
        return self._index.get((field, value), set())

    def by_id(self, text: str) -> set[Member]:
        """Find people by id, login or e-mail address. A spreadsheet may have dropped an id's leading zeros."""
        return self.by("id", fold(text)) or self.by("other", fold(text)) or self.by("number", fold(text).lstrip("0"))

    def by_name(self, text: str) -> set[Member]:
        return self.by("name", "".join(words(text)))

    def find(self, text: str) -> set[Member]:
        """Find those whom a folder's or a file's name stands for, as in `2024001_김민지` or `essay - Minji Kim`."""
        if not self.members:
            return set()
        if whole := self.by_id(text) or self.by_name(text):
            return whole
        parts = words(text)[:20]
        numbers = [part for part in parts if len(part) >= 4 and any(map(str.isdigit, part))]
        # One Latin word may be just a family name, and so somebody else's.
        phrases = [
            " ".join(parts[start : start + size]) for size in (2, 3, 4) for start in range(len(parts) - size + 1)
        ]
        phrases += [part for part in parts if not part.isascii()]
        found = {member for number in numbers for member in self.by_id(number)}
        if found or any(number.isdigit() and len(number) >= 6 for number in numbers):
            return found
        return {member for phrase in phrases for member in self.by_name(phrase)}


def _keys(member: Member) -> Iterator[tuple[str, str]]:
    yield "id", fold(member.id)
    yield "number", member.id.lstrip("0") if member.id.isdigit() else ""
    yield "lms_id", member.lms_id
    yield "participant", member.participant
    for other in (member.login, member.email, member.email.partition("@")[0]):
        yield "other", fold(other)
    parts = words(member.name)
    for start in range(len(parts)):  # The family name comes first or last.
        yield "name", "".join(parts[start:] + parts[:start])
    if len(parts) == 1 and not member.name.isascii():
        yield "name", parts[0][1:] + parts[0][:1]
