"""A learner's feedback, in the terminal or as JSON."""

import json
import textwrap

from rich.text import Text

from mlgrader.cli.terminal import console, plain, say
from mlgrader.language import _
from mlgrader.learner.check import Checked
from mlgrader.records.answers import Answer
from mlgrader.records.standing import Points

_MARKS = {"passed": ("✓", "green"), "unattempted": ("·", "dim"), "grader-error": ("?", "yellow")}


def print_json(checked: Checked) -> None:
    automatic = [each for each in checked.answers if not each.question.is_manual]
    score, most = Points.of(automatic)
    submission = {
        "student": checked.request.notebook.stem,
        "status": "graded" if checked.is_scored else "review",
        "score": score if checked.is_scored else None,
        "max_score": most,
        "cached": False,
        "notes": checked.notes,
        "feedback": str(checked.page.resolve()),
        "items": [each.as_json() | {"solution": checked.solutions[each.question.key]} for each in automatic],
    }
    print(json.dumps({"assignment": checked.assignment.id, "submissions": [submission], "problems": []}), flush=True)


def print_feedback(checked: Checked) -> None:
    """Print the feedback. The score comes last, where the eye is when the terminal has scrolled."""
    automatic = [each for each in checked.answers if not each.question.is_manual]
    say(checked.assignment.title, "bold")
    say()
    for each in automatic:
        is_asked = each.question.id in checked.request.solutions
        _print_answer(each, checked.solutions[each.question.key] if is_asked else "")
    for question in (each.question for each in checked.answers if each.question.is_manual):
        say(f"· {question.id}  {_('A written answer gets no score here.')}", "dim")
        _print_prose(checked.solutions[question.key])
    say()
    for note in checked.notes:
        say(note, "yellow")
    for optional, title in (
        (False, _("Required: {score} of {most} points")),
        (True, _("Optional: {score} of {most} points")),
    ):
        if checked.is_scored and (answers := [each for each in automatic if each.question.optional == optional]):
            score, most = Points.of(answers)
            say(title.format(score=f"{score:g}", most=f"{most:g}"), "bold")
    saved = _("Checked {file} as saved at {time}.")
    say(saved.format(file=checked.request.notebook.name, time=f"{checked.saved:%Y-%m-%d %H:%M:%S}"))
    say(_("The feedback as a page: {path}").format(path=checked.page))


def _print_answer(answer: Answer, solution: str) -> None:
    item = answer.item
    assert item
    mark, style = _MARKS.get(item.verdict, ("✗", "bold red"))
    score = "?" if item.score is None else f"{item.score:g}"
    labels = [
        _("optional") if answer.question.optional else "",
        _("Not attempted") if item.verdict == "unattempted" else item.mistake,
    ]
    say("  ".join([f"{mark} {item.id}", f"{score} / {item.max_score:g}", *filter(None, labels)]), style)
    if item.verdict != "grader-error" and item.message not in (_("Not attempted."), _("Not answered.")):
        _print_prose(item.message)
    if item.verdict not in ("passed", "unattempted"):
        for check in item.checks:
            _print_prose(f"{'✓' if check.passed else '✗'} {check.title}")
        if item.example:
            _print_code(_("Example"), item.example.code)
            _print_code(_("Expected"), item.example.expected)
            _print_code(_("You got"), item.example.got)
        _print_prose(item.next_step and f"→ {item.next_step}")
    if solution and answer.question.is_code:
        _print_code(_("A solution"), solution)
    else:
        _print_prose(solution)


def _print_prose(text: str) -> None:
    screen = console()
    for paragraph in filter(None, text.split("\n")):
        for line in plain(paragraph).wrap(screen, max(min(screen.width, 80) - 4, 20)):
            line.rstrip()
            screen.print(Text("    ") + line, soft_wrap=True)


def _print_code(label: str, code: str) -> None:
    say(f"    {label}:\n{textwrap.indent(code.expandtabs(4), ' ' * 6)}")
