"""What each part of a cluster costs, and whether the one writer's cost holds in a very large class."""

import contextlib
import json
import shutil
import statistics
import subprocess
import time
import timeit
from datetime import UTC, datetime
from pathlib import Path

import psutil
from classes import Bench
from figures import Figures, amount
from measure import BIN, family, run

from mlgrader.course.settings import Course
from mlgrader.intake import Person
from mlgrader.questions.assignment import Assignment
from mlgrader.records.record import Record
from mlgrader.records.week import Week
from mlgrader.sandbox.process import usable_cores

_OUR_MODULES = {"mlgrader.grading.cluster.engine", "mlgrader.sandbox.child"}
_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def time_cluster(bench: Bench, figures: Figures):
    """A cost for each submission is the slope from the small class to the large."""
    costs = {}
    with _cluster(bench.folder) as (address, scheduler, workers):
        for size in (1, 30, 200):
            course = bench.course(size)
            before = _cpu(scheduler), _cpu(workers)
            client = run(course, "mlgrader", "grade", bench.week, "--scheduler", address)
            _wait_until(lambda: not any(_OUR_MODULES.intersection(each.cmdline()) for each in family(workers)))
            costs[size] = {"client": client.cpu, "scheduler": _cpu(scheduler) - before[0]}
            costs[size]["workers"] = _cpu(workers) - before[1]
            figures.add(bench.name, "`mlgrader grade --scheduler`, clean", {f"{size:,}": amount(client.seconds)})
    for part in costs[200]:
        each = (costs[200][part] - costs[30][part]) / 170
        figures.add("on a cluster", part, {f"CPU for each submission of {bench.name}": amount(each * 1000, "ms")})


def time_writer(bench: Bench, figures: Figures, sizes: list[int]):
    """On this machine's cores, where the command's first process collects and writes, as a cluster's client does."""
    for size in sizes:
        course = bench.course(size)
        measured = run(course, "mlgrader", "grade", bench.week)
        cells = {"takes": amount(measured.seconds), "peak memory": amount(measured.peak_mb, "MB")}
        cells["the writer's CPU for each"] = amount(measured.own_cpu / size * 1000, "ms")
        cells["`export`"] = amount(run(course, "mlgrader", "export", bench.week).seconds)
        figures.add(f"class of {bench.name}", f"{size:,}", cells)
        shutil.rmtree(course)


def time_gradebook(bench: Bench, figures: Figures, sizes: list[int]):
    """One result is written for ever more students, into the record and the gradebook."""
    folder = bench.course(1)
    run(folder, "mlgrader", "grade", bench.week)
    assignment = Assignment.open(Course.open(folder), bench.week)
    (record,) = Week(assignment).records(assignment.course.students(bench.week))
    batch = sizes[-1] // 100
    for start in range(0, sizes[-1], batch):
        students, began = [f"student-{number}" for number in range(start, start + batch)], time.perf_counter()
        week = Week(assignment)
        week.receive([(Person(student), record.attempt) for student in students])
        list(week.add_results(dict.fromkeys(students, (record.result, "")), record.grading.source))
        if start + batch in sizes:
            each = amount((time.perf_counter() - began) / batch * 1000, "ms")
            size = sum((folder / name).stat().st_size for name in ("gradebook.db", ".mlgrader/record.db")) / 2**20
            cells = {"time for each": each, "size": amount(size, "MB")} | _time_one_student(assignment, record)
            figures.add(f"records of {bench.name}", f"{start + batch:,}", cells)


def _time_one_student(assignment: Assignment, record: Record) -> dict[str, str]:
    """What a server would do for one request, each time with a new `Week`: the median of nine."""
    student, question = record.person, record.result.items[0]
    notebook = (assignment.course.state / "files" / record.attempt.notebooks[question.notebook]).read_bytes()
    steps = {
        "hand in": lambda week: week.hand_in(student, {question.notebook: notebook}, datetime.now(UTC)),
        "add the result": lambda week: list(week.add_results({student.id: (record.result, "")}, "")),
        "set a mark": lambda week: week.set_mark(student.id, question.key, 0, by="benchmark"),
        "read": lambda week: week.standing(student.id),
    }
    times = {
        name: timeit.repeat(lambda s=step: s(Week(assignment)), number=1, repeat=9) for name, step in steps.items()
    }
    return {name: amount(statistics.median(each) * 1000, "ms") for name, each in times.items()}


@contextlib.contextmanager
def _cluster(folder: Path):
    def start(*arguments):
        command = [BIN / "dask", *map(str, arguments), *_LOOPBACK]
        started.append(psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log))
        return started[-1]

    started, found = [], folder / "scheduler.json"
    with (folder / "dask.log").open("w") as log:
        try:
            scheduler = start("scheduler", "--port", 0, "--scheduler-file", found)
            _wait_until(lambda: found.exists() and found.read_text())
            address = json.loads(found.read_text())["address"]
            workers = start("worker", address, "--nworkers", usable_cores(), "--nthreads", 1)
            _wait_until(lambda: Path(log.name).read_text().count("Registered to") >= usable_cores())
            yield address, scheduler, workers
        finally:
            for member in [member for process in started for member in family(process)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
            for process in started:
                process.wait()


def _cpu(process: psutil.Process) -> float:
    """With its descendants, alive or ended."""
    return sum(sum(member.cpu_times()[:4]) for member in family(process))


def _wait_until(condition):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with contextlib.suppress(psutil.Error):
            if condition():
                return
        time.sleep(0.2)
    raise TimeoutError("The cluster did not get ready.")
