"""Who works together in a week."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from mlgrader.people.names import fold, words
from mlgrader.people.roster import Member

LARGEST = 8
"""A larger group on a roster is taken for a tutorial, unless its work bears its name or the policy says otherwise."""
_WORD = re.compile(r"(?:project)?(?:team|group|pair)(\d+|[a-z])|(\d+|[a-z])(?:조|팀|모둠)")

Group = tuple[str, ...]


class Groups:
    """The groups on the week's roster, and those that rulings make. `setting` is the policy's `groups`."""

    def __init__(self, roster: Mapping[str, Member], setting: bool | None) -> None:
        self.setting = setting
        self._by_name: dict[str, list[Group]] = defaultdict(list)
        self._of: dict[str, Group] = {}
        for (name, _section), ids in ({} if setting is False else _listed(roster)).items():
            self._of |= dict.fromkeys(ids, group := tuple(sorted(ids)))
            for key in {name, _key(name)}:
                self._by_name[key].append(group)
        self.ruled: set[Group] = set()
        self.undecided: list[Group] = []
        """The groups whose members each have their own work, in a week in which others seem to have shared theirs."""

    def add(self, students: Collection[str]) -> None:
        """Make a group by a ruling. Its members leave any other."""
        if len(group := tuple(sorted(set(students)))) > 1:
            left = {id: tuple(each for each in old if each not in group) for id, old in self._of.items()}
            self._of = left | dict.fromkeys(group, group)
            self.ruled.add(group)

    def of(self, student: str) -> Group:
        return self._of.get(student) or (student,)

    def called(self, name: str) -> list[Group]:
        """List the groups that an account, a folder or a file may be named for. A bare `3` or `A` is not enough."""
        if len(_key(name)) <= 2 and not looks_like_a_group(name):
            return []
        return self._by_name.get(fold(name)) or self._by_name.get(_key(name), [])

    def holding(self, students: Collection[str], clues: Iterable[frozenset[str]]) -> Group:
        """Return the one group of several members that holds one of these students, and whom each clue can mean."""
        clues, groups = list(clues), {group for group in map(self.of, students) if len(group) > 1}
        fitting = [group for group in groups if all(not fits.isdisjoint(group) for fits in clues)]
        return fitting[0] if len(fitting) == 1 else ()


def looks_like_a_group(name: str) -> bool:
    return bool(_WORD.fullmatch("".join(words(name))))


def _listed(roster: Mapping[str, Member]) -> dict[tuple[str, str], list[str]]:
    """Gather each group's members. Each section has its own groups, unless most would then have a lone member."""
    rows = {id: (fold(row.group), row.section) for id, row in roster.items() if row.group}
    mixed = {name for (name, _section), size in Counter(rows.values()).items() if size == 1}
    is_by_section = 2 * len(mixed) < len({name for name, _section in rows.values()})
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for id, (name, section) in rows.items():
        groups[name, section * is_by_section].append(id)
    return groups


def _key(name: str) -> str:
    """Normalise a group's name. Canvas drops its spaces, and a roster may call `Team 3` just `3`."""
    joined = "".join(words(name))
    numbered = _WORD.fullmatch(joined)
    return (numbered[1] or numbered[2] if numbered else joined).lstrip("0")
