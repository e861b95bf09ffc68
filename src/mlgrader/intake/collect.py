"""One run of intake: record what came, decide what counts, and make `submitted/` hold it."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path

from mlgrader.course.files import remove_tree
from mlgrader.course.settings import Course
from mlgrader.course.source import Source
from mlgrader.errors import UserError
from mlgrader.intake.arrivals import Reader
from mlgrader.intake.choice import Choice, Chooser
from mlgrader.intake.disputes import account_for
from mlgrader.intake.groups import Groups
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.history import FileStore, Folder, Times, read_ledger
from mlgrader.intake.identity import Identifier
from mlgrader.intake.outcome import Intake, Notes, Owned, Person, Problem, Submission
from mlgrader.intake.rulings import Commands, read_rulings
from mlgrader.intake.sources import LOOKED_FOR, Sources
from mlgrader.intake.students import Student, person_of, students_of
from mlgrader.intake.submitted import SubmittedFolder
from mlgrader.intake.times import TIMESTAMP_FILE, as_nbgrader, instant, stamp_in, times_in
from mlgrader.people.names import tidy
from mlgrader.people.register import People, Seen, read_register
from mlgrader.people.roster import roster_in
from mlgrader.people.tables import read_table


@dataclass(frozen=True)
class Given:
    """What a person says besides the files: on the command line, and in the policy."""

    roster: Path | None = None
    times: Path | None = None
    encoding: str = "utf-8-sig"
    zone: tzinfo | None = None
    groups: bool | None = None


def collect(course: Course, week: str, paths: Sequence[Path], given: Given) -> Intake:
    """Collect the paths into `submitted/`, and describe all that is then there. Hold the course's lock."""
    scratch = course.state / "unpacking"
    try:
        remove_tree(scratch)
        scratch.mkdir(parents=True)
        run = _Run(course, week, given, scratch)
        run.receive(paths)
        with run.source.speaking():
            return run.settle()
    except OSError as error:
        raise UserError(f"Collecting stopped: {error}. Nothing is lost; run again when that is put right.") from error
    finally:
        remove_tree(scratch)


