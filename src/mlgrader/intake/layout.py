"""Which folders of a download are students', and which only hold other folders."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from mlgrader.course.settings import MEMBERS
from mlgrader.intake.arrivals import Arrival
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import Entry
from mlgrader.intake.lms import SECRET_FILE, Claim, Upload, original_name, uploads_among
from mlgrader.intake.names import bare, suffix
from mlgrader.intake.reading import Kind, Reading
from mlgrader.intake.times import TIMESTAMP_FILE
from mlgrader.intake.walking import Parts
from mlgrader.people.directory import Directory
from mlgrader.people.names import fold, words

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

    def __init__(self, handouts: Handouts, directory: Directory, label: str, ignored: list[str], above: Parts) -> None:
        self.ignored = ignored
        self.repositories: set[Parts] = set()
        """The folders that git keeps."""
        self._above = above
        self._week = handouts.week
        self._names = handouts.names
        self._directory = directory
        self._label = label

    def entries(self, arrivals: list[Arrival], name: str, *, zipped: bool = False) -> list[Entry]:
        """Turn the files below a path into entries. `name` is the path's own, and may be one student's folder."""
        root = Node.of([arrival for arrival in arrivals if not self._is_other_weeks(arrival)])
        if upload := self.upload(name):
            return self.students(root.below, upload.claim)
        if self._is_one_student(root, self._person(name)):
            return self.students(root.below, Claim("folder", self._person(name)), dated=self._is_dated(root, 0, zipped))
        return list(self._class(root, zipped))

    def upload(self, name: str) -> Upload | None:
        return uploads_among({name: ""}, self._names, self._directory, zipped=False).get(name)

    def students(
        self, arrivals: list[Arrival], claim: Claim, own_names: dict[Parts, str] | None = None, *, dated: bool = False
    ) -> list[Entry]:
        """Make one student's entries, each named from the nearest folder with a notebook, as that notebook sees it."""
        homes = {arrival.parts[:-1] for arrival in arrivals if arrival.reading.is_gradable}
        records = {arrival.parts: arrival.text for arrival in arrivals if arrival.is_record and dated}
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
            own = replace(claim, stamp=stamp, secret=secret) if records else claim
            entries.append(Entry(self.label(parts), name, arrival.content, own, arrival.reading))
        return _with_helpers(entries)

    def label(self, parts: Parts) -> str:
        return "/".join([self._label.rstrip("/"), *parts]).removeprefix("./")

    def _class(self, node: Node, zipped: bool) -> Iterator[Entry]:
        uploads = self._uploads(node, zipped or (node.name or self._above[-1]).startswith("submissions"))
        yield from self._lms_entries(node, uploads)
        loose = [file for file in node.files if file.name not in uploads]
        children = [child for child in node.children.values() if child.name not in uploads]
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
                is_dated = self._is_dated(child, len(node.parts), zipped=False)
                yield from self.students(child.below, Claim("folder", self._person(child.name)), dated=is_dated)
        for file in loose:
            name = self._names.personal(bare(file.name)) if file.reading.is_attempt else ""
            claim = Claim("file", name, self.label(node.parts))
            path = "/".join(file.parts[len(node.parts) :])
            yield Entry(self.label(file.parts), path, file.content, claim, file.reading)

    def _is_dated(self, folder: Node, depth: int, zipped: bool) -> bool:
        """Whether nbgrader may have written a folder's `timestamp.txt`. In a zip or a repository, its student did."""
        places = [each.parts[:-1] for each in folder.below if each.name == TIMESTAMP_FILE]
        is_packed = zipped or any(suffix(part) == ".zip" for parts in places for part in parts[depth:])
        names = (*self._above, *folder.parts)
        is_shared = "submitted" not in names and any(folder.parts[: len(each)] == each for each in self.repositories)
        return not (is_packed or is_shared or folder.parts in self.repositories or MEMBERS in names)

    def _uploads(self, node: Node, zipped: bool) -> dict[str, Upload]:
        texts = {file.name: file.text for file in node.files} | dict.fromkeys(node.children, "")
        return uploads_among(texts, self._names, self._directory, zipped=zipped)

    def _lms_entries(self, node: Node, uploads: dict[str, Upload]) -> list[Entry]:
        """A file that Canvas renamed may have been called either way, so the notebook gets it under both names."""
        originals = Counter((claim.account, original_name(claim, file)) for claim, file in uploads.values())
        files, entries = {file.name: file for file in node.files}, []
        sent: dict[Claim, list[Arrival]] = defaultdict(list)
        for name, (claim, file) in uploads.items():
            sent[claim] += node.children[name].below if name in node.children else [files[name]] if file else []
            if not file and name not in node.children:
                self.ignored.append(f"{self.label((*node.parts, name))}: a receipt")
        own_names = {(*node.parts, name): upload.file for name, upload in uploads.items()}
        for entry in (entry for claim, own in sent.items() for entry in self.students(own, claim, own_names)):
            original = original_name(entry.claim, entry.name)
            if original != entry.name and originals[entry.claim.account, original] == 1:
                if suffix(original) == ".py":
                    entry.name = original
                elif not entry.reading.is_attempt:
                    entries.append(replace(entry, name=original))
            entries.append(entry)
        return _with_helpers(entries)

    def _holds_class(self, node: Node, *, alone: bool, wrapped: bool) -> bool:
        """Whether a folder holds a class. That takes evidence: mistaking a student's folder would invent students."""
        name = self._person(node.name)
        if not name:
            return True
        if self._directory.mentioned(name):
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
        if len({member for each in files | set(folders) for member in self._directory.mentioned(each)}) >= 2:
            return True
        if not alone:
            return False
        if len(folders) == 1 and not files:
            return self._holds_class(*folders.values(), alone=True, wrapped=wrapped)
        by_week = sum(any(map(self._names.weeks, folder.children)) for folder in folders.values())
        named_files = files if wrapped or any(map(self._names.weeks, node.children)) else set()
        return by_week >= 2 or len(named_files | set(folders)) >= enough

    def _is_download(self, node: Node, alone: bool) -> bool:
        """Whether a folder is an LMS's download, and not a student's with a file of such a name in it."""
        names = [file.name for file in node.files if file.reading.is_attempt]
        names += [child.name for child in node.children.values() if child.attempts]
        uploads = self._uploads(node, zipped=False)
        claims = [uploads[name].claim for name in names if name in uploads]
        if 2 * len(claims) <= len(names):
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
        if found := self._directory.mentioned(name):
            return len(others) <= 1 and all(self._directory.mentioned(each) <= found for each in others)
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
        return (
            self._names.personal(bare(folder_name))
            if suffix(folder_name) == ".zip"
            else self._names.of_folder(folder_name)
        )

    def _is_other_weeks(self, arrival: Arrival) -> bool:
        """Whether a file is in another week's folder, as in a group's repository. This week's notebook never is."""
        folders = arrival.parts[:-1]
        weeks = {week for folder in folders for week in self._names.weeks(folder)}
        if not weeks or self._week in weeks or arrival.reading.is_gradable:
            return False
        if any(suffix(folder) == ".zip" or self.upload(folder) for folder in folders):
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
