"""The reports and the board, each as one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from mlgrader.pages.answers import OUTCOMES, mistakes, questions, unnamed
from mlgrader.pages.board import Board
from mlgrader.pages.figures import Distribution, needs_a_person, scored
from mlgrader.pages.html import render
from mlgrader.pages.labels import names_of, short_weeks
from mlgrader.pages.tables import by_student, term_table
from mlgrader.records.overview import WeekStandings


def week_report(week: WeekStandings, notes: Sequence[str]) -> str:
    asked = questions(week)
    return render(
        "week.html",
        week=week,
        made=datetime.now(UTC),
        names=names_of(each.person for each in week.students),
        statuses=Counter(each.label for each in week.students),
        scored=scored(week),
        notes=notes,
        to_do=needs_a_person(week),
        distribution=Distribution.of(week),
        questions=asked,
        outcomes=OUTCOMES,
        mistakes=mistakes(asked),
        unnamed=unnamed(asked),
    )


def term_report(weeks: Sequence[WeekStandings], notes: Sequence[str]) -> str:
    students = by_student(weeks)
    headings, *rows = term_table(weeks)
    labels = short_weeks([week.id for week in weeks])
    asked = [each for label, week in zip(labels, weeks) for each in questions(week, f", {label}")]
    return render(
        "term.html",
        weeks=weeks,
        made=datetime.now(UTC),
        labels=labels,
        names=names_of(person for person, _standings in students),
        students=students,
        totals=[dict(zip(headings, row)) for row in rows],
        to_do=[needs_a_person(week) for week in weeks],
        distributions=[Distribution.of(week) for week in weeks],
        mistakes=mistakes(asked),
        notes=notes,
    )


def board_page(board: Board, language: str) -> str:
    return render("board.html", board=board, language=language)
