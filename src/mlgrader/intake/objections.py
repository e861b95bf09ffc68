"""Clues that fit nobody, and yet suggest that a file is not the student's whom the others point at.

A name may be shared and an id mistyped, so neither stands alone against a clue that differs.
"""

import re
from collections.abc import Callable

from mlgrader.intake.evidence import Clue, Evidence
from mlgrader.intake.lms import DATE
from mlgrader.people.directory import SHORTEST_ID
from mlgrader.people.hangul import is_hangul
from mlgrader.people.names import is_full_name, name_key, resembles, same_name
from mlgrader.people.roster import Member


def is_objected_to(evidence: Evidence, student: str, is_common: Callable[[str], bool]) -> bool:
    """A text that `is_common`, in the class or in the lesson, is nobody's name."""
    people, support = evidence.people, evidence.pointing
    member, account = people.members[student], evidence.of("account")
    has_name = any(not clue.is_id for clue in support)
    own = member.name or member.typed_name or next((c.text for c in evidence.of("typed").clues if not c.is_id), "")
    is_only_typed = all(clue.source == "typed" for clue in support)
    for clue in (clue for clue in evidence.clues if not clue.fits):
        if clue.is_id:
            is_confirmed = account.has_id or (evidence.has_id and has_name)
            if not is_confirmed and _is_other_id(clue, member) and not is_common(clue.text):
                return True
        elif not account.pointing and (not has_name or (is_only_typed and clue.source == "place")):
            is_classmates = people.hinted_at(clue.text) - {student} and not resembles(clue.text, own)
            if (is_classmates or _is_other_name(clue, own)) and not is_common(clue.text):
                return True
    return False


def _is_other_id(clue: Clue, member: Member) -> bool:
    """Whether a text has the form of this person's id, but is another."""
    known = member.number or member.typed_id or member.id * member.id.isdigit()
    own, other = (re.sub(r"\D", "", each).lstrip("0") for each in (known, clue.text))
    if min(len(own), len(other)) < SHORTEST_ID or own == other:
        return False
    return (
        abs(len(own) - len(other)) < 2
        if clue.source == "typed"
        else len(own) == len(other) and not DATE.fullmatch(other)
    )


def _is_other_name(clue: Clue, own: str) -> bool:
    """A file's name may hold any words, so there only those with capitals count. No nickname is in Hangul."""
    initials = re.findall(r"^.|(?<=[ _])[^ _](?=[^ _]*$)", clue.text)
    if not own or not is_full_name(clue.text) or (clue.source != "typed" and any(map(str.islower, initials))):
        return False
    is_exact = is_hangul(name_key(clue.text)) and is_full_name(own)
    return not (same_name if is_exact else resembles)(clue.text, own)
