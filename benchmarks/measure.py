"""Timing a command from its start to its exit."""

import contextlib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


@dataclass
class Measured:
    seconds: float
    cpu: float
    own_cpu: float
    """That of the command's first process alone."""
    peak_mb: float
    """The sum of all its processes' proportional shares."""


def median(runs: Iterable[Measured]) -> Measured:
    return Measured(*map(statistics.median, zip(*map(astuple, runs))))


def run(folder: Path, *command, worst_status: int = 0) -> Measured:
    return run_together([folder], *command, worst_status=worst_status)


def run_together(folders: list[Path], program: str, *arguments, worst_status: int = 0) -> Measured:
    """The same command in each folder, side by side."""
    command = [BIN / program, *map(str, arguments)]
    environment = os.environ | {"PATH": f"{command[0].parent}{os.pathsep}{os.environ['PATH']}"}
    os.sync()
    with tempfile.TemporaryFile("w+") as log:
        cpu, began = _children_cpu(), time.perf_counter()
        started = [psutil.Popen(command, cwd=each, env=environment, stdout=log, stderr=log) for each in folders]
        with _sampling_memory(started) as samples:
            for process in started:
                os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            seconds = time.perf_counter() - began
        own_cpu = sum(sum(process.cpu_times()[:2]) for process in started)
        if not all(0 <= process.wait() <= worst_status for process in started):
            log.seek(0)
            sys.exit(f"{subprocess.list2cmdline(command)} failed:\n{log.read()[-3000:]}")
    return Measured(seconds, _children_cpu() - cpu, own_cpu, max(samples, default=0) / 2**20)


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


@contextlib.contextmanager
def _sampling_memory(started: list[psutil.Process]):
    samples, ended = [], threading.Event()

    def sample():
        while not ended.wait(1):
            samples.append(0)
            for member in (member for process in started for member in family(process)):
                with contextlib.suppress(psutil.Error):
                    samples[-1] += member.memory_full_info().pss

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        ended.set()
        sampler.join()


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
