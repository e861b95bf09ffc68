"""How the scores of the same work differ between two gradings."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mlgrader.course.notebook import CellKey
from mlgrader.questions.results import Result
from mlgrader.records.answers import Answer
from mlgrader.records.record import NBGRADER, Attempt, Grading, Record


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


def change_between(before: Result, after: Result, answers: Iterable[Answer]) -> Change | None:
    """Compare the grader's scores. Where it gave none, a person's mark among the `answers` stands in."""
    manual = {answer.question.key: answer.mark for answer in answers if answer.mark is not None}
    (old, old_total), (new, new_total) = _scores(before, manual), _scores(after, manual)
    items = tuple(
        ItemChange(key[1], old.get(key), new.get(key), manual.get(key) if key in new else None)
        for key in (new | old if new else ())
        if old.get(key) != new.get(key)
    )
    return Change(old_total, new_total, items) if old and (items or old_total.score != new_total.score) else None


def comparable(record: Record, grading: Grading | None, attempt: Attempt) -> Result | None:
    """Return a grading's result if it is ours and of these very files, so that a change is not the student's doing."""
    if not grading or grading.by == NBGRADER or attempt.doubt:
        return None
    return grading.result if record.attempts[grading.attempt - 1].contents == attempt.contents else None


def _scores(result: Result, manual: Mapping[CellKey, float]) -> tuple[dict[CellKey, Score], Score]:
    automatic = {
        item.key: Score(manual.get(item.key) if item.score is None else item.score, item.max_score)
        for item in result.items
        if not item.is_manual
    }
    known = [each.score for each in automatic.values() if each.score is not None]
    total = None if result.concerns or len(known) < len(automatic) else round(float(sum(known)), 9)
    written = {item.key: Score(None, item.max_score) for item in result.items if item.is_manual}
    return automatic | written, Score(total, round(float(sum(each.max_score for each in automatic.values())), 9))
