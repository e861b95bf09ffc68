"""Names of files, folders and people: made printable, comparable, and safe on every system."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

MAX_NAME_BYTES = 120

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\[\]]|^[.\s]+|[.\s]+$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
_COPY_MARKS = re.compile(
    r"^(copy of |사본 - )+|의 사본| - (copy|복사본)| (copy|복사본)( \d+)?$|\s*\(\d{1,3}\)", re.IGNORECASE
)
_EXTENSIONS = re.compile(r"\.(ipynb|py|txt|json|zip|html?|pdf)(?![^\W_])", re.IGNORECASE)
_GAP = r"[\W_]*"
_HOLDERS = (
    "archive|assignments?|desktop|documents|downloads?|homeworks?|inbox|members|notebooks?|students|submissions?"
    r"|submitted|te?mp|untitled\d*|drive-download[\w-]*|과제|제출물?|다운로드|아카이브"
)
_FILLERS = r"answers?|completed?|done|final|hw|main|master|solutions?|solved|v\d{1,2}|최종|수정"


def decode_name(raw: bytes) -> str:
    """Decode a file name that states no encoding: macOS and Linux write UTF-8, Korean Windows writes CP949."""
    for encoding in ("utf-8", "cp949"):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    return raw.decode("cp437")


def disk_name(name: str) -> str:
    return tidy(name if name.isprintable() else decode_name(os.fsencode(name)))


def tidy(text: str) -> str:
    """Return the text in NFC, without what is invisible or what a terminal would act on."""
    text = unicodedata.normalize("NFC", text)
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else " " for each in text if each.isprintable() or each.isspace())


def fold(name: str) -> str:
    """Normalise a name's case and spaces, so that two spellings of it are equal."""
    return " ".join(tidy(name).casefold().split())


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(name))


def full_name(first: str, last: str) -> str:
    """Join a given name and a family name, in Korean order if both are in Hangul."""
    return last + first if re.fullmatch("[가-힣]+", last + first) else f"{first} {last}".strip()


def safe_name(name: str) -> str:
    """Make a name safe for a folder on every system. One that had to change gets a suffix, to stay distinct."""
    name = tidy(name)
    safe = _FORBIDDEN.sub("_", name).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    return name if safe == name and name else f"{safe}-{short_hash(name)[:6]}"


def short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def suffix(name: str) -> str:
    return name[name.rfind(".") :].lower() if "." in name else ""


def bare(file_name: str) -> str:
    """Return a file's name without its extensions, and without what copying adds."""
    return _COPY_MARKS.sub("", _EXTENSIONS.sub("", file_name)).strip()


class WeekNames:
    """Tells the part of a name that stands for an assignment from the part that may stand for a person."""

    def __init__(self, stems: Mapping[str, Iterable[str]]) -> None:
        self._marks = {week: _whole("|".join(_spellings(week))) for week in stems}
        names = {name for week in stems for name in (week, *stems[week])}
        spellings = {spelling for name in names for spelling in _spellings(name)}
        self._any_mark = _whole("|".join(sorted(spellings, key=lambda spelling: (-len(spelling), spelling))))
        topics = sorted({word for name in names for word in words(name) if not word.isdigit()})
        self._beside_mark = _whole("|".join([*topics, _HOLDERS, _FILLERS]))
        self.personal = lru_cache(maxsize=4096)(self._personal)

    def weeks(self, name: str) -> set[str]:
        """Return the assignments that a folder is named for."""
        return set() if self.personal(name) else {week for week, mark in self._marks.items() if mark.search(name)}

    def _personal(self, name: str) -> str:
        """Return a name's personal part: `minji` of `week1_minji_final`, none of `Week 1 homework` or `submissions`."""
        rest, marks = self._any_mark.subn("", name)
        if marks:
            rest = re.sub(r"^[\W_]+|[\W_]+$", "", self._beside_mark.sub("", bare(rest)))
            return "" if re.fullmatch(r"\d", rest) else rest
        return "" if re.fullmatch(_HOLDERS, bare(name), re.IGNORECASE) else name


def _spellings(name: str) -> list[str]:
    """Make patterns for a name such as `week1-trees`: itself with any separators, `Week 01` and `1주차`."""
    spellings = [_GAP.join(words(name)) or re.escape(name)]
    if numbered := re.match(r"([^\W\d_]+)[\W_]*0*(\d+)", name):
        spellings += [f"{numbered[1]}{_GAP}0*{numbered[2]}", f"0*{numbered[2]} ?주차?"]
    return spellings


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)
