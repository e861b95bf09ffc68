"""The names that Canvas, Moodle and Blackboard give to the files in a download."""

import math
import re
from collections.abc import Mapping
from statistics import median
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from mlgrader.intake.names import WeekNames
from mlgrader.people.directory import Directory
from mlgrader.people.names import fold

SECRET_FILE = "submission_secret.txt"
DATE = re.compile(r"20\d\d|(20)?\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4})?")

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<account>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_UPLOAD = r"(?:(?P<upload>[1-9]\d{0,19})_|(?=(?:link|text)\.html$))(?P<file>.+)"
_CANVAS = re.compile(rf"(?P<name>[^_].*?|)(?P<late>_(?:LATE|late))?_(?P<account>[1-9]\d{{0,19}})_{_UPLOAD}")
_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<account>anon_[A-Za-z0-9]{{5}})_{_UPLOAD}")
_CLASH = re.compile(r"-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)?$)")
_HIDDEN = ("participant", "참가자", "참여자")
"""What Moodle calls everyone while marking is blind."""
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
    is_stray: bool = False
    """Whether only its name speaks for an LMS. A student can give a file any name, so that tells no time."""

    @property
    def is_lms(self) -> bool:
        return self.by in ("canvas", "moodle", "blackboard")

    @property
    def sender(self) -> tuple[str, str]:
        """What tells one sender from another. In Moodle, a group and a participant may have the same number."""
        if self.by == "moodle":
            return self.by, f"{self.account} {self.name}"
        return self.by, self.account if self.is_lms else fold(self.name)

    @property
    def is_anonymous(self) -> bool:
        return self.account.startswith("anon_") if self.by == "canvas" else self.is_lms and fold(self.name) in _HIDDEN


class Upload(NamedTuple):
    claim: Claim
    file: str
    """The name that the student gave it. A folder and Blackboard's receipt have none."""


def uploads_among(texts: Mapping[str, str], weeks: WeekNames, people: Directory, *, zipped: bool) -> dict[str, Upload]:
    """Parse the names in one folder, each given with its file's first lines, and return those that an LMS gave."""
    found = {name: each for name in texts if (each := _readings(name, weeks, texts))}
    clear = [each[0].claim for each in found.values() if len(each) == 1 and _is_plausible(each[0].claim, people)]
    usual = median([claim.upload for claim in clear if claim.by == "canvas" and claim.upload] or [0])
    uploads = {name: min(each, key=lambda one: _oddness(one.claim, usual, people)) for name, each in found.items()}
    plausible = {name for name, each in uploads.items() if _is_plausible(each.claim, people)}
    accounts = {uploads[name].claim.account for name in plausible if uploads[name].claim.by == "canvas"}
    if len(accounts) < 2 or 2 * len(plausible) <= len(texts):
        uploads = {name: each for name, each in uploads.items() if name in plausible}
    for by in ("canvas", "blackboard"):
        own = {name: each for name, each in uploads.items() if each.claim.by == by}
        if len({each.claim.account for each in own.values()}) < 2 and not (zipped and len(own) == len(texts)):
            uploads |= {name: _as_stray(each, people) for name, each in own.items()}
    return uploads


def original_name(claim: Claim, file: str) -> str:
    """Take off what Canvas adds to a name that its student has uploaded before."""
    return _CLASH.sub("", file) if claim.by == "canvas" else file


def _readings(name: str, weeks: WeekNames, texts: Mapping[str, str]) -> list[Upload]:
    """List the ways to read a name. Canvas's has two where the student's name, or the file's, may end in a number."""
    if name.count("_") < 2 or len(name) > 512:
        return []
    found = [match for pattern in (_MOODLE, _BLACKBOARD, _ANONYMOUS, _CANVAS) if (match := pattern.fullmatch(name))]
    # A student's own file name may imitate any of these, but it comes last.
    match = max(found, key=lambda match: len(match["file"] or ""), default=None)
    if not match:
        return []
    if match.re is _CANVAS and not re.fullmatch(r"[^\sA-Z_]*", match["name"]):
        match = found[0]
    if match.re is _MOODLE:
        return [Upload(Claim("moodle", match["name"], match["account"]), match["file"] or "")]
    if match.re is _BLACKBOARD:
        return [_blackboard(match, weeks, texts.get(f"{match['head']}_attempt_{match['time']}.txt", ""))]
    claim = Claim("canvas", match["name"], match["account"], int(match["upload"] or 0), bool(match["late"]))
    readings = [Upload(claim, match["file"])]
    if match.re is _CANVAS and not claim.late and (rest := re.fullmatch(_UPLOAD, match["file"])) and claim.upload:
        shifted = Claim("canvas", f"{claim.name}_{claim.account}", str(claim.upload), int(rest["upload"] or 0))
        readings.append(Upload(shifted, rest["file"]))
    return readings if weeks.personal(claim.name) == claim.name else []


def _is_plausible(claim: Claim, people: Directory) -> bool:
    """Whether a name is more than a student's own with two numbers in it, as `minji_2027001_2_final` is."""
    if claim.by != "canvas" or claim.late or claim.is_anonymous or people.by("lms_id", claim.account):
        return True
    least = 10_000 if people.by("number", claim.account) else 100
    return not claim.upload or (claim.upload >= least and not DATE.fullmatch(str(claim.upload)))


def _oddness(claim: Claim, usual_upload: float, people: Directory) -> tuple[bool, bool, int]:
    """Rank a reading. One assignment's uploads have numbers that lie close together, and few users have a tiny one."""
    distance = abs(math.log((claim.upload or usual_upload) / usual_upload)) if usual_upload else 0
    is_tiny = len(claim.account) < 3 and claim.upload >= 1000
    return not people.by("lms_id", claim.account), not _is_plausible(claim, people), round(distance) + is_tiny


def _as_stray(upload: Upload, people: Directory) -> Upload:
    claim = upload.claim
    is_vouched_for = people.by("lms_id", claim.account) & people.listed if claim.by == "canvas" else claim.name
    return upload if is_vouched_for else Upload(replace(claim, is_stray=True, stamp=""), upload.file)


def _blackboard(match: re.Match[str], weeks: WeekNames, receipt: str) -> Upload:
    stated = _RECEIPT.match(receipt)
    if stated and match["head"].endswith(f"_{stated['user']}"):
        name, user = stated["name"], stated["user"]
    else:
        name, user = "", _user(match["head"].split("_"), weeks)
    stamp = f"{match['time'][:10]} {match['time'][11:].replace('-', ':')}"
    claim = Claim("blackboard", name, user, int(match["time"].replace("-", "")), stamp=stamp)
    return Upload(claim, match["file"] or "")


def _user(pieces: list[str], weeks: WeekNames) -> str:
    """Cut the title off the user. Both may hold `_`; keeping too much is harmless, and too little may merge people."""
    start = 1
    while start < len(pieces) - 1 and (
        _TITLE_WORD.fullmatch(pieces[start]) or not weeks.personal("_".join(pieces[: start + 1]))
    ):
        start += 1
    return "_".join(pieces[start:])
