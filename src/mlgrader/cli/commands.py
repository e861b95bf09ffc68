"""The table of commands. Each imports its work late, so that `--help` answers at once."""

import typer

from mlgrader.cli import authoring, export, grading, learner, reports, rulings

app = typer.Typer(
    help="A machine-learning course that grades itself, and a fast, confined grader for any Python nbgrader course.",
    epilog="New here? Run `mlgrader demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

for module in (grading, rulings, reports, export, authoring, learner):
    for command in module.COMMANDS:
        app.command(short_help=str(command.__doc__).splitlines()[0])(command)
