"""A learner's feedback, in the terminal or as JSON."""

import json
import textwrap

from rich.text import Text

from mlgrader.cli.terminal import console, plain, say
from mlgrader.language import _
from mlgrader.results.records import Item
from mlgrader.workflows.check import Checked

_MARKS = {"passed": ("✓", "green"), "unattempted": ("·", "dim"), "grader-error": ("?", "yellow")}


def print_json(checked: Checked) -> None:
    result = checked.result
    submission = {
        "student": checked.request.notebook.stem,
        "status": "review" if result.needs_review else "graded",
        "score": result.score,
        "max_score": result.max_score,
        "cached": False,
        "notes": result.notes,
        "feedback": str(checked.page.resolve()),
        "items": [item.as_json() | {"solution": item.solution} for item in result.items],
    }
    print(json.dumps({"assignment": checked.assignment.id, "submissions": [submission], "problems": []}), flush=True)


def print_feedback(checked: Checked) -> None:
    """The score comes last, where the eye is when the terminal has scrolled."""
    result = checked.result
    say(checked.assignment.title, "bold")
    say()
    for item in result.items:
        _print_item(item, asked=item.id in checked.request.solutions)
    for written in result.written:
        say(f"· {written.id}  {_('A written answer gets no score here.')}", "dim")
        _print_prose(written.solution)
    say()
    for note in result.notes:
        say(note, "yellow")
    for optional, title in (
        (False, _("Required: {score} of {most} points")),
        (True, _("Optional: {score} of {most} points")),
    ):
        items = [item for item in result.items if item.optional == optional]
        if items and not result.needs_review:
            score, most = sum(item.score or 0 for item in items), sum(item.max_score for item in items)
            say(title.format(score=f"{score:g}", most=f"{most:g}"), "bold")
    saved = _("Checked {file} as saved at {time}.")
    say(saved.format(file=checked.request.notebook.name, time=f"{checked.saved:%Y-%m-%d %H:%M:%S}"))
    say(_("The feedback as a page: {path}").format(path=checked.page))


def _print_item(item: Item, *, asked: bool) -> None:
    mark, style = _MARKS.get(item.verdict, ("✗", "bold red"))
    score = "?" if item.score is None else f"{item.score:g}"
    labels = [
        _("optional") if item.optional else "",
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
    if asked and item.question:
        _print_prose(item.solution)
    elif asked:
        _print_code(_("A solution"), item.solution)


def _print_prose(text: str) -> None:
    screen = console()
    for paragraph in filter(None, text.split("\n")):
        for line in plain(paragraph).wrap(screen, max(min(screen.width, 80) - 4, 20)):
            line.rstrip()
            screen.print(Text("    ") + line, soft_wrap=True)


def _print_code(label: str, code: str) -> None:
    say(f"    {label}:\n{textwrap.indent(code.expandtabs(4), ' ' * 6)}")
