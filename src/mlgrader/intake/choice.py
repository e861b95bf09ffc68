"""Which of a student's files count, or why a person must decide."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import tzinfo

from mlgrader.course.notebook import parse_notebook
from mlgrader.intake.attempts import Attempt, attempts_of, latest, stated_time
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import Entry, FileStore
from mlgrader.intake.names import bare
from mlgrader.intake.outcome import Notes, Problem
from mlgrader.intake.parcels import sender
from mlgrader.intake.reading import Kind
from mlgrader.intake.rulings import Commands, Ruling
from mlgrader.intake.scripts import parse_export
from mlgrader.intake.students import Student
from mlgrader.intake.work import Work, work_in
from mlgrader.language import _

MAX_COPIES = 200


@dataclass
class Choice:
    """A student's files that count: `notebooks` by their source's stem, `helpers` by their path beside those."""

    notebooks: dict[str, Attempt] = field(default_factory=dict)
    helpers: dict[str, Entry] = field(default_factory=dict)
    stated_time: str = ""
    notes: Notes = field(default_factory=Notes)
    doubts: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)

    @property
    def newest(self) -> Attempt:
        return max(self.notebooks.values(), key=lambda each: (bool(each.time), each.time or 0, each.since))


@dataclass(frozen=True)
class Chooser:
    handouts: Handouts
    store: FileStore
    rulings: dict[str, Ruling]
    commands: Commands
    keeps_helpers: bool
    zone: tzinfo | None

    def choose(self, student: Student, stated_times: list[tuple[int, str]], ignored: list[Entry]) -> Choice:
        choice = Choice(notes=Notes(instructor=list(dict.fromkeys(student.remarks))), doubts=list(student.doubts))
        history = attempts_of(student.entries, self.zone)
        attempts = self._since_by_hand(history, choice)
        copies: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in attempts:
            copies[self._stem(attempt)].append(attempt)
        others = copies.pop("", [])
        for stem, rivals in sorted(copies.items()):
            self._choose_copy(stem, rivals, choice)
        absent = sorted(self.handouts.own.keys() - copies.keys())
        uploads = {(run, each.time) for each in history if each.entry.reading.is_attempt for run in each.runs}
        helpers = []
        for attempt in others:
            kind = attempt.entry.reading.kind
            is_accompanied = any((run, attempt.time) in uploads for run in attempt.runs)
            may_be_alone = kind is Kind.OTHER and (self.keeps_helpers or not copies)
            if may_be_alone or (kind in (Kind.OTHER, Kind.DOCUMENT) and is_accompanied):
                helpers.append(attempt)
            else:
                self._judge_unusable(attempt, absent, choice)
        self._choose_helpers(helpers, choice)
        if not copies and not choice.doubts:
            names = ", ".join(attempt.entry.file for attempt in others[:5])
            choice.doubts.append(f"No notebook was handed in, only {names}. Ask for the .ipynb file.")
        if choice.notebooks:
            choice.notes.student += [_("{name} was not handed in.").format(name=f"{stem}.ipynb") for stem in absent]
            own = [entry for entry in ignored if any(_has_one_sender(entry, each) for each in student.entries)]
            choice.stated_time = stated_time(choice.newest, history + attempts_of(own, self.zone), stated_times)
        return choice

    def _stem(self, attempt: Attempt) -> str:
        reading = attempt.entry.reading
        ruling = self._ruling(attempt)
        stem = reading.stem if reading.is_gradable else ruling.stem if ruling else ""
        return stem if stem in self.handouts.own else ""

    def _ruling(self, attempt: Attempt) -> Ruling | None:
        return self.rulings.get(attempt.entry.key) if self.rulings else None

    def _since_by_hand(self, attempts: list[Attempt], choice: Choice) -> list[Attempt]:
        """Drop the attempts that came before someone last put files straight into `submitted/`, which replace them."""
        run = max((each.since for each in attempts if each.entry.claim.by == "submitted"), default=0)
        kept = []
        for attempt in attempts:
            if max(attempt.since, self._last_chosen([attempt])[1]) >= run:
                kept.append(attempt)
            elif attempt.entry.reading.is_attempt:
                self._pass_over(attempt, "replaced in submitted/", choice)
        return kept

    def _choose_copy(self, stem: str, rivals: list[Attempt], choice: Choice) -> None:
        chosen, run = self._last_chosen(rivals)
        open_rivals = [each for each in rivals if each is chosen or each.since > run]
        if len(open_rivals) > MAX_COPIES:
            choice.doubts.append(
                f"More than the limit of {MAX_COPIES} copies of {stem}.ipynb were handed in. "
                f"Say which counts, as in {self.commands.choose(open_rivals[-1].entry)}."
            )
            return
        one_content = len({each.entry.content for each in open_rivals}) == 1
        blanks = [each for each in open_rivals if not one_content and each is not chosen and self._work(each).blank]
        best = latest([each for each in open_rivals if each not in blanks] or blanks)
        # As in nbgrader, the file with the exact name counts among those that lie in its own folder.
        exact = [each for each in best if each.entry.claim.by == "submitted" and each.entry.name == f"{stem}.ipynb"]
        if len(exact) == 1 and chosen not in best:
            passed = [each for each in best if not self._same_work(exact[0], each)]
            note = _("{name} was not graded, since {counted} has the assignment's own name.")
            choice.notes.student += [note.format(name=each.entry.name, counted=f"{stem}.ipynb") for each in passed]
            best, rivals = exact, [each for each in rivals if each not in passed]
        winner = min(
            best, key=lambda each: (each.entry.reading.kind is not Kind.NOTEBOOK, bare(each.entry.name) != stem)
        )
        if any(not self._same_work(winner, each) for each in best):
            choice.doubts.append(self._rivalry(best))
            return
        choice.notebooks[stem] = winner
        self._describe(stem, winner, choice)
        if winner is chosen and len(rivals) > 1:
            choice.notes.student.append(_("The instructor chose {name} to be graded.").format(name=winner.entry.name))
        for loser in rivals:
            if loser is not winner:
                self._explain(loser, winner, loser in blanks and winner not in blanks, winner is chosen, choice)

    def _last_chosen(self, rivals: list[Attempt]) -> tuple[Attempt | None, int]:
        """Return the attempt that a person chose last, and the run after which they did."""
        ruled = {each.entry.key: each for each in rivals if self._ruling(each)}
        key = next((key for key in reversed(self.rulings) if key in ruled), None)
        return (ruled[key], self.rulings[key].run) if key else (None, 0)

    def work(self, entry: Entry, stem: str) -> Work:
        """Return the student's own work in a file. It is found only when a choice needs it, and kept in the ledger."""
        if entry.work is None:
            parse = parse_export if entry.reading.is_python else parse_notebook
            entry.work = work_in(parse(self.store.read(entry.content)), self.handouts.own[stem])
        return entry.work

    def _work(self, attempt: Attempt) -> Work:
        return self.work(attempt.entry, self._stem(attempt))

    def _same_work(self, first: Attempt, second: Attempt) -> bool:
        """Whether two files match, outputs and layout aside. An export's prose is garbled, so there code decides."""
        if first.entry.content == second.entry.content:
            return True
        one, other = self._work(first), self._work(second)
        return one.code == other.code and (
            one.prose == other.prose or first.entry.reading.kind != second.entry.reading.kind
        )

    def _rivalry(self, rivals: list[Attempt]) -> str:
        shown = rivals[:6]
        names = ", ".join(self.commands.name(each.entry) for each in shown) + (", ..." if rivals[6:] else "")
        commands = " or ".join(self.commands.choose(each.entry) for each in shown)
        hint = " If their folder holds a whole class, give that folder as the path." if rivals[2:] else ""
        return f"Different worked copies, and no time to tell the later: {names}. Say which counts: {commands}.{hint}"

    def _describe(self, stem: str, attempt: Attempt, choice: Choice) -> None:
        entry = attempt.entry
        if entry.reading.is_python:
            choice.notes.routine.append(f"{entry.name} is a Python file, and was graded as a notebook.")
        elif entry.name != f"{stem}.ipynb":
            choice.notes.routine.append(f"{entry.name} was graded as {stem}.ipynb.")
        if entry.claim.by == "folder" and attempt.time and not entry.claim.secret:
            choice.notes.instructor.append("Its time is from the timestamp.txt in its folder.")
        if entry.claim.late:
            choice.notes.routine.append("Canvas marked this submission as late.")
        if entry.claim.stamp.strip() and not attempt.time:
            reason = "The timestamp.txt beside it holds no time, so when it came is not known. Correct that file."
            choice.problems.append(Problem(entry.file, reason))

    def _explain(self, loser: Attempt, winner: Attempt, is_blank: bool, is_ruled: bool, choice: Choice) -> None:
        names = {"name": loser.entry.name, "counted": winner.entry.name}
        if loser.entry.content == winner.entry.content:
            self._pass_over(loser, "the same as the file that counts", choice)
        elif is_blank and loser.is_later(winner) and not loser.came_with(winner):
            self._hold(loser, "holds no answers", choice, alternative=f"{self.commands.choose(loser.entry)} counts it")
        elif is_blank:
            self._pass_over(loser, "holds no answers", choice)
            if loser.came_with(winner):
                choice.notes.student.append(_("{name} holds no answers, so {counted} was graded.").format(**names))
        elif is_ruled:
            self._pass_over(loser, "another file was chosen", choice)
        elif not winner.is_later(loser):
            self._pass_over(loser, "the same work as the file that counts", choice)
        else:
            self._pass_over(loser, f"an earlier attempt; {self.commands.choose(loser.entry)} would count it", choice)
            if max(loser.runs) > max(winner.runs):
                choice.notes.routine.append("An earlier attempt came again, and the newer one stays.")
            elif (note := "This attempt replaces an earlier one.") not in choice.notes.routine:
                choice.notes.routine.append(note)

    def _judge_unusable(self, attempt: Attempt, absent: list[str], choice: Choice) -> None:
        """Judge a file that cannot be graded. It stops the score if it may stand for a notebook with no later copy."""
        entry, reading = attempt.entry, attempt.entry.reading
        counted = [each for stem, each in choice.notebooks.items() if reading.stem in ("", stem)]
        is_replaced = any(each.is_later(attempt) or self._last_chosen([each])[1] >= attempt.since for each in counted)
        fills_gap = reading.stem in absent if reading.stem else bool(absent)
        is_needed = fills_gap and (reading.is_attempt or not choice.notebooks)
        if not is_needed and (is_replaced or not counted):
            self._pass_over(attempt, f"{reading.cause}, and is not needed", choice)
        elif is_needed or any(attempt.outdates(each) or not attempt.came_with(each) for each in counted):
            self._hold(attempt, reading.cause, choice)
        elif reading.kind in (Kind.DAMAGED, Kind.REFUSED):
            choice.notes.student.append(_("{name} could not be read, and was left out.").format(name=entry.name))
            reason = f"It {reading.cause}. The rest was graded; {self.commands.ignore(entry)} accepts that."
            choice.problems.append(Problem(entry.file, reason))
        else:
            self._pass_over(attempt, reading.cause, choice)

    def _choose_helpers(self, files: list[Attempt], choice: Choice) -> None:
        """Choose each helper's version: the latest that came with a notebook that counts, or after it."""
        versions: dict[str, list[Attempt]] = defaultdict(list)
        for file in files:
            versions[file.entry.name].append(file)
        counted = choice.notebooks.values()
        is_ruled = any(map(self._ruling, counted))
        for name, rivals in versions.items():
            beside = [
                each for each in rivals if any(each.runs & other.runs and each.time == other.time for other in counted)
            ]
            winner = latest((beside if is_ruled and beside else rivals)[-MAX_COPIES:])[-1]
            if self.keeps_helpers:
                choice.helpers[name] = winner.entry
            else:
                self._pass_over(winner, "not needed for grading", choice)

    def _hold(self, attempt: Attempt, cause: str, choice: Choice, alternative: str = "") -> None:
        entry = attempt.entry
        if entry.reading.kind in (Kind.OTHER_WEEK, Kind.UNKNOWN):
            alternative = f"{self.commands.choose(entry)} grades it anyway"
        outcome = "counts the earlier file" if choice.notebooks else "sets it aside"
        ways = "; ".join(filter(None, [f"{self.commands.ignore(entry)} {outcome}", alternative]))
        choice.doubts.append(f"{entry.file} {cause}. Ask for the notebook again. Otherwise, {ways}.")

    def _pass_over(self, attempt: Attempt, why: str, choice: Choice) -> None:
        choice.ignored.append(f"{self.commands.name(attempt.entry)}: {why}")


def _has_one_sender(one: Entry, other: Entry) -> bool:
    return sender(one) == sender(other) or one.reading.typed == other.reading.typed != ""
