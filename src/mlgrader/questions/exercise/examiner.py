"""Scoring a student's functions with the hidden checks."""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass

import pytest

from mlgrader.checks.assertions import WrongError
from mlgrader.checks.declarations import INPUT_CHANGED, SHORTCUT, Exercise, mistake_message
from mlgrader.checks.diagnosis import behaviour, diagnose
from mlgrader.checks.subjects import CallFailedError, Reply
from mlgrader.checks.suite import Outcome, where_raised
from mlgrader.course.package import bundled_course
from mlgrader.course.program import Program
from mlgrader.course.statements import Statement
from mlgrader.language import _
from mlgrader.questions.exercise.helpers import Helpers
from mlgrader.questions.exercise.visible import Examples
from mlgrader.questions.failures import Narrator, for_review, verdict_of
from mlgrader.questions.machine import Machine, saved_check, unseen_lack
from mlgrader.questions.question import Question, Work
from mlgrader.questions.results import Check, Item, Verdict, gravest
from mlgrader.sandbox.session import Session
from mlgrader.sandbox.wire import values
from mlgrader.sandbox.wire.messages import Answer, Ask, Call, Failure, Returned, Run


@dataclass
class _Attempt:
    """One run of an exercise's checks."""

    outcomes: list[Outcome] = dataclasses.field(default_factory=list)
    borrowed: set[str] = dataclasses.field(default_factory=set)
    shortcut: bool = False
    changed_input: bool = False
    unserved: str | None = None
    """Why a working helper could not stand in."""

    @property
    def score(self) -> float:
        earned = sum(outcome.test.points for outcome in self.outcomes if not outcome.error)
        half = sum(outcome.test.points for outcome in self.outcomes) / 2
        return 0.0 if self.shortcut else float(min(earned, half) if self.changed_input else earned)

    @property
    def is_flawless(self) -> bool:
        return not (self.shortcut or self.changed_input or any(outcome.error for outcome in self.outcomes))


class Examiner:
    """Judges the answers as they stand in one process. `judged` holds the verdicts so far, which helpers depend on."""

    def __init__(self, work: Work, session: Session, helpers: Helpers, judged: dict[str, Item]) -> None:
        assert work.graders
        self._graders = work.graders
        self._work, self._audit = work, work.audit
        self._session, self._helpers = session, helpers
        self._items = judged
        self._code: dict[str, str] = {}
        self._narrator = Narrator(self._code, work.source.seconds)
        self._machine = Machine(work)
        self._examples = Examples(work.graders, session, self._narrator)
        self.stumbles: dict[Statement, Failure] = {}

    def run(self, program: Program) -> None:
        self._program = program
        for step in program.steps:
            cell = f"<cell {len(self._code)}>"
            self._code[cell] = step.source
            if failure := self._session.run(Run(step.source, cell, patches=step.patches)).failure:
                self.stumbles[step] = failure
                self._machine.note(failure, step.binds)

    def examine(self, questions: Sequence[Question]) -> None:
        """Judge each exercise, with its example. The audit counts a missed curve as a failure."""
        # Examples are shown in full, so all of them run before the process has seen any hidden input.
        for question in questions:
            self._examples.try_out(self._graders.exercises[question.id], with_curves=bool(self._audit.only))
        for question in questions:
            self._items[question.id] = self.judge(question)
        for name in self._items.keys() & self._audit.only:
            self._items[name].example = self._examples.failed.get(name)

    def judge(self, question: Question) -> Item:
        name, exercise = question.id, self._graders.exercises[question.id]
        definitions = self._program.definitions(name)
        item = question.item("wrong", answer=definitions[-1].source if definitions else "")
        if fault := self._graders.fault(exercise, self._audit.seed):
            return for_review(item, fault)
        attempt = self._best_attempt(exercise)
        errors = [outcome.error for outcome in attempt.outcomes if outcome.error]
        failures = [error.failure for error in errors if isinstance(error, CallFailedError)]
        if errors and (cause := attempt.unserved or self._machines_part(name, failures)):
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

    def _machines_part(self, name: str, failures: list[Failure]) -> str | None:
        machine, shown = self._machine, self._examples.errors.get(name)
        if shown and self._reaches_for_the_course(shown):
            return None
        causes = [machine.lacked(shown, name)] if shown and failures else []
        causes += [machine.lacked(failure, name, hidden=True) for failure in failures]
        if name in self._examples.failed:
            causes.append(machine.unlike_the_students(shown, saved_check(self._work.handed_in, name)[0], name))
        written = [*self._work.lesson.setup, *self._program.written]
        causes.append(unseen_lack(self._program.definitions(name)[-1:], written, self._session.missing.values()))
        return next(filter(None, causes), None)

    def _reaches_for_the_course(self, failure: Failure) -> bool:
        """No student's own kernel has the course's files, so an answer that is refused one lacks nothing."""
        folders = (self._work.source.course.root, bundled_course())
        return failure.lacked == "file" and any(f"{folder}{os.sep}" in failure.message for folder in folders)

    def _explain(self, item: Item, exercise: Exercise, attempt: _Attempt) -> None:
        item.verdict = gravest(["wrong", *map(_verdict, attempt.outcomes)])
        item.example = None if attempt.borrowed else self._examples.failed.get(item.id)
        item.plots = self._examples.plots.get(item.id, []) if item.example else []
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
        if attempt.is_flawless or not attempt.borrowed or self._examples.stopped.keys() & broken:
            return attempt
        return max(attempt, self._attempt(exercise, []), key=lambda either: either.score)

    def _attempt(self, exercise: Exercise, served: list[str]) -> _Attempt:
        attempt = _Attempt()
        stopped = None if served else self._examples.stopped.get(exercise.name)

        def serve(question: Ask) -> Answer:
            if question.name not in served:
                return Answer(None)
            attempt.borrowed.add(question.name)
            answer = self._helpers.serve(question)
            if answer.value is None and not values.is_whole(question.arguments):
                attempt.unserved = (
                    f"it gives its broken `{question.name}` an object that the working one cannot be sent"
                )
            return answer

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
            failure = self.stumbles.get(definitions[-1], Failure("missing"))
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
