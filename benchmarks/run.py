"""Times mlgrader beside its peers, and prints Markdown tables. Exits with 1 if a target is missed."""

import argparse
import compileall
import shutil
import sqlite3
import sys
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path

import peers
from classes import Bench
from measure import run

import mlgrader
from mlgrader.system.process import usable_cores

CLASS = 200
TIMES_STOCK = {"light": 40, "heavy": None, "week1": 50, **{f"week{number}": 25 for number in range(2, 8)}}
HEAVY_TIMES_FLOOR = 1.15
MEMORY_MB = 2048
IN_DEPTH = ("light", "week1")


class Figures:
    def __init__(self):
        self.classes = [["course", "mlgrader", "stock", "ratio", "own code", "engine adds", "peak memory"]]
        self.others = [["what", "mlgrader", "compared with", "ratio", "target"]]
        self.missed = []

    def compare(self, what, ours, peer, theirs, *, at_least=None, at_most=None, unit="s"):
        """`at_least` bounds theirs / ours, and `at_most` ours / theirs."""
        ratio = ours / theirs if at_most else theirs / ours
        is_met = ratio <= at_most if at_most else ratio >= (at_least or 0)
        target = f"at most {at_most}" if at_most else f"at least {at_least}" if at_least else ""
        row = [
            what,
            f"{ours:.3g} {unit}",
            f"{peer}: {theirs:.4g} {unit}",
            f"{ratio:.3g}",
            target + " **missed**" * (not is_met),
        ]
        self.others.append(row)
        self.missed += [what] * (not is_met)
        print(*row, sep=" | ", file=sys.stderr, flush=True)

    def print(self):
        for headings, *rows in (self.classes, self.others):
            for row in (headings, ["---"] * len(headings), *rows):
                print("|", " | ".join(row), "|")
            print()


def grade(bench, course, *options):
    return run(course, "mlgrader", "grade", bench.week, *options)


def time_course(bench: Bench, figures: Figures, parts: list[str]) -> None:
    name, cores = bench.name, usable_cores()
    sample = 10 if name in IN_DEPTH else 2
    stock, stock_course = peers.autograde(bench, sample)
    course = bench.course(CLASS)
    one, ours = grade(bench, bench.course(1)), grade(bench, course)
    if bench.is_classic and not _scores(stock_course).items() <= _scores(course).items():
        sys.exit("The scores differ from stock nbgrader's.")
    own = peers.floor(bench, course, cores)
    added = (ours.cpu - one.cpu) / (CLASS - 1) - own
    row = [f"{ours.seconds:.1f} s", f"{stock(CLASS):.0f} s", f"{stock(CLASS) / ours.seconds:.0f}"]
    figures.classes.append([name, *row, f"{own * 1000:.0f} ms", f"{added * 1000:.0f} ms", f"{ours.peak_mb:.0f} MB"])
    print(*figures.classes[-1], sep=" | ", file=sys.stderr, flush=True)
    figures.missed += [f"{name}: memory"] * (ours.peak_mb > MEMORY_MB)
    if bench.is_classic:
        most = HEAVY_TIMES_FLOOR if name == "heavy" else None
        figures.compare(f"{name}, {CLASS}", ours.seconds, "the floor on all cores", own * CLASS / cores, at_most=most)
    if name in IN_DEPTH or stock(CLASS) / ours.seconds < (TIMES_STOCK[name] or 0):
        figures.compare(f"{name}, {CLASS}", ours.seconds, "stock", stock(CLASS), at_least=TIMES_STOCK[name])
    if name in IN_DEPTH:
        both = peers.two_side_by_side(bench, sample, stock)
        figures.compare(f"{name}, {CLASS}", ours.seconds, "two stock side by side", both(CLASS))
        figures.compare(f"{name}, 1 from cold", one.seconds, "stock", stock(1), at_least=2)
    if name == "light" and "otter" in parts:
        figures.compare(f"{name}, {CLASS}", ours.seconds, "Otter", peers.otter(bench)(CLASS))
    if name == "week1" and "interfaces" in parts:
        time_interfaces(bench, figures, stock)
    if name == "week1" and "sizes" in parts:
        time_sizes(bench, figures, stock, ours)
    if name == "week1" and "commands" in parts:
        time_commands(bench, figures, stock, course, one.seconds)


