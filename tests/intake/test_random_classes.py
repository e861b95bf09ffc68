"""Random synthetic classes, in which the true owner of every file is known.

`MLGRADER_CLASSES=2000` plays more of them than CI does.
"""

import os
import random
import re
from collections import defaultdict
from dataclasses import dataclass, field

import pytest
from intake.synthetic import WEEK, Desk, marks, work

from mlgrader.intake.history import read_ledger

CLASSES = int(os.environ.get("MLGRADER_CLASSES", 60))
FAMILY = dict(zip("김이박최정강조윤", ["Kim", "Lee", "Park", "Choi", "Jung", "Kang", "Cho", "Yoon"]))
SYLLABLES = dict(zip("민지준호서현우수영은", ["min", "ji", "jun", "ho", "seo", "hyun", "woo", "soo", "young", "eun"]))
FIRST = [
    "Ana",
    "Maria",
    "Ana Maria",
    "Alex",
    "Alexa",
    "Jon",
    "John",
    "José",
    "Li",
    "Wei",
    "Sam",
    "Samuel",
    "Anne-Marie",
]
LAST = ["Lopez", "Kim", "Li", "Lee", "Smith", "Smyth", "O'Neil", "García", "van Dam", "Chen", "Cheng", "Müller"]
FORMATS = ["canvas", "moodle", "blackboard", "id folder", "name folder", "id and name", "named file", "any file"]


@dataclass(eq=False)
class Person:
    id: str
    name: str
    latin: str
    canvas: int
    is_listed: bool = True
    has_namesake: bool = False
    group: str = ""


@dataclass
class Class:
    """With `slips`, people mistype ids and hand in copies of a friend's notebook. Something about a file stays true."""

    rng: random.Random
    slips: bool
    people: list[Person] = field(default_factory=list)
    owners: dict[int, list[Person]] = field(default_factory=dict)
    """By the mark in each file."""

    def __post_init__(self):
        rng = self.rng
        self.has_roster = rng.random() < 0.75
        while len(self.people) < 24:
            name, latin = self._name()
            if self.slips and self.people and rng.random() < 0.12:
                name, latin = (twin := rng.choice(self.people)).name, twin.latin
            twins = [each for each in self.people if set(_words(each.latin)) == set(_words(latin))]
            if self.slips or not twins:
                number = len(self.people)
                self.people.append(Person(str(2026001 + number), name, latin, 4700 + number, rng.random() > 0.1))
                for each in [*twins, self.people[-1]] if twins else ():
                    each.has_namesake = True
        listed = [each for each in self.people if each.is_listed]
        for number in range(3 if self.has_roster and rng.random() < 0.4 else 0):
            for each in listed[3 * number : 3 * number + rng.choice([2, 3])]:
                each.group = f"Team {number + 1}"

    def _name(self):
        if self.rng.random() < 0.4:
            return (f"{self.rng.choice(FIRST)} {self.rng.choice(LAST)}",) * 2
        family, given = self.rng.choice(list(FAMILY)), self.rng.sample(list(SYLLABLES), 2)
        return family + "".join(given), f"{''.join(SYLLABLES[each] for each in given).title()} {FAMILY[family]}"

    def roster(self):
        with_canvas = self.rng.random() < 0.5
        rows = [
            f"{each.id},{each.name},u{each.canvas}@x.edu,{each.canvas if with_canvas else ''},{each.group}"
            for each in self.people
            if each.is_listed
        ]
        return "\n".join(["id,name,email,canvas id,group", *rows]) if self.has_roster else ""

    def download(self, format, share):
        files, groups = {}, set()
        for person in self.people:
            if self.rng.random() < share and person.group not in groups:
                groups |= {person.group} - {""}
                mark = len(self.owners) + 1
                self.owners[mark] = [each for each in self.people if each.group == person.group != ""] or [person]
                path, typed = self._file(person, format, mark)
                files[path] = work(mark, *typed)
        return files

    def _file(self, person, format, mark):
        rng, id = self.rng, person.id
        name = rng.choice([person.name, person.name, person.latin, person.latin.lower(), person.latin.split()[0], ""])
        typed = [name, id if rng.random() < 0.7 or person.has_namesake else ""]
        shown = rng.choice([person.name, person.latin]) if self.has_roster and person.is_listed else person.name
        if format == "any file":
            typed = [person.name, id]
        if self.slips and not person.has_namesake and rng.random() < 0.25:
            friend = rng.choice([each for each in self.people if each is not person])
            slip = rng.choice(["typed id", "copy", "id in the name"])
            if slip == "typed id":
                typed = [person.name, friend.id]
            elif (
                slip == "copy"
                and format != "any file"
                and ((self.has_roster and person.is_listed) or "id" not in format)
            ):
                typed = [friend.name, friend.id]
            elif slip == "id in the name":
                id, typed = friend.id, [person.name, person.id]
        if person.group and rng.random() < 0.5 and format in ("canvas", "moodle"):
            shown = person.group
        number = 70 + int(shown[-1]) if shown == person.group else 50 + self.people.index(person)
        sortable = _words(shown if shown == person.group else " ".join(shown.rpartition(" ")[::-1]))
        path = {
            "canvas": f"{''.join(sortable)}_{person.canvas}_{90000 + mark}_hw.ipynb",
            "moodle": f"{shown}_{number}_assignsubmission_file/hw.ipynb",
            "blackboard": f"Week 1_u{person.canvas}_attempt_2026-03-02-{mark // 60:02}-{mark % 60:02}-00_hw.ipynb",
            "id folder": f"{id}/hw.ipynb",
            "name folder": f"{shown}{f' {person.id}' * person.has_namesake}/week1.ipynb",
            "id and name": f"{id}_{shown}.ipynb",
            "named file": f"week1 - {shown}{f' ({mark})' * person.has_namesake}.ipynb",
            "any file": f"week1 ({mark}).ipynb",
        }[format]
        return path, typed


