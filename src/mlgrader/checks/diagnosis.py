"""Naming a student's mistake: the declared wrong implementation that behaves as their answer does."""

import hashlib
from collections.abc import Sequence

from mlgrader.checks.assertions import WrongError
from mlgrader.checks.declarations import INPUT_CHANGED, SHORTCUT, Exercise
from mlgrader.checks.subjects import Caller, CallFailedError, Observation, Reply, call_here, value_of
from mlgrader.checks.suite import Outcome
from mlgrader.sandbox.wire.messages import Failure, Returned
from mlgrader.selfcheck.examples import MISTAKE_COMPARISON, literal


def diagnose(exercise: Exercise, outcomes: Sequence[Outcome], reference: Caller) -> str | None:
    """Name the mistake that explains all that went wrong in the first failed check; of several, the best overall."""
    failed = next((outcome for outcome in outcomes if outcome.error), None)
    if not failed:
        return None
    if isinstance(failed.error, WrongError) and failed.error.mistake:
        return failed.error.mistake
    evidence = [
        call
        for call in failed.calls
        if call.name == exercise.name and not _alike(call.reply, reference(call.name, call.arguments))
    ]
    everything = [call for outcome in outcomes for call in outcome.calls if call.name == exercise.name]

    def matches(place: int, calls: list[Observation]) -> int:
        return sum(_alike(call.reply, call_here(exercise.mistakes[place][1], call.arguments)) for call in calls)

    suspects = [
        place
        for place, (mistake, _) in enumerate(exercise.mistakes)
        if evidence and mistake not in (SHORTCUT, INPUT_CHANGED) and matches(place, evidence) == len(evidence)
    ]
    if len(suspects) > 1:
        suspects.sort(key=lambda place: -matches(place, everything))
    return exercise.mistakes[suspects[0]][0] if suspects else None


def behaviour(outcomes: Sequence[Outcome]) -> str:
    """Digest an answer's results, in a way that containers and rounding do not change."""
    results = []
    for call in (call for outcome in outcomes for call in outcome.calls):
        try:
            results.append(literal(value_of(call.reply)).replace(".0,", ",").replace(".0]", "]"))
        except CallFailedError as error:
            results.append(error.failure.type_name or error.failure.kind)
    return hashlib.sha256(repr(results).encode()).hexdigest()[:12]


def _alike(one: Reply, other: Reply) -> bool:
    if isinstance(one, Failure) and isinstance(other, Failure):
        return (one.kind, one.type_name, one.message) == (other.kind, other.type_name, other.message)
    if isinstance(one, Returned) and isinstance(other, Returned) and one.value == other.value:
        return True
    try:
        return not MISTAKE_COMPARISON.difference(value_of(one), value_of(other))
    except CallFailedError:
        return False
