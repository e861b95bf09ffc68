"""The ways in which people spell a Korean name in Latin letters, few of which follow the official romanisation."""

import re
from functools import cache, lru_cache

FAMILY_NAMES = (
    "김이박최정강조윤장임한오서신권황안송전홍유류고문양손배백허남심노하곽성차주우구민"
    "나진지엄채원천방공현함변염여추도소석선설"
)

_INITIALS = "g|k kk|gg n d|t tt|dd r|l m b|p pp|bb s|sh ss - j|ch jj ch k t p h"
_VOWELS = (
    "a|ah ae|ai ya yae eo|u|uh|ou e|eh yeo|yu|you ye|yeh|yea o|oh wa wae oe|oi yo u|oo|woo|wu wo|weo we wi|wee "
    "yu|yoo|you eu ui|ee|i|eui i|ee|yi"
)
_FINALS = "- k|g k k n n n t l k m l l l p l m p|b p t t ng t t k t p t"
_USUAL = {"이": "lee|rhee", "임": "lim|rim", "박": "park", "노": "roh", "나": "ra", "류": "yoo|yu", "허": "hur|her"}
_VOICELESS = str.maketrans("gbdj", "kptc")


def is_hangul(text: str) -> bool:
    return not text.isascii() and min(text) >= "가" and max(text) <= "힣"


def romanises(hangul: str, latin: str) -> bool:
    """Whether lower-case letters spell these syllables, in this order."""
    return bool(re.fullmatch("".join(f"(?:{_pattern(syllable)})" for syllable in hangul), latin))


@lru_cache(maxsize=2**16)
def consonants(text: str) -> str:
    """Return what all spellings of a name have in common, so that an index can find the few worth comparing."""
    latin = "".join(map(_pattern, text)) if is_hangul(text) else text
    return "".join(sorted(set(latin.translate(_VOICELESS)) & set("kptcnms")))


@cache
def _pattern(syllable: str) -> str:
    rest, final = divmod(ord(syllable) - ord("가"), 28)
    initial, vowel = divmod(rest, 21)
    parts = _INITIALS.split()[initial], _VOWELS.split()[vowel], _FINALS.split()[final]
    regular = "".join(f"(?:{part})" for part in parts if part != "-")
    return f"{regular}|{_USUAL[syllable]}" if syllable in _USUAL else regular