def time_interfaces(bench, figures, stock):
    figures.compare(
        "week1, 200, `--trust`", grade(bench, bench.course(CLASS), "--trust").seconds, "stock", stock(CLASS)
    )
    ours = run(bench.course(30), "nbgrader", "autograde", bench.week).seconds
    figures.compare("week1, 30, `nbgrader autograde` with our config", ours, "stock", stock(30), at_least=5)
    pressed, stock_pressed = (peers.formgrader_button(bench, stock=flag) for flag in (False, True))
    figures.compare("week1, formgrader's button", pressed, "stock", stock_pressed)


def time_sizes(bench, figures, stock, ours):
    for size, kind in (
        (30, "clean"),
        (CLASS, "messy"),
        (CLASS, "plot-heavy"),
        (CLASS, "looping"),
        (10 * CLASS, "clean"),
    ):
        course = bench.course(size, kind=kind)
        measured = grade(bench, course)
        shutil.rmtree(course)
        figures.compare(f"week1, {size}, {kind}", measured.seconds, "stock, clean", stock(size))
    each = measured.seconds / size * 1000, ours.seconds / CLASS * 1000
    figures.compare(f"time for each of {size}", each[0], f"of {CLASS}", each[1], at_most=1.1, unit="ms")
    figures.compare(f"peak memory for {size}", measured.peak_mb, f"for {CLASS}", ours.peak_mb, at_most=1.5, unit="MB")


def time_commands(bench, figures, stock, course, one):
    def ours(*arguments, folder=course):
        return run(folder, "mlgrader", *arguments).seconds

    week = bench.week
    rerun = ours("grade", week)
    figures.compare("rerun of 200, nothing changed", rerun, "stock grading them", stock(CLASS), at_least=200)
    changed = next(course.glob("submitted/*/*/*.ipynb"))
    changed.write_text(changed.read_text().replace("Written by", "Rewritten by"))
    figures.compare("rerun with one resubmission", ours("grade", week), "a rerun plus one", rerun + one, at_most=1)
    figures.compare(
        "`--help`", ours("--help"), "`nbgrader --help`", run(course, "nbgrader", "--help").seconds, at_least=10
    )
    generate = run(bench.course(0, stock=True), "nbgrader", "generate_assignment", week, "--force").seconds
    figures.compare(
        "`build`", ours("build", week, folder=bench.course(0)), "`generate_assignment`", generate, at_least=1
    )

    small = [bench.course(size) for size in (1, 6)]
    for folder in small:
        grade(bench, folder)
    first, six = (run(folder, "nbgrader", "generate_feedback", week, "--force").seconds for folder in small)
    feedback = first + (six - first) / 5 * (CLASS - 1)
    shutil.rmtree(course / "feedback")
    for what, arguments in {"feedback pages": ["grade"], "`report`": ["report"], "`export`": ["export"]}.items():
        figures.compare(f"{what}, 200", ours(*arguments, week), "`generate_feedback`", feedback, at_least=5)
    for arguments in (
        ["board"],
        ["check", bench.solved],
        ["solutions", week, "-o", "s.ipynb"],
        ["audit", week],
        ["new", "x"],
        ["init", "../new"],
        ["demo"],
    ):
        figures.others.append([f"`{arguments[0]}`", f"{ours(*arguments):.3g} s", "", "", ""])


def _scores(course: Path) -> dict:
    query = """SELECT student_id, base_cell.name, auto_score FROM grade
        JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
        JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id"""
    with closing(sqlite3.connect(course / "gradebook.db")) as db:
        return {(student, cell): score for student, cell, score in db.execute(query)}


def main() -> None:
    parts = ["otter", "interfaces", "sizes", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("courses", nargs="*", help=f"any of {', '.join(TIMES_STOCK)}; all by default")
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts, help="what to time beside the class of 200")
    options = parser.parse_args()
    for folder in (sysconfig.get_path("purelib"), Path(mlgrader.__file__).parent):
        compileall.compile_dir(folder, quiet=2, workers=0)
    figures = Figures()
    try:
        for name in options.courses or TIMES_STOCK:
            with tempfile.TemporaryDirectory() as folder:
                time_course(Bench(name, Path(folder)), figures, options.parts)
    finally:
        figures.print()
    sys.exit(f"Missed: {'; '.join(figures.missed)}" if figures.missed else 0)


if __name__ == "__main__":
    main()
