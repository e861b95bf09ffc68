"""The benchmark's tables, and its targets."""

import sys
from collections import defaultdict

TIMES_STOCK = {"light": 40, "heavy": None, "week1": 50, **{f"week{number}": 25 for number in range(2, 8)}}
"""For a class of 200."""
HEAVY_TIMES_FLOOR = 1.15
MEMORY_MB = 2048
ONE_FROM_COLD_TIMES_STOCK = 2
OUR_CONFIG_TIMES_STOCK = 5
RERUN_TIMES_STOCK = 200
HELP_TIMES_STOCK = 10
PAGES_TIMES_STOCK = 5
TIME_GROWTH, MEMORY_GROWTH = 1.1, 1.5
"""From 200 submissions to 2,000."""


def amount(value: float, unit: str = "s") -> str:
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


class Figures:
    """Each figure is also printed to standard error as it comes."""

    def __init__(self):
        self._tables = defaultdict(lambda: defaultdict(dict))
        self.missed = []

    def add(self, table: str, row: str, cells: dict[str, str]):
        self._tables[table][row] |= cells
        print(table, row, *(f"{name}: {cell}" for name, cell in cells.items()), sep=" | ", file=sys.stderr, flush=True)

    def target(self, what, ours, peer, theirs, *, at_least=None, at_most=None, unit="s"):
        """`at_least` bounds theirs / ours, and `at_most` ours / theirs."""
        ratio = ours / theirs if at_most else theirs / ours
        target = f"at most {at_most}" if at_most else f"at least {at_least}"
        if ratio > at_most if at_most else ratio < at_least:
            target += ", **missed**"
            self.missed.append(what)
        cells = {"mlgrader": amount(ours, unit), "compared with": f"{peer}: {amount(theirs, unit)}"}
        self.add("target", what, cells | {"ratio": amount(ratio, ""), "must be": target})

    def print(self):
        for title, rows in self._tables.items():
            columns = list(dict.fromkeys(name for cells in rows.values() for name in cells))
            lines = [[title, *columns], ["---"] * (len(columns) + 1)]
            lines += [[row, *(cells.get(name, "") for name in columns)] for row, cells in rows.items()]
            print(*("| " + " | ".join(line) + " |" for line in lines), "", sep="\n")
