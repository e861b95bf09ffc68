"""Whether work was late, and what that costs. A time is never guessed."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from mlgrader.intake.times import TIMESTAMP_FILE, HandInTime, instant
from mlgrader.records.policy import POLICY_FILE, Late
from mlgrader.records.record import Attempt

_DAY = timedelta(days=1)
_CLOCK_ERROR = timedelta(minutes=10)


@dataclass(frozen=True)
class Timing:
    due: datetime | None = None
    """This student's own, with any extension."""
    handed_in: datetime | None = None
    late: bool | None = False
    """None if there is a due date, and nothing tells whether it was met."""
    percent: float | None = 0.0
    """What being late costs. None if that depends on a time that is not known."""


def hand_in_time(attempt: Attempt, zone: tzinfo | None, *, undated_is_on_time: bool) -> tuple[HandInTime, str]:
    """Tell when an attempt was handed in, and where something tells it only in part, what is lacking."""
    said, text = ("The table of times", attempt.stated_time) if attempt.stated_time else (TIMESTAMP_FILE, attempt.stamp)
    time = instant(text, zone)
    if time and attempt.stated_time and attempt.received + _CLOCK_ERROR < time < datetime.now(UTC):
        return "unknown", f"{said} says '{text}', but these files were here before that. Download them again"
    if time:
        return time, ""
    if attempt.stated_time or attempt.booked_time:
        hint = "" if zone else f', or put a line such as timezone = "Asia/Seoul" at the top of {POLICY_FILE}'
        return "unknown", f"{said} says '{text}', and its zone is not certain. Add an offset such as +09:00{hint}"
    last = attempt.claims[-1] if attempt.claims else None
    if last and last.by == "canvas" and last.late:
        return "late", "Canvas says that it was late, but not when it came"
    is_canvas = (
        last and last.by == "canvas" and any(c.account == last.account and not c.is_stray for c in attempt.claims)
    )
    return "on time" if is_canvas or undated_is_on_time else "unknown", ""


def timing(late: Late, due: datetime | None, time: HandInTime, *, collected: datetime, is_extended: bool) -> Timing:
    """Judge lateness by the `time`. Without an instant, work that was `collected` by the due date is on time."""
    handed_in = time if isinstance(time, datetime) else None
    if time == "on time" or (due is None and time != "late"):
        return Timing(due, handed_in)
    if due and (handed_in or collected) <= due + timedelta(minutes=late.grace_minutes):
        return Timing(due, handed_in)
    if due and handed_in:
        return Timing(due, handed_in, late=True, percent=_cost(late, math.ceil((handed_in - due) / _DAY)))
    least, most = 0.0 if late.grace_minutes else _cost(late, 1), _cost(late, math.inf)
    if time == "late" and not is_extended:
        return Timing(due, late=True, percent=most if least == most else None)
    return Timing(due, late=None, percent=None if most else 0.0)


def is_a_year_apart(one: datetime, other: datetime) -> bool:
    """Whether two times of one week differ as if one had been given the wrong year."""
    return 330 <= abs(one - other).days <= 400


def _cost(late: Late, days: float) -> float:
    if late.zero_after_days is not None and days > late.zero_after_days:
        return 100.0
    return min(late.percent + (late.percent_per_day and late.percent_per_day * days), late.max_percent)
