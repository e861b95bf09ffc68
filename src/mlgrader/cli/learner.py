"""Commands for someone who studies alone."""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mlgrader.cli import EXIT_NEEDS_A_PERSON
from mlgrader.cli.terminal import complain, console, say
from mlgrader.errors import UserError
from mlgrader.language import _, speaking

if TYPE_CHECKING:
    from mlgrader.learner.check import Checker

OwnCourse = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="The course's folder. By default the one you are in, else the bundled."
    ),
]


def study(
    week: Annotated[
        str | None, typer.Argument(metavar="[WEEK]", help="The week to open, such as week1; all by default.")
    ] = None,
    into: Annotated[Path | None, typer.Option(metavar="DIR", help="Your own folder; my-work by default.")] = None,
    lang: Annotated[
        Literal["en", "ko"] | None, typer.Option(help="The language of new copies. It is remembered.")
    ] = None,
    copy_only: Annotated[bool, typer.Option("--copy-only", help="Do not start JupyterLab.")] = False,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print JupyterLab's address.")] = False,
    course: OwnCourse = None,
) -> None:
    """Copy the weeks into your own folder, never over your work, and open JupyterLab there."""
    from mlgrader.course.catalogue import read_catalogue
    from mlgrader.learner.study import Study, run_jupyterlab

    own = Study.open(into, course, lang)
    notebooks = []
    with speaking(read_catalogue(own.course, "", own.course.settings.language)):
        for path, is_new in own.copy([own.course.find(week)] if week else own.course.assignments()):
            notebooks.append(path)
            say((_("Copied {path}") if is_new else _("Kept your {path}")).format(path=path))
        if not notebooks:
            raise UserError(f"The course in {own.course.root} has no assignment.")
        if not copy_only:
            say(_("Starting JupyterLab. To stop it, press Ctrl-C twice."), "bold")
            if run_jupyterlab(own.folder, notebooks[0] if week else None, browser=not no_browser):
                raise UserError(f"JupyterLab stopped with the error above. Your notebooks are in {own.folder}.")


def check(
    notebook: Annotated[Path, typer.Argument(metavar="NOTEBOOK", help="Your own notebook, under any name.")],
    watch: Annotated[bool, typer.Option("--watch", help="Check again at each save, until Ctrl-C.")] = False,
    solution: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Show the solution of this exercise, quiz or written answer."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON as `grade` does, one line a check.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The page; beside the notebook by default.")
    ] = None,
    lang: Annotated[Literal["en", "ko"] | None, typer.Option(help="That of the notebook by default.")] = None,
    trust: Annotated[bool, typer.Option("--trust", help="Do not use the sandbox, even where there is one.")] = False,
    course: OwnCourse = None,
) -> None:
    """Get the full graders' feedback on your own notebook, here and as a page. No gradebook is used.

    Where there is no sandbox (macOS, Windows), the notebook runs with all your rights, as it does in JupyterLab.

    Exit status: 0 when it was checked, whatever its score; 1 when a part could not be; 2 when nothing could be done.
    """
    from mlgrader.learner.check import Request, checking

    with contextlib.ExitStack() as stack:
        with contextlib.redirect_stdout(sys.stderr):
            checker = stack.enter_context(checking(Request(notebook, course, lang, solution or [], output, trust)))
        if not watch:
            raise typer.Exit(_check_once(checker, as_json=as_json))
        with contextlib.suppress(KeyboardInterrupt):
            _watch(checker, as_json=as_json)


def _check_once(checker: "Checker", *, as_json: bool) -> int:
    from mlgrader.cli.check_report import print_feedback, print_json

    with contextlib.redirect_stdout(sys.stderr):
        checked = checker.check()
    if as_json:
        print_json(checked)
    else:
        print_feedback(checked)
    return EXIT_NEEDS_A_PERSON if not checked.is_scored else 0


def _watch(checker: "Checker", *, as_json: bool) -> None:
    from mlgrader.learner.saves import stamp, wait_for_save

    notebook = checker.request.notebook
    while True:
        seen = stamp(notebook)
        if not as_json:
            console().clear()
        try:
            _check_once(checker, as_json=as_json)
        except (UserError, OSError) as error:
            complain(str(error))
        if not as_json:
            say(_("Waiting for the next save. To stop, press Ctrl-C."), "dim")
        checker.engine.proof.launcher.prepare()
        wait_for_save(notebook, seen)


COMMANDS: list[Callable[..., None]] = [study, check]
