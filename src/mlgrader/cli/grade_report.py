"""The end of a grading run, as a table or as JSON."""

import json
from typing import Any

from rich import box
from rich.table import Table

from mlgrader.cli.change_report import change_document, change_lines
from mlgrader.cli.terminal import console, plain, say
from mlgrader.grading.publish import Graded
from mlgrader.grading.run import Report
from mlgrader.results.records import Item

_FEW = 12


def print_json(report: Report) -> None:
    document = {
        "assignment": report.assignment.id,
        "submissions": [_submission(each) for each in report.graded],
        "problems": [{"file": problem.file, "reason": problem.reason} for problem in report.intake.problems],
        "ignored": report.intake.ignored,
        "missing": [person.id for person in report.intake.missing],
        "withdrawn": report.withdrawn,
    }
    print(json.dumps(document))


def _submission(graded: Graded) -> dict[str, Any]:
    result = graded.result
    return {
        "student": graded.submission.person.id,
        "name": graded.submission.person.name,
        "status": "review" if result.needs_review else "graded",
        "score": result.score,
        "max_score": graded.max_score,
        "cached": graded.cached,
        "changed_from": change_document(graded.change),
        "notes": result.concerns + graded.flags + result.notes,
        "unmarked": graded.unmarked,
        "feedback": str(graded.page),
        "items": [item.as_json() for item in result.items],
    }


def print_table(report: Report, seconds: float) -> None:
    table = Table(box=box.SIMPLE_HEAD, title=plain(report.assignment.id, "bold"), title_justify="left", pad_edge=False)
    table.add_column("Student", overflow="fold")
    table.add_column("Score", justify="right", no_wrap=True)
    table.add_column("Marks lost on", overflow="fold")
    for each in report.graded:
        person, score = each.submission.person, each.result.score
        who = f"{person.id} ({person.name})" if person.name not in ("", person.id) else person.id
        shown = plain("review", "yellow") if score is None else plain(f"{score:g} / {each.max_score:g}")
        table.add_row(plain(who), shown, plain(_losses(each.result.items)))
    if report.graded:
        console().print(table)
    intake = report.intake
    notes = [f"{each.submission.person.id}: {note}" for each in report.graded for note in each.result.notes]
    changes = {each.submission.person.id: each.change for each in report.graded if each.change}
    _section("Scores that changed, though the work did not", change_lines(changes))
    _section("Notes", _first_few(notes))
    _section("Ignored", _first_few(intake.ignored))
    _section("No longer in submitted/, but still in the gradebook", report.withdrawn)
    _section("Handed in nothing", [f"{person.id} {person.name}".strip() for person in intake.missing])
    people = [
        f"{each.submission.person.id}: {why}" for each in report.graded for why in each.result.concerns + each.flags
    ]
    _section("Needs a person", people + [str(problem) for problem in intake.problems], "bold yellow")
    scored = sum(not each.result.needs_review for each in report.graded)
    cached = sum(each.cached for each in report.graded)
    unchanged = f" ({cached} unchanged)" if cached else ""
    say(f"{scored} graded{unchanged} in {seconds:.1f} s.")
    if unmarked := sum(each.unmarked for each in report.graded):
        say(f"Written answers to mark in formgrader: {unmarked}.")
    if report.graded:
        say(f"Feedback: {report.assignment.course.folder('feedback', report.assignment.id, '<student>')}")


def _losses(items: list[Item]) -> str:
    lost = [item for item in items if item.verdict not in ("passed", "unattempted", "grader-error")]
    parts = [item.mistake or (item.id if item.verdict == "wrong" else f"{item.id} ({item.verdict})") for item in lost]
    if blank := sum(item.verdict == "unattempted" for item in items):
        parts.append(f"{blank} not attempted")
    return ", ".join(parts)


def _first_few(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _FEW else [*lines[:_FEW], f"...and {len(lines) - _FEW} more, which --json lists."]


def _section(title: str, lines: list[str], style: str = "bold") -> None:
    if lines:
        say(title, style)
        say("".join(f"  {' '.join(line.splitlines())}\n" for line in lines))
