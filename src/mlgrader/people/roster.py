"""The people in a table's rows."""

import re
from collections import Counter

import msgspec
from msgspec.structs import asdict, replace

from mlgrader.people.names import fold, full_name, safe_name, words
from mlgrader.people.tables import Table

IDENTIFIERS = ("number", "login", "email", "lms_id")
"""The kinds that belong to one person alone, from the one that makes the best id. No kind is compared with another."""
_NO_GROUP = re.compile(
    r"\W*|0|x|none|n/a|tb[ad]|solo|individual|alone|unassigned|(no|default|not in an?y?) group|없음|개인|미정|미배정"
)
_NOT_PEOPLE = {"points possible", "student, test", "test student", "total", "합계", "계"}


class Member(msgspec.Struct, frozen=True, omit_defaults=True):
    """A person. The `id` names their folders and their row in the gradebook."""

    id: str
    name: str = ""
    email: str = ""
    lms_id: str = ""
    """Canvas's number for them."""
    login: str = ""
    participant: str = ""
    """Moodle's number for them, which holds for one assignment."""
    number: str = ""
    """The school's number for them."""
    group: str = ""
    section: str = ""
    typed_name: str = ""
    typed_id: str = ""
    is_fixed: bool = False
    """Whether the id is that of a folder which nbgrader or a person made in `submitted/`, and so must stay."""

    def filled(self, other: "Member") -> "Member":
        """Take over those of another's details that this one lacks."""
        return replace(self, **{name: value for name, value in asdict(other).items() if not getattr(self, name)})


def members_in(table: Table) -> dict[int, Member]:
    """Return the person in each row that has one, by the row's number."""
    if not table.columns.keys() & {*IDENTIFIERS, "name", "first", "last", "participant"}:
        raise table.error("has no row of headings. It needs a column called id, name or email (학번, 이름, 이메일).")
    if members := {line: member for line in table.rows if (member := _member(table, line))}:
        return members
    raise table.error("lists nobody under its headings.")


def roster_in(table: Table) -> list[Member]:
    """Return a roster's people, each once."""
    members: dict[str, tuple[int, Member]] = {}
    for line, member in members_in(table).items():
        first_line, first = members.setdefault(fold(member.id), (line, member))
        if first_line != line and (first != member or member.id == member.name):
            raise table.error(f"has '{member.id}' in rows {first_line} and {line}. Give each an id of their own.")
    sizes = Counter(member.group for _, member in members.values())
    if sizes.pop("", 0) >= len(sizes) > 0 and max(sizes.values()) == 1:
        raise table.error("gives each group one member, as merged cells do. Write the group in every member's row.")
    return [member for _, member in members.values()]


def _member(table: Table, line: int) -> Member | None:
    values = {column: table.value(line, column) for column in (*IDENTIFIERS, "name", "first", "last", "participant")}
    number, login, email, lms_id, name, first, last, participant = values.values()
    if not first and "last" in table.columns:  # Korean Moodle calls the given name 이름.
        first, name = name, ""
    name = name or full_name(first, last)
    filled = [value for value in values.values() if value]
    is_remark = len(filled) == 1 < len(table.columns) and re.search(r":|^[#*※]|^(total|합계|총)\s", fold(filled[0]))
    id = number or login or email.partition("@")[0] or lms_id or name or participant.replace(" ", "_")
    if not words(id) or is_remark or {fold(name), fold(number)} & _NOT_PEOPLE:
        return None
    for value in (number, login, lms_id):
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", value, re.IGNORECASE):
            raise table.error(f"has the id {value} in row {line}, rounded by a spreadsheet. Format the column as text.")
    member = Member(safe_name(id), name, email, lms_id, login, re.sub(r"\D", "", participant), number)
    group = table.value(line, "group")
    return (
        member
        if _NO_GROUP.fullmatch(fold(group))
        else replace(member, group=group, section=table.value(line, "section"))
    )
