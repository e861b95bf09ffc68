"""What mlgrader is compared with. Each is timed on a few submissions, and extrapolated."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import classic_courses
from classes import Bench, unconfigure
from measure import run, run_together


@dataclass
class Line:
    """Seconds for a class of any size."""

    start: float
    each: float

    @classmethod
    def through(cls, one: float, some: float, size: int) -> "Line":
        each = (some - one) / (size - 1)
        return cls(one - each, each)

    def __call__(self, size: int) -> float:
        return self.start + self.each * size


def autograde(bench: Bench, sample: int) -> tuple[Line, Path]:
    """Also gives the course in which the sample was graded."""
    courses = [bench.course(size, stock=True) for size in (1, sample)]
    one, some = (run(course, "nbgrader", "autograde", bench.week).seconds for course in courses)
    return Line.through(one, some, sample), courses[1]


def generate_feedback(bench: Bench, sample: int = 6) -> Line:
    courses = [bench.course(size) for size in (1, sample)]
    for course in courses:
        run(course, "mlgrader", "grade", bench.week)
        unconfigure(course)
    one, some = (run(course, "nbgrader", "generate_feedback", bench.week, "--force").seconds for course in courses)
    return Line.through(one, some, sample)


def two_side_by_side(bench: Bench, sample: int, alone: Line) -> Line:
    half = sample // 2
    halves = [bench.course(half, start=start, stock=True) for start in (0, half)]
    seconds = run_together(halves, "nbgrader", "autograde", bench.week).seconds
    return Line(alone.start, (seconds - alone.start) / (2 * half))


def otter(bench: Bench, sample: int = 3) -> Line:
    """`otter run`, once for each submission, in an environment of its own."""
    folder = bench.folder / "otter"
    classic_courses.write_otter_tests(folder / "tests", bench.name)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    libraries = "otter-grader", "ipykernel", "scikit-learn", "matplotlib"
    run(folder, "uv", "pip", "install", "--compile-bytecode", "--python", folder / "venv", *libraries)
    program = folder / "venv/bin/otter"
    run(folder, program, "generate")
    seconds = 0.0
    for path in bench.course(sample).glob("submitted/*/*/*.ipynb"):
        notebook = json.loads(path.read_text())
        notebook["cells"] = [
            cell for cell in notebook["cells"] if not cell["metadata"].get("nbgrader", {}).get("grade")
        ]
        path.write_text(json.dumps(notebook))
        seconds += run(folder, program, "run", path).seconds
        if not sum(test.get("score", 0) for test in json.loads((folder / "results.json").read_text())["tests"]):
            sys.exit("Otter gave no marks, so it did not run the tests.")
    return Line(0, seconds / sample)


def floor(bench: Bench, course: Path, processes: int) -> float:
    """CPU seconds of one submission's own code in a warm process, while that many such processes run."""
    command = [sys.executable, Path(__file__).with_name("floor.py"), bench.week]
    started = [subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE) for _ in range(processes)]
    return sum(float(process.communicate()[0]) for process in started) / processes


def formgrader_button(bench: Bench, *, stock: bool) -> float:
    """Seconds for each press after the first: the call that formgrader's server makes, in a process that stays up."""
    script = (
        "import sys, time; from nbgrader.apps import NbGraderAPI\n"
        "from traitlets.config.loader import PyFileConfigLoader\n"
        "api = NbGraderAPI(config=PyFileConfigLoader('nbgrader_config.py').load_config())\n"
        "first, *rest = sorted(api.get_submitted_students(sys.argv[1]))\n"
        "api.autograde(sys.argv[1], first); began = time.perf_counter()\n"
        "assert all(api.autograde(sys.argv[1], student)['success'] for student in rest)\n"
        "open('seconds', 'w').write(str((time.perf_counter() - began) / len(rest)))"
    )
    course = bench.course(3, stock=stock)
    run(course, "python", "-c", script, bench.week)
    return float((course / "seconds").read_text())
