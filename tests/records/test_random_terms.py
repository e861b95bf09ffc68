"""Random terms: after each step, every view shows what a small model says, and so no mark is lost.

`MLGRADER_TEST_TERMS=50` plays the seeds 0 to 49, and `MLGRADER_TEST_TERMS=17:18` plays seed 17. With `-s`, each term
tells how many steps and kills it had.
"""

import os
import random
import shutil
import sys
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from random_terms import files, views
from random_terms.model import GRADE_FIELDS, OPTIONAL, QUIZ, Model, Source, Work
from tiny import OTHER_WEEK, WEEK

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has imported the libraries")

SEEDS = range(*map(int, os.environ.get("MLGRADER_TEST_TERMS", "31:32").split(":")))
"""The usual term is one that has nearly every kind of step."""
STEPS = 25
NAMES = "ann", "bob", "cho"
START = datetime(2020, 3, 9, 12, tzinfo=UTC)
FAR_AHEAD = datetime(2999, 1, 1, tzinfo=UTC)
ESSAYS = "", "A line has no bounds.", "It can be negative.", "It can pass one."
GRADE = "grade", WEEK, "--jobs", "1"
SOURCE_EDITS = {
    "notebook": [WEEK, "renamed"],
    "essay": ["written_why", "written_reason"],
    "essay_points": [2, 4],
    "softmax_points": [3, 5],
    "key": ["B", "C"],
    "removed": ["", "softmax", "essay"],
}
PAGES, GRADEBOOK = "the feedback page", "the gradebook"


