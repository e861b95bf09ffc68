"""One run of intake: record what came, decide what counts, and make `submitted/` hold it."""

from collections.abc import Sequence
from pathlib import Path

from mlgrader.course.files import remove_tree
from mlgrader.course.settings import Course
from mlgrader.course.source import Source
from mlgrader.errors import UserError
from mlgrader.intake.arrivals import Reader
from mlgrader.intake.choice import Choice, Chooser
from mlgrader.intake.directory import Directory
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import FileStore, Folder, last_roster, read_ledger, remember_roster
from mlgrader.intake.identity import Attribution, Identifier, Student
from mlgrader.intake.lms import TIMESTAMP_FILE, time_in
from mlgrader.intake.names import fold, tidy
from mlgrader.intake.outcome import Intake, Owned, Person, Submission
from mlgrader.intake.roster import read_roster
from mlgrader.intake.rulings import Commands, read_rulings
from mlgrader.intake.sources import LOOKED_FOR, Sources
from mlgrader.intake.submitted import SubmittedFolder
from mlgrader.intake.unattributed import account_for_unattributed


def collect(
    course: Course,
    assignment: str,
    paths: Sequence[Path],
    roster: Path | None = None,
    roster_encoding: str = "utf-8-sig",
) -> Intake:
    """Collect the paths into `submitted/`, and describe all that is then there. Hold the course's lock."""
    scratch = course.state / "unpacking"
    try:
        remove_tree(scratch)
        scratch.mkdir(parents=True)
        run = _Run(course, assignment, scratch)
        run.receive(paths, roster, roster_encoding)
        with run.source.speaking():
            return run.settle()
    except OSError as error:
        raise UserError(f"Collecting stopped: {error}. Nothing is lost; run again when that is put right.") from error
    finally:
        remove_tree(scratch)


