"""Collecting what a cell prints and displays, within limits."""

import base64
import io
import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any, Literal

from mlgrader.sandbox.wire.calls import TooMuchOutput
from mlgrader.sandbox.wire.messages import Output, Run, StderrRules

KEPT_TEXT = 100_000
KEPT_DISPLAYS = 10 * 2**20
MAX_TEXT = 50 * 2**20


class Recorder:
    def __init__(self) -> None:
        self.cells: dict[str, Run] = {}
        """The cells that have run, by the names of their files."""
        self.widgets: set[str] = set()
        """The output widgets that are catching all output, so that the cell gets none."""
        self.folder = ""
        self.begin()

    def begin(self, rules: StderrRules | None = None) -> None:
        self.outputs: list[Output] = []
        self.overheard = False
        self._rules = rules
        self._complaints: list[str] = []
        self._printed = self._displayed = 0

    def clear(self) -> None:
        if not self.widgets:
            self.outputs.clear()
            self._complaints.clear()

    @property
    def complained(self) -> bool:
        return self._counts("".join(self._complaints))

    @contextmanager
    def listening(self) -> Iterator[None]:
        """During a test, catch what reaches standard error from outside Python."""
        if not self._rules:
            yield
            return
        before = os.dup(2)
        with tempfile.TemporaryFile(dir=self.folder) as caught:
            os.dup2(caught.fileno(), 2)
            try:
                yield
            finally:
                os.dup2(before, 2)
                os.close(before)
            caught.seek(0)
            text = caught.read(KEPT_TEXT).decode(errors="replace")
        self.overheard = self._counts(text)
        self.print("stderr", text)

    def print(self, stream: Literal["stdout", "stderr"], text: str) -> None:
        room = KEPT_TEXT - self._printed
        self._printed += len(text)
        if self._printed > MAX_TEXT:
            raise TooMuchOutput
        if room < 0 or not text:
            return
        if len(text) > room:
            text = f"{text[:room]}\n[Output cut at {KEPT_TEXT:,} characters.]\n"
        if not self.outputs or self.outputs[-1].kind != stream:
            self.outputs.append(Output(stream, {"text/plain": ""}))
        self.outputs[-1].data["text/plain"] += encodable(text)

    def display(self, kind: Literal["display_data", "execute_result"], bundle: Mapping[str, Any]) -> None:
        data = {
            mime: base64.b64encode(content).decode() if isinstance(content, bytes) else encodable(content)
            for mime, content in bundle.items()
            if isinstance(content, str | bytes)
        }
        self._displayed += sum(map(len, data.values())) + 100
        if self.widgets:
            kind = "display_data"
        if self._displayed <= KEPT_DISPLAYS:
            self.outputs.append(Output(kind, data))
        elif kind == "execute_result":
            self.outputs.append(Output(kind, {"text/plain": data.get("text/plain", "")[:KEPT_TEXT]}))

    def note_complaint(self, text: str, frame: FrameType | None) -> None:
        """Note what a test writes to standard error, as nbgrader fails it. Warnings and student code do not count."""
        if not self._rules or self.widgets:
            return
        # A magic such as %%bash writes from a thread of its own.
        authors = {None if threading.current_thread() is threading.main_thread() else "test"}
        while frame:
            is_warning = frame.f_globals.get("__name__") in ("warnings", "_py_warnings")
            authors.add("student" if is_warning else self._author(frame.f_code.co_filename, self._rules))
            frame = frame.f_back
        if "test" in authors and "student" not in authors:
            self._complaints.append(text)

    def _author(self, file: str, rules: StderrRules) -> str | None:
        if file in self.cells:
            return self.cells[file].author
        if file.startswith("<"):
            return None
        path = os.path.abspath(file)
        is_given = any(path == os.path.normpath(os.path.join(self.folder, name)) for name in rules.modules)
        return "student" if path.startswith(self.folder) and not is_given else None

    def _counts(self, text: str) -> bool:
        return bool(text) and not (self._rules and self._rules.ignored and re.search(self._rules.ignored, text))


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, recorder: Recorder, name: Literal["stdout", "stderr"]) -> None:
        self._recorder = recorder
        self.name = name

    def write(self, text: str) -> int:
        if self.name == "stderr" and text:
            self._recorder.note_complaint(text, sys._getframe(1))
        self._recorder.print(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Do nothing: a kernel's streams outlast the cell that closes them."""


def encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()
