"""The commands by which a person settles a doubt about a file or a name."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from mlgrader.cli.options import CourseOption, Week, open_course

File = Annotated[str, typer.Argument(metavar="FILE", help="The file as `grade` named it, or the end of that name.")]


def choose(
    week: Week,
    file: File,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Whose file it is. Repeat it for each member of a group.")
    ] = None,
    course: CourseOption = Path(),
) -> None:
    """Make this file the one that counts, until its student hands in a newer one."""
    from mlgrader.intake import rulings

    opened = open_course(course)
    week = opened.find(week)
    with opened.locked():
        name = rulings.choose(opened, week, file, student or [])
    typer.echo(f"{name} counts. Run `mlgrader grade {week}` to apply this.")


def ignore(week: Week, file: File, course: CourseOption = Path()) -> None:
    """Treat this file as never handed in. It is kept, and `choose` brings it back."""
    from mlgrader.intake import rulings

    opened = open_course(course)
    week = opened.find(week)
    with opened.locked():
        name = rulings.ignore(opened, week, file)
    typer.echo(f"{name} is ignored. Run `mlgrader grade {week}` to apply this.")


def alias(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A typed name, or a student as `grade` listed them.")],
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="The id that it stands for.")],
    course: CourseOption = Path(),
) -> None:
    """Say that two names are one student, in every week. `alias NAME NAME` undoes it."""
    from mlgrader.intake import rulings

    opened = open_course(course)
    with opened.locked():
        student = rulings.alias(opened, name, student)
    typer.echo(f"{name} is {student}. Run `mlgrader grade WEEK` to apply this to a week.")


COMMANDS: list[Callable[..., None]] = [choose, ignore, alias]
