"""Proving an assignment before the class: its solutions must earn every mark here, and its blank release none."""

from dataclasses import dataclass, field

from mlgrader.course.notebook import CellKey, Notebook
from mlgrader.engine.runner import Graded, JupyterRunner, Runner
from mlgrader.errors import UserError
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.question import Audit, Question
from mlgrader.questions.results import Item
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.preparation import prove_sandbox
from mlgrader.sandbox.wire.messages import Ran


@dataclass
class Proof:
    """How the class is to be graded, and which of its scores cannot be believed."""

    launcher: Launcher
    solved: dict[CellKey, Ran]
    """How the labelled cells ran with the solutions."""
    unfair: dict[CellKey, str] = field(default_factory=dict)
    """The questions that may cost a right answer its marks, each with the cause."""
    lax: dict[CellKey, str] = field(default_factory=dict)
    """Those that may give marks for nothing."""
    warnings: list[str] = field(default_factory=list)

    def doubt(self, item: Item) -> str | None:
        if item.loses_marks and item.verdict != "unattempted" and item.key in self.unfair:
            return self.unfair[item.key]
        return self.lax.get(item.key) if item.score else None


class _Trial:
    """The solutions and the blank release, graded in one way."""

    def __init__(self, assignment: Assignment, launcher: Launcher, runner: type[Runner] = Runner) -> None:
        self.launcher = launcher
        blank = {
            name: Notebook([cell.with_source(template.released(cell)) for cell in template.cells])
            for name, template in assignment.templates.items()
        }
        solved = {name: assignment.outline.solved(assignment, name, notebook) for name, notebook in blank.items()}
        graded = runner(assignment, launcher, assignment.data_files, {}, Audit()).grade(solved)
        self.runs = {
            (name, cell.grade_id): graded.runs[name].get(place, Ran())
            for name, cells in graded.cells.items()
            for place, cell in enumerate(cells)
            if cell.grade_id
        }
        self.solved = _automatic(graded)
        self.blank = _automatic(runner(assignment, launcher, assignment.data_files, self.runs, Audit()).grade(blank))
        self.lost = {key for key, item in self.solved.items() if item.loses_marks and item.verdict != "unattempted"}
        self.gained = {key for key, item in self.blank.items() if item.score}

    def first_error(self, question: Question) -> str:
        """Quote what the solution or its test raised, in brackets."""
        ran = (self.runs[question.notebook, id] for id in (*question.answer_cells, question.id))
        failure = next((each.failure for each in ran if each.failure), None)
        words = filter(None, (failure.type_name or failure.kind, failure.message[:200])) if failure else ()
        return f" ({': '.join(words)})" if failure else ""

    def below(self, truth: "_Trial") -> set[CellKey]:
        return {key for key in self.lost if truth.solved[key].beats(self.solved[key])}

    def above(self, truth: "_Trial") -> set[CellKey]:
        return {key for key in self.gained if self.blank[key].beats(truth.blank[key])}

    def differences(self, truth: "_Trial") -> int:
        return len(self.below(truth)) + len(self.above(truth))


def prove(assignment: Assignment, launcher: Launcher) -> Proof:
    _ready = assignment.templates, assignment.outline  # Slow work first, while the parent warms up.
    prove_sandbox(launcher)
    trial = _Trial(assignment, launcher)
    if assignment.graders or not (trial.lost or trial.gained):
        proof = _by_itself(trial)
    else:
        proof = _by_a_real_kernel(assignment, trial)
    undecided = {key: item.concern for key, item in trial.solved.items() if item.concern}
    proof.unfair |= {key: f"the source's own solution gets no score: {cause}" for key, cause in undecided.items()}
    return proof


def _by_itself(trial: _Trial) -> Proof:
    """With graders the truth is known already: the references have passed their checks in this process."""
    return Proof(
        trial.launcher,
        trial.runs,
        {key: f"the source's own solution fails here ({trial.solved[key].message})" for key in trial.lost},
        dict.fromkeys(trial.gained, "the blank release earns marks for it. Run `mlgrader audit`"),
    )


def _by_a_real_kernel(assignment: Assignment, trial: _Trial) -> Proof:
    truth, warnings = _Trial(assignment, trial.launcher, JupyterRunner), []
    if trial.differences(truth):
        prove_sandbox(launcher := trial.launcher.unwarmed())
        if (slow := _Trial(assignment, launcher)).differences(truth) < trial.differences(truth):
            trial = slow
            warnings.append(
                "Its tests notice libraries that are loaded ahead, so each notebook loads its own. That is slower."
            )
    proof = Proof(trial.launcher, trial.runs, warnings=warnings)
    proof.lax = dict.fromkeys(trial.above(truth), "the blank release passes it here, but not in a real kernel")
    for question in (question for question in assignment.questions if question.key in trial.lost):
        key, item, error = question.key, trial.solved[question.key], trial.first_error(question)
        if key in trial.below(truth):
            proof.unfair[key] = f"the source's own solution passes it in a real kernel, but not here{error}"
        elif item.score:
            warnings.append(
                f"{item.id} ends in a number, which counts as its points, and the source's own solution gets only "
                f"{item.score:g} of {item.max_score:g}. If that number is no score, end the line with a semicolon."
            )
        elif item.answer and not assignment.students_own_files:
            proof.unfair[key] = f"the source's own solution fails it too{error}. Mend the source, or void the question"
    return proof


def _automatic(graded: Graded) -> dict[CellKey, Item]:
    if graded.result.concerns:
        raise UserError(f"The source's own cells cannot be graded: {graded.result.concerns[0]}.")
    return {item.key: item for item in graded.result.items if not item.is_manual}
