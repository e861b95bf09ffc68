"""Times mlgrader beside its peers, and prints Markdown tables. Exits with 1 if a target is missed."""

import argparse
import compileall
import random
import sys
import sysconfig
import tempfile
from pathlib import Path

import commands
import grading
import scaling
from classes import Bench
from figures import TIMES_STOCK, Figures

from mlgrader.course.package import PACKAGE

COURSES = [*TIMES_STOCK, "tiny"]
IN_DEPTH = ("light", "week1")
PARTS = {
    "peers": "one submission, two stock runs side by side, and Otter",
    "interfaces": "each interface, size and kind of class, and the commands that read a graded class",
    "commands": "the commands that need no class",
    "cluster": "a scheduler and workers on loopback",
    "gradebook": "the records of 100,000 students",
}


def time_course(bench: Bench, figures: Figures, parts: list[str], *, full: bool):
    if bench.name == "tiny":
        scaling.time_writer(bench, figures, [2000, 20_000])
        return
    in_depth = bench.name in IN_DEPTH
    timed = grading.ClassOf200(bench, rounds=3 if in_depth or bench.is_classic else 1, sample=5 if in_depth else 2)
    timed.report(figures)
    if in_depth and "peers" in parts:
        grading.time_peers(timed, figures)
    if in_depth and "interfaces" in parts:
        grading.time_interfaces(timed, figures, full=full)
    if bench.name == "week1" and "commands" in parts:
        commands.time_without_a_class(bench, figures)
    if bench.name == "week1" and "cluster" in parts:
        scaling.time_cluster(bench, figures)
    if bench.name == "week1" and "gradebook" in parts:
        scaling.time_gradebook(bench, figures, [2000, 20_000, 100_000])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("courses", nargs="*", help=f"any of {', '.join(COURSES)}; all by default")
    parts = "; ".join(f"{name}: {what}" for name, what in PARTS.items())
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=[*PARTS], help=f"beside the class of 200. {parts}")
    parser.add_argument("--full", action="store_true", help="also the slowest classes of 2,000: two hours more")
    parser.add_argument("--seed", type=int, default=random.randrange(10_000), help="of the classes; new by default")
    options = parser.parse_args()
    if unknown := set(options.courses) - set(COURSES):
        parser.error(f"no course is called {min(unknown)}")
    for folder in (sysconfig.get_path("purelib"), PACKAGE):
        compileall.compile_dir(folder, quiet=2, workers=0)
    print(f"Seed {options.seed}\n", flush=True)
    figures = Figures()
    try:
        for name in options.courses or COURSES:
            with tempfile.TemporaryDirectory() as folder:
                time_course(Bench(name, Path(folder), options.seed), figures, options.parts, full=options.full)
    finally:
        figures.print()
    sys.exit(f"Missed: {'; '.join(figures.missed)}" if figures.missed else 0)


if __name__ == "__main__":
    main()
