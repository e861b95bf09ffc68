"""Trying a student's functions on the visible examples and curves, whose results may be shown in full."""

from mlgrader.checks.declarations import Exercise
from mlgrader.checks.graders import Graders
from mlgrader.checks.subjects import CallFailedError, example_arguments, value_of
from mlgrader.questions.exercise import curves
from mlgrader.questions.failures import Narrator
from mlgrader.questions.results import Example, Plot
from mlgrader.sandbox.session import Session
from mlgrader.sandbox.wire.messages import Call, Failure, Returned
from mlgrader.selfcheck.examples import EXAMPLE_COMPARISON, shown


class Examples:
    """What went wrong, by the exercise's name."""

    def __init__(self, graders: Graders, session: Session, narrator: Narrator) -> None:
        self._graders, self._session, self._narrator = graders, session, narrator
        self.failed: dict[str, Example] = {}
        self.errors: dict[str, Failure] = {}
        self.plots: dict[str, list[Plot]] = {}

    @property
    def stopped(self) -> dict[str, Failure]:
        return {name: failure for name, failure in self.errors.items() if failure.kind == "time"}

    def try_out(self, exercise: Exercise, *, with_curves: bool) -> None:
        if self.stopped.keys() & exercise.helpers:
            return
        self._try_examples(exercise)
        if with_curves and exercise.name not in self.failed:
            self._prove_curves(exercise)

    def _try_examples(self, exercise: Exercise) -> None:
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
                self.errors[exercise.name] = error.failure
                got = self._narrator.tell(error.failure, hidden=False).replace("`", "")
                self.failed[exercise.name] = Example(code, shown(expected), got)
                return
            if difference := EXAMPLE_COMPARISON.difference(value, expected):
                wanted, got = (shown(part, with_shape=difference == "shape") for part in (expected, value))
                self.failed[exercise.name] = Example(code, wanted, got)
                self.plots[exercise.name] = self._first_missed_curve(exercise)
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
                self.failed[exercise.name] = Example(curve, curves.FORM, got)
