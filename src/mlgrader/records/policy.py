"""Reading `term.toml`, the course's policy."""

import contextlib
import os
import re
import tomllib
import zoneinfo
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, Literal

import msgspec

from mlgrader.course.settings import Course, is_short_for
from mlgrader.errors import UserError
from mlgrader.intake.names import week_spellings

POLICY_FILE = "term.toml"
_MISNAMED = re.compile(r"terms?\.toml(\.toml|\.txt)?", re.IGNORECASE)

Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
Written = Any
"""A time as TOML gives it: a date, a date and time, or text."""


class Late(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    percent: Percent = 0
    percent_per_day: Percent = 0
    max_percent: Percent = 100
    zero_after_days: Amount | None = None
    grace_minutes: Amount = 0
    of: Literal["score", "maximum"] = "score"


class _Shared(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """What the course sets for every week, and a week may set for itself."""

    late: Late | None = None
    optional_weight: Amount = 1
    optional_is_bonus: bool = False
    missing_is_zero: bool = False
    undated_is_on_time: bool = False
    groups: bool | None = None


class WeekPolicy(_Shared):
    """As `read_policy` gives it, every time is a `datetime` in UTC."""

    draft: bool | None = None
    due: Written = None
    quiz_results: Written = None
    solutions: Written = False
    void: list[str] = []
    excused: list[str | int] = []
    extensions: dict[str, Written] = {}
    handed_in: dict[str, Written] = {}
    totals: dict[str, Amount] = {}

    @property
    def names(self) -> list[str]:
        """The students whom it names."""
        return list(dict.fromkeys([*self.extensions, *self.handed_in, *self.totals, *map(str, self.excused)]))


class _File(_Shared):
    version: Literal[1] = 1
    timezone: str = ""
    weeks: dict[str, dict[str, Any]] = {}


@dataclass(frozen=True)
class Policy:
    zone: zoneinfo.ZoneInfo | None
    usual: WeekPolicy
    weeks: dict[str, WeekPolicy]
    unknown: list[str]
    """Sections that fit no assignment."""

    def of(self, week: str) -> WeekPolicy:
        """Return a week's policy. An unknown section may be for a week to come, or may be this week's, misspelt."""
        if week not in self.weeks and self.unknown:
            raise UserError(
                f"{POLICY_FILE}: no assignment is called '{self.unknown[0]}'. Correct that, or add a line "
                f"[weeks.{week}] to say that it does not mean {week}."
            )
        return self.weeks.get(week, self.usual)


def read_policy(course: Course) -> Policy:
    """Read the course's policy. A slip anywhere in the file is an error."""
    try:
        file = _read(course)
        zone = _zone(file.timezone)
        shared = {name: getattr(file, name) for name in _Shared.__struct_fields__}
        known = course.assignments()
        sections: dict[str, dict[str, Any]] = {}
        for name, table in file.weeks.items():
            week = _week_called(name, known)
            sections[week] = _joined(week, sections.get(week, {}), table)
        weeks = {week: _week(week, shared | table, zone) for week, table in sections.items()}
    except UserError as error:
        raise UserError(f"{POLICY_FILE}: {error}") from error
    return Policy(zone, WeekPolicy(**shared), weeks, sorted(weeks.keys() - known))


def _week_called(name: str, known: list[str]) -> str:
    """Find a section's assignment by the start of its id, in any case, or as in `Week 01`."""
    fits = [each for each in known if each == name] or [
        each
        for each in known
        if is_short_for(name.lower(), each.lower()) or re.fullmatch("|".join(week_spellings(each)), name, re.IGNORECASE)
    ]
    if len(fits) > 1:
        raise UserError(f"'{name}' fits several assignments: {', '.join(fits)}.")
    return fits[0] if fits else name


def _joined(week: str, one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Join two sections of one week, which may not set the same thing."""
    joined = one | other
    for key in one.keys() & other.keys():
        if isinstance(one[key], dict) and isinstance(other[key], dict):
            joined[key] = _joined(week, one[key], other[key])
        elif one[key] != other[key]:
            raise UserError(f"{week} has two sections, and both set {key}. Join them.")
    return joined


def _read(course: Course) -> _File:
    if course.opened_at.resolve() != course.root and (course.opened_at / POLICY_FILE).exists():
        raise UserError(
            f"it is not read in {course.opened_at}, since the course's root is {course.root}. Move it there."
        )
    try:
        return msgspec.convert(tomllib.loads((course.root / POLICY_FILE).read_text(encoding="utf-8-sig")), _File)
    except FileNotFoundError:
        if misnamed := [name for name in os.listdir(course.root) if _MISNAMED.fullmatch(name)]:
            raise UserError(f"it was saved as {misnamed[0]}. Rename it.") from None
        return _File()
    except UnicodeError as error:
        raise UserError("it is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hint = 'Put straight quotes around times and names, as in "김민지" = "2027-03-09 23:59".'
        raise UserError(f"{error}. {hint}") from error
    except msgspec.ValidationError as error:
        raise UserError(_explain(error, "", _File)) from error


def _explain(error: msgspec.ValidationError, place: str, kind: type[msgspec.Struct]) -> str:
    text = str(error).replace("`$.", "`").replace("Object contains unknown field", "No setting is called")
    known = Late if "at `late`" in text else kind
    listed = f" There are: {', '.join(known.__struct_fields__)}." if "No setting" in text else ""
    return f"{place}{text}.{listed}"


def _zone(name: str) -> zoneinfo.ZoneInfo | None:
    try:
        return zoneinfo.ZoneInfo(name) if name else None
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UserError(f'no time zone is called "{name}". Write it as in "Asia/Seoul" or "UTC".') from error


def _week(name: str, table: dict[str, Any], zone: zoneinfo.ZoneInfo | None) -> WeekPolicy:
    try:
        week = msgspec.convert(table, WeekPolicy)
    except msgspec.ValidationError as error:
        raise UserError(_explain(error, f"in [weeks.{name}]: ", WeekPolicy)) from error

    def read(setting: str, value: Written, *others: object) -> Any:
        is_other = any(type(value) is type(other) and value == other for other in others)
        return value if is_other else _moment(f"{setting} of {name}", value, zone)

    week.due = read("due", week.due, None)
    week.quiz_results = read("quiz_results", week.quiz_results, None, True, False)
    week.solutions = read("solutions", week.solutions, True, False)
    week.extensions = {who: read(f"{who}'s extension", value) for who, value in week.extensions.items()}
    week.handed_in = {who: read(f"{who}'s hand-in time", value, "on time") for who, value in week.handed_in.items()}
    return week


def _moment(what: str, value: Written, zone: zoneinfo.ZoneInfo | None) -> datetime:
    """A day alone, or 23:59, means the day's last second."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            text = value.strip()
            value = (date if re.fullmatch(r"[\d-]{8,10}", text) else datetime).fromisoformat(text)
    if not isinstance(value, date) or not 1970 < value.year < 9000:
        hint = " An id with a dot needs quotes." if isinstance(value, dict) else ""
        raise UserError(f'{what} is not a time. Write it as in "2027-03-09 23:59".{hint}')
    moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59))
    if moment.time() == time(23, 59):
        moment = moment.replace(second=59)
    if moment.tzinfo is None:
        if zone is None:
            raise UserError(f'{what} has no time zone. Put a line such as timezone = "Asia/Seoul" at the top.')
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise UserError(f'{what} falls where the clocks change. Add its offset, as in "2027-11-07 01:30-05:00".')
    return moment.astimezone(UTC)
