"""What a failure in a student's process means for the score, and what the student may be told of it."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass

from mlgrader.language import _
from mlgrader.questions.results import Item, Verdict
from mlgrader.sandbox.wire.messages import Failure

_LIBRARY_ERRORS = ("AxisError", "LinAlgError", "NotFittedError", "InvalidParameterError", "UFuncTypeError")


def verdict_of(failure: Failure) -> Verdict:
    return "limit" if failure.is_limit else "error"


@dataclass(frozen=True)
class Narrator:
    code: Mapping[str, str]
    """The student's own code, by the name under which it ran."""
    seconds: float

    def tell(self, failure: Failure, *, hidden: bool) -> str:
        """Describe a failure. After hidden inputs, quote only the notebook: anything from the process may leak them."""
        if failure.kind != "error":
            return self._stopped(failure)
        known = hasattr(builtins, failure.type_name) or failure.type_name in _LIBRARY_ERRORS
        name = failure.type_name if known or not hidden else "Exception"
        error = name if hidden or not failure.message else f"{name}: {failure.message[:400]}"
        sentences = [_("Your code raised `{error}`.").format(error=error.replace("`", "'"))]
        lines = self.code.get(failure.cell, "").split("\n")
        if 0 < failure.line <= len(lines) and (line := lines[failure.line - 1].strip()):
            sentences.append(_("It happened at `{line}`.").format(line=line[:200]))
        if failure.unknown_name.isidentifier() and any(failure.unknown_name in code for code in self.code.values()):
            missing = _("No cell of the notebook defines `{name}`. Was its cell deleted, or is it misspelt?")
            sentences.append(missing.format(name=failure.unknown_name))
        if failure.type_name == "NotImplementedError":
            sentences.append(_("Delete that line once your code is in place."))
        return " ".join(sentences)

    def _stopped(self, failure: Failure) -> str:
        return {
            "time": _("Your code was stopped after {seconds:g} seconds. Is there a loop that never ends?"),
            "memory": _("Your code used too much memory, or started too many processes, and was stopped."),
            "output": _("Your code printed or returned too much, and was stopped. Is there a loop that never ends?"),
            "crash": _("Your code ended its own process."),
            "missing": _("The name does not hold a function once the notebook has run."),
        }[failure.kind].format(seconds=self.seconds)


def for_review(item: Item, cause: str) -> Item:
    """Take an item's score away, and leave it to a person."""
    item.score, item.verdict, item.concern = None, "grader-error", cause
    item.next_step, item.mistake, item.behaviour, item.example, item.checks, item.plots = "", None, "", None, [], []
    item.message = _("This could not be graded automatically, so your instructor will look at it.")
    return item
