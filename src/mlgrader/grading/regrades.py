"""Telling how a score changes when the same work is graded again."""

from mlgrader.intake import Submission
from mlgrader.results.changes import Change, change_between
from mlgrader.results.records import Marks, Result
from mlgrader.term.people import People
from mlgrader.term.receipts import Receipts
from mlgrader.term.scores import settled


def is_same_work(submission: Submission, receipts: Receipts, people: People) -> bool:
    """Whether these very files were graded last, so that a new score is not the student's doing."""
    ids = [submission.person.id, *submission.former_ids]
    receipt = next(filter(None, map(receipts.students.get, ids)), None)
    return bool(receipt and not submission.held and receipt.work == people.work_collected(submission.person.id))


def score_change(before: Result, after: Result, marks: Marks) -> Change | None:
    return change_between(settled(before, marks), settled(after, marks), marks.scores)
