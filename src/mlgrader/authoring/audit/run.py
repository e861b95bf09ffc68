"""`mlgrader audit`: hand in right and wrong answers, and look through the release."""

from collections import Counter
from dataclasses import dataclass, field, replace

from mlgrader.authoring.audit.leaks import leaks
from mlgrader.authoring.audit.trials import Kind, run_trial, trials
from mlgrader.authoring.release import prepare, write_release
from mlgrader.course.files import scratch_folder
from mlgrader.course.notebook import read_notebook
from mlgrader.engine import Progress
from mlgrader.engine.engine import Engine
from mlgrader.engine.workers import run_all
from mlgrader.questions.assignment import Assignment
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
        outline = write_release(assignment, prepare(assignment), folder)
        if not assignment.graders:
            assignment = replace(assignment, generated=outline.released)
        blank = {name: read_notebook(folder / f"{name}.ipynb") for name in outline.released}
        solved = {name: outline.solved(assignment, name, notebook) for name, notebook in blank.items()}
        rows = {id: Row() for id in outline.check_points}
        todo = list(trials(blank, solved, assignment, mutate=mutate))
        for done, (trial, items) in enumerate(run_all(Engine.start(assignment, launcher), run_trial, todo, jobs), 1):
            progress(done, len(todo))
            for item in items:
                row = rows[item.id]
                row.tried[trial.kind] += trial.seed == 0
                if not (complaint := trial.complaint(item)):
                    continue
                if trial.kind == "mutant":
                    row.survivors.append(trial.label)
                else:
                    causes = [f"{item.id}: {item.concern}"] if item.concern else []
                    row.faults.append(" ".join([trial.label, complaint, *causes]))
        for row in (row for row in rows.values() if not row.tried["reference"]):
            row.faults.append("the reference was not graded")
        releases = (folder, course.folder("release", assignment.id))
        for name, leak in sorted({found for each in releases for found in leaks(each, assignment)}):
            rows.setdefault(name, Row()).faults.append(leak)
    return rows