class Term:
    """Each step does the same to a real course and to the model.

    The views are read from a copy of the course. Exporting mends the gradebook and takes in its edits, and the next
    step should meet whatever this one has left.
    """

    def __init__(self, seed, commands, folder, original, solved, blank):
        self.random, self.commands, self.folder = random.Random(seed), commands, folder
        self.original, self.solved, self.blank = original, solved, blank
        self.course = shutil.copytree(original, folder / "course", ignore=shutil.ignore_patterns(OTHER_WEEK))
        self.model, self.clock = Model(), START
        self.earlier_sources, self.backup = [], None
        self.log, self.counts = [], Counter()

    def play(self):
        files.write_source(self.course, self.original, self.model.source)
        for name in NAMES[:2]:
            self.collect(name, self.new_work(name))
        self.grade()
        self.back_up()
        for name in NAMES[:2]:
            self.save_in_formgrader(name, self.model.outline.essay, "score", self.random.choice([0.5, 1, 1.5]))
        weights = {
            self.hand_in: 5,
            self.mark_in_formgrader: 6,
            self.set_mark: 3,
            self.mark_in_full: 1,
            self.edit_source: 3,
            self.undo_source: 2,
            self.change_policy: 4,
            self.grade: 3,
            self.export: 1,
            self.back_up: 1,
            self.delete_gradebook: 1,
            self.restore_gradebook: 1,
        }
        while self.counts["steps"] < STEPS:
            (step,) = self.random.choices(list(weights), list(weights.values()))
            logged = len(self.log)
            step()
            if len(self.log) > logged:
                self.counts["steps"] += 1
                self.check(self.model)
        self.set_source(Source())
        self.grade()
        self.check(self.model)

    # Students

    def hand_in(self):
        name = self.random.choice(NAMES)
        work, before = self.new_work(name), self.model.students.get(name)
        route = self.random.choice(["collect", "download", "server"])
        if route == "server":
            path = self.write_work(self.folder / "upload" / "work.ipynb", name, work)
            command = "hand_in", WEEK, name, self.model.source.notebook, str(path), work.time.isoformat()
            self.write(command, lambda model: model.hand_in(name, work))
        elif route == "download" and (not work.is_damaged or (before and not before.work.is_damaged)):
            inbox = self.folder / f"download-{work.number}" / "inbox"
            self.write_work(inbox / name / "work.ipynb", name, work)
            # The earlier file stays in submitted/, with its time, when a damaged one is downloaded.
            work = replace(work, time=before.work.time) if work.is_damaged else work
            self.grade(str(inbox), arrive=lambda model: model.hand_in(name, work))
            return
        else:
            self.collect(name, work)
        if self.chance(0.5):
            self.grade()

    def new_work(self, name):
        """A resubmission keeps about half of its answers."""
        self.clock += timedelta(hours=self.random.randint(3, 20), minutes=1)
        self.counts["hand-ins"] += 1
        answers = {
            "wrong": frozenset(each for each in ("sigmoid", OPTIONAL, "softmax") if self.chance(0.3)),
            "choice": self.random.choice("ABBC"),
            "essay": self.random.choice(ESSAYS),
        }
        if before := self.model.students.get(name):
            answers |= {part: getattr(before.work, part) for part in answers if self.chance(0.5)}
        return Work(self.counts["hand-ins"], self.clock, **answers, is_damaged=self.chance(0.2))

    def collect(self, name, work):
        self.write_work(self.course / "submitted" / name / WEEK / f"{self.model.source.notebook}.ipynb", name, work)
        self.model.hand_in(name, work)

    def write_work(self, path, name, work):
        said = "a damaged file" if work.is_damaged else f"{sorted(work.wrong)} wrong, {work.choice}, {work.essay!r}"
        self.log.append(f"{path.relative_to(self.folder)}: {name} at {work.time:%d %H:%M}: {said}")
        files.write_work(path, work, self.solved(), self.blank())
        return path

    # Markers

    def mark_in_formgrader(self, names=NAMES):
        if not (name := self.pick(lambda name, student: student.is_in_formgrader and name in names)):
            return
        student, outline = self.model.students[name], self.model.outline
        scores = filter(None, (student.mark("score", question) for question in outline.points))
        flagged = [mark for mark in scores if student.is_outdated(mark, outline)]
        if flagged and self.chance(0.5):
            mark = self.random.choice(flagged)
            self.log.append("Resolve:")
            self.save_in_formgrader(name, mark.question, "score", mark.value)
        else:
            self.save_in_formgrader(name, *self.new_mark(student))

    def save_in_formgrader(self, name, question, field, value):
        student, outline = self.model.students[name], self.model.outline
        self.log.append(f"formgrader: {name} {question} {field} = {value!r}")
        files.save_in_formgrader(self.course, name, outline.notebook, question, field, value)
        for other in GRADE_FIELDS if field in GRADE_FIELDS else ():
            student.edit(other, question, student.value(other, question), outline)
        student.edit(field, question, value, outline)

    def mark_in_full(self):
        if name := self.pick(lambda name, student: student.is_in_formgrader and student.graded.is_damaged):
            for question, points in self.model.outline.points.items():
                self.save_in_formgrader(name, question, "score", self.random.randint(0, points))

    def set_mark(self):
        if not (name := self.pick(lambda name, student: self.model.has_result(name))):
            return
        question, field, value = self.new_mark(self.model.students[name])
        cell = files.commented_cell(question) if field == "comment" else question

        def change(model):
            student = model.students[name]
            student.record_edits()
            student.marks.append(student.new_mark(field, question, value, model.outline))

        self.write(("set_mark", WEEK, name, self.model.outline.notebook, cell, field, value), change)

    def new_mark(self, student):
        """Give a question, a field and a value, which is None to take a mark back."""
        outline = self.model.outline
        question = self.random.choices(list(outline.points), [4 if q == outline.essay else 1 for q in outline.points])[
            0
        ]
        field = self.random.choice(["score", "score", "score", "extra_credit", "comment"])
        if student.value(field, question) is not None and self.chance(0.4):
            return question, field, None
        if field == "comment":
            return question, field, f"Remark {len(self.log)}"
        return question, field, self.random.randint(field != "score", 2 * outline.points[question]) / 2

    # The instructor

    def edit_source(self):
        source, part = self.model.source, self.random.choice(list(SOURCE_EDITS))
        value = self.random.choice([each for each in SOURCE_EDITS[part] if each != getattr(source, part)])
        self.earlier_sources.append(source)
        self.set_source(replace(source, **{part: value}))
        self.random.choice([self.build, self.grade, self.grade, lambda: None])()

    def undo_source(self):
        if self.earlier_sources:
            self.set_source(self.earlier_sources.pop())
            self.random.choice([self.build, self.grade, self.grade, lambda: None])()

    def set_source(self, source):
        self.log.append(str(source))
        files.write_source(self.course, self.original, source)
        self.model.source = source

    def change_policy(self):
        choice, name = self.random.choice, self.pick(lambda name, student: True)
        changes = [
            {"due": choice([None, START, START + timedelta(days=1), START + timedelta(days=2), FAR_AHEAD])},
            {"due": START, "percent": choice([0, 25]), "percent_per_day": choice([0, 10])},
            {"of": choice(["score", "maximum"]), "percent_per_day": 10},
            {"extra_days": choice([{}, {name: 1}, {name: 3}])},
            {"void": choice([(), ("sigmoid",), (QUIZ,), (OPTIONAL,)])},
            {"excused": choice([(), (name,)])},
            {"totals": choice([{}, {name: 0}, {name: 2.5}])},
            {"optional_weight": choice([0, 0.5, 1])},
        ]
        first, second = self.random.sample(changes, 2)
        self.log.append(f"policy: {first | second}")
        self.model.policy = replace(self.model.policy, **first | second)
        files.write_policy(self.course, self.model.policy)

    def grade(self, *paths, arrive=lambda model: None):
        options = [option for option, share in (("--json", 0.5), ("--force", 0.1)) if self.chance(share)]
        done = self.write((*GRADE, *paths, *options), Model.build, arrive, Model.grade)
        if "--json" in options:
            as_json, table = done, self.run(self.copy(), *GRADE)
        else:
            as_json, table = self.run(self.copy(), *GRADE, "--json"), done
        seen = {"the closing table": views.closing_table(table.stdout), "--json": views.grade_json(as_json.stdout)}
        self.compare(seen | self.kept_views(self.course), self.model)

    def build(self):
        self.write(("build", WEEK, "--jobs", "1", self.random.choice(["--compare", "--no-compare"])), Model.build)

    def export(self):
        self.write(("export", WEEK), Model.export)

    # Mishaps

    def back_up(self):
        """Edits in the backup are recorded next. Nobody could tell them from edits made after it is put back."""
        if (self.course / "gradebook.db").exists():
            self.log.append("back up gradebook.db")
            self.backup = (self.course / "gradebook.db").read_bytes()
            if any(student.edits for student in self.model.students.values()):
                self.export()

    def delete_gradebook(self):
        self.log.append("delete gradebook.db")
        (self.course / "gradebook.db").unlink(missing_ok=True)
        self.model.lose_gradebook()

    def restore_gradebook(self):
        self.log.append("put the backup of gradebook.db back")
        (self.course / "gradebook.db").write_bytes(self.backup)
        self.model.lose_gradebook()

    def write(self, command, *stages):
        """Run a command that takes the model through these stages. Now and then it is killed, and run again."""
        if self.chance(0.35):
            self.kill(command, stages)
        self.log.append(" ".join(map(str, command)))
        done = self.run(self.course, *command)
        for stage in stages:
            stage(self.model)
        return done

    def kill(self, command, stages):
        """Each student must be left at one of the stages. A marker may go on working before the command runs again."""
        whole, share = self.run(self.copy(), *command), self.random.random()
        if self.chance(0.7):
            kind, when = "at a point", {"kill_at_point": 1 + int(share * whole.points)}
        else:
            kind, when = "by the clock", {"kill_after_seconds": share * whole.seconds}
        self.log.append(f"{' '.join(map(str, command))}, with {when}")
        self.counts["kills tried"] += 1
        self.counts[f"kills {kind}"] += self.commands.run(self.course, *command, **when).was_killed
        models = [self.model]
        for stage in stages:
            models.append(deepcopy(models[-1]))
            stage(models[-1])
        self.check(*models)
        if models[-1].outline == self.model.outline and command[0] != "set_mark":
            settled = [
                name for name, each in self.model.students.items() if each.graded == models[-1].students[name].work
            ]
            self.mark_in_formgrader([name for name in settled if not self.model.students[name].edits])

    # Checking

    def check(self, *models):
        course = self.copy()
        self.run(course, "report", WEEK)
        self.run(course, "board", "--scores")
        self.run(course, "export", WEEK)
        seen = {"the report": views.week_report(course), "the board": views.board(course)}
        seen |= {"the CSV": views.csv_export(course)} | self.kept_views(course)
        for lms, read in (("canvas", views.canvas_export), ("moodle", views.moodle_export)):
            self.run(course, "export", WEEK, "--format", lms)
            seen[lms] = read(course)
        self.compare(seen, *models)

    def kept_views(self, course):
        return {PAGES: views.feedback_pages(course), GRADEBOOK: views.nbgraders_gradebook(course)}

    def compare(self, seen, *models):
        """For each student, all views must agree with one and the same of the models."""
        for name in sorted(set(NAMES).union(*seen.values())):
            found = [list(differences(seen, model, name)) for model in models]
            assert [] in found, "\n".join(min(found, key=len))

    # Tools

    def run(self, course, *command):
        done = self.commands.run(course, *command)
        assert done.status in (0, 1) and "Traceback" not in done.stderr, f"{command}: {done.stdout}{done.stderr}"
        return done

    def copy(self):
        shutil.rmtree(self.folder / "copy", ignore_errors=True)
        return shutil.copytree(self.course, self.folder / "copy")

    def chance(self, share):
        return self.random.random() < share

    def pick(self, fits):
        names = [name for name, student in self.model.students.items() if fits(name, student)]
        return self.random.choice(names) if names else None


