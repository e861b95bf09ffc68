"""Accounting for the files that belong to no student."""

from mlgrader.intake.choice import Chooser
from mlgrader.intake.history import Entry
from mlgrader.intake.identity import Attribution
from mlgrader.intake.names import bare, suffix
from mlgrader.intake.outcome import Problem
from mlgrader.intake.reading import Kind

_MATERIAL = {".cfg", ".csv", ".ini", ".lock", ".md", ".toml", ".tsv", ".xlsx", ".yaml", ".yml"}


def account_for_unattributed(attribution: Attribution, chooser: Chooser, run: int) -> tuple[list[Problem], list[str]]:
    """List problems and ignored files. Work is reported until settled, any other file only by the run that saw it."""
    problems, ignored = [], []
    owned = [entry for student in attribution.students.values() for entry, _ in student.owners]
    last_seen: dict[str, int] = {}
    for entry in owned + [entry for entry, _ in attribution.unattributed]:
        last_seen[entry.file] = max(last_seen.get(entry.file, 0), entry.runs[-1])
    settled = {entry.content for entry in owned}
    notebook_names = {bare(entry.file) for entry in owned}
    commands = chooser.commands
    for entry, claimed in attribution.unattributed:
        reading = entry.reading
        is_open = reading.is_gradable and entry.content not in settled and entry.runs[-1] == last_seen[entry.file]
        if not is_open and entry.runs[-1] != run:
            continue
        if why := _why_harmless(entry, chooser, notebook_names):
            ignored.append(f"{entry.file}: {why}")
        elif not reading.is_gradable:
            reason = f"It {reading.cause}, and is no known student's. Remove it or run {commands.ignore(entry)}."
            problems.append(Problem(entry.file, reason))
        elif claimed:
            reason = (
                f"Only the name typed in it says that it is from {claimed}, who handed in another file. "
                f"If it is theirs and counts, run {commands.choose(entry, claimed)}; "
                f"otherwise give the right student, or run {commands.ignore(entry)}."
            )
            problems.append(Problem(entry.file, reason))
        else:
            reason = f"Neither its name nor its content says whose it is. Say so: {commands.choose(entry, 'ID')}."
            problems.append(Problem(entry.file, reason))
    return problems, ignored


def _why_harmless(entry: Entry, chooser: Chooser, notebook_names: set[str]) -> str:
    reading = entry.reading
    if reading.is_gradable:
        return "holds no answers" if chooser.work(entry, reading.stem).blank else ""
    if reading.kind is Kind.DOCUMENT and bare(entry.file) in notebook_names:
        return "not needed beside its notebook"
    if reading.kind in (Kind.OTHER, Kind.DOCUMENT) and ("/" in entry.name or suffix(entry.name) in _MATERIAL):
        return "course material"
    return ""
