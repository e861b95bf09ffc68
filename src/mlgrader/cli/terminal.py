"""Printing. What students wrote stays text: no markup, and no control character reaches the terminal."""

import contextlib
import re
import sys
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from mlgrader.engine import Progress

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_OF_A_LOG = 160


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else _WIDTH_OF_A_LOG
    )


def plain(text: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("?", str(text)), style)


def say(text: object = "", style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def complain(text: str) -> None:
    console(stderr=True).print(plain(f"mlgrader: {text}", "red"), soft_wrap=True)


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Show a progress bar, on a terminal only. It has no thread of its own, since workers are forked while it shows."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    import rich.progress as bars

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.MofNCompleteColumn()
    with bars.Progress(
        *columns, console=console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
