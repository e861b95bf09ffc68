"""Accounting for the files that are no student's: those in dispute, and those that name nobody."""

from dataclasses import dataclass, field

from mlgrader.intake.choice import Chooser
from mlgrader.intake.history import Entry
from mlgrader.intake.names import bare, suffix
from mlgrader.intake.outcome import Problem
from mlgrader.intake.parcels import sender
from mlgrader.intake.reading import Kind
from mlgrader.intake.rulings import Commands
from mlgrader.intake.verdicts import Verdict

_MATERIAL = {".cfg", ".csv", ".ini", ".lock", ".md", ".toml", ".tsv", ".xlsx", ".yaml", ".yml"}


@dataclass
class Disputes:
    holds: list[tuple[str, Entry, str]] = field(default_factory=list)
    """A student who can have no score until a file is settled, that file, and what to do about it."""
    problems: list[Problem] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    is_unsettled: bool = False
    """Whether any work is among those files."""


def account_for(verdicts: list[Verdict], chooser: Chooser, run: int) -> Disputes:
    """Report work until it is settled, and any other file only in the `run` that saw it."""
    disputes, commands = Disputes(), chooser.commands
    owned = [entry for each in verdicts if each.owners for entry in each.parcel.entries.values()]
    latest = {student: each.parcel.since for each in verdicts if each.parcel.attempts for student in each.owners}
    last_seen: dict[object, int] = {}
    for entry in (entry for each in verdicts for entry in each.parcel.entries.values()):
        last_seen[_path(entry)] = max(last_seen.get(_path(entry), 0), entry.runs[-1])
    settled = {(student, e.content) for each in verdicts for student in each.owners for e in each.parcel.attempts}
    contents, notebook_names = {entry.content for entry in owned}, {bare(entry.file) for entry in owned}
    for verdict in (each for each in verdicts if not each.owners):
        holder = _holder(verdict, latest)
        for entry in (verdict.parcel.attempts if verdict.doubt else None) or verdict.parcel.entries.values():
            is_settled = (holder, entry.content) in settled if holder else entry.content in contents
            is_current = entry.runs[-1] == last_seen[_path(entry)] and not is_settled
            is_open = is_current and (entry.reading.is_gradable or bool(verdict.doubt))
            if not is_open and entry.runs[-1] != run:
                continue
            if why := "it counts under another name" if is_settled else _why_harmless(entry, chooser, notebook_names):
                disputes.ignored.append(f"{entry.file}: {why}")
                continue
            disputes.is_unsettled |= is_open
            reason = _reason(verdict, entry, commands)
            if holder and latest.get(holder, 0) <= entry.runs[0]:
                disputes.holds.append((holder, entry, f"{entry.file}: {reason}"))
            else:
                disputes.problems.append(Problem(entry.file, reason))
    return disputes


def _holder(verdict: Verdict, latest: dict[str, int]) -> str:
    """Find whose score should wait for a disputed file. That decides nothing about whose it is.

    It is the student whom the account or a name around the file points at, or else the only one without other work.
    """
    evidence, parcel = verdict.evidence, verdict.parcel
    if not verdict.doubt or verdict.is_groups:
        return ""
    names = [clue.fits for clue in evidence.of("place").pointing if not clue.is_id]
    without_work = set(verdict.students) - latest.keys()
    for fits in (evidence.of("account").common, *names[:1], without_work):
        if len(fits) == 1 and (min(fits) in without_work or not evidence.common or not parcel.claim.is_lms):
            return min(fits)
    return ""


def _reason(verdict: Verdict, entry: Entry, commands: Commands) -> str:
    claim, reading, people = verdict.parcel.claim, entry.reading, verdict.evidence.people
    if not verdict.doubt:
        if reading.is_gradable:
            return f"Neither its name nor its content says whose it is. Say so: {commands.choose(entry, 'ID')}."
        return f"It {reading.cause}, and is no known student's. Remove it or run {commands.ignore(entry)}."
    said = f"It is not clear whose this is: {verdict.doubt}."
    if not reading.is_gradable:
        return f"{said} It also {reading.cause}. Ask for it again, and run {commands.ignore(entry)}."
    listed = [id for id in verdict.students if id in people.listed] or list(verdict.students)
    ways = [commands.choose(entry, id) for id in (verdict.students[:3] if len(verdict.students) > 1 else ["ID"])]
    ways = [commands.choose(entry, *group) for group in dict.fromkeys(verdict.offers[:4])] or ways
    said += f" Say whose it is with {' or '.join(ways)}."
    if verdict.evidence.names_several and len(listed) > 1:
        said += f" If it is their joint work, run {commands.choose(entry, *listed)}."
    own = verdict.evidence.of("account").common
    if claim.is_lms and own and people.listed and own.isdisjoint(people.listed):
        said += f" If the account is somebody's on the roster, {commands.alias(min(own))} says so for all weeks."
    return said


def _path(entry: Entry) -> object:
    """Return what a corrected file has in common with the one that it replaces."""
    return sender(entry) if entry.claim.is_lms else entry.file


def _why_harmless(entry: Entry, chooser: Chooser, notebook_names: set[str]) -> str:
    reading = entry.reading
    if reading.is_gradable:
        return "holds no answers" if entry.claim.by == "file" and chooser.work(entry, reading.stem).blank else ""
    if reading.kind is Kind.DOCUMENT and bare(entry.file) in notebook_names:
        return "not needed beside its notebook"
    if reading.kind in (Kind.OTHER, Kind.DOCUMENT) and ("/" in entry.name or suffix(entry.name) in _MATERIAL):
        return "course material"
    return ""
