"""Every file below a folder or inside a zip, within limits, and without following a link."""

import io
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from mlgrader.course.notebook import MAX_BYTES, UnreadableError
from mlgrader.intake.names import decode_name, disk_name, suffix
from mlgrader.people.names import tidy

MAX_FOLDER_DEPTH = 32
MAX_ZIP_DEPTH = 4
MAX_ENTRIES = 20_000
MAX_NAME = 255
MAX_RATIO = 100
SPARE_BYTES = 100 * 2**20

_INDEX_BYTES = 256 * MAX_ENTRIES
_ENTRY_COST = 4096
_JUNCTION = 0xA0000003
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)
_LITTER = re.compile(
    r"\..*|__macosx|__pycache__|node_modules|site-packages|venv|thumbs\.db|desktop\.ini|~\$.*|.*(~|\.pyc|:zone\.identifier)"
    r"|(readme|license)(\.md|\.txt|\.rst)?|requirements\.txt",
    re.IGNORECASE,
)
_TOO_LARGE = f"is larger than the limit of {MAX_BYTES // 2**20} MB"
_TOO_MANY = f"has more than the limit of {MAX_ENTRIES:,} entries"
_TOO_DEEP = f"is nested deeper than the limit of {MAX_FOLDER_DEPTH} folders"
_INFLATED = f"unpacks to more than the limit of {MAX_RATIO} times its size plus {SPARE_BYTES // 2**20} MB"
_LINK = "is a link, and links are not followed"

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Found:
    """A file, by the folders and zips that lead to it. It has a `path` unless it is litter or was refused."""

    parts: Parts
    path: Path | None = None
    refusal: str = ""
    is_unpacked: bool = False

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_litter(self) -> bool:
        return self.path is None and not self.refusal


def walk(folder: Path, skip: Callable[[Path], bool] = lambda _: False, parts: Parts = ()) -> Iterator[Found]:
    """Yield the files below a folder, with zips left as they are."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        path, below = Path(entry.path), (*parts, disk_name(entry.name))
        try:
            if _LITTER.fullmatch(entry.name) or skip(path):
                yield Found(below)
            elif entry.is_symlink() or _is_junction(entry):
                yield Found(below, refusal=_LINK)
            elif not entry.is_dir():
                yield single(path, below)
            elif len(below) > MAX_FOLDER_DEPTH:
                yield Found(below, refusal=_TOO_DEEP)
            else:
                yield from walk(path, skip, below)
        except OSError as error:
            yield Found(below, refusal=f"cannot be read ({error.strerror})")


def single(path: Path, parts: Parts) -> Found:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        return Found(parts, refusal="is not a regular file")
    if not os.access(path, os.R_OK):
        return Found(parts, refusal="cannot be read (permission denied)")
    if status.st_size > MAX_BYTES and suffix(path.name) != ".zip":
        return Found(parts, refusal=_TOO_LARGE)
    return Found(parts, path)


def is_zip(found: Found) -> bool:
    """Whether to unpack a file. Office and NumPy files are zips too, so its suffix decides, unless `.ipynb` or none."""
    if found.path is None or suffix(found.name) not in (".ipynb", ""):
        return found.path is not None and suffix(found.name) == ".zip"
    with found.path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


@dataclass
class _Allowance:
    """The bytes that an entry of the outermost zip may unpack to, with every zip inside it."""

    left: int


class _ModestFile(io.FileIO):
    """A file that refuses huge reads. zipfile reads a zip's whole index at once, and takes seconds over a huge one."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _INDEX_BYTES:
            raise UnreadableError(_TOO_MANY)
        return super().read(size)