class _Run:
    def __init__(self, course: Course, week: str, given: Given, scratch: Path) -> None:
        self.course, self.week, self.given = course, week, given
        self.source = Source(course, week)
        self.is_classic = not self.source.has_graders
        self.handouts = Handouts(course, week)
        self.store = FileStore(course)
        self.register, self.rulings = read_register(course), read_rulings(course)
        self.register.save(course)  # It may have been read from the ledger, which is about to be written anew.
        self.ledger = read_ledger(course, week)
        if any(folder.pending or folder.is_new for folder in self.ledger.folders.values()):
            SubmittedFolder(course, week, self.store).commit(self.ledger)
        self.submitted = SubmittedFolder(course, week, self.store)
        self.reader = Reader(self.handouts, self.store, scratch, keeps_helpers=self.is_classic)
        self.intake = Intake([])
        self.delivery = 0

    def receive(self, paths: Sequence[Path]) -> None:
        ledger, given, option = self.ledger, self.given, "--roster-encoding"
        roster = given.roster and read_table(given.roster, "roster", given.encoding, option)
        times = times_in(read_table(given.times, "table of times", given.encoding, option)) if given.times else []
        if roster and "participant" in roster.columns and not times:  # It is Moodle's worksheet.
            with contextlib.suppress(UserError):
                times = times_in(roster)
        self.register.enrol(self.week, roster_in(roster) if roster else None)
        self.reader.resume(ledger)
        people = People(self.register, self.rulings.aliases, self.week)
        sources = Sources(self.course, self.handouts, people, self.reader, self.intake.ignored, self.intake.problems)
        entries = sources.in_paths(paths, [path for path in (given.roster, given.times) if path]) if paths else []
        sources.in_submitted(self.submitted, ledger)
        if entries:
            ledger.record(entries)
            self.delivery = ledger.run
        if times and Times(ledger.run, times) not in ledger.times[-1:]:
            ledger.times.append(Times(ledger.run, times))
        if not self.submitted.on_disk and not any(entry.runs for entry in ledger.entries.values()):
            folder = self.course.folder("submitted", self.week, "<student>")
            raise UserError(f"No submission is in {folder}. Give a notebook, a folder or a zip. {LOOKED_FOR}")

    def settle(self) -> Intake:
        ledger, intake, excluded = self.ledger, self.intake, self.course.excluded
        ruled = {key: ruling for key, ruling in self.rulings.files.get(self.week, {}).items() if key in ledger.entries}
        chosen = {key: ruling for key, ruling in ruled.items() if ruling.action == "choose"}
        set_aside = ruled.keys() - chosen.keys()
        intake.ignored.extend(f"{ruled[key].file}: ignored by a ruling" for key in sorted(set_aside))
        live = {key: entry for key, entry in ledger.entries.items() if entry.runs and key not in set_aside}

        by_hand = [tidy(name) for name, folder in ledger.folders.items() if folder.by_hand]
        people = People(self.register, self.rulings.aliases, self.week, by_hand)
        roster = people.class_of(self.week)
        earlier = {key: tidy(name) for name, folder in ledger.folders.items() for key in folder.entries}
        identifier = Identifier(people, roster, Groups(roster, self.given.groups), self.handouts, chosen, earlier)
        verdicts = identifier.attribute(live, helpers=self.is_classic)
        commands = Commands(self.week, ledger)
        chooser = Chooser(self.handouts, self.store, chosen, commands, self.is_classic, self.given.zone)
        disputes = account_for(verdicts, chooser, self.delivery)
        intake.problems.extend(disputes.problems)
        intake.ignored.extend(disputes.ignored)
        students = students_of(verdicts, disputes.holds, identifier, intake.problems)
        intake.ignored.extend(f"{id}: excluded in the settings" for id in excluded if students.pop(id, None))

        self._assign_folders(students)
        times = self._stated_times(people, students)
        ignored = [ledger.entries[key] for key in set_aside if ledger.entries[key].runs]
        choices = {id: chooser.choose(student, times[id], ignored) for id, student in students.items()}
        notebooks = {id: self._plan(id, choice) for id, choice in choices.items()}
        ledger.applied = [ruling.digest for ruling in ruled.values()]
        is_unsettled = (
            disputes.is_unsettled
            or bool(identifier.groups.undecided)
            or any(student.may_hide_others for student in students.values())
        )
        members = [student.learned for student in students.values() if student.entries]
        self.register.seen[self.week] = Seen(members, len(self.register.rosters), is_unsettled)
        self.register.save(self.course)
        self.submitted.commit(ledger)

        intake.submissions.extend(self._submission(each, choices[id], notebooks[id]) for id, each in students.items())
        intake.submissions.extend(self._empty_folders(students))
        intake.submissions.sort(key=lambda submission: submission.person.id)
        owners = {key: verdict.owners for verdict in verdicts for key in verdict.parcel.entries}
        owners |= {entry.key: (student,) for student, entry, _reason in disputes.holds}
        for key, entry in ((key, entry) for key, entry in ledger.entries.items() if entry.runs):
            stem, is_given = (chosen[key].stem, bool(chosen[key].student)) if key in chosen else ("", False)
            intake.owners[key] = Owned(owners.get(key, ()), stem or entry.reading.stem, is_given)
        intake.missing.extend(person_of(people, id) for id in roster if id not in students and id not in excluded)
        return intake

    def _assign_folders(self, students: dict[str, Student]) -> None:
        """Give each student a folder, and empty those of ours whose files now belong to somebody else or to nobody."""
        folders = self.ledger.folders
        was = {key: name for name, folder in folders.items() for key in folder.entries}
        current = {self.submitted.spelt(id): student for id, student in students.items()}
        for name, student in current.items():
            folder = folders.setdefault(name, Folder(is_new=True))
            folder.entries = [entry.key for entry in student.entries + student.disputed]
            left = {was[key] for key in folder.entries if key in was and was[key] not in current}
            former = {*folder.former_ids, *map(tidy, left), *(each for old in left for each in folders[old].former_ids)}
            folder.former_ids = sorted(each for each in former if each not in students)
            if not student.entries:
                self.submitted.replace(folder, {})
        for name in folders.keys() - current.keys():
            folders[name].entries = []
            self.submitted.replace(folders[name], {})

    def _stated_times(self, people: People, students: dict[str, Student]) -> dict[str, list[tuple[int, str]]]:
        """Give each student's time in each table, with that table's run. Of a group's rows, the latest counts."""
        times: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for table in self.ledger.times:
            in_order = sorted(
                table.rows, key=lambda row: instant(row[1], self.given.zone or UTC) or as_nbgrader(row[1]) or 0
            )
            for row, stamp in in_order:
                if len(found := people.of_row(row)) == 1:
                    for id in (*found, *(students[min(found)].partners if min(found) in students else ())):
                        times[id].append((table.run, stamp))
                elif self.given.times and table is self.ledger.times[-1] and (found or people.listed):
                    who = " or ".join(sorted(found)) or "no one student"
                    self.intake.problems.append(Problem(str(self.given.times), f"The row of {row.id} fits {who}."))
        return times

    def _plan(self, student: str, choice: Choice) -> dict[str, Path]:
        """Plan a student's folder, and return the notebooks' paths. While a person has to decide, it stays as it is."""
        name = self.submitted.spelt(student)
        if self.submitted.is_link(name):
            choice.doubts.append(_linked(self.submitted.path(name)))
        return {} if choice.doubts else self.submitted.plan(name, self.ledger.folders[name], choice)

    def _submission(self, student: Student, choice: Choice, notebooks: dict[str, Path]) -> Submission:
        name = self.submitted.spelt(student.person.id)
        path, folder = self.submitted.path(name), self.ledger.folders[name]
        self.intake.problems.extend(each for each in choice.problems if each not in self.intake.problems)
        self.intake.ignored.extend(choice.ignored)
        return Submission(
            student.person,
            path,
            notebooks,
            stamp=stamp_in(path) if TIMESTAMP_FILE in folder.files else "",
            stated_time=choice.stated_time,
            notes=Notes() if choice.doubts else choice.notes,
            held=" ".join(choice.doubts[:5]) or None,
            partners=student.partners,
            former_ids=folder.former_ids,
            files=folder.files,
            claims=self.ledger.claims(name),
            entries=self.ledger.counted(name),
        )

    def _empty_folders(self, students: dict[str, Student]) -> list[Submission]:
        """Make a held submission for each folder that somebody made in `submitted/` with nothing in it."""
        claims = (entry.claim for entry in self.ledger.entries.values() if entry.runs)
        accounted = {*students, *(claim.name for claim in claims if claim.by == "submitted")}
        submissions = []
        for name, folder in self.ledger.folders.items():
            if folder.by_hand and tidy(name) not in accounted:
                path, is_link = self.submitted.path(name), self.submitted.is_link(name)
                held = _linked(path) if is_link else f"{path} holds no notebook. Put one in, or delete it."
                submissions.append(Submission(Person(tidy(name)), path, held=held, files=folder.files))
        return submissions


def _linked(folder: Path) -> str:
    return f"{folder} is a link, and links are not followed. Put a real folder in its place."
