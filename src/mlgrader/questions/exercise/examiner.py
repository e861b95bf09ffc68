"""Scoring a student's functions with the hidden checks."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import pytest

from mlgrader.checks.assertions import WrongError
from mlgrader.checks.declarations import INPUT_CHANGED, SHORTCUT, Exercise, mistake_message
from mlgrader.checks.diagnosis import behaviour, diagnose
from mlgrader.checks.graders import Graders
from mlgrader.checks.subjects import CallFailedError, Reply, example_arguments, value_of
from mlgrader.checks.suite import Outcome, where_raised
from mlgrader.course.program import Program
from mlgrader.course.statements import Statement
from mlgrader.language import _
from mlgrader.questions.exercise import curves
from mlgrader.questions.failures import Narrator, Shortages, for_review, verdict_of
from mlgrader.questions.question import Audit, Question
from mlgrader.questions.results import Check, Example, Item, Plot, Verdict, gravest
from mlgrader.sandbox.session import Session
from mlgrader.sandbox.wire.messages import Answer, Ask, Call, Failure, Returned, Run
from mlgrader.selfcheck.examples import EXAMPLE_COMPARISON, shown


@dataclass
class _Attempt:
    """One run of an exercise's checks."""

    outcomes: list[Outcome] = dataclasses.field(default_factory=list)
    borrowed: set[str] = dataclasses.field(default_factory=set)
    shortcut: bool = False
    changed_input: bool = False

    @property
    def score(self) -> float:
        earned = sum(outcome.test.points for outcome in self.outcomes if not outcome.error)
        half = sum(outcome.test.points for outcome in self.outcomes) / 2
        return 0.0 if self.shortcut else float(min(earned, half) if self.changed_input else earned)

    @property
    def is_flawless(self) -> bool:
        return not (self.shortcut or self.changed_input or any(outcome.error for outcome in self.outcomes))


class Examiner:
    def __init__(self, graders: Graders, session: Session, program: Program, audit: Audit) -> None:
        self._graders = graders
        self._session = session
        self._program = program
        self._audit = audit
        self._narrator = Narrator(
            {f"<cell {n}>": s.source for n, s in enumerate(program.steps)}, graders.source.seconds
        )
        self._shortages = Shortages(["package", "network"])
        self._stumbles: dict[Statement, Failure] = {}
        self._examples: dict[str, Example] = {}
        self._plots: dict[str, list[Plot]] = {}
        self._stopped: dict[str, Failure] = {}
        self._items: dict[str, Item] = {}

    def examine(self, questions: Sequence[Question]) -> list[Item]:
        """Run the student's statements, and judge each exercise. The audit counts a missed curve as a failure."""
        for cell, step in zip(self._narrator.code, self._program.steps):
            if failure := self._session.run(Run(step.source, cell, patches=step.patches)).failure:
                self._stumbles[step] = failure
                self._shortages.note(failure, step.binds)
        exercises = [self._graders.exercises[question.id] for question in questions]
        # Examples are shown in full, so all of them run before the process has seen any hidden input.
        for exercise in exercises:
            self._try_examples(exercise)
            if self._audit.only and exercise.name not in self._examples:
                self._prove_curves(exercise)
        for question in questions:
            self._items[question.id] = self._judge(question)
        for name in self._items.keys() & self._audit.only:
            self._items[name].example = self._examples.get(name)
        return list(self._items.values())

    def _try_examples(self, exercise: Exercise) -> None:
        if self._stopped.keys() & exercise.helpers:
            return
        for code in exercise.examples:
            arguments = example_arguments(exercise.name, code)
            reference = self._graders.reference(exercise.name, arguments)
            reply = self._session.call(Call(exercise.name, arguments))
            if isinstance(reference, Failure) or (isinstance(reply, Returned) and reply.value == reference.value):
                continue
            expected = value_of(reference)
            try:
                value = value_of(reply)
            except CallFailedError as error:
                if error.failure.kind == "time":
                    self._stopped[exercise.name] = error.failure
                got = self._narrator.tell(error.failure, hidden=False).replace("`", "")
                self._examples[exercise.name] = Example(code, shown(expected), got)
                return
            if difference := EXAMPLE_COMPARISON.difference(value, expected):
                wanted, got = (shown(part, with_shape=difference == "shape") for part in (expected, value))
                self._examples[exercise.name] = Example(code, wanted, got)
                self._plots[exercise.name] = self._first_missed_curve(exercise)
                return

    def _first_missed_curve(self, exercise: Exercise) -> list[Plot]:
        """Plot the first curve that differs. One that cannot be drawn ends the search, so an endless loop runs once."""
        for curve in exercise.curves:
            if (plots := self._draw(exercise, curve)) != []:
                return plots or []
        return []

    def _draw(self, exercise: Exercise, curve: str) -> list[Plot] | None:
        arguments = example_arguments(exercise.name, curve)
        try:
            expected = value_of(self._graders.reference(exercise.name, arguments))
            return curves.plots(expected, value_of(self._session.call(Call(exercise.name, arguments))))
        except CallFailedError:
            return None

    def _prove_curves(self, exercise: Exercise) -> None:
        for curve in exercise.curves:
            if (plots := self._draw(exercise, curve)) != []:
                got = "another curve than the reference" if plots else f"an error, or not {curves.FORM}"
                self._examples[exercise.name] = Example(curve, curves.FORM, got)

    def _judge(self, question: Question) -> Item:
        name, exercise = question.id, self._graders.exercises[question.id]
        definitions = self._program.definitions(name)
        item = question.item("wrong", answer=definitions[-1].source if definitions else "")
        if fault := self._graders.fault(exercise, self._audit.seed):
            return for_review(item, fault)
        attempt = self._best_attempt(exercise)
        errors = [outcome.error for outcome in attempt.outcomes if outcome.error]
        failures = [error.failure for error in errors if isinstance(error, CallFailedError)]
        if cause := next(filter(None, (self._shortages.cause(failure, name) for failure in failures)), None):
            return for_review(item, cause)
        if failures and failures[0].kind == "missing":
            return self._undefined(item, definitions)
        if bug := next((outcome for outcome in attempt.outcomes if _verdict(outcome) == "grader-error"), None):
            return for_review(item, f"a check raised an error ({where_raised(bug)})")
        item.score = attempt.score
        item.checks = [Check(_(outcome.test.title), not outcome.error) for outcome in attempt.outcomes]
        if attempt.is_flawless:
            item.verdict = "passed"
        else:
            self._explain(item, exercise, attempt)
        if attempt.borrowed:
            note = _("It was checked with a working `{helpers}`, so that one mistake costs you only once.")
            item.message = f"{item.message} {note.format(helpers=', '.join(sorted(attempt.borrowed)))}".strip()
        return item

    def _explain(self, item: Item, exercise: Exercise, attempt: _Attempt) -> None:
        item.verdict = gravest(["wrong", *map(_verdict, attempt.outcomes)])
        item.example = None if attempt.borrowed else self._examples.get(item.id)
        item.plots = self._plots.get(item.id, []) if item.example else []
        if attempt.shortcut:
            item.mistake, item.checks = SHORTCUT, []
        else:
            item.mistake = diagnose(exercise, attempt.outcomes, self._graders.reference)
            item.mistake = item.mistake or (INPUT_CHANGED if attempt.changed_input else None)
        item.behaviour = "" if item.mistake else behaviour(attempt.outcomes)
        sentences = [mistake_message(exercise, item.mistake)] if item.mistake else []
        decisive = max(attempt.outcomes, key=lambda outcome: (_verdict(outcome) == item.verdict, bool(outcome.error)))
        if isinstance(decisive.error, CallFailedError):
            sentences.insert(0, self._narrator.tell(decisive.error.failure, hidden=True))
        elif decisive.error and item.mistake in (None, INPUT_CHANGED):
            said = isinstance(decisive.error, WrongError)
            sentences.insert(0, str(decisive.error) if said else _("The result is not what the exercise asks for."))
        item.message = " ".join(sentences)

    def _best_attempt(self, exercise: Exercise) -> _Attempt:
        """Take the better run of the checks. Working helpers go first, so an endless loop in one is paid for once."""
        broken = [name for name in exercise.helpers if name in self._items and self._items[name].verdict != "passed"]
        attempt = self._attempt(exercise, broken)
        if attempt.is_flawless or not attempt.borrowed or self._stopped.keys() & broken:
            return attempt
        return max(attempt, self._attempt(exercise, []), key=lambda either: either.score)

    def _attempt(self, exercise: Exercise, served: list[str]) -> _Attempt:
        attempt = _Attempt()
        stopped = None if served else self._stopped.get(exercise.name)

        def serve(question: Ask) -> Answer:
            if question.name not in served:
                return Answer(None)
            attempt.borrowed.add(question.name)
            return self._graders.serve(question)

        def call(name: str, arguments: bytes) -> Reply:
            nonlocal stopped
            reply = stopped or self._session.call(Call(name, arguments, served), serve if served else None)
            if isinstance(reply, Returned):
                attempt.shortcut |= not set(reply.watched_calls).isdisjoint(exercise.shortcuts)
                attempt.changed_input |= reply.changed_input and not exercise.in_place
            elif reply.kind == "time":
                stopped = reply
            return reply

        for test in self._graders.suite.tests[exercise]:
            attempt.outcomes.append(self._graders.suite.run(test, call, self._graders.reference, self._audit.seed))
        return attempt

    def _undefined(self, item: Item, definitions: list[Statement]) -> Item:
        if not definitions:
            item.verdict = "unattempted"
            gone = _("No cell of the notebook defines `{name}`. Was its cell deleted, or is it misspelt?")
            item.message = _("Not attempted.") if item.id in self._program.stubs else gone.format(name=item.id)
        elif definitions[-1].error:
            problem, _newline, line = definitions[-1].error.partition("\n")
            item.verdict = "error"
            item.message = _("Python cannot read this answer: `{problem}` at `{line}`.").format(
                problem=problem, line=line
            )
        else:
            failure = self._stumbles.get(definitions[-1], Failure("missing"))
            item.verdict, item.message = verdict_of(failure), self._narrator.tell(failure, hidden=False)
        return item


def _verdict(outcome: Outcome) -> Verdict:
    if outcome.error is None:
        return "passed"
    if isinstance(outcome.error, CallFailedError) and any(
        call.reply is outcome.error.failure for call in outcome.calls
    ):
        return verdict_of(outcome.error.failure)
    if isinstance(outcome.error, CallFailedError) and outcome.error.failure.kind == "crash":
        return "error"
    return "wrong" if isinstance(outcome.error, AssertionError | pytest.fail.Exception) else "grader-error"
