"""The command that hands marks and feedback on."""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from mlgrader.cli import EXIT_NEEDS_A_PERSON
from mlgrader.cli.options import CourseOption, open_course
from mlgrader.cli.terminal import say

Format = Literal["csv", "xlsx", "canvas", "moodle", "feedback", "gradescope"]


def export(
    week: Annotated[str, typer.Argument(metavar="[WEEK]", help="One assignment; the whole term by default.")] = "",
    format: Annotated[Format | None, typer.Option(help="csv by default, or xlsx if FILE is named so.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="In exports/ by default.")
    ] = None,
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own CSV export from Canvas or Moodle, to fill in.")
    ] = None,
    column: Annotated[str, typer.Option(metavar="HEADING", help="The template's column for WEEK.")] = "",
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="The template's: cp949 from Korean Excel.")
    ] = "utf-8-sig",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace marks that somebody entered in the LMS.")
    ] = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Let the Gradescope autograder run unconfined where it has no sandbox.")
    ] = False,
    course: CourseOption = Path(),
) -> None:
    """Write the marks for a spreadsheet or an LMS, a zip of feedback pages, or a Gradescope autograder.

    Marks follow term.toml, and the feedback pages are brought up to date. Exits with 1 if a mark needs a person.
    """
    from mlgrader.integrations.export import Request, export

    format = format or ("xlsx" if output and output.suffix.lower() == ".xlsx" else "csv")
    with contextlib.redirect_stdout(sys.stderr):
        request = Request(format, week, output, template, column, encoding, trust, overwrite)
        exported = export(open_course(course), request)
    say(f"Wrote {exported.path}")
    for note in exported.notes:
        say(note)
    if exported.problems:
        say("Needs a person", "bold yellow")
        say("\n".join(f"  {' '.join(problem.splitlines())}" for problem in exported.problems))
        raise typer.Exit(EXIT_NEEDS_A_PERSON)


COMMANDS: list[Callable[..., None]] = [export]
