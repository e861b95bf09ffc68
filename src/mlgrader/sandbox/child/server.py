"""One student's process: it runs cells and answers calls until the grader hangs up."""

import contextlib
import io
import os
import random
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import IO, Any

import numpy as np

from mlgrader.sandbox.child import shortcuts
from mlgrader.sandbox.child.imports import MissingPackages, add_working_folder
from mlgrader.sandbox.child.kernel import Kernel
from mlgrader.sandbox.child.names import ProtectedNames, libraries_kept
from mlgrader.sandbox.child.outputs import Stream
from mlgrader.sandbox.wire import values
from mlgrader.sandbox.wire.calls import generators_in, observe
from mlgrader.sandbox.wire.messages import (
    PID_BYTES,
    Answer,
    Ask,
    Call,
    Channel,
    ChannelError,
    Failure,
    Ran,
    Request,
    Returned,
    Run,
    Start,
)


def serve(kernel: Kernel, start: Start, reader: IO[bytes], writer: IO[bytes]) -> None:
    kernel.move_to(start.folder)
    add_working_folder()
    sys.stdout, sys.stderr = Stream(kernel.recorder, "stdout"), Stream(kernel.recorder, "stderr")
    sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
    random.seed(start.seed)
    np.random.seed(start.seed)
    writer.write(os.getpid().to_bytes(PID_BYTES))
    writer.flush()
    with contextlib.suppress(ChannelError):
        _Server(kernel, Channel(reader, writer, Request), ProtectedNames(kernel.shell.user_ns, start.protected)).run()


class _Server:
    def __init__(self, kernel: Kernel, channel: Channel[Request], names: ProtectedNames) -> None:
        self._kernel = kernel
        self._channel = channel
        self._names = names
        self._streams = sys.stdout, sys.stderr
        self._busy = False
        sys.meta_path.append(missing := MissingPackages(kernel.recorder.cells))
        self._missing = missing.by_cell
        signal.signal(signal.SIGINT, self._interrupt)

    def run(self) -> None:
        pid = os.getpid()
        while True:
            request = self._channel.receive()
            try:
                self._busy = True
                reply = self._run(request) if isinstance(request, Run) else self._call(request)
                self._busy = False
            except BaseException as error:
                self._busy = False
                reply = self._kernel.describe(error)
            if os.getpid() != pid:
                os._exit(0)
            reply.missing, reply.spoiled = self._missing, self._kernel.spoiled
            self._channel.send(reply)

    def _interrupt(self, _signal: int, _frame: FrameType | None) -> None:
        if self._busy:
            raise KeyboardInterrupt

    def _run(self, request: Run) -> Ran:
        shielded: list[str] = []
        with contextlib.ExitStack() as stack:
            if request.patches:
                stack.enter_context(libraries_kept(shielded))
            if request.author == "test":
                shielded += stack.enter_context(self._names.restored())
            ran = self._kernel.run(request)
        self._names.remember()
        ran.was_shielded = bool(shielded)
        return ran

    def _call(self, request: Call | Answer) -> Returned | Failure:
        assert isinstance(request, Call)
        self._kernel.recorder.begin()
        shortcuts.called.clear()
        sys.stdout, sys.stderr = self._streams
        with self._names.restored(deleted=True), self._serving(request.served):
            function = self._kernel.shell.user_ns.get(request.name)
            if not callable(function):
                return Failure("missing")
            try:
                returned = observe(function, request.arguments)
            except (FloatingPointError, Warning):
                # A scratch cell may have turned warnings into errors, and a warning costs no marks.
                with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                    returned = observe(function, request.arguments)
        returned.watched_calls = sorted(shortcuts.called)
        return returned

    @contextlib.contextmanager
    def _serving(self, helpers: list[str]) -> Iterator[None]:
        """Stand the grader's working helpers in for the student's own."""
        namespace = self._kernel.shell.user_ns
        own = {name: namespace[name] for name in helpers if name in namespace}
        namespace.update({name: self._remote(name) for name in helpers})
        try:
            yield
        finally:
            for name in helpers:
                namespace.pop(name, None)
            namespace.update(own)

    def _remote(self, name: str) -> Callable[..., Any]:
        def ask(*args: Any, **kwargs: Any) -> Any:
            question = Ask(name, values.encode((args, kwargs)))
            self._busy = False
            self._channel.send(question)
            answer = self._channel.receive()
            self._busy = True
            if not isinstance(answer, Answer) or answer.value is None:
                raise ValueError(f"{name} does not take these arguments")
            result, generators = values.decode(answer.value)
            for own, used in zip(generators_in(args, kwargs), generators):
                own.bit_generator.state = used.bit_generator.state
            return result

        return ask