class Unpacker:
    """Unpacks zips into a scratch folder, under numbers: an entry's own name is never used as a path."""

    def __init__(self, scratch: Path) -> None:
        self._paths = (scratch / str(number) for number in count())
        self._spare = 0

    def unpack(self, found: Found) -> list[Found]:
        """List a zip, followed by its files and those of the zips inside it; or any other file as it is."""
        self._spare = SPARE_BYTES
        return self._unpack(found, None, 1)

    def _unpack(self, found: Found, allowance: _Allowance | None, depth: int) -> list[Found]:
        if found.path is None or not is_zip(found):
            return [found]
        if depth > MAX_ZIP_DEPTH:
            return [Found(found.parts, refusal=f"is nested deeper than the limit of {MAX_ZIP_DEPTH} zips")]
        with _ModestFile(found.path) as file:
            try:
                archive = zipfile.ZipFile(file)
                entries = self._admit(archive, found, allowance)
            except UnreadableError as error:
                return [Found(found.parts, refusal=str(error))]
            except (*_ZIP_ERRORS, OSError):
                return [Found(found.parts, refusal="is cut short or damaged: it is not a valid zip")]
            files: list[Found] = []
            for entry, verdict in entries:
                member = verdict if isinstance(verdict, Found) else self._extract(archive, entry, verdict)
                files += self._unpack(member, allowance or _Allowance(MAX_RATIO * entry.compress_size), depth + 1)
        if not files:
            return [Found(found.parts, refusal="is an empty zip")]
        return [Found(found.parts, found.path, is_unpacked=True), *dict.fromkeys(files)]

    def _admit(
        self, archive: zipfile.ZipFile, found: Found, allowance: _Allowance | None
    ) -> list[tuple[zipfile.ZipInfo, Found | Parts]]:
        """Judge the entries by the index alone, so that a refusal costs no unpacking."""
        index = archive.infolist()
        if len(index) > MAX_ENTRIES:
            raise UnreadableError(_TOO_MANY)
        if found.path and sum(entry.compress_size for entry in index) > found.path.stat().st_size:
            raise zipfile.BadZipFile("entries overlap")
        verdicts = [(entry, _judge(entry, found.parts)) for entry in index if not entry.filename.endswith(("/", "\\"))]
        wanted = [entry for entry, verdict in verdicts if not isinstance(verdict, Found)]
        if allowance:
            cost = sum(entry.file_size for entry in wanted) + _ENTRY_COST * len(index)
            if not self._draw(max(0, cost - allowance.left)):
                raise UnreadableError(_INFLATED)
            allowance.left = max(0, allowance.left - cost)
        elif not self._draw(sum(map(_excess, wanted))):
            return [
                (entry, Found(verdict, refusal=_INFLATED) if isinstance(verdict, tuple) and _excess(entry) else verdict)
                for entry, verdict in verdicts
            ]
        return verdicts

    def _draw(self, size: int) -> bool:
        enough = size <= self._spare
        self._spare -= size if enough else 0
        return enough

    def _extract(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, parts: Parts) -> Found:
        path = next(self._paths)
        try:
            if entry.header_offset < 0:
                raise zipfile.BadZipFile("entry before the start")
            with archive.open(entry) as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except _ZIP_ERRORS:
            return Found(parts, refusal="is damaged inside its zip")
        return Found(parts, path)


def _judge(entry: zipfile.ZipInfo, above: Parts) -> Found | Parts:
    """Return the parts of an entry that is to be unpacked, or a `Found` for one that stays packed."""
    name = entry.filename if entry.flag_bits & _UTF8_NAME else decode_name(entry.orig_filename.encode("cp437"))
    name = tidy(name).replace("\\", "/")
    inner = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in inner or not inner or re.match(r"/|[A-Za-z]:/", name):
        return Found((*above, name[:MAX_NAME]), refusal="has a path that leaves its zip")
    for depth, part in enumerate(inner, 1):
        if len(part) > MAX_NAME:
            return Found((*above, *inner[: depth - 1], part[:40]), refusal=f"has a name of over {MAX_NAME} characters")
        if _LITTER.fullmatch(part):
            return Found((*above, *inner[:depth]))
    parts = (*above, *inner)
    if len(parts) > MAX_FOLDER_DEPTH:
        return Found(parts[:MAX_FOLDER_DEPTH], refusal=_TOO_DEEP)
    if stat.S_ISLNK(entry.external_attr >> 16):
        return Found(parts, refusal=_LINK)
    if entry.flag_bits & _ENCRYPTED:
        return Found(parts, refusal="is protected by a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Found(parts, refusal="is packed by a method other than a zip's usual one (deflate)")
    return Found(parts, refusal=_TOO_LARGE) if entry.file_size > MAX_BYTES else parts


def _excess(entry: zipfile.ZipInfo) -> int:
    return max(0, entry.file_size - MAX_RATIO * entry.compress_size)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION
