"""Timing `grade` beside its peers: on every course, and through every interface."""

import shutil
import sqlite3
import statistics
import sys
from contextlib import closing
from itertools import product
from pathlib import Path

import commands
import figures as targets
import peers
from classes import Bench
from figures import Figures, amount
from measure import Measured, median, run

from mlgrader.sandbox.process import usable_cores

CLASS = 200
SIZES = (1, 30, CLASS, 2000)
KINDS = ("clean", "messy", "plot-heavy", "looping")
OURS, TRUSTING, WITH_OUR_CONFIG = "`mlgrader grade`", "`mlgrader grade --trust`", "`nbgrader autograde`, our config"
_COMMANDS = {
    OURS: ["mlgrader", "grade"],
    TRUSTING: ["mlgrader", "grade", "--trust"],
    WITH_OUR_CONFIG: ["nbgrader", "autograde"],
}


def grade(bench: Bench, course: Path, interface: str = OURS, kind: str = "clean") -> Measured:
    """Work that needs review is no failure where a classic notebook has been shuffled."""
    return run(course, *_COMMANDS[interface], bench.week, worst_status=int(kind == "messy" and bench.is_classic))


class ClassOf200:
    """Stock and mlgrader take turns, since a shared machine's speed drifts."""

    def __init__(self, bench: Bench, rounds: int, sample: int):
        self.bench = bench
        lines, ones, classes, floors = [], [], [], []
        for _ in range(rounds):
            line, stock_course = peers.autograde(bench, sample)
            self.course = bench.course(CLASS)
            lines.append(line)
            classes.append(grade(bench, self.course))
            floors.append(peers.floor(bench, self.course, usable_cores()))
            ones.append(grade(bench, bench.course(1)))
            theirs = _scores(stock_course)
            if bench.is_classic and not (theirs and theirs.items() <= _scores(self.course).items()):
                sys.exit("The scores differ from stock nbgrader's.")
        each, first = (statistics.median(values) for values in zip(*((line.each, line(1)) for line in lines)))
        self.stock = peers.Line(first - each, each)
        self.one, self.ours, self.own_code = median(ones), median(classes), statistics.median(floors)

    def report(self, figures: Figures):
        name, ours, stock = self.bench.name, self.ours, self.stock(CLASS)
        floor = self.own_code * CLASS / usable_cores()
        added = (ours.cpu - self.one.cpu) / (CLASS - 1) - self.own_code
        cells = {"mlgrader": amount(ours.seconds), "stock": amount(stock), "ratio": amount(stock / ours.seconds, "")}
        cells |= {"floor": amount(floor), "own code": f"{self.own_code * 1000:.0f} ms"}
        cells |= {"engine adds": f"{added * 1000:.0f} ms", "peak memory": amount(ours.peak_mb, "MB")}
        figures.add("course", name, cells)
        if ours.peak_mb > targets.MEMORY_MB:
            figures.missed.append(f"{name}: memory")
        if times := targets.TIMES_STOCK[name]:
            figures.target(f"{name}, {CLASS}", ours.seconds, "stock", stock, at_least=times)
        else:
            figures.target(f"{name}, {CLASS}", ours.seconds, "the floor", floor, at_most=targets.HEAVY_TIMES_FLOOR)


def time_peers(timed: ClassOf200, figures: Figures):
    bench, one = timed.bench, timed.one.seconds
    figures.target(f"{bench.name}, 1", one, "stock", timed.stock(1), at_least=targets.ONE_FROM_COLD_TIMES_STOCK)
    lines = {"stock": timed.stock, "two stock side by side": peers.two_side_by_side(bench, 8, timed.stock)}
    if bench.is_classic:
        lines["Otter"] = peers.otter(bench)
    for peer, line in lines.items():
        sizes = SIZES[1:] if "two" in peer else SIZES
        figures.add(bench.name, f"{peer}, clean, extrapolated", {f"{size:,}": amount(line(size)) for size in sizes})


def time_interfaces(timed: ClassOf200, figures: Figures, *, full: bool):
    bench, measured, clean = timed.bench, {}, _scores(timed.course)
    for interface, kind, size in product(_COMMANDS, KINDS, SIZES):
        if not _is_timed(bench, interface, kind, size, full=full):
            continue
        known = {1: timed.one, CLASS: timed.ours}.get(size) if (interface, kind) == (OURS, "clean") else None
        course = timed.course if known and size == CLASS else bench.course(size, kind=kind)
        fresh = None if course is timed.course else grade(bench, course, interface, kind)
        measured[interface, kind, size] = result = known or fresh
        figures.add(bench.name, f"{interface}, {kind}", {f"{size:,}": amount(result.seconds)})
        if kind != "looping":
            _check_scores(course, clean, size, figures, f"{bench.name}, {interface}, {kind}, {size}")
        if (interface, kind) == (OURS, "clean") and not bench.is_classic:
            commands.time_on_a_class(bench, course, size, figures, timed.stock(size), timed.one.seconds)
        shutil.rmtree(course)
    ours = measured[WITH_OUR_CONFIG, "clean", 30].seconds
    what = f"{bench.name}, 30, {WITH_OUR_CONFIG}"
    figures.target(what, ours, "stock", timed.stock(30), at_least=targets.OUR_CONFIG_TIMES_STOCK)
    for stock, label in ((False, "our config"), (True, "stock")):
        figures.add(
            bench.name,
            f"formgrader's button, warm, {label}",
            {"1": amount(peers.formgrader_button(bench, stock=stock))},
        )
    if large := measured.get((OURS, "clean", 2000)):
        _compare_sizes(bench.name, timed.ours, large, figures)


def _is_timed(bench: Bench, interface: str, kind: str, size: int, *, full: bool) -> bool:
    """Unless `full`, the slowest combinations are left out."""
    if kind == "looping":
        return (interface, size) == (OURS, CLASS) and not bench.is_classic
    return full or size <= CLASS or (interface, kind) in {(OURS, "clean"), (OURS, "messy"), (TRUSTING, "clean")}


def _compare_sizes(name: str, small: Measured, large: Measured, figures: Figures):
    each, before = large.seconds / 2000 * 1000, small.seconds / CLASS * 1000
    figures.target(f"{name}, time for each of 2,000", each, "of 200", before, at_most=targets.TIME_GROWTH, unit="ms")
    what = f"{name}, peak memory for 2,000"
    figures.target(what, large.peak_mb, "for 200", small.peak_mb, at_most=targets.MEMORY_GROWTH, unit="MB")


def _check_scores(course: Path, clean: dict, size: int, figures: Figures, what: str):
    """The first students of every class gave the same answers, so each score is the clean class's, or awaits review."""
    scores, first = _scores(course), sorted({student for student, _cell in clean})[:size]
    expected = {key: score for key, score in clean.items() if key[0] in first}
    if not expected or any(scores.get(key, "absent") not in (score, None) for key, score in expected.items()):
        figures.missed.append(f"{what}: the scores of the clean class")
    if held := {key[0] for key, score in expected.items() if score is not None and scores.get(key) is None}:
        figures.add("left to a person, unlike the clean class", what, {"submissions": str(len(held))})


def _scores(course: Path) -> dict:
    query = """SELECT student_id, base_cell.name, auto_score FROM grade
        JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
        JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id"""
    with closing(sqlite3.connect(course / "gradebook.db")) as db:
        return {(student, cell): score for student, cell, score in db.execute(query)}
