"""Scores that an edit changes. Students whom it affects alike share a line."""

from collections.abc import Mapping
from typing import Any

from mlgrader.cli.terminal import say
from mlgrader.grading.changes import Change, ItemChange, Score
from mlgrader.grading.forecast import Forecast


def print_forecast(week: str, forecast: Forecast) -> None:
    command = f"`mlgrader grade {week}`"
    if forecast.changes:
        say(f"{command} will change the scores of {len(forecast.changes)} of {forecast.compared}:", "bold")
        say("\n".join(f"  {line}" for line in change_lines(forecast.changes)))
    elif forecast.compared:
        say(f"No score will change ({forecast.compared} graded aside).")
    elif forecast.not_compared:
        say(f"Scores may change, and {command} will list those that do. {forecast.not_compared}", "yellow")


def change_lines(changes: Mapping[str, Change]) -> list[str]:
    groups: dict[Change, list[str]] = {}
    for student, change in sorted(changes.items()):
        groups.setdefault(change, []).append(student)
    return [
        f"{', '.join(students)}: {_total(change.before)} -> {_total(change.after)}"
        + (f" ({'; '.join(map(_item, change.items))})" if change.items else "")
        for change, students in groups.items()
    ]


def change_document(change: Change | None) -> dict[str, Any] | None:
    return change and change.before._asdict() | {"items": [item.id for item in change.items]}


def _total(score: Score) -> str:
    return "review" if score.score is None else f"{score.score:g} / {score.max_score:g}"


def _item(item: ItemChange) -> str:
    stands = "" if item.manual_score is None else f", but your mark of {item.manual_score:g} stands"
    if item.before and item.after:
        return f"{item.id} {_points(item.before)} -> {_points(item.after)}{stands}"
    return f"{item.id} is {'new:' if item.after else 'gone: it was'} {_points(item.after or item.before)}"


def _points(score: Score | None) -> str:
    assert score
    return f"{'?' if score.score is None else format(score.score, 'g')}/{score.max_score:g}"
