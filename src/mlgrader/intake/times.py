"""When work was handed in. A time is read as it is written, and its zone is never guessed."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

from mlgrader.people.roster import Member, members_in
from mlgrader.people.tables import Table

HandInTime = datetime | Literal["on time", "late", "unknown"]
"""An instant in UTC; or only on which side of the due date it lies, as Canvas tells; or nothing."""
TIMESTAMP_FILE = "timestamp.txt"

_ZONE = re.compile(
    r"(?P<clock>.*:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm]\b)?) ?\(?"
    r"(?:(?:UTC|GMT)? ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?|(?![AaPp][Mm]$)(?P<name>[A-Za-z][\w/+-]*))\)?"
)
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?\d{4}")
_KOREAN = [
    (r".요일,?|\([월화수목금토일]\)", ""),
    (r"(\d{4})[년.] ?(\d\d?)[월.] ?(\d\d?)[일.]?", r"\1-\2-\3"),
    (r"(\d\d?) (\d\d?)월 (\d{4})", r"\3-\2-\1"),
    (r"(오[전후]) ?(\d[\d:]+)", r"\2 \1"),
    ("오전", "AM"),
    ("오후", "PM"),
]


def record_text(content: bytes) -> str:
    """Decode the start of a file that may be nbgrader's or Blackboard's record of a submission."""
    return content[:500].decode("utf-8-sig", "replace")


def stamp_in(folder: Path) -> str:
    """Return the text of a submitted folder's `timestamp.txt`."""
    path = folder / TIMESTAMP_FILE
    return record_text(path.read_bytes()).strip() if path.is_file() and not path.is_symlink() else ""


def nbgrader_stamp(time: datetime | None) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC" if time else ""


def instant(stamp: str, zone: tzinfo | None) -> datetime | None:
    """Read a time, which is in the course's `zone` if it states none. Return None where it could mean two instants."""
    clock, stated = _split(stamp)
    if not clock:
        return None
    own = stated if isinstance(stated, tzinfo) else _abbreviated(stated, clock, zone) if stated else zone
    if not own:
        return None
    time = clock.replace(tzinfo=own)
    return time.astimezone(UTC) if time.utcoffset() == time.replace(fold=1).utcoffset() else None


def as_nbgrader(stamp: str) -> datetime | None:
    """Read a time as nbgrader's gradebook holds it, which takes a missing or abbreviated zone for UTC."""
    clock, stated = _split(stamp)
    return clock and clock.replace(tzinfo=stated if isinstance(stated, tzinfo) else UTC).astimezone(UTC)


def times_in(table: Table) -> list[tuple[Member, str]]:
    """Read the people and the times in a table. Each time is spelt in a way that has only one reading."""
    if not table.columns.keys() & {"time", "day"}:
        raise table.error("has no column of times. Call it handed_in, Submitted or 제출일시.")
    rows = members_in(table)
    texts = {line: table.value(line, "time") for line in rows}
    texts = {
        line: text if re.search(r"\d{4}", text) else f"{table.value(line, 'day')} {text}"
        for line, text in texts.items()
    }
    dates = [match for text in texts.values() if (match := _DAY_AND_MONTH.search(text))]
    is_day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    is_month_first = any(int(date[3]) > 12 for date in dates)
    times, heading = [], table.headings[table.columns.get("time", table.columns.get("day", 0))]
    headed = re.search(r"\(((?:UTC|GMT)[-+\d:]*|[A-Z]{1,3}T|[A-Z]\w+/\w+)\)", heading)
    for line, text in ((line, text.strip()) for line, text in texts.items() if re.search(r"\d", text)):
        if is_day_first != is_month_first:
            text = _DAY_AND_MONTH.sub(
                lambda m: f"{m[0][-4:]}-{m[1 + 2 * is_day_first]}-{m[3 - 2 * is_day_first]}", text
            )
        if not _split(text)[0]:
            is_vague = _DAY_AND_MONTH.search(text) and ":" in text
            cause = (
                "whose day and month could be either way round" if is_vague else "which is no date with a time of day"
            )
            raise table.error(f"has '{text}' in row {line}, {cause}. Write it as in 2027-03-09 23:58.")
        zone = table.value(line, "zone") or (headed[1] if headed else "")
        times.append((rows[line], f"{text} {zone}" if zone and not _split(text)[1] else text))
    return times


def _split(stamp: str) -> tuple[datetime | None, tzinfo | str]:
    """Split a time into what the clock showed, and its zone: known, abbreviated or left out."""
    text = " ".join(stamp.split())[:200]
    for pattern, plain in () if text.isascii() else _KOREAN:
        text = re.sub(pattern, plain, text)
    if not (zone := _ZONE.fullmatch(text)):
        return _clock(text), ""
    clock, name = _clock(zone["clock"]), zone["name"]
    try:
        if name:
            return clock, UTC if name.upper() in ("UTC", "GMT", "Z") else ZoneInfo(name) if "/" in name else name
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
        return clock, timezone(-offset if zone["sign"] == "-" else offset)
    except (ValueError, LookupError, OSError):
        return clock, name or "?"


def _clock(text: str) -> datetime | None:
    """Parse a date with a time of day, if it leaves nothing out and reads one way only."""
    from dateutil import parser

    date = _DAY_AND_MONTH.search(text)
    orders = (False, True) if date and date[2] != "." else (bool(date),)
    try:
        defaults = datetime(2000, 1, 1), datetime(2004, 3, 3, 3, 3)
        found = {parser.parse(text, default=each, dayfirst=order) for each in defaults for order in orders}
    except (ValueError, OverflowError):
        return None
    time = found.pop()
    return time if not found and not time.tzinfo and str(time.year) in text and 1970 < time.year < 9000 else None


def _abbreviated(name: str, clock: datetime, zone: tzinfo | None) -> tzinfo | None:
    """Find what `KST` or `CST` means: the course's own zone if that is called so, or else the only one that is."""
    for zones in ([zone] if zone else [], None):
        times = (
            clock.replace(tzinfo=each, fold=fold)
            for each in (_all_zones() if zones is None else zones)
            for fold in (0, 1)
        )
        if offsets := {time.utcoffset() or timedelta() for time in times if time.tzname() == name}:
            return timezone(offsets.pop()) if len(offsets) == 1 else None
    return None


@cache
def _all_zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in available_timezones()]
