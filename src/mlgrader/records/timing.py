"""Whether work was late, and what that costs. A time is never guessed."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from mlgrader.intake.lms import Claim
from mlgrader.records.policy import ON_TIME, Late, WeekPolicy

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Timing:
    due: datetime | None = None
    """This student's own, with any extension."""
    handed_in: datetime | None = None
    late: bool | None = False
    """None if there is a due date, and nothing tells whether it was met."""
    percent: float | None = 0.0
    """What being late costs. None if that depends on a time that is not known."""


def timing(
    policy: WeekPolicy,
    due: datetime | None,
    time: datetime | str | None,
    *,
    collected: datetime | None,
    claim: Claim | None,
    is_extended: bool,
) -> Timing:
    """Judge lateness by the `time`, or else by when the work was `collected` and what Canvas said in its `claim`."""
    late = policy.late or Late()
    handed_in = time if isinstance(time, datetime) else None
    by_canvas = claim.late if claim and claim.by == "canvas" else None
    if time == ON_TIME or (due is None and not by_canvas):
        return Timing(due, handed_in)
    if due:
        last = due + timedelta(minutes=late.grace_minutes)
        if handed_in and handed_in > last:
            return Timing(due, handed_in, late=True, percent=_cost(late, math.ceil((handed_in - due) / _DAY)))
        is_vouched_for = by_canvas is False or (policy.undated_is_on_time and not by_canvas)
        if handed_in or (collected and collected <= last) or is_vouched_for:
            return Timing(due, handed_in)
    least, most = 0.0 if late.grace_minutes else _cost(late, 1), _cost(late, math.inf)
    if by_canvas and not is_extended:
        return Timing(due, handed_in, late=True, percent=most if least == most else None)
    return Timing(due, late=None, percent=None if most else 0.0)


def _cost(late: Late, days: float) -> float:
    if late.zero_after_days is not None and days > late.zero_after_days:
        return 100.0
    return min(late.percent + (late.percent_per_day and late.percent_per_day * days), late.max_percent)
