"""The audit's findings, a row for each item."""

from rich import box
from rich.table import Table

from mlgrader.authoring.audit.run import Row
from mlgrader.cli.terminal import console, plain, say


def print_audit(week: str, rows: dict[str, Row], *, mutate: bool) -> None:
    headings = ["Item", "Right answers", "Mistakes", "Other wrong", *(["Mutants caught"] if mutate else []), "Result"]
    table = Table(*headings, box=box.SIMPLE_HEAD, title=plain(week, "bold"), title_justify="left", pad_edge=False)
    for name, row in rows.items():
        counts = [row.tried["right"] + 1, row.tried["mistake"], row.tried["junk"] + row.tried["blank"]]
        caught = [f"{row.tried['mutant'] - len(row.survivors)} of {row.tried['mutant']}"] if mutate else []
        table.add_row(
            *map(plain, [name, *counts, *caught]), plain("FAILED", "red") if row.faults else plain("ok", "green")
        )
    console().print(table)
    for name, row in rows.items():
        for fault in sorted(row.faults):
            say(f"{name}: {fault}", "red")
        for change in sorted(row.survivors):
            say(f"{name} still gets full marks with  {change}", "yellow")
