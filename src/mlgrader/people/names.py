"""Comparing people's names. Only a whole name matches: a part of one may be anybody's."""

import re
import unicodedata
from functools import lru_cache

from mlgrader.course.files import short_hash
from mlgrader.people.hangul import FAMILY_NAMES, is_hangul, romanises

MAX_NAME_BYTES = 120
MAX_WORDS = 12

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\[\]]|^[.\s]+|[.\s]+$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
_LETTERS = r"[^\W\d_가-힣]+(?![^\W_가-힣])"
_PIECE = re.compile(
    r"[\w.+-]+@[\w.-]+|(?:[가-힣][ _]+)?[가-힣]{2,}(?:[ _][가-힣](?![가-힣]))?"
    rf"|{_LETTERS}(?:(?:[ _.']+|-){_LETTERS})*|[^\W_가-힣]+"
)
_JOINT = re.compile(r"(?<=[^\W\d_]{3})(?=\d{5})|(?<=\d{5})(?=[^\W\d_]{3})| and ")
_remembered = lru_cache(maxsize=2**16)


def tidy(text: str) -> str:
    """Return the text in NFC, without what is invisible or what a terminal would act on."""
    text = unicodedata.normalize("NFC", text)
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else " " for each in text if each.isprintable() or each.isspace())


@_remembered
def fold(name: str) -> str:
    """Normalise a name's case and spaces, so that two spellings of it are equal."""
    return " ".join(tidy(name).casefold().split())


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(name))


def full_name(first: str, last: str) -> str:
    """Join a given name and a family name, in Korean order if both are in Hangul."""
    return last + first if is_hangul(last + first) else f"{first} {last}".strip()


def safe_name(name: str) -> str:
    """Make a name safe for a folder on every system. One that had to change gets a suffix, to stay distinct."""
    name = tidy(name)
    safe = _FORBIDDEN.sub("_", name).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    return name if safe == name and name else f"{safe}-{short_hash(name)[:6]}"


def pieces(text: str) -> list[str]:
    """Split a text into what may each be a whole name or an id: `2026001_김민지`, `essay - Minji Kim`, `Ann, Bob`."""
    return _PIECE.findall(_JOINT.sub(",", tidy(text)))[:MAX_WORDS]


@_remembered
def name_key(name: str) -> str:
    """Normalise a name, so that it is the same whether the family name comes first or last."""
    parts = words(name)
    if is_hangul("".join(parts)):
        return "".join(sorted(parts, key=len))
    return " ".join(min(_turns(parts), default=[]))


@_remembered
def spellings(name: str) -> frozenset[str]:
    """List a name as an LMS or a keyboard may leave it: in either order, without spaces or accents."""
    parts = _plain_words(name)
    if len(parts) == 1 and is_hangul(parts[0]):
        parts = [parts[0][:1], parts[0][1:]]
    return frozenset(map("".join, _turns(parts)))


@_remembered
def same_name(one: str, other: str) -> bool:
    """Whether two texts may be the same whole name, of which one may be romanised."""
    return any(
        a == b or (is_hangul(a) and romanises(a, b)) or (is_hangul(b) and romanises(b, a))
        for a in spellings(one)
        for b in spellings(other)
    )


def resembles(one: str, other: str) -> bool:
    """Whether two names may be one person's, as with a nickname. So may any two that cannot be compared."""
    first, second = sorted((_plain_words(one), _plain_words(other)), key=lambda parts: is_hangul("".join(parts)))
    a, b = "".join(first), "".join(second)
    if not a or not b or same_name(one, other) or a in b or b in a:
        return True
    if a.isascii() and is_hangul(b):
        korean = name_key(" ".join(second))
        return any(romanises(part, word) for part in (korean[0], korean[1:]) for word in (*first, a))
    return (
        not (a.isascii() == b.isascii() and is_hangul(a) == is_hangul(b)) or first[-1] in second or second[-1] in first
    )


def is_full_name(text: str) -> bool:
    """Whether a text has the form of a whole name, and so may be a stranger's."""
    if is_hangul(key := name_key(text)):
        return len(key) == 3 and key[0] in FAMILY_NAMES
    return 2 <= len(words(text)) <= 4 and not any(map(str.isdigit, text))


def _plain_words(name: str) -> list[str]:
    letters = (each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return words("".join(letters))


def _turns(parts: list[str]) -> list[list[str]]:
    return [parts[start:] + parts[:start] for start in range(min(len(parts), MAX_WORDS))]
