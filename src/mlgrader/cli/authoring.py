"""Commands for authors."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from mlgrader.cli import EXIT_NEEDS_A_PERSON
from mlgrader.cli.options import CourseOption, Jobs, Lang, Trust, Week, Weeks, open_assignment, open_course
from mlgrader.cli.terminal import progress_bar, say


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    lang: Lang = "en",
    github: Annotated[
        bool, typer.Option("--github", help="Add a workflow that grades pull requests. DIR may be a course already.")
    ] = False,
) -> None:
    """Make a course with the bundled weeks, built and ready to grade."""
    from mlgrader.authoring.build import build_weeks
    from mlgrader.authoring.init import copy_course
    from mlgrader.course.settings import CONFIG_FILE

    if not (github and (folder / CONFIG_FILE).is_file()):
        for _assignment, _faults, release in build_weeks(copy_course(folder, lang), [], prove=False):
            say(f"Built {release}")
    if github:
        from mlgrader.workflows.github import add_workflow

        for name in add_workflow(open_course(folder)):
            say(f"Wrote {folder / name}")
        say(f"\nPush {folder} to GitHub. Members add notebooks to members/NAME/WEEK/. Once those are merged, run:")
    else:
        say(f"\nGive students a notebook from {folder / 'release'}. Then, in {folder}:")
    say(f"  mlgrader grade week1 {'members' if github else 'FOLDER_OR_ZIP'}")


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The assignment's id, such as week8-sorting.")],
    course: CourseOption = Path(),
) -> None:
    """Start an assignment from a small working one: an exercise, a quiz, a written answer, and their graders."""
    from mlgrader.authoring.new import HOOK, start_assignment, uses_mlgrader

    for path in start_assignment(open_course(course), name):
        say(f"Wrote {path}")
    say("\nIt works as it is. Edit the notebook in JupyterLab, and the graders beside it. After each edit:")
    say(f"  mlgrader build {name}\n  mlgrader audit {name}")
    if not uses_mlgrader(open_course(course)):
        say("\nFor nbgrader's own commands and formgrader's buttons to handle it too, end nbgrader_config.py with:")
        say(textwrap.indent(HOOK, "  ").rstrip())


def build(
    weeks: Weeks = None,
    compare: Annotated[bool, typer.Option(help="List the scores that the next `grade` will change.")] = True,
    jobs: Jobs = None,
    trust: Trust = False,
    course: CourseOption = Path(),
) -> None:
    """Make the students' notebooks in release/ from source/, and put the assignments into the gradebook.

    Work that is graded already is graded again aside, to list the scores that your edits will change. Exits with 1
    if the release is written, but its set-up or its graders need mending.
    """
    from mlgrader.authoring.build import build_weeks

    failed = False
    for assignment, faults, release in build_weeks(open_course(course), weeks or [], prove=True, jobs=jobs):
        say(f"Built {release}")
        for fault in faults:
            say(fault, "red")
        failed |= bool(faults)
        if compare:
            from mlgrader.cli.change_report import print_forecast
            from mlgrader.grading.forecast import forecast

            with progress_bar(f"Grading {assignment.id} aside") as progress:
                foreseen = forecast(assignment, progress, trust=trust, jobs=jobs)
            print_forecast(assignment.id, foreseen)
    raise typer.Exit(EXIT_NEEDS_A_PERSON if failed else 0)


def solutions(
    week: Week,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A folder, for several notebooks.")],
    course: CourseOption = Path(),
) -> None:
    """Write the notebook as a student with every answer right would hand it in."""
    from mlgrader.authoring.solutions import write_solutions

    for path in write_solutions(open_assignment(course, week), output):
        say(f"Wrote {path}")


def audit(
    weeks: Weeks = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="List small changes to the references that go unnoticed.")
    ] = False,
    jobs: Jobs = None,
    trust: Trust = False,
    course: CourseOption = Path(),
) -> None:
    """Prove that the graders accept right answers, reject wrong ones and leak nothing. Exits with 1 if not."""
    from mlgrader.authoring.audit.run import audit
    from mlgrader.cli.audit_report import print_audit

    failed = False
    for week in open_course(course).find_all(weeks or []):
        with progress_bar(f"Auditing {week}") as progress:
            rows = audit(open_assignment(course, week), progress, mutate=mutate, trust=trust, jobs=jobs)
        print_audit(week, rows, mutate=mutate)
        failed |= any(row.faults for row in rows.values())
    raise typer.Exit(EXIT_NEEDS_A_PERSON if failed else 0)


def translate(
    weeks: Weeks = None,
    engine: Annotated[bool, typer.Option("--engine", help="Do mlgrader's own messages, in a checkout.")] = False,
    course: CourseOption = Path(),
) -> None:
    """Bring the Korean catalogues in locale/ into step with the English. Exits with 1 if any text is untranslated."""
    from mlgrader.authoring.translate import translate_engine, translate_weeks

    unfinished = False
    for path, texts in [translate_engine("ko")] if engine else translate_weeks(open_course(course), weeks or [], "ko"):
        say(f"{path}: {len(texts)} missing or stale" if texts else f"{path}: complete")
        for text in texts[:10]:
            say(f"  {text.splitlines()[0][:100]}")
        unfinished |= bool(texts)
    raise typer.Exit(EXIT_NEEDS_A_PERSON if unfinished else 0)


COMMANDS: list[Callable[..., None]] = [init, new, build, solutions, audit, translate]
