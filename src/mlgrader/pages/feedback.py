"""A student's feedback page: what they may see of their standing, and in which words."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from mlgrader.course.notebook import CellKey
from mlgrader.language import _
from mlgrader.pages.labels import points
from mlgrader.records.answers import Answer, cell_owners
from mlgrader.records.rules import Rules
from mlgrader.records.standing import Points, Standing

_FIRST_FIXES = 3


@dataclass(frozen=True)
class Feedback:
    """All that a page shows. Make it and render it in the student's language."""

    title: str
    student: str
    answers: list[Answer]
    score: Points | None = None
    captions: list[str] = field(default_factory=list)
    """What the score is, and how it was reached."""
    notes: list[str] = field(default_factory=list)
    solutions: dict[CellKey, str] = field(default_factory=dict)
    comments: list[tuple[str, str]] = field(default_factory=list)
    """The comments on cells that belong to no question, each with the cell's id."""

    @classmethod
    def of(cls, standing: Standing, rules: Rules) -> "Feedback":
        """Choose what a student sees. While quizzes are withheld, nothing depends on whether they were right."""
        answers = shown_answers(standing)
        is_published = answers and rules.shows_solutions(standing.timing.due)
        owned = cell_owners(rules.outline) if standing.comments else {}
        return cls(
            rules.outline.title,
            standing.person.name or standing.person.id,
            answers,
            *_headline(standing, rules, answers),
            notes=_notes(standing, rules) + standing.notes,
            solutions={each.question.key: each.question.solution for each in answers} if is_published else {},
            comments=[(key[1], text) for key, text in standing.comments.items() if key not in owned],
        )

    @property
    def to_fix(self) -> list[Answer]:
        """The first few answers with points to gain: required work, then what was begun, then what costs most."""
        judged = (each for each in self.answers if not (each.question.is_manual or each.is_void or each.is_withheld))
        missed = [each for each in judged if each.item and each.score is not None and each.score < each.question.points]
        missed.sort(key=lambda a: (a.question.optional, a.verdict == "unattempted", (a.score or 0) - a.question.points))
        return missed[:_FIRST_FIXES]

    def html(self, language: str) -> bytes:
        from mlgrader.pages.html import render

        return render("feedback.html", page=self, language=language, verdicts=_verdicts()).encode(errors="replace")


def shown_answers(standing: Standing) -> list[Answer]:
    """List a student's answers with each withheld result taken out, and the written answers last."""
    shown = []
    for answer in sorted(standing.answers, key=lambda answer: answer.question.is_manual):
        question = answer.question
        if (not answer.item and standing.automatic is None) or (answer.is_void and question.is_manual):
            continue
        if standing.withheld and question.is_guessable:
            item = question.item("unattempted")
            item.choice = answer.item.choice if answer.item else ""
            shown.append(Answer(question, item, is_void=answer.is_void, is_withheld=True))
        else:
            shown.append(answer)
    return shown


def no_score_yet() -> str:
    return _("There is no score yet: your instructor has to look at this submission first.")


def automatic_headline(answers: list[Answer]) -> tuple[Points | None, list[str]]:
    """Give the points of the automatic checks alone, and the words that say so."""
    told = [each for each in answers if not each.question.is_manual and not each.is_withheld]
    caption = _("From the automatic checks.")
    if any(each.question.is_manual for each in answers):
        caption += " " + _("Written answers are marked separately, below.")
    return (Points.of(told), [caption]) if told else (None, [])


def _headline(standing: Standing, rules: Rules, answers: list[Answer]) -> tuple[Points | None, list[str]]:
    """Give the mark if the student may know it, and else the points so far, with the steps that lead there."""
    steps = []
    if standing.extra_credit and not standing.withheld:
        steps.append(_("Extra credit: {points}").format(points=points(standing.extra_credit)))
    if standing.late_penalty and not standing.withheld:
        steps.append(_("Late penalty: {points}").format(points=points(standing.late_penalty)))
    if standing.total is None or standing.withheld:
        if standing.automatic is None:
            return None, [no_score_yet()]
        score, captions = automatic_headline(answers)
        return score, captions + steps
    mark = Points(standing.total, rules.out_of)
    said = _("Your mark for this assignment is {total} of {most}.").format(total=points(mark[0]), most=points(mark[1]))
    if standing.is_set_by_policy:
        return mark, [said, _("Your instructor set this mark, in place of the scores below.")]
    parts = [
        (_("Required: {score} of {most} points"), standing.required),
        (_("Optional: {score} of {most} points"), standing.optional),
        (_("Written: {score} of {most} points"), standing.written),
    ]
    sums = [text.format(score=points(part[0]), most=points(part[1])) for text, part in parts if part.possible]
    return mark, [said, " · ".join(sums + steps)] if steps or sums[1:] else [said]


def _notes(standing: Standing, rules: Rules) -> list[str]:
    notes, policy, timing = [], rules.policy, standing.timing
    if standing.status == "excused":
        notes.append(_("You are excused from this assignment, so it does not count."))
    if standing.withheld:
        notes.append(_("Quiz results are not shown yet, and are left out of this score."))
    if standing.late and timing.due and timing.handed_in:
        times = {"due": _local_time(rules, timing.due), "time": _local_time(rules, timing.handed_in)}
        notes.append(_("This was due at {due}, and was handed in at {time}.").format(**times))
    if any(question.optional for question in rules.outline.questions):
        if (weight := policy.optional_weight) != 1:
            notes.append(_("In your mark, a point of optional work is worth {weight}.").format(weight=f"{weight:g}"))
        if policy.optional_is_bonus:
            notes.append(_("Optional work is a bonus: it adds to your mark, and not to the maximum."))
    voided = _("{name} does not count, for anyone.")
    return notes + [voided.format(name=each.id) for each in rules.outline.questions if each.key in rules.void]


def _local_time(rules: Rules, time: datetime) -> str:
    return f"{time.astimezone(rules.zone or UTC):%Y-%m-%d %H:%M:%S} ({rules.zone or 'UTC'})"


def _verdicts() -> dict[str, str]:
    return {
        "passed": _("Passed"),
        "wrong": _("Not yet right"),
        "unattempted": _("Not attempted"),
        "unmarked": _("Waiting for your instructor's mark"),
        "error": _("Raised an error"),
        "limit": _("Stopped at a limit"),
        "grader-error": _("With your instructor"),
    }
