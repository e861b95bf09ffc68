"""How the scores of the same work differ between two gradings."""

from collections.abc import Mapping
from typing import NamedTuple

from mlgrader.results.records import CellKey, Result


class Score(NamedTuple):
    score: float | None
    max_score: float


class ItemChange(NamedTuple):
    id: str
    before: Score | None
    """None if the assignment had no such item."""
    after: Score | None
    manual_score: float | None
    """A person's mark, which stands whatever the graders say."""


class Change(NamedTuple):
    before: Score
    after: Score
    items: tuple[ItemChange, ...]


def change_between(before: Result, after: Result, manual: Mapping[CellKey, float]) -> Change | None:
    old, new = _scores(before), _scores(after)
    items = tuple(
        ItemChange(key[1], old.get(key), new.get(key), manual.get(key) if key in new else None)
        for key in (new | old if new else ())
        if old.get(key) != new.get(key)
    )
    totals = Score(before.score, before.max_score), Score(after.score, after.max_score)
    return Change(*totals, items) if old and (items or before.score != after.score) else None


def _scores(result: Result) -> dict[CellKey, Score]:
    automatic = {(item.notebook, item.id): Score(item.score, item.max_score) for item in result.items}
    return automatic | {(cell.notebook, cell.id): Score(None, cell.max_score) for cell in result.written}
