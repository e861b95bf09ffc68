"""Who works together in a week."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from mlgrader.people.names import words
from mlgrader.people.roster import Member

LARGEST = 8
"""A larger group on a roster is taken for a tutorial, unless the policy says that the week is group work."""
_WORD = re.compile(r"(?:project)?(?:team|group|pair)(\d+|[a-z])|(\d+|[a-z])(?:조|팀|모둠)")

Group = tuple[str, ...]


class Groups:
    """The groups on the week's roster, and those that rulings make. `setting` is the policy's `groups`."""

    def __init__(self, roster: Mapping[str, Member], setting: bool | None) -> None:
        self._setting = setting
        members: dict[str, list[str]] = defaultdict(list)
        for id, row in roster.items():
            if row.group and setting is not False:
                members[_key(row.group)].append(id)
        self._by_name = {name: tuple(sorted(ids)) for name, ids in members.items()}
        self._of = {id: group for group in self._by_name.values() for id in group}
        self._ruled: set[Group] = set()
        self.shared: set[Group] = set()
        self.apart: set[Group] = set()
        """The groups that handed in one piece of work, and those whose members each have their own."""

    def add(self, students: Collection[str]) -> None:
        """Make a group by a ruling. Its members leave any other."""
        if len(group := tuple(sorted(set(students)))) > 1:
            left = {id: tuple(each for each in old if each not in group) for id, old in self._of.items()}
            self._of = left | dict.fromkeys(group, group)
            self._ruled.add(group)

    def called(self, name: str) -> Group:
        """Return the group that an account, a folder or a file is named for. A bare `3` or `A` is not enough."""
        return self._by_name.get(_key(name), ()) if len(_key(name)) > 2 or looks_like_a_group(name) else ()

    def holding(self, students: Collection[str], clues: Iterable[frozenset[str]]) -> Group:
        """Return the one group of several members that holds one of these students, and whom each clue can mean."""
        clues = list(clues)
        groups = {self._of[id] for id in students if len(self._of.get(id, ())) > 1}
        fitting = [group for group in groups if all(not fits.isdisjoint(group) for fits in clues)]
        return fitting[0] if len(fitting) == 1 else ()

    def shares(self, group: Group, *, is_said: bool, is_one_work: bool) -> bool:
        """Decide whether a group's members get one mark: if anything says so, or if they handed in just one work."""
        is_shared = bool(self._setting or is_said or group in self._ruled or (is_one_work and len(group) <= LARGEST))
        (self.shared if is_shared else self.apart).add(group)
        return is_shared


def looks_like_a_group(name: str) -> bool:
    return bool(_WORD.fullmatch("".join(words(name))))


def _key(name: str) -> str:
    """Normalise a group's name. Canvas drops its spaces, and a roster may call `Team 3` just `3`."""
    joined = "".join(words(name))
    numbered = _WORD.fullmatch(joined)
    return (numbered[1] or numbered[2] if numbered else joined).lstrip("0")
