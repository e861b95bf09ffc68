"""Timing the other commands. Those with a target are run three times, and the median counts."""

import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

import figures as targets
import peers
from classes import Bench
from figures import Figures, amount
from measure import run

_RERUN, _RESUBMISSION, _PAGES = "`grade`, nothing changed", "`grade`, one resubmission", "`grade`, only the pages"


def time_on_a_class(bench: Bench, course: Path, size: int, figures: Figures, stock: float, one: float):
    """The class is graded. `stock` is the seconds that stock would take on it, and `one` ours on one submission."""
    week, notebook = bench.week, min(course.glob("submitted/*/*/*.ipynb"))
    student, file = notebook.parts[-3], "/".join(notebook.parts[-3:])

    def resubmit():
        notebook.write_text(notebook.read_text().replace("# Written by", "# Written by by"))

    cases = {
        _RERUN: (["grade", week], None),
        _RESUBMISSION: (["grade", week], resubmit),
        _PAGES: (["grade", week], lambda: shutil.rmtree(course / "feedback")),
        "`report`": (["report", week], None),
        "`board`": (["board"], None),
        "`export`": (["export", week], None),
        "`export`, xlsx": (["export", week, "--format", "xlsx"], None),
        "`export`, a zip of pages": (["export", week, "--format", "feedback"], None),
        "`ignore`": (["ignore", week, file], None),
        "`choose`": (["choose", week, file], None),
        "`alias`": (["alias", student, student], None),
    }
    seconds = {}
    for what, (arguments, before) in cases.items():
        seconds[what] = _seconds(course, ["mlgrader", *arguments], before, times=3 if size == 200 else 1)
        figures.add(f"{bench.name}, graded", what, {f"{size:,}": amount(seconds[what])})
    if size == 200:
        figures.target(f"{_RERUN}, 200", seconds[_RERUN], "stock grading", stock, at_least=targets.RERUN_TIMES_STOCK)
        figures.target(
            f"{_RESUBMISSION}, 200", seconds[_RESUBMISSION], "that plus one", seconds[_RERUN] + one, at_most=1
        )
        theirs = peers.generate_feedback(bench)(size)
        for what in (_PAGES, "`report`", "`export`"):
            figures.target(
                f"{what}, 200", seconds[what], "`generate_feedback`", theirs, at_least=targets.PAGES_TIMES_STOCK
            )


def time_without_a_class(bench: Bench, figures: Figures):
    week, course, stock = bench.week, bench.course(0), bench.course(0, stock=True)
    ours, theirs = (_seconds(course, [program, "--help"]) for program in ("mlgrader", "nbgrader"))
    figures.target("`--help`", ours, "`nbgrader --help`", theirs, at_least=targets.HELP_TIMES_STOCK)
    ours = _seconds(course, ["mlgrader", "build", week])
    theirs = _seconds(stock, ["nbgrader", "generate_assignment", week, "--force"])
    figures.target("`build`", ours, "`generate_assignment`", theirs, at_least=1)
    for arguments in (
        ["check", bench.solved],
        ["study", week, "--copy-only"],
        ["solutions", week, "-o", "solved.ipynb"],
        ["audit", week],
        ["translate", week],
        ["new", "another"],
        ["init", bench.folder / "another"],
        ["demo"],
    ):
        seconds = _seconds(course, ["mlgrader", *arguments], times=1)
        figures.add("command", f"`{arguments[0]}`", {"takes": amount(seconds)})


def _seconds(course: Path, command: list, before: Callable[[], None] | None = None, times: int = 3) -> float:
    taken = []
    for _ in range(times):
        if before:
            before()
        taken.append(run(course, *command).seconds)
    return statistics.median(taken)
