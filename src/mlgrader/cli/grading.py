"""The commands that grade."""

import contextlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlgrader.cli import EXIT_NEEDS_A_PERSON, EXIT_NOTHING_DONE
from mlgrader.cli.options import CourseOption, Jobs, Lang, Trust, Week, open_assignment
from mlgrader.cli.terminal import complain, progress_bar, say

if TYPE_CHECKING:
    from mlgrader.course.assignment import Assignment
    from mlgrader.workflows.grade import Options


def demo(lang: Lang = "en") -> None:
    """Make a scratch course and a synthetic class, and grade its week 1."""
    from mlgrader.sandbox.support import why_no_sandbox
    from mlgrader.workflows.demo import prepare_demo
    from mlgrader.workflows.grade import Options

    say("Making a scratch course and a synthetic class...")
    assignment, inbox = prepare_demo(lang)
    # The synthetic answers are the course's own code, so they may run where there is no sandbox.
    _grade(assignment, [inbox], Options(trust=bool(why_no_sandbox())), as_json=False)


def grade(
    week: Week,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Notebooks, folders or zips, in any arrangement, to add to submitted/."
        ),
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The class, as CSV or xlsx. It is remembered.")
    ] = None,
    roster_encoding: Annotated[
        str, typer.Option(metavar="NAME", help="Give cp949 for Korean Excel's CSV.")
    ] = "utf-8-sig",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document in place of the table.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Also grade again what has not changed.")] = False,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on a Dask cluster's workers: tls://HOST:8786.")
    ] = None,
    trust: Trust = False,
    course: CourseOption = Path(),
) -> None:
    """Grade what is new or changed, and write the gradebook, graded notebooks and feedback pages.

    Exit status: 0 when all that was handed in is graded; 1 when a file or a score needs a person; 2 when nothing
    could be done.
    """
    from mlgrader.workflows.grade import Options

    if scheduler is not None and jobs:
        raise typer.BadParameter("with --scheduler, each worker grades one notebook at once", param_hint="--jobs")
    options = Options(force, trust, jobs, roster, roster_encoding, scheduler)
    _grade(open_assignment(course, week), paths or [], options, as_json=as_json)


def _grade(assignment: "Assignment", paths: list[Path], options: "Options", *, as_json: bool) -> None:
    from mlgrader.workflows.grade import grade

    began = time.monotonic()
    with progress_bar(f"Grading {assignment.id}") as progress, contextlib.redirect_stdout(sys.stderr):
        report = grade(assignment, paths, options, progress, complain)
    from mlgrader.cli.grade_report import print_json, print_table

    if as_json:
        print_json(report)
    else:
        print_table(report, time.monotonic() - began)
    raise typer.Exit(EXIT_NOTHING_DONE if not report.graded else EXIT_NEEDS_A_PERSON if report.needs_a_person else 0)


COMMANDS: list[Callable[..., None]] = [demo, grade]