def _words(name):
    return re.findall(r"\w+", name.lower())


def play(folder, seed, *, slips):
    """Check every run of one class, and return how many of its files there are, and those that went to review."""
    rng, desk = random.Random(seed), Desk(folder)
    class_ = Class(rng, slips)
    roster, usual = class_.roster(), rng.choice(FORMATS)
    for run in range(rng.randint(1, 3)):
        format = rng.choice(FORMATS) if run and rng.random() < 0.5 else usual
        if run and not slips and format == "any file" != usual:
            continue  # By rule, a file without a name or an account replaces nothing unasked.
        files = class_.download(format, 0.3 if run else 0.9)
        if not files:
            continue
        intake = desk.collect(files, roster=roster if not run else "")
        entries, true, doubted = read_ledger(desk.course, WEEK).entries, defaultdict(set), []
        counted = marks(intake)
        for key, owned in intake.owners.items():
            content = (desk.course.state / "files" / entries[key].content).read_text()
            owners = class_.owners[int(re.search(r"sum\(xs\) \+ (\d+)", content)[1])]
            if not owned.students or any(counted[each] == "held" for each in owned.students):
                doubted.append((entries[key].file.partition("inbox/")[2], entries[key].reading.typed))
                continue
            for student in owned.students:
                true[student].add(frozenset(each.id for each in owners))
                if roster and any(student == each.id for each in class_.people if each.is_listed):
                    assert student in {each.id for each in owners}, (seed, student, entries[key], owners)
        mixed = {student: owners for student, owners in true.items() if len(owners) > 1}
        assert not mixed, (seed, mixed)
    return len(intake.owners), doubted


@pytest.mark.parametrize("seed", range(CLASSES))
def test_no_file_goes_to_another_person_or_replaces_theirs(tmp_path, seed):
    files, doubted = play(tmp_path, seed, slips=True)
    assert len(doubted) < files


def test_an_ordinary_class_stays_quiet(tmp_path):
    played = [play(tmp_path / str(seed), seed, slips=False) for seed in range(CLASSES)]
    files, doubted = sum(count for count, _ in played), [each for _, own in played for each in own]
    print(f"{len(doubted)} of {files} files went to review")
    assert len(doubted) < 0.02 * files, doubted
