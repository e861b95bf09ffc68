"""Commands that show the class."""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from mlgrader.cli.options import CourseOption, open_course
from mlgrader.cli.terminal import complain, say

Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="In reports/ by default.")]


def report(
    week: Annotated[str, typer.Argument(metavar="[WEEK]", help="One assignment; the whole term by default.")] = "",
    output: Output = None,
    course: CourseOption = Path(),
) -> None:
    """Show what to reteach and what needs a person, as one HTML page. It holds scores and quiz keys."""
    from mlgrader.pages.overview import write_report

    say(f"Wrote {write_report(open_course(course), week, output)}")


def board(
    week: Annotated[str, typer.Argument(metavar="[WEEK]", help="The last week to show; the latest by default.")] = "",
    output: Output = None,
    format: Annotated[
        Literal["html", "markdown"] | None, typer.Option(help="html by default, or markdown if FILE ends in .md.")
    ] = None,
    lang: Annotated[Literal["en", "ko"] | None, typer.Option(help="The course's language by default.")] = None,
    scores: Annotated[bool, typer.Option("--scores", help="Also show the automatic points.")] = False,
    course: CourseOption = Path(),
) -> None:
    """Show a study group who has done each week's homework, with streaks and honours.

    Markdown is printed unless -o is given. In a file, it replaces the earlier board and keeps all other text.
    """
    from mlgrader.pages.overview import make_board, write_board

    format = format or ("markdown" if output and output.suffix.lower() in (".md", ".markdown") else "html")
    with contextlib.redirect_stdout(sys.stderr):
        opened = open_course(course)
    content, doubts = make_board(opened, week, format, lang, scores=scores)
    if format == "markdown" and not output:
        sys.stdout.buffer.write(content.encode(errors="replace"))
    else:
        say(f"Wrote {write_board(opened, content, format, output)}")
    for doubt in doubts:
        complain(doubt)


COMMANDS: list[Callable[..., None]] = [report, board]
