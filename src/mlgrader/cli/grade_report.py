"""The end of a grading run, as a table or as JSON."""

import glob
import json
from collections import Counter, defaultdict
from typing import Any

from rich import box
from rich.table import Table

from mlgrader.cli.change_report import change_document, change_lines
from mlgrader.cli.terminal import console, plain, say
from mlgrader.grading.run import Graded, Report
from mlgrader.pages.labels import few, points
from mlgrader.records.rules import Rules
from mlgrader.records.standing import Standing

_FEW = 12
_MANY = 10


def print_json(report: Report) -> None:
    document = {
        "assignment": report.week.assignment.id,
        "submissions": [_submission(each, report.week.rules) for each in report.graded],
        "problems": [{"file": problem.file, "reason": problem.reason} for problem in report.problems],
        "ignored": report.intake.ignored,
        "missing": [person.id for person in report.intake.missing],
        "withdrawn": report.withdrawn,
    }
    print(json.dumps(document))


def _submission(graded: Graded, rules: Rules) -> dict[str, Any]:
    standing = graded.standing
    return {
        "student": standing.person.id,
        "name": standing.person.name,
        "partners": graded.partners,
        "status": standing.status if standing.automatic is None else "graded",
        "score": standing.total if standing.automatic is None else standing.automatic,
        "max_score": rules.out_of
        if standing.automatic is None and standing.is_set_by_policy
        else rules.automatic_points,
        "standing": standing.status,
        "total": standing.total,
        "out_of": rules.out_of,
        "late_penalty": standing.late_penalty,
        "cached": graded.cached,
        "changed_from": change_document(graded.change),
        "notes": standing.reasons + _notes(standing) + standing.routine,
        "unmarked": len(standing.pending),
        "feedback": str(graded.page),
        "items": [a.as_json() for a in standing.answers if not a.question.is_manual and (a.item or a.mark is not None)],
    }


def print_table(report: Report, seconds: float) -> None:
    assignment, intake = report.week.assignment, report.intake
    standings = [each.standing for each in report.graded]
    if standings:
        console().print(_table(standings, report.week.rules))
    changes = {each.standing.person.id: each.change for each in report.graded if each.change}
    _section("Scores that changed, though the work did not", change_lines(changes))
    _section("Notes", _first_few(_note_lines(standings)))
    _section("Ignored", _first_few(sorted(intake.ignored, key=lambda line: line.endswith(": litter"))))
    _section("No longer in submitted/, but still in the gradebook", report.withdrawn)
    _section("Handed in nothing", [f"{person.id} {person.name}".strip() for person in intake.missing])
    _section("Needs a person", _reasons(standings) + [str(problem) for problem in report.problems], "bold yellow")
    cached = sum(each.cached for each in report.graded)
    unchanged = f" ({cached} unchanged)" if cached else ""
    say(f"{sum(each.status != 'review' for each in standings)} graded{unchanged} in {seconds:.1f} s.")
    if unmarked := sum(len(each.pending) for each in standings):
        say(f"Written answers to mark in formgrader: {unmarked}.")
        if not glob.glob(str(assignment.course.root)):
            say("Formgrader finds no course whose path has [brackets] in it. Rename the folder before you mark.")
    if standings:
        say(f"Feedback: {assignment.course.folder('feedback', assignment.id, '<student>')}")


def _table(standings: list[Standing], rules: Rules) -> Table:
    table = Table(box=box.SIMPLE_HEAD, title=plain(rules.week, "bold"), title_justify="left", pad_edge=False)
    table.add_column("Student", overflow="fold")
    table.add_column("Score", justify="right", no_wrap=True)
    table.add_column("Mark", justify="right", no_wrap=True)
    table.add_column("Marks lost on", overflow="fold")
    for each in standings:
        person = each.person
        who = f"{person.id} ({person.name})" if person.name not in ("", person.id) else person.id
        score = "–" if each.automatic is None else f"{points(each.automatic)} / {points(rules.automatic_points)}"
        mark = each.status if each.total is None else f"{points(each.total)} / {points(rules.out_of)}"
        table.add_row(plain(who), score, plain(mark, "yellow" if mark == "review" else ""), plain(_losses(each)))
    return table


def _losses(standing: Standing) -> str:
    counted = [each for each in standing.answers if each.item and not each.question.is_manual and not each.is_void]
    parts = [
        (each.item and each.item.mistake)
        or each.question.id + ("" if each.verdict == "wrong" else f" ({each.verdict})")
        for each in counted
        if each.verdict in ("wrong", "error", "limit")
    ]
    if blank := sum(each.verdict == "unattempted" for each in counted):
        parts.append(f"{blank} not attempted")
    if standing.late_penalty:
        parts.append("late")
    return ", ".join(parts)


def _notes(standing: Standing) -> list[str]:
    kept = "{} is no longer a question, so its mark is set aside until it is one again."
    return standing.remarks + standing.notes + [kept.format(id) for id in standing.set_aside]


def _note_lines(standings: list[Standing]) -> list[str]:
    """Give each note one line, however many students have it. The rarest come first."""
    students = defaultdict(list)
    for each in standings:
        for note in _notes(each):
            students[note].append(each.person.id)
    return [f"{few(ids)}: {note}" for note, ids in sorted(students.items(), key=lambda item: len(item[1]))]


def _first_few(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _FEW else [*lines[:_FEW], f"...and {len(lines) - _FEW} more, which --json lists."]


def _reasons(standings: list[Standing]) -> list[str]:
    """List each student's. One that many share, as a fault of the assignment is, stands once."""
    counts = Counter(reason for each in standings for reason in each.reasons)
    own = [f"{each.person.id}: {reason}" for each in standings for reason in each.reasons if counts[reason] < _MANY]
    return [f"{count} students: {reason}" for reason, count in counts.items() if count >= _MANY] + own


def _section(title: str, lines: list[str], style: str = "bold") -> None:
    if lines:
        say(title, style)
        say("".join(f"  {' '.join(line.splitlines())}\n" for line in lines))
