"""Holding a student's process to its limits, from outside."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import psutil

from mlgrader.sandbox.launcher import StudentProcess

MAX_PROCESSES = 32 + (os.cpu_count() or 1)
"""A process pool starts one for each core."""
_MAX_THREADS = 100
_READY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_STALL = 1.0
_TICK = 0.1
_GRACE = 0.5
_WALL_CLOCK_FACTOR = 20
_LIBRARIES_MB = 512


@dataclass
class Task:
    """One cell or call."""

    seconds: float = 0
    wall: float = 0
    """The time that has passed while the grader was running."""
    stalled: float = 0
    """For how long it has seemed ready, and got no CPU time at all."""
    exceeded: Literal["time", "memory"] | None = None
    was_starved: bool = False
    """Whether it ran out of time while waiting for a core."""

    def charge(self, elapsed: float, used: float, is_ready: bool, *, is_paused: bool) -> None:
        self.wall += elapsed
        self.stalled = self.stalled + elapsed if is_ready and not used else 0
        # macOS and Windows call every process running. One that stands still for long is blocked, whatever they say.
        is_waiting_for_a_core = is_ready and self.stalled < _STALL
        self.seconds += min(used, elapsed) if is_waiting_for_a_core or is_paused else elapsed


class Watchdog:
    """Enforces the limits. It charges time spent computing or sleeping, not waiting for a core on a busy machine."""

    def __init__(self, student: StudentProcess, seconds: float, memory_mb: int) -> None:
        self._student = student
        self._seconds = seconds
        self._memory = (memory_mb + _LIBRARIES_MB) * 2**20
        self._first_size = self._size()
        self._task = Task()
        self._began: float | None = None
        self._enforcing = threading.Lock()
        """Held so that an interrupt meant for one task cannot reach the next."""
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    @contextlib.contextmanager
    def timing(self) -> Iterator[Task]:
        self._task, self._began = Task(), time.monotonic()
        try:
            yield self._task
        finally:
            with self._enforcing:
                self._began = None

    def grown_mb(self) -> float:
        return (self._size() - self._first_size) / 2**20

    def _size(self) -> int:
        with contextlib.suppress(psutil.Error):
            return self._student.process.memory_info().vms
        return 0

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _watch(self) -> None:
        process = self._student.process
        computed: dict[int, float] = {}
        then = time.monotonic()
        with contextlib.suppress(psutil.Error):
            while not self._stopped.wait(_TICK):
                task, began, now = self._task, self._began, time.monotonic()
                # A long gap means that the grader itself was paused, as on a laptop whose lid is shut.
                elapsed, then = min(now - max(then, began or now), 2 * _TICK), now
                family = self._student.family() if task.wall > _TICK else [process]
                used, is_ready = _activity(family, computed)
                if began is not None:
                    task.charge(elapsed, used, is_ready, is_paused=process.status() == psutil.STATUS_STOPPED)
                    with self._enforcing:
                        if self._began == began:
                            self._enforce(task, family)

    def _enforce(self, task: Task, family: list[psutil.Process]) -> None:
        """Stop a task that is over a limit. An interrupt keeps earlier definitions; a process that ignores it dies."""
        seconds = max(task.seconds, task.wall / _WALL_CLOCK_FACTOR)
        if task.wall > 2 * _TICK and self._is_too_large(family):
            task.exceeded = "memory"
            self._student.kill()
        elif seconds > self._seconds and not task.exceeded:
            task.exceeded, task.was_starved = "time", task.seconds <= self._seconds
            self._student.interrupt()
        elif seconds > self._seconds + _GRACE:
            self._student.kill()

    def _is_too_large(self, family: list[psutil.Process]) -> bool:
        held = 0
        for member in family[:MAX_PROCESSES]:
            with contextlib.suppress(psutil.Error):
                held += member.memory_info().rss if len(family) == 1 else member.memory_full_info().uss
        return len(family) > MAX_PROCESSES or held > self._memory


def _activity(family: list[psutil.Process], computed: dict[int, float]) -> tuple[float, bool]:
    """Return the CPU time used since the totals in `computed`, and whether any thread is ready to go on."""
    used, is_ready = 0.0, False
    for member in family[:MAX_PROCESSES]:
        with contextlib.suppress(psutil.Error):
            total = sum(member.cpu_times()[:4])
            used += total - computed.get(member.pid, 0)
            computed[member.pid] = total
            is_ready = is_ready or any(state in _READY for state in _states(member))
    return used, is_ready


def _states(process: psutil.Process) -> Iterator[str]:
    yield process.status()
    if psutil.LINUX:
        yield from (psutil.Process(thread.id).status() for thread in process.threads()[:_MAX_THREADS])
