"""One notebook's life in the sandbox. It survives a crash or a limit by starting again from what had run."""

from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Protocol

from mlgrader.sandbox.launcher import Launcher, StudentProcess
from mlgrader.sandbox.watchdog import Watchdog
from mlgrader.sandbox.wire.messages import (
    Answer,
    Ask,
    Call,
    ChannelError,
    Failure,
    Lacked,
    Ran,
    Reply,
    Returned,
    Run,
    Start,
)

MAX_FAILURES = 40
Helper = Callable[[Ask], Answer]


class GivenUpError(Exception):
    """The notebook crashed or passed a limit so often that a person should look at it."""


class Session:
    def __init__(self, launcher: Launcher, start: Start, seconds: float, new_folder: Callable[[], Path]) -> None:
        """After a restart the cells run again, so they need a `new_folder`, which they have not changed yet."""
        self._launcher = launcher
        self._start = start
        self._seconds = seconds
        self._new_folder = new_folder
        self._has_run = False
        self._live: tuple[StudentProcess, Watchdog] | None = None
        self._history: list[Run] = []
        self._failures = 0
        self.was_stopped = False
        """Whether it met a limit or crashed, which may go otherwise the next time."""
        self.spoiled: Lacked = ""
        self.missing: dict[str, str] = {}
        """The packages that cells looked for in vain, by the cells' names."""

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._end()

    def run(self, request: Run) -> Ran:
        reply = self._try_twice(request, None)
        ran = reply if isinstance(reply, Ran) else Ran(failure=reply if isinstance(reply, Failure) else self._crashed())
        if self._live and not (ran.failure and ran.failure.is_limit):
            self._history.append(request)
        return ran

    def call(self, request: Call, helper: Helper | None = None) -> Returned | Failure:
        reply = self._try_twice(request, helper)
        return reply if isinstance(reply, Returned | Failure) else self._crashed()

    def _try_twice(self, request: Run | Call, helper: Helper | None) -> Reply:
        """Send a request. Only a second crash counts: a process may be killed from outside, as when memory runs out."""
        self._revive()
        reply = self._exchange(request, helper)
        if isinstance(reply, Failure) and reply.kind == "crash":
            self._revive()
            reply = self._exchange(request, helper)
        failure = _failure_in(reply)
        if failure and failure.kind == "memory":
            self._end()  # What it holds would leave no room for the next answer.
            self._count_failure()
            failure.lacked = "memory" if self._is_half_full() else failure.lacked
        return reply

    def _is_half_full(self) -> bool:
        """Whether the cells that worked hold so much memory that the one which ran out of it may be blameless."""
        self._revive()
        assert self._live
        return self._live[1].grown_mb() > self._launcher.setup.memory_mb / 2

    def _revive(self) -> None:
        while not self._live:
            if self._has_run:
                self._start.folder = str(self._new_folder())
            self._has_run = True
            student = self._launcher.launch(self._start)
            self._live = student, Watchdog(student, self._seconds, self._launcher.setup.memory_mb)
            for request in self._history:
                self._exchange(request, None)
                if not self._live:
                    break

    def _exchange(self, request: Run | Call, helper: Helper | None) -> Reply:
        assert self._live
        student, watchdog = self._live
        reply: Reply | None
        with watchdog.timing() as task:
            try:
                student.channel.send(request)
                while isinstance(reply := student.channel.receive(), Ask) and helper and not task.exceeded:
                    student.channel.send(helper(reply))
            except ChannelError:
                reply = None
        if reply is None or isinstance(reply, Ask):
            reply = self._crashed()
        elif task.exceeded:
            self._count_failure()
        self.missing |= reply.missing
        self.spoiled = self.spoiled or reply.spoiled
        if not task.exceeded:
            return reply
        stopped, interrupted = Failure(task.exceeded, lacked="load" if task.was_starved else ""), _failure_in(reply)
        if interrupted and interrupted.lacked == "import":
            stopped.lacked = "import"
        return Ran(reply.outputs, stopped) if isinstance(reply, Ran) else stopped

    def _crashed(self) -> Failure:
        self._end()
        self._count_failure()
        return Failure("crash")

    def _count_failure(self) -> None:
        self.was_stopped = True
        self._failures += 1
        if self._failures > MAX_FAILURES:
            raise GivenUpError

    def _end(self) -> None:
        if self._live:
            student, watchdog = self._live
            self._live = None
            student.close()
            watchdog.stop()


def _failure_in(reply: Reply) -> Failure | None:
    return reply.failure if isinstance(reply, Ran) else reply if isinstance(reply, Failure) else None


class SessionOpener(Protocol):
    def __call__(self, protected: Sequence[str] = (), watched: Sequence[str] = (), *, apart: bool = False) -> Session:
        """Open a session. One that is `apart` finds only the assignment's files, and none of the student's."""
