"""The commands that grade."""

import contextlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlgrader.cli import EXIT_NEEDS_A_PERSON, EXIT_NOTHING_DONE
from mlgrader.cli.options import CourseOption, Jobs, Lang, Trust, Week, open_assignment, open_course
from mlgrader.cli.terminal import complain, progress_bar, say

if TYPE_CHECKING:
    from mlgrader.course.source import Source
    from mlgrader.grading.grade import Options


def demo(lang: Lang = "en") -> None:
    """Make a scratch course and a synthetic class, and grade its week 1."""
    from mlgrader.authoring.demo import prepare_demo
    from mlgrader.grading.grade import Options
    from mlgrader.sandbox.support import why_no_sandbox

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
    times: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of hand-in times, such as Moodle's worksheet.")
    ] = None,
    roster_encoding: Annotated[
        str, typer.Option(metavar="NAME", help="That of both tables: cp949 for Korean Excel's CSV.")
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
    from mlgrader.course.source import Source
    from mlgrader.grading.grade import Options

    if scheduler is not None and jobs:
        raise typer.BadParameter("with --scheduler, each worker grades one notebook at once", param_hint="--jobs")
    options = Options(force, trust, jobs, roster, times, roster_encoding, scheduler)
    _grade(Source.open(open_course(course), week), paths or [], options, as_json=as_json)


def _grade(source: "Source", paths: list[Path], options: "Options", *, as_json: bool) -> None:
    from mlgrader.grading.grade import grade

    began = time.monotonic()
    with progress_bar(f"Grading {source.id}") as progress, contextlib.redirect_stdout(sys.stderr):
        report = grade(source, paths, options, progress, complain)
    from mlgrader.cli.grade_report import print_json, print_table

    if as_json:
        print_json(report)
    else:
        print_table(report, time.monotonic() - began)
    raise typer.Exit(EXIT_NOTHING_DONE if not report.graded else EXIT_NEEDS_A_PERSON if report.needs_a_person else 0)


def forget(week: Week, course: CourseOption = Path()) -> None:
    """Clear a draft week of its trial submissions and their scores. The files stay in .mlgrader/."""
    from mlgrader.grading.forget import forget

    assignment = open_assignment(course, week)
    say(f"Forgot what was handed in for {assignment.id} by: {', '.join(forget(assignment)) or 'nobody'}.")


COMMANDS: list[Callable[..., None]] = [demo, grade, forget]
