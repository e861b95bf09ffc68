"""Which folders of a download are students', and which only hold other folders."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from mlgrader.intake.arrivals import Arrival
from mlgrader.intake.directory import Directory
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import Entry
from mlgrader.intake.lms import SECRET_FILE, TIMESTAMP_FILE, Claim, parse_name
from mlgrader.intake.names import bare, fold, suffix, words
from mlgrader.intake.reading import Kind, Reading
from mlgrader.intake.walking import Parts

COURSE_FOLDERS = {"autograded", "feedback", "graders", "release", "source"}
_MATERIAL = {"assets", "data", "datasets", "docs", "figures", "images", "img", "scripts", "src", "tests"}
_CLASS_SIZE = 3


@dataclass
class Node:
    """A folder or a zip."""

    parts: Parts
    files: list[Arrival] = field(default_factory=list)
    children: dict[str, "Node"] = field(default_factory=dict)

    @classmethod
    def of(cls, arrivals: list[Arrival]) -> "Node":
        root = cls(())
        for arrival in arrivals:
            node = root
            for part in arrival.parts[:-1]:
                node = node.children.setdefault(part, cls((*node.parts, part)))
            node.files.append(arrival)
        return root

    @property
    def name(self) -> str:
        return self.parts[-1] if self.parts else ""

    @cached_property
    def below(self) -> list[Arrival]:
        return self.files + [arrival for child in self.children.values() for arrival in child.below]

    @cached_property
    def attempts(self) -> list[Arrival]:
        return [arrival for arrival in self.below if arrival.reading.is_attempt]


class Layout:
    """Turns the files below one path into entries, each with a claim. `ignored` collects the rest."""

    def __init__(self, handouts: Handouts, directory: Directory, label: str, ignored: list[str]) -> None:
        self.ignored = ignored
        self._week = handouts.week
        self._names = handouts.names
        self._directory = directory
        self._label = label

    def entries(self, arrivals: list[Arrival], name: str, *, zipped: bool = False) -> list[Entry]:
        """Turn the files below a path into entries. `name` is the path's own, and may be one student's folder."""
        root = Node.of([arrival for arrival in arrivals if not self._is_other_weeks(arrival)])
        if lms := parse_name(name, self._names):
            return self.students(root.below, lms[0])
        if self._is_one_student(root, self._person(name)):
            return self.students(root.below, Claim("folder", self._person(name)))
        return list(self._class(root, zipped))

    def students(self, arrivals: list[Arrival], claim: Claim, own_names: dict[Parts, str] | None = None) -> list[Entry]:
        """Make one student's entries, each named from the nearest folder with a notebook, as that notebook sees it."""
        homes = {arrival.parts[:-1] for arrival in arrivals if arrival.reading.is_gradable}
        records = {arrival.parts: arrival.text for arrival in arrivals if arrival.is_record and not claim.is_lms}
        entries = []
        for arrival in arrivals:
            if arrival.is_record:
                continue
            parts = arrival.parts
            folders = [parts[:depth] for depth in reversed(range(len(parts)))]
            home = next((folder for folder in folders if folder in homes), folders[0])
            name = "/".join(
                (own_names or {}).get(parts[: depth + 1], parts[depth]) for depth in range(len(home), len(parts))
            )
            stamp, secret = (
                next((records[(*folder, record)] for folder in folders if (*folder, record) in records), "")
                for record in (TIMESTAMP_FILE, SECRET_FILE)
            )
            dated = replace(claim, stamp=stamp, secret=secret) if records else claim
            entries.append(Entry(self.label(parts), name, arrival.content, dated, arrival.reading))
        return _with_helpers(entries)

    def label(self, parts: Parts) -> str:
        return "/".join([self._label.rstrip("/"), *parts]).removeprefix("./")

    def _class(self, node: Node, zipped: bool) -> Iterator[Entry]:
        yield from self._lms_entries(node)
        loose = [file for file in node.files if not parse_name(file.name, self._names)]
        children = [child for child in node.children.values() if not parse_name(child.name, self._names)]
        templates = sum(file.reading.is_attempt and not self._names.personal(bare(file.name)) for file in loose)
        for child in children:
            alone = len(child.attempts) == len(node.attempts) - templates
            is_zip = suffix(child.name) == ".zip"
            if fold(child.name) in COURSE_FOLDERS | {"template", "templates"}:
                self.ignored.append(f"{self.label(child.parts)}: course material")
            elif not child.attempts and (fold(bare(child.name)) in _MATERIAL or not self._person(child.name)):
                loose += child.below
            elif self._holds_class(child, alone=alone, wrapped=alone and (zipped or is_zip)):
                yield from self._class(child, is_zip)
            else:
                yield from self.students(child.below, Claim("folder", self._person(child.name)))
        for file in loose:
            name = self._names.personal(bare(file.name)) if file.reading.is_attempt else ""
            claim = Claim("file", name, self.label(node.parts))
            path = "/".join(file.parts[len(node.parts) :])
            yield Entry(self.label(file.parts), path, file.content, claim, file.reading)

    def _lms_entries(self, node: Node) -> list[Entry]:
        receipts = defaultdict(str, {file.name: file.text for file in node.files})
        uploads: dict[Claim, list[Arrival]] = defaultdict(list)
        own_names = {}
        items: list[Arrival | Node] = [*node.files, *node.children.values()]
        for item in items:
            if lms := parse_name(item.name, self._names, receipts.__getitem__):
                claim, own_names[item.parts] = lms
                if isinstance(item, Node):
                    uploads[claim] += item.below
                elif own_names[item.parts]:
                    uploads[claim].append(item)
                else:
                    self.ignored.append(f"{self.label(item.parts)}: a receipt")
        return _with_helpers(
            [entry for claim, files in uploads.items() for entry in self.students(files, claim, own_names)]
        )

    def _holds_class(self, node: Node, *, alone: bool, wrapped: bool) -> bool:
        """Whether a folder holds a class. That takes evidence: mistaking a student's folder would invent students."""
        name = self._person(node.name)
        if not name:
            return True
        if self._directory.find(name):
            return False
        if self._is_download(node, alone):
            return True
        enough = 2 if wrapped else _CLASS_SIZE
        typed = _typed_names(node)
        if len(typed) >= enough:
            return True
        if len(typed) == 1 and all(attempt.reading.typed for attempt in node.attempts):
            return False
        files, folders = self._inside(node)
        if len({member for each in files | set(folders) for member in self._directory.find(each)}) >= 2:
            return True
        if not alone:
            return False
        if len(folders) == 1 and not files:
            return self._holds_class(*folders.values(), alone=True, wrapped=wrapped)
        by_week = sum(any(map(self._names.weeks, folder.children)) for folder in folders.values())
        named_files = files if wrapped or any(map(self._names.weeks, node.children)) else set()
        return by_week >= 2 or len(named_files | set(folders)) >= enough

    def _is_download(self, node: Node, alone: bool) -> bool:
        """Whether a folder is an LMS's download. One Canvas-like name, as `hw_1_2024_final.ipynb`, proves little."""
        items: list[Arrival | Node] = [file for file in node.files if file.reading.is_attempt]
        items += [child for child in node.children.values() if child.attempts]
        claims = [lms[0] for item in items if (lms := parse_name(item.name, self._names))]
        if 2 * len(claims) <= len(items):
            return False
        first = claims[0]
        looks_real = first.by != "canvas" or (len(first.account) >= 3 and first.upload >= 10_000)
        return len({(claim.name, claim.account) for claim in claims}) >= 2 or (looks_real and alone)

    def _is_one_student(self, root: Node, name: str) -> bool:
        if not name or not root.attempts or len(_typed_names(root)) > 1 or self._is_download(root, alone=True):
            return False
        files, folders = self._inside(root)
        others = (files | set(folders)) - {fold(name)}
        if not folders and len(others) <= 1 and any(arrival.is_record for arrival in root.below):
            return True
        if self._directory.find(name):
            return len(others) <= 1 and not any(map(self._directory.find, others))
        untyped = _typed_names(root) <= {tuple(words(name))}
        return not others and untyped and any(attempt.reading.is_gradable for attempt in root.attempts)

    def _inside(self, node: Node) -> tuple[set[str], dict[str, Node]]:
        """Find a node's notebooks and folders that may be named for people, looking through those that are not."""
        files = {fold(self._names.personal(bare(file.name))) for file in node.files if file.reading.is_attempt}
        folders = {}
        for child in node.children.values():
            if child.attempts and (name := self._person(child.name)):
                folders[fold(name)] = child
            elif child.attempts:
                inner_files, inner_folders = self._inside(child)
                files |= inner_files
                folders |= inner_folders
        return files - {""}, folders

    def _person(self, folder_name: str) -> str:
        return self._names.personal(bare(folder_name) if suffix(folder_name) == ".zip" else folder_name)

    def _is_other_weeks(self, arrival: Arrival) -> bool:
        """Whether a file is in another week's folder, as in a group's repository. This week's notebook never is."""
        folders = arrival.parts[:-1]
        weeks = {week for folder in folders for week in self._names.weeks(folder)}
        if not weeks or self._week in weeks or arrival.reading.is_gradable:
            return False
        if any(suffix(folder) == ".zip" or parse_name(folder, self._names) for folder in folders):
            return False
        self.ignored.append(f"{self.label(arrival.parts)}: in the folder of {min(weeks)}")
        return True


def _with_helpers(entries: list[Entry]) -> list[Entry]:
    """Turn a script that holds answers into a helper module, if its student also handed in the notebook."""
    notebooks = {(each.claim.account, each.reading.stem) for each in entries if each.reading.kind is Kind.NOTEBOOK}
    for entry in entries:
        if entry.reading.kind is Kind.SCRIPT and (entry.claim.account, entry.reading.stem) in notebooks:
            entry.reading = Reading(Kind.OTHER, cause="is not a notebook")
    return entries


def _typed_names(node: Node) -> set[tuple[str, ...]]:
    return {tuple(words(attempt.reading.typed)) for attempt in node.attempts if attempt.reading.typed}
