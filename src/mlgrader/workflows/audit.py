"""`mlgrader audit`: hand in right and wrong answers, and look through the release."""

from collections import Counter
from dataclasses import dataclass, field

from mlgrader.audit.leaks import leaks
from mlgrader.audit.trials import Kind, run_trial, trials
from mlgrader.build.inserts import Inserts
from mlgrader.build.release import generate
from mlgrader.build.solutions import solve
from mlgrader.course.assignment import Assignment
from mlgrader.course.files import scratch_folder
from mlgrader.course.notebook import read_notebook
from mlgrader.grading import Progress
from mlgrader.grading.engines import make_engine
from mlgrader.grading.workers import run_all
from mlgrader.sandbox.preparation import launching


@dataclass
class Row:
    """What the audit found for one item."""

    tried: Counter[Kind] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    survivors: list[str] = field(default_factory=list)


def audit(assignment: Assignment, progress: Progress, *, mutate: bool, trust: bool, jobs: int | None) -> dict[str, Row]:
    course = assignment.course
    with launching(assignment, trust=trust or course.settings.trust) as launcher, scratch_folder() as folder:
        engine = make_engine(assignment, launcher)
        graders = engine.scorer.graders if engine.scorer else None
        inserts = Inserts.of(graders) if graders else None
        keys = inserts.keys if inserts else {}
        blank = {name: read_notebook(folder / f"{name}.ipynb") for name in generate(assignment, folder, inserts)}
        solved = {name: solve(assignment, name, notebook, keys) for name, notebook in blank.items()}
        rows = {cell.grade_id: Row() for master in engine.masters.values() for cell in master.cells if cell.is_test}
        todo = list(trials(blank, solved, graders, mutate=mutate))
        for done, (trial, (items, concerns)) in enumerate(run_all(engine, run_trial, todo, jobs), 1):
            progress(done, len(todo))
            for item in items:
                row = rows[item.id]
                row.tried[trial.kind] += trial.seed == 0
                if not (complaint := trial.complaint(item)):
                    continue
                if trial.kind == "mutant":
                    row.survivors.append(trial.label)
                else:
                    causes = [concern for concern in concerns if concern.startswith(f"{item.id}:")]
                    row.faults.append(" ".join([trial.label, complaint, *causes]))
        for row in (row for row in rows.values() if not row.tried["reference"]):
            row.faults.append("the reference was not graded")
        releases = (folder, course.folder("release", assignment.id))
        for name, leak in sorted(
            {found for each in releases for found in leaks(each, list(engine.masters.values()), graders)}
        ):
            rows.setdefault(name, Row()).faults.append(leak)
    return rows
