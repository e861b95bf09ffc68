"""What a student may see of their standing."""

import dataclasses
from collections.abc import Mapping
from datetime import UTC, datetime

from msgspec.structs import replace

from mlgrader.language import _
from mlgrader.results.records import CellKey, Item, Marks, Result
from mlgrader.term.records import Standing
from mlgrader.term.week import Week, is_quiz


def as_shown(week: Week, standing: Standing, solutions: Mapping[CellKey, str]) -> tuple[Result, Marks]:
    """While quizzes are withheld, nothing in here depends on whether they were right."""
    result, marks = standing.result or Result(), standing.marks
    void = {part.key for part in week.parts if part.void}
    kept = {part.key for part in week.parts if standing.withheld and is_quiz(week.assignment, part.id)} - void

    def shown(item: Item) -> Item:
        key = item.notebook, item.id
        if standing.withheld and is_quiz(week.assignment, item.id):
            item = replace(
                item, score=0.0, verdict="unattempted", mistake=None, message="", next_step="", withheld=True
            )
        item = replace(item, solution=solutions.get(key, ""))
        return replace(item, score=0.0, max_score=0.0, next_step="") if key in void else item

    written = [replace(cell, solution=solutions.get((cell.notebook, cell.id), "")) for cell in result.written]
    written = [cell for cell in written if (cell.notebook, cell.id) not in void]
    marks = dataclasses.replace(
        marks,
        scores={key: score for key, score in marks.scores.items() if key not in void | kept},
        comments={k: text for k, text in marks.comments.items() if (k[0], k[1].removesuffix("-answer")) not in kept},
        extra_credit=0.0 if standing.withheld else marks.extra_credit,
        late_penalty=0.0 if standing.withheld else standing.late_penalty,
    )
    result = replace(result, items=list(map(shown, result.items)), written=written)
    return replace(result, notes=_notes(week, standing, result) + result.notes), marks


def _local_time(week: Week, time: datetime) -> str:
    return f"{time.astimezone(week.zone or UTC):%Y-%m-%d %H:%M:%S} ({week.zone or 'UTC'})"


def _notes(week: Week, standing: Standing, shown: Result) -> list[str]:
    notes = []
    if standing.status == "excused":
        notes.append(_("You are excused from this assignment, so it does not count."))
    if standing.withheld:
        notes.append(_("Quiz results are not shown yet, and are left out of this score."))
    elif standing.total is not None and (standing.total, week.out_of) != (shown.score, shown.max_score):
        points = {"total": f"{round(standing.total, 2):g}", "most": f"{round(week.out_of, 2):g}"}
        notes.append(_("Your mark for this assignment is {total} of {most}.").format(**points))
    if standing.late and standing.timing.due and standing.timing.handed_in:
        times = {"due": _local_time(week, standing.timing.due), "time": _local_time(week, standing.timing.handed_in)}
        notes.append(_("This was due at {due}, and was handed in at {time}.").format(**times))
    if any(part.kind == "optional" for part in week.parts):
        if (weight := week.policy.optional_weight) != 1:
            notes.append(_("In your mark, a point of optional work is worth {weight}.").format(weight=f"{weight:g}"))
        if week.policy.optional_is_bonus:
            notes.append(_("Optional work is a bonus: it adds to your mark, and not to the maximum."))
    voided = _("{name} does not count, for anyone.")
    return notes + [voided.format(name=part.id) for part in week.parts if part.void]
