"""What `check`, `ready` and `progress` do in a release notebook."""

import contextlib
import io
import os
import re
import sys
import textwrap
import traceback
import warnings
from typing import Any

from mlgrader.language import _
from mlgrader.selfcheck.compare import explain
from mlgrader.selfcheck.examples import (
    EXAMPLE_COMPARISON,
    MISTAKE_COMPARISON,
    from_literal,
    run_example,
    shortened,
    shown,
)
from mlgrader.selfcheck.options import chosen_option, is_blank
from mlgrader.selfcheck.side_effects import Watched

_MARKS = {"done": "✅", "todo": "⬜", "wrong": "❌"}
_WIDTH = 78


class NotDoneError(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """What IPython, and so Validate, shows in place of this helper's own code."""
        return [str(self)]


class SelfCheck:
    def __init__(self, items: dict[str, dict[str, Any]]) -> None:
        self._items = items
        self._names = vars(sys.modules["__main__"])

    def check(self, name: str) -> None:
        """nbgrader gives a silent cell full marks, so this one raises wherever nbgrader would count it."""
        stage = os.environ.get("NBGRADER_EXECUTION")
        if stage == "autograde":
            raise RuntimeError("This notebook is graded by mlgrader, which this nbgrader is not set up to use.")
        state, message = self._judge(name)
        first, *rest = f"{_MARKS[state]} {name}: {message}".split("\n")
        said = "\n".join([_wrapped(first), *rest])
        print(said)
        if stage == "validate" and state != "done" and not self._items.get(name, {}).get("optional"):
            raise NotDoneError(said)

    def ready(self, *names: str) -> bool:
        waiting = [name for name in names if self._judge(name)[0] != "done"]
        if waiting:
            print(
                _("This cell is waiting for {names}. Run it again when its check passes.").format(
                    names=", ".join(waiting)
                )
            )
        return not waiting

    def progress(self) -> None:
        for optional, title in (
            (False, _("Required: {done} of {all} done")),
            (True, _("Optional: {done} of {all} done")),
        ):
            states = {name: self._judge(name)[0] for name, item in self._items.items() if item["optional"] == optional}
            if states:
                print(title.format(done=list(states.values()).count("done"), all=len(states)))
                print("\n".join(f"  {_MARKS[state]} {name}" for name, state in states.items()))
        if not (self._names.get("student_name") or self._names.get("student_id")):
            print(_("Your name is missing: type it into the first code cell."))
        print(_("A tick means that the visible examples pass, or that a quiz has an answer."))
        print(_("Hidden checks go further."))
        print(_wrapped(_("To hand in: finish the written answer, save the notebook, and send this one .ipynb file.")))
        if "google.colab" in sys.modules:
            print(_("In Colab, you get the file with File > Download > Download .ipynb."))

    def _judge(self, name: str) -> tuple[str, str]:
        if name not in self._items:
            return "wrong", _("there is no such check. This notebook has: {names}.").format(
                names=", ".join(self._items)
            )
        item = self._items[name]
        if "options" in item:
            return self._judge_quiz(str(self._names.get(name, "?")), item["options"])
        if not callable(self._names.get(name)):
            return "todo", _("not defined yet. Run the cell that holds your function.")
        for example in item["examples"]:
            if verdict := self._judge_example(name, example):
                return verdict
        return "done", _("the visible examples pass. Hidden checks go further, so test it on cases of your own.")

    def _judge_quiz(self, typed: str, options: dict[str, list[str]]) -> tuple[str, str]:
        if is_blank(typed):
            return "todo", _("not answered yet. Put your option's letter between the quotes, and run that cell.")
        if letter := chosen_option(typed, options):
            return "done", _("read as {letter}. You will learn whether it is right from your feedback.").format(
                letter=letter
            )
        return "wrong", _('Answer with one letter in quotes, such as `"A"`.')

    def _judge_example(self, name: str, example: dict[str, Any]) -> tuple[str, str] | None:
        item, code, expected = self._items[name], example["code"], from_literal(example["expected"])
        function = Watched(self._names[name], item["shortcuts"], self._names)
        try:
            with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
                warnings.simplefilter("ignore")
                value = run_example(function, name, code)
        except NotImplementedError as error:
            return "todo", self._unwritten(name, traceback.extract_tb(error.__traceback__)[-1].name)
        except Exception as error:
            own = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.name == name]
            summary, wanted = _("Your function raised an error."), shown(expected)
            got = "\n".join([f"{type(error).__name__}: {error}", *filter(None, own[-1:])])
            advice = [item["mistakes"][key] for key, said in example["raises"] if said == str(error)]
            if isinstance(error, NameError):
                advice.append(_("Is the name misspelt, or is it from a cell above that has not been run yet?"))
        else:
            difference = EXAMPLE_COMPARISON.difference(value, expected)
            if function.shortcut or not difference:
                return self._judge_conduct(function, code, item["mistakes"])
            summary = explain("none" if value is None else difference)
            wanted, got = (shown(part, with_shape=difference == "shape") for part in (expected, value))
            advice = [
                item["mistakes"][key]
                for key, text in example["gives"]
                if not MISTAKE_COMPARISON.difference(value, from_literal(text))
            ]
        return _wrong(summary, {_("Example"): code, _("Expected"): wanted, _("You got"): got}, advice)

    def _unwritten(self, name: str, raised_in: str) -> str:
        if raised_in in self._items and raised_in != name:
            return _("it calls {name}, which is not written yet.").format(name=raised_in)
        return _("not attempted yet. Replace `raise NotImplementedError()` with your code, and run that cell.")

    def _judge_conduct(self, function: Watched, code: str, messages: dict[str, str]) -> tuple[str, str] | None:
        if function.shortcut:
            summary = _("It calls `{name}`, which earns no points here.").format(name=function.shortcut)
            return _wrong(summary, {}, [messages["library-shortcut"]])
        if function.change and "input-changed" in messages:
            before, after = map(shortened, function.change)
            parts = {_("Example"): code, _("The argument before"): before, _("The argument afterwards"): after}
            return _wrong(_("The result is right, but an argument was changed."), parts, [messages["input-changed"]])
        return None


def _wrong(summary: str, parts: dict[str, str], advice: list[str]) -> tuple[str, str]:
    lines = [f"   {label}:\n" + textwrap.indent(text, " " * 5) for label, text in parts.items()]
    return "wrong", "\n".join([summary, *lines, *(_wrapped(f"💡 {text}") for text in advice[:1])])


def _wrapped(text: str) -> str:
    """JupyterLab would break a long line in the middle of a word. Each sentence of a long text starts a line."""
    sentences = re.split(r"(?<=[.?]) (?=[A-Z가-힣])", text) if len(text) > _WIDTH else [text]
    lines = (line for sentence in sentences for line in textwrap.wrap(sentence, _WIDTH - 3, break_on_hyphens=False))
    return "\n   ".join(lines)
