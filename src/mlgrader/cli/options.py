"""Arguments that several commands share."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from mlgrader.course.settings import Course
    from mlgrader.questions.assignment import Assignment

Week = Annotated[str, typer.Argument(metavar="WEEK", help="An assignment's id, or a start that fits only one: week1.")]
Weeks = Annotated[list[str] | None, typer.Argument(metavar="[WEEK]...", help="Assignments; all of them by default.")]
CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course's folder.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Notebooks to run at once; one a core by default.")]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Run the notebooks unconfined, with all your rights. For systems with no sandbox."),
]
Lang = Annotated[Literal["en", "ko"], typer.Option(help="The language of all that students read.")]


def open_course(folder: Path) -> "Course":
    """Open a course. What its configuration prints is kept out of `--json`."""
    from mlgrader.course.settings import Course

    with contextlib.redirect_stdout(sys.stderr):
        course = Course.open(folder)
    course.share_with_group()
    return course


def open_assignment(folder: Path, week: str) -> "Assignment":
    from mlgrader.questions.assignment import Assignment

    return Assignment.open(open_course(folder), week)
