"""Holding a student's process to its limits, from outside."""

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import psutil

from mlgrader.sandbox.launcher import StudentProcess

MAX_PROCESSES = 32
_TICK = 0.1
_GRACE = 0.5
_WALL_CLOCK_FACTOR = 20
_LIBRARIES_MB = 512


@dataclass
class Task:
    """One cell or call."""

    seconds: float = 0
    exceeded: Literal["time", "memory"] | None = None


class Watchdog:
    """Enforces the limits. It charges time spent computing or sleeping, not waiting for a core on a busy machine."""

    def __init__(self, student: StudentProcess, seconds: float, memory_mb: int) -> None:
        self._student = student
        self._seconds = seconds
        self._memory = (memory_mb + _LIBRARIES_MB) * 2**20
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

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _watch(self) -> None:
        process = self._student.process
        computed, then = 0.0, time.monotonic()
        with contextlib.suppress(psutil.Error):
            while not self._stopped.wait(_TICK):
                task, began, now = self._task, self._began, time.monotonic()
                total = sum(process.cpu_times()[:2])
                if began is not None:
                    elapsed = now - max(then, began)
                    waiting_for_a_core = process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                    task.seconds += min(total - computed, elapsed) if waiting_for_a_core else elapsed
                    task.seconds = max(task.seconds, (now - began) / _WALL_CLOCK_FACTOR)
                    with self._enforcing:
                        if self._began == began:
                            self._enforce(task)
                computed, then = total, now

    def _enforce(self, task: Task) -> None:
        """Stop a task that is over a limit. An interrupt keeps earlier definitions; a process that ignores it dies."""
        if task.seconds > 2 * _TICK and self._is_too_large():
            task.exceeded = "memory"
            self._student.kill()
        elif task.seconds > self._seconds and not task.exceeded:
            task.exceeded = "time"
            self._student.interrupt()
        elif task.seconds > self._seconds + _GRACE:
            self._student.kill()

    def _is_too_large(self) -> bool:
        family = self._student.family()
        held = 0
        for member in family[:MAX_PROCESSES]:
            with contextlib.suppress(psutil.Error):
                held += member.memory_info().rss if len(family) == 1 else member.memory_full_info().uss
        return len(family) > MAX_PROCESSES or held > self._memory
