"""What a student's rows in the gradebook should hold, given their record."""

from typing import Any

from mlgrader.questions.assignment import Outline
from mlgrader.records.answers import answers_in, booked_penalty, marks_in_force, number
from mlgrader.records.gradebook.structure import Structure
from mlgrader.records.record import NBGRADER, Record, Slot
from mlgrader.records.rules import Rules
from mlgrader.records.standing import Standing

Values = dict[Slot, Any]


def scores(record: Record, structure: Structure) -> Values:
    result, attempt, grading = record.result, record.attempt, record.grading
    if not result or not attempt:
        return {}
    found, untouched = {item.key: item.score for item in result.items}, set(result.untouched)
    values: Values = {("auto", *key): found.get(key) for key in structure.graded}
    values["timestamp", "", ""] = attempt.booked_time and attempt.booked_time.timestamp()
    for key in () if grading and grading.by == NBGRADER else structure.commented:
        values["auto_comment", *key] = "No response." if key in untouched else None
    return values


def marks(record: Record, outline: Outline, structure: Structure, present: Values, shown: Values) -> Values:
    """Give the marks, and what needs a marker. The rows are to hold `present`, and we last wrote `shown`."""
    in_force = marks_in_force(record, outline)
    values: Values = {}
    for field, keys in (
        ("score", structure.graded),
        ("extra_credit", structure.graded),
        ("comment", structure.commented),
    ):
        values |= {(field, *key): mark.value if (mark := in_force.get((field, *key))) else None for key in keys}
    answers = answers_in(record, outline, in_force) if in_force else []
    outdated = {each.question.key for each in answers if each.doubt}
    for key in structure.graded:
        is_scored = values["score", *key] is not None or present.get(("auto", *key)) is not None
        values["pending", *key] = key in outdated or not is_scored
    asked = (key for key in structure.graded if ("pending", *key) in shown)
    flagged_before = {key[0] for key in asked if ("score", *key) in shown or ("auto", *key) in shown}
    for name in structure.notebooks:
        # A marker may flag a notebook too, so the flag changes only when our reason for it comes or goes.
        is_due = any(key[0] == name for key in outdated)
        values["flagged", name, ""] = (
            bool(present.get(("flagged", name, ""))) if is_due == (name in flagged_before) else is_due
        )
    return values


def charges(record: Record, standing: Standing, rules: Rules, structure: Structure, present: Values) -> Values:
    """Give the extension and the penalty. nbgrader has no weights or voids, so the penalty covers those too."""
    due = standing.timing.due
    extension = (due - rules.due).total_seconds() if due and rules.due else number(record.value("extension"))
    values: Values = {("extension", "", ""): extension or None}
    if standing.answers or standing.is_set_by_policy:
        raw = 0.0
        for key in structure.graded:
            score = present.get(("auto", *key)) if present["score", *key] is None else present["score", *key]
            raw += 0 if score is None else score + number(present["extra_credit", *key])
        total = standing.earned - standing.late_penalty if standing.total is None else standing.total
        in_force = marks_in_force(record, rules.outline)
        shares = {name: booked_penalty(in_force, name) for name in structure.notebooks}
        if round(raw - total - sum(shares.values()), 9):
            shares = {name: round(raw - total, 9) / len(shares) for name in shares}
        values |= {("penalty", name, ""): share or None for name, share in shares.items()}
    return values
