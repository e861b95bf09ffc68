"""The answers that an audit hands in, and what each must get."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from mlgrader.authoring.audit.mutation import mutants
from mlgrader.checks.declarations import Exercise
from mlgrader.checks.graders import Graders
from mlgrader.checks.sources import answer_source
from mlgrader.checks.subjects import example_arguments, value_of
from mlgrader.course.notebook import Notebook
from mlgrader.course.solutions import with_answer
from mlgrader.course.statements import defined_names
from mlgrader.engine.engine import Engine
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.question import Audit
from mlgrader.questions.results import Item
from mlgrader.selfcheck.examples import literal

SEEDS = (0, 1, 2)
_JUNK = (
    *("None", "0", "'text'", "[]", "{}", "(None, None)", "[[0.5, 'a'], 1]", "np.full((3, 2), np.nan)"),
    "type('Equal', (), {'__eq__': lambda self, other: True})()",
)
_IMPORTS = "import numpy as np, pandas as pd\nfrom math import inf, nan"
Kind = Literal["reference", "blank", "right", "mistake", "junk", "mutant"]


@dataclass(frozen=True)
class Trial:
    kind: Kind
    label: str
    notebooks: dict[str, Notebook]
    only: tuple[str, ...] = ()
    seed: int = 0
    whole: bool = False
    mistake: str | None = None

    def complaint(self, item: Item) -> str | None:
        """Say what is wrong with the grading of this answer, if anything is."""
        got = f"got {item.score} of {item.max_score:g} ({item.verdict}). {item.message}".strip()
        if self.kind in ("reference", "right"):
            if item.verdict != "passed":
                return got
            return f"fails the example {item.example.code}, giving {item.example.got}" if item.example else None
        if self.kind == "mutant":
            return "still gets full marks" if item.verdict == "passed" else None
        if self.kind == "mistake":
            if item.score is None or item.score >= item.max_score:
                return got
            return f"is named {item.mistake}" if item.mistake != self.mistake and self.seed == 0 else None
        return None if item.score == 0 and (self.kind == "junk" or item.verdict == "unattempted") else got


def run_trial(engine: Engine, trial: Trial) -> list[Item]:
    audit = Audit(trial.seed, trial.only, trial.whole)
    result, _graded = engine.grade(trial.notebooks, engine.assignment.data_files, audit)
    return [item for item in result.items if not item.is_manual]


def trials(
    blank: dict[str, Notebook], solved: dict[str, Notebook], assignment: Assignment, *, mutate: bool
) -> Iterator[Trial]:
    graders = assignment.graders
    yield Trial("blank", "the blank release", blank)
    if not graders:
        yield Trial("reference", "the reference", solved)
        return
    yield Trial("reference", "the reference, with the whole lesson run", solved, whole=True)
    for seed in SEEDS:
        yield Trial("reference", f"the reference (seed {seed})", solved, tuple(graders.items), seed)
    ((stem, notebook),) = solved.items()
    for value in _JUNK:
        junk = notebook
        for name in graders.exercises:
            junk = with_answer(junk, name, _returning(name, value))
        yield Trial("junk", f"`return {value}`", {stem: junk}, tuple(graders.exercises))
    for question in assignment.questions:
        for letter in sorted(question.options.keys() - {question.right_option}):
            yield Trial("junk", f"option {letter}", {stem: question.answered(notebook, letter)}, (question.id,))
    for name, exercise in graders.exercises.items():
        for source, trial in _answers(graders, exercise, notebook, mutate=mutate):
            yield dataclasses.replace(trial, notebooks={stem: with_answer(notebook, name, source)}, only=(name,))


def _answers(graders: Graders, exercise: Exercise, solved: Notebook, *, mutate: bool) -> Iterator[tuple[str, Trial]]:
    name = exercise.name
    for seed in SEEDS:
        for function in exercise.right_answers:
            yield answer_source(function, name), Trial("right", f"{function.__name__} (seed {seed})", {}, seed=seed)
    for mistake, function in exercise.mistakes:
        yield answer_source(function, name), Trial("mistake", f"{function.__name__} ({mistake})", {}, mistake=mistake)
    seen = [literal(value_of(graders.reference(name, example_arguments(name, code)))) for code in exercise.examples]
    for value in seen:
        yield _returning(name, value), Trial("junk", f"`return {value[:40]}`", {})
    if mutate:
        reference = next(
            c.source for c in solved.cells if c.is_answer and c.kind == "code" and name in defined_names(c.source)
        )
        for source, change in mutants(reference):
            yield source, Trial("mutant", change, {})


def _returning(name: str, value: str) -> str:
    return f"{_IMPORTS}\ndef {name}(*args, **kwargs):\n    answer = {value}\n    return answer"
