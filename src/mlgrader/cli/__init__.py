"""The `mlgrader` command: arguments, printing and the exit status."""

import sys

from mlgrader.errors import UserError
from mlgrader.sandbox.process import set_up_process

EXIT_NEEDS_A_PERSON = 1
EXIT_NOTHING_DONE = 2


def main() -> None:
    set_up_process()
    from mlgrader.cli.commands import app
    from mlgrader.cli.terminal import complain

    try:
        app()
    except UserError as error:
        complain(str(error))
        sys.exit(EXIT_NOTHING_DONE)
    except OSError as error:
        complain(f"{error.strerror or error}: {error.filename}" if error.filename else str(error))
        sys.exit(EXIT_NOTHING_DONE)