def differences(seen, model, name):
    if name not in model.students:
        yield from (f"{view} lists {name}, who handed in nothing" for view in seen if name in seen[view])
        return
    expected = model.expected(name)
    for view, students in seen.items():
        is_needed = (
            getattr(expected, view) is not None
            if view in ("canvas", "moodle")
            else expected.has_result or view not in (PAGES, GRADEBOOK)
        )
        if name not in students and is_needed:
            yield f"{view} lacks {name}"
        for path, shown in students.get(name, {}).items():
            part, _slash, question = path.partition("/")
            wanted = getattr(expected, part).get(question) if question else getattr(expected, part)
            # The gradebook always has a total, and keeps the earlier scores of work that awaits grading.
            if view == GRADEBOOK and (wanted is None if part == "total" else not expected.has_result):
                continue
            if shown != (pytest.approx(wanted, abs=0.006) if type(wanted) in (int, float) else wanted):
                yield f"{view} has {shown!r} for {name}'s {path}, and should have {wanted!r}"


@pytest.mark.parametrize("seed", SEEDS)
def test_all_views_agree_and_no_mark_is_lost(seed, commands, tmp_path, built_tiny, right, blank):
    term = Term(seed, commands, tmp_path, built_tiny / "course", right, blank)
    try:
        term.play()
    except Exception as error:
        error.add_note("\n  ".join([f"MLGRADER_TEST_TERMS={seed}:{seed + 1} plays these steps again:", *term.log]))
        raise
    print(f"seed {seed}: {dict(term.counts)}")
