"""Names of files and folders, and the part of one that may stand for a person."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from mlgrader.people.names import tidy, words

_COPY_MARKS = re.compile(
    r"^(copy of |사본 - )+|의 사본| - (copy|복사본)| (copy|복사본)( \d+)?$|\s*\(\d{1,3}\)", re.IGNORECASE
)
_EXTENSIONS = re.compile(r"\.(ipynb|py|txt|json|zip|html?|pdf)(?![^\W_])", re.IGNORECASE)
_GAP = r"[\W_]*"
_HOLDERS = (
    "archive|assignments?|desktop|documents|downloads?|homeworks?|inbox|members|notebooks?|students|submissions?"
    r"|submitted|te?mp|untitled\d*|drive-download[\w-]*|과제|제출물?|다운로드|아카이브"
)
_FILLERS = (
    r"answers?|completed?|copy\d*|done|draft|final|fixed|hw\d{0,2}|main|master|my|new|resubmission|revised|solutions?"
    r"|solved|v\d{1,2}|work|(?:최종|수정|완성|제출)[본용]?|숙제|실습|정답|재제출"
)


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


def suffix(name: str) -> str:
    return name[name.rfind(".") :].lower() if "." in name else ""


def bare(file_name: str) -> str:
    """Return a file's name without its extensions, and without what copying adds."""
    return _COPY_MARKS.sub("", _EXTENSIONS.sub("", file_name)).strip()


class WeekNames:
    """Tells the part of a name that stands for an assignment from the part that may stand for a person."""

    def __init__(self, stems: Mapping[str, Iterable[str]]) -> None:
        self._marks = {week: _whole("|".join(week_spellings(week))) for week in stems}
        names = {name for week in stems for name in (week, *stems[week])}
        spellings = {spelling for name in names for spelling in week_spellings(name)}
        self._any_mark = _whole("|".join(sorted(spellings, key=lambda spelling: (-len(spelling), spelling))))
        topics = sorted({word for name in names for word in words(name) if not word.isdigit()})
        self._beside_mark = _whole("|".join([*topics, _HOLDERS, _FILLERS]))
        self.personal = lru_cache(maxsize=4096)(self._personal)

    def weeks(self, name: str) -> set[str]:
        """Return the assignments that a folder is named for."""
        return set() if self.personal(name) else {week for week, mark in self._marks.items() if mark.search(name)}

    def of_folder(self, name: str) -> str:
        """Return a folder's personal part. A student's id may be `new`, though a file so named is nobody's."""
        is_plain = not self._any_mark.search(name) and not _ANY_HOLDER.search(name)
        return name if is_plain and name.isascii() else self.personal(name)

    def without_fillers(self, name: str) -> str:
        """Put a comma in place of each word that stands for an assignment, a version or the like."""
        return self._beside_mark.sub(",", self._any_mark.sub(",", name))

    def _personal(self, name: str) -> str:
        """Return a name's personal part: `minji` of `week1_minji_final`, none of `Week 1 homework` or `submissions`."""
        rest, marks = self._any_mark.subn("", name)
        if marks:
            rest = re.sub(r"^[\W_]+|[\W_]+$", "", self._beside_mark.sub("", bare(rest)))
            return "" if re.fullmatch(r"\d", rest) else rest
        return name if words(_ANY_FILLER.sub("", bare(name))) or not words(name) else ""


def week_spellings(name: str) -> list[str]:
    """Make patterns for a name such as `week1-trees`: itself with any separators, `Week 01` and `1주차`."""
    spellings = [_GAP.join(words(name)) or re.escape(name)]
    if numbered := re.match(r"([^\W\d_]+)[\W_]*0*(\d+)", name):
        spellings += [f"{numbered[1]}{_GAP}0*{numbered[2]}", f"0*{numbered[2]} ?주차?"]
    return spellings


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


_ANY_HOLDER = _whole(_HOLDERS)
_ANY_FILLER = _whole(f"{_HOLDERS}|{_FILLERS}")
