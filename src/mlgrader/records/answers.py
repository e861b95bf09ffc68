"""A student's answers: what the grader found on each question, and what people made of it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from mlgrader.course.notebook import CellKey
from mlgrader.questions.assignment import Outline
from mlgrader.questions.question import Question
from mlgrader.questions.results import Item, Verdict
from mlgrader.records.record import EARLIER, Mark, Record, Slot, Value


@dataclass(frozen=True)
class Answer:
    question: Question
    item: Item | None = None
    mark: float | None = None
    """A person's score, which replaces the grader's."""
    is_for_earlier: bool = False
    """Whether that mark was given for another answer than this one."""
    doubt: str = ""
    """Why a person should look at that mark, or the extra credit, again. It counts meanwhile."""
    extra_credit: float = 0.0
    comments: list[str] = field(default_factory=list)
    is_void: bool = False
    is_withheld: bool = False

    @property
    def score(self) -> float | None:
        return self.item.score if self.item and self.mark is None else self.mark

    @property
    def verdict(self) -> Verdict:
        """The grader's verdict, unless a person's mark says otherwise."""
        found: Verdict = self.item.verdict if self.item else "grader-error"
        if self.mark is None or (self.item and self.mark == self.item.score):
            return found
        if self.mark >= self.question.points:
            return "passed"
        return found if found in ("error", "limit") else "wrong"

    def as_json(self) -> dict[str, object]:
        """Give what `--json` tells of it."""
        question, item = self.question, self.item
        return {
            "id": question.id,
            "notebook": question.notebook,
            "kind": question.kind,
            "score": self.score,
            "auto_score": item and item.score,
            "max_score": question.points,
            "verdict": self.verdict,
            "mistake": item and item.mistake,
            "message": item.message if item else "",
            "optional": question.optional,
            "void": self.is_void,
        }


def marks_in_force(record: Record, outline: Outline) -> dict[Slot, Mark]:
    """Pick the mark that counts for each slot: the latest for the present answer, or else the latest of all.

    A mark for an unknown answer may be for the present one. A mark whose notebook is gone follows its cell's id
    into a notebook that never stood beside that one, and so is the same under a new name.
    """
    marks = record.live_marks
    if record.shared:
        taken_back = {slot for slot, mark in {mark.slot: mark for mark in marks}.items() if mark.value is None}
        marks = record.shared + [mark for mark in marks if mark.slot not in taken_back]
    if not marks:
        return {}
    owners, prints = cell_owners(outline), record.fingerprints([question.key for question in outline.questions])
    whole = record.whole_fingerprint
    present: dict[Slot, Mark] = {}
    others: dict[Slot, Mark] = {}
    for mark in marks:
        key = mark.notebook, mark.cell
        if mark.notebook and mark.notebook not in outline.released:
            beside = {name for each in record.attempts if mark.notebook in each.notebooks for name in each.notebooks}
            places = owners if mark.cell else [(name, "") for name in outline.released]
            moved = [(name, cell) for name, cell in places if cell == mark.cell and name not in beside]
            key = moved[0] if len(moved) == 1 else key
        slot = mark.field, *key
        others[slot] = mark
        if key in owners and mark.answer in (prints.get(owners[key]), whole, EARLIER):
            present[slot] = mark
    return others | present


def marks_of_group(record: Record, others: Mapping[str, Record]) -> list[Mark]:
    """Select the partners' marks that count for a student too: for each question, those of who was marked first."""
    files = {key for attempt in record.attempts for key in attempt.entries}
    members = [record, *(others[id] for id in (record.attempt.partners if record.attempt else ()))]
    given: dict[Slot, dict[str, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        for mark in (mark for mark in member.live_marks if mark.cell and not files.isdisjoint(mark.entries)):
            given[mark.slot][member.person.id].append(mark)
    shared = []
    for by_member in given.values():
        standing = [(marks[0].at, id) for id, marks in by_member.items() if marks[-1].value is not None]
        if standing and (first := min(standing)[1]) != record.person.id:
            shared += by_member[first]
    return shared


def cell_owners(outline: Outline) -> dict[CellKey, CellKey]:
    """Map each cell that can be marked or commented on to its question."""
    return {(each.notebook, id): each.key for each in outline.questions for id in (each.id, *each.answer_cells)}


def answers_in(record: Record, outline: Outline, marks: dict[Slot, Mark]) -> list[Answer]:
    """Bring the result of the present attempt and the marks together, question by question."""
    items = {item.key: item for item in record.result.items} if record.result else {}
    if not marks:
        return [Answer(question, items.get(question.key)) for question in outline.questions]
    prints = record.fingerprints([question.key for question in outline.questions])
    answers, whole = [], record.whole_fingerprint
    for question in outline.questions:
        item, score = items.get(question.key), marks.get(("score", *question.key))
        score = score if score and score.value is not None else None
        cells = dict.fromkeys([question.id, *question.answer_cells])
        comments = (marks.get(("comment", question.notebook, cell)) for cell in cells)
        extra = marks.get(("extra_credit", *question.key))
        is_for_earlier, is_extra_for_earlier = (
            bool(mark and prints and mark.answer not in (prints[question.key], whole)) for mark in (score, extra)
        )
        doubt = _doubt(score, question, item, is_for_earlier=is_for_earlier) if score else ""
        if extra and extra.value and is_extra_for_earlier and (score or (item and item.score is not None)):
            doubt = doubt or "the answer has changed since it was given extra credit"
        answers.append(
            Answer(
                question,
                item,
                mark=number(score.value) if score else None,
                is_for_earlier=is_for_earlier,
                doubt=doubt,
                extra_credit=number(extra.value) if extra else 0.0,
                comments=[str(comment.value) for comment in comments if comment and comment.value],
            )
        )
    return answers


def _doubt(mark: Mark, question: Question, item: Item | None, *, is_for_earlier: bool) -> str:
    if is_for_earlier:
        return "the answer has changed since it was marked"
    if mark.out_of not in (None, question.points):
        return f"it was marked out of {mark.out_of:g}, and is now worth {question.points:g}"
    if item and item.score is not None and item.score != mark.auto and item.score > number(mark.value):
        return f"the grader now gives {item.score:g}, which is more than its mark"
    return (
        "" if mark.rival is None else f"the gradebook seems to be from a backup, and the mark was also {mark.rival:g}"
    )


def booked_penalty(marks: dict[Slot, Mark], notebook: str) -> float:
    """Return the late penalty that was put into the gradebook for a notebook."""
    return number(mark.value) if (mark := marks.get(("penalty", notebook, ""))) else 0.0


def number(value: Value) -> float:
    return float(value or 0)
