"""What a file's place or name says about whose it is and when it came."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec

from mlgrader.intake.names import WeekNames

TIMESTAMP_FILE = "timestamp.txt"
SECRET_FILE = "submission_secret.txt"

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<account>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_CANVAS = re.compile(
    r"(?P<name>\D.*?|)(?P<late>_(?:LATE|late))?_(?P<account>[1-9]\d{0,19})_"
    r"(?:(?P<upload>[1-9]\d{0,19})_|(?=(?:link|text)\.html$))(?P<file>.+)"
)
_RECEIPT = re.compile(r"[^:\n]*: *(?P<name>.*) \((?P<user>[^()\n]+)\)")
_TITLE_WORD = re.compile(r"\d{1,2}|(assignment|homework|hw|lab|week)?\d{0,2}", re.IGNORECASE)


class Claim(msgspec.Struct, frozen=True, omit_defaults=True):
    """Whose a file is said to be, and by what.

    For a loose `file`, `name` is what its own name holds besides the week's, and `account` is its folder.
    `upload` is a number that the LMS raises with each upload. `stamp` and `secret` are nbgrader's two files.
    """

    by: Literal["submitted", "folder", "file", "canvas", "moodle", "blackboard"]
    name: str
    account: str = ""
    upload: int = 0
    late: bool = False
    stamp: str = ""
    secret: str = ""

    @property
    def is_lms(self) -> bool:
        return self.by in ("canvas", "moodle", "blackboard")


def parse_name(name: str, weeks: WeekNames, receipt: Callable[[str], str] = lambda _: "") -> tuple[Claim, str] | None:
    """Parse a name that an LMS gave into a claim and the student's own file name. Blackboard's receipt has none."""
    if name.count("_") < 2 or len(name) > 512:
        return None
    found = [match for pattern in (_MOODLE, _BLACKBOARD, _CANVAS) if (match := pattern.fullmatch(name))]
    # A student's own file name may imitate any of these, but it comes last.
    match = max(found, key=lambda match: len(match["file"] or ""), default=None)
    if match and match.re is _CANVAS and len(found) > 1 and not re.fullmatch(r"[^\sA-Z_]*", match["name"]):
        match = found[0]
    if not match:
        return None
    if match.re is _MOODLE:
        return Claim("moodle", match["name"], match["account"]), match["file"] or ""
    if match.re is _BLACKBOARD:
        return _blackboard(match, weeks, receipt(f"{match['head']}_attempt_{match['time']}.txt"))
    if weeks.personal(match["name"]) != match["name"]:
        return None
    claim = Claim("canvas", match["name"], match["account"], int(match["upload"] or 0), bool(match["late"]))
    return claim, re.sub(r"-\d+(?=\.py$)", "", match["file"])  # Canvas numbers a name that is uploaded again.


def record_text(content: bytes) -> str:
    """Decode the start of a file that may be nbgrader's or Blackboard's record of a submission."""
    return content[:500].decode("utf-8-sig", "replace")


def time_in(folder: Path) -> datetime | None:
    """Read the time in a submitted folder's `timestamp.txt`."""
    stamp = folder / TIMESTAMP_FILE
    return parse_time(record_text(stamp.read_bytes())) if stamp.is_file() and not stamp.is_symlink() else None


def parse_time(stamp: str) -> datetime | None:
    """Parse the time in a `timestamp.txt`, as naive UTC."""
    if not stamp.strip():
        return None
    from dateutil import parser, tz

    clock, _, zone_name = stamp.strip().rpartition(" ")
    try:
        if zone := clock and re.fullmatch(r"[A-Za-z][\w/+-]*", zone_name) and tz.gettz(zone_name):
            time = parser.parse(clock).replace(tzinfo=zone)
        else:
            time = parser.parse(stamp, tzinfos=lambda _, offset: offset)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError, OSError):
        return None


def _blackboard(match: re.Match[str], weeks: WeekNames, receipt: str) -> tuple[Claim, str] | None:
    """Make a claim from a Blackboard name. Its time has no zone, so it is taken as this machine's."""
    try:
        time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None
    stated = _RECEIPT.match(receipt)
    if stated and match["head"].endswith(f"_{stated['user']}"):
        name, user = stated["name"], stated["user"]
    else:
        name, user = "", _user(match["head"].split("_"), weeks)
    upload = int(match["time"].replace("-", ""))
    return Claim("blackboard", name, user, upload, stamp=f"{time:%Y-%m-%d %H:%M:%S.%f} UTC"), match["file"] or ""


def _user(pieces: list[str], weeks: WeekNames) -> str:
    """Cut the title off the user. Both may hold `_`; keeping too much is harmless, and too little may merge people."""
    start = 1
    while start < len(pieces) - 1 and (
        _TITLE_WORD.fullmatch(pieces[start]) or not weeks.personal("_".join(pieces[: start + 1]))
    ):
        start += 1
    return "_".join(pieces[start:])