class _Run:
    def __init__(self, course: Course, week: str, scratch: Path) -> None:
        self.course = course
        self.week = week
        self.source = Source(course, week)
        self.is_classic = not self.source.has_graders
        self.handouts = Handouts(course, week)
        self.store = FileStore(course)
        self.ledger = read_ledger(course, week)
        if any(folder.pending or folder.is_new for folder in self.ledger.folders.values()):
            SubmittedFolder(course, week, self.store).commit(self.ledger)
        self.submitted = SubmittedFolder(course, week, self.store)
        self.reader = Reader(self.handouts, self.store, scratch, keeps_helpers=self.is_classic)
        self.intake = Intake([])
        self.delivery = 0

    def receive(self, paths: Sequence[Path], roster: Path | None, encoding: str) -> None:
        ledger = self.ledger
        if roster:
            ledger.roster = read_roster(roster, encoding)
            remember_roster(self.course, ledger.roster)
        elif not ledger.roster:
            ledger.roster = last_roster(self.course)
        self.reader.resume(ledger)
        directory = Directory(ledger.roster)
        sources = Sources(self.course, self.handouts, directory, self.reader, self.intake.ignored, self.intake.problems)
        entries = sources.in_paths(paths, roster) if paths else []
        sources.in_submitted(self.submitted, ledger)
        if entries:
            ledger.record(entries)
            self.delivery = ledger.run
        if not self.submitted.on_disk and not any(entry.runs for entry in ledger.entries.values()):
            folder = self.course.folder("submitted", self.week, "<student>")
            raise UserError(f"No submission is in {folder}. Give a notebook, a folder or a zip. {LOOKED_FOR}")

    def settle(self) -> Intake:
        ledger, intake, rulings = self.ledger, self.intake, read_rulings(self.course)
        ruled = {key: ruling for key, ruling in rulings.files.get(self.week, {}).items() if key in ledger.entries}
        chosen = {key: ruling for key, ruling in ruled.items() if ruling.action == "choose"}
        set_aside = ruled.keys() - chosen.keys()
        intake.ignored.extend(f"{ruled[key].file}: ignored by a ruling" for key in sorted(set_aside))
        live = {key: entry for key, entry in ledger.entries.items() if entry.runs and key not in set_aside}

        by_hand = [tidy(name) for name, folder in ledger.folders.items() if folder.by_hand]
        identifier = Identifier(Directory(ledger.roster), rulings.aliases, chosen)
        attribution = identifier.attribute(live, by_hand, helpers=self.is_classic)
        chooser = Chooser(self.handouts, self.store, chosen, Commands(self.week, ledger), self.is_classic)
        problems, ignored = account_for_unattributed(attribution, chooser, self.delivery)
        intake.problems.extend(problems)
        intake.ignored.extend(ignored)

        excluded = self.course.excluded
        intake.ignored.extend(
            f"{name}: excluded in the settings" for name in excluded if attribution.students.pop(name, None)
        )
        self._assign_folders(attribution)
        choices = {name: chooser.choose(student) for name, student in attribution.students.items()}
        notebooks = {name: self._plan(name, choice) for name, choice in choices.items()}
        ledger.applied = [ruling.digest for ruling in ruled.values()]
        self.submitted.commit(ledger)

        for name, student in attribution.students.items():
            intake.submissions.append(self._submission(student, choices[name], notebooks[name]))
            for key in ledger.folders[self.submitted.spelt(name)].entries:
                stem, given = (chosen[key].stem, chosen[key].student) if key in chosen else ("", "")
                intake.owners[key] = Owned(name, stem or ledger.entries[key].reading.stem, bool(given))
        intake.submissions.extend(self._empty_folders(attribution))
        intake.submissions.sort(key=lambda submission: submission.person.id)
        present = {student.member for student in attribution.students.values()}
        for member in ledger.roster:
            if member not in present and fold(member.id) not in rulings.aliases and member.id not in excluded:
                intake.missing.append(Person(member.id, member.name, member.email, member.lms_id))
        return intake

    def _assign_folders(self, attribution: Attribution) -> None:
        """Give each student a folder, and empty those of ours whose files now belong to somebody else or to nobody."""
        folders = self.ledger.folders
        was = {key: name for name, folder in folders.items() for key in folder.entries}
        current = {self.submitted.spelt(name): student for name, student in attribution.students.items()}
        for name, student in current.items():
            folder = folders.setdefault(name, Folder(is_new=True))
            folder.entries = [entry.key for entry, _ in student.owners]
            left = {was[key] for key in folder.entries if key in was and was[key] not in current}
            former = {*folder.former_ids, *map(tidy, left), *(each for old in left for each in folders[old].former_ids)}
            folder.former_ids = sorted(each for each in former if each not in attribution.students)
        for name in folders.keys() - current.keys():
            folders[name].entries = []
            self.submitted.replace(folders[name], {})

    def _plan(self, student: str, choice: Choice) -> dict[str, Path]:
        """Plan a student's folder, and return the notebooks' paths. While a person has to decide, it stays as it is."""
        name = self.submitted.spelt(student)
        if self.submitted.is_link(name):
            choice.doubts.append(_linked(self.submitted.path(name)))
        return {} if choice.doubts else self.submitted.plan(name, self.ledger.folders[name], choice)

    def _submission(self, student: Student, choice: Choice, notebooks: dict[str, Path]) -> Submission:
        name = self.submitted.spelt(student.person.id)
        path, folder = self.submitted.path(name), self.ledger.folders[name]
        time = time_in(path) if TIMESTAMP_FILE in folder.files else None
        self.intake.problems.extend(choice.problems)
        self.intake.ignored.extend(choice.ignored)
        notes, held = list(dict.fromkeys(choice.notes)), " ".join(choice.doubts[:5]) or None
        notes, origin = [] if held else notes, (folder.files, self.ledger.claims(name), self.ledger.counted(name))
        return Submission(student.person, path, notebooks, time, notes, held, folder.former_ids, *origin)

    def _empty_folders(self, attribution: Attribution) -> list[Submission]:
        """Make a held submission for each folder that somebody made in `submitted/` with nothing in it."""
        accounted = {
            entry.claim.name for entry in self.ledger.entries.values() if entry.runs and entry.claim.by == "submitted"
        }
        submissions = []
        for name, folder in self.ledger.folders.items():
            if folder.by_hand and tidy(name) not in accounted and tidy(name) not in attribution.students:
                path = self.submitted.path(name)
                held = (
                    _linked(path)
                    if self.submitted.is_link(name)
                    else f"{path} holds no notebook. Put one in, or delete it."
                )
                submissions.append(Submission(Person(tidy(name)), path, held=held, files=folder.files))
        return submissions


def _linked(folder: Path) -> str:
    return f"{folder} is a link, and links are not followed. Put a real folder in its place."
