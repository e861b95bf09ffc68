"""An assignment's pytest files, collected once and run for each student."""

import contextlib
import inspect
import sys
import traceback
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from mlgrader.checks.declarations import Exercise, Quiz
from mlgrader.checks.loading import place, place_of, slips_in, why_not_loaded
from mlgrader.checks.subjects import Caller, Observation, Subject, quietly
from mlgrader.errors import UserError

_UNUSED_PLUGINS = """
    assertion cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin stepwise
    setuponly setupplan terminal threadexception unittest unraisableexception warnings subtests
"""


@dataclass(frozen=True)
class Test:
    title: str
    points: float
    item: pytest.Item


@dataclass
class Outcome:
    test: Test
    error: BaseException | None = None
    calls: list[Observation] = field(default_factory=list)


class Suite:
    """The collected checks and quizzes, and the pytest plugin that gives the fixtures and keeps the outcomes."""

    def __init__(self, folder: Path) -> None:
        self.tests: dict[Exercise, list[Test]] = {}
        self.quizzes: list[Quiz] = []
        self._files: dict[Exercise | Quiz, Path] = {}
        self._modules: list[ModuleType] = []
        self._faults: list[str] = []
        arguments = [str(folder), "--rootdir", str(folder), "--confcutdir", str(folder), "-c", str(_NO_SETTINGS)]
        arguments += ["--disable-plugin-autoload", *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split())]
        with _private_imports(folder), quietly():
            try:
                config = pytest.Config.fromdictargs({}, arguments)
            except Exception as error:
                raise UserError(why_not_loaded(error, folder / "conftest.py")) from error
            config.pluginmanager.register(self)
            config.addinivalue_line("markers", "points(n): what a check is worth")
            config._do_configure()
            session = pytest.Session.from_config(config)
            config.hook.pytest_sessionstart(session=session)
            # pytest would take a [ in the course's path for the start of a test's parameters.
            config.invocation_params = replace(config.invocation_params, dir=folder)
            session.perform_collect(["."])
        for module in self._modules:
            self._declare(module, [item for item in session.items if getattr(item, "module", None) is module])
        if self._faults:
            raise UserError("\n".join(dict.fromkeys(self._faults)))

    def where(self, declared: Exercise | Quiz, text: str = "") -> str:
        """Name the line of its file that holds the start of this text, or else its name."""
        path = self._files[declared]
        content = path.read_text(encoding="utf-8", errors="replace")
        starts = (content.find(part) for part in (text.strip().partition("\n")[0], f'"{declared.name}"') if part)
        return place(path, next((content.count("\n", 0, start) + 1 for start in starts if start >= 0), None))

    def run(self, test: Test, student: Caller, reference: Caller, seed: int) -> Outcome:
        self._outcome = Outcome(test)
        self._student, self._reference, self._seed = student, reference, seed
        with quietly():
            test.item.ihook.pytest_runtest_protocol(item=test.item, nextitem=None)
        return self._outcome

    def _declare(self, module: ModuleType, items: list[pytest.Item]) -> None:
        found = [part for value in vars(module).values() for part in (value if isinstance(value, list) else [value])]
        path = Path(str(module.__file__))
        quizzes = dict.fromkeys(value for value in found if isinstance(value, Quiz))
        exercises = {value for value in found if isinstance(value, Exercise)}
        self.quizzes += quizzes
        self._files |= dict.fromkeys([*quizzes, *exercises], path)
        if len(exercises) > 1:
            self._faults.append(f"{place(path)}: it has several Exercises. Give each a test_NAME.py of its own.")
        elif items and not exercises:
            self._faults.append(f'{place(path)}: its checks have no exercise. Add `exercise = Exercise("NAME", ...)`.')
        elif exercises and not items:
            self._faults.append(f"{place(path)}: its Exercise has no check. Add a function named test_...")
        elif exercises:
            (exercise,) = exercises
            self._faults += slips_in(path, exercise, items)
            self.tests[exercise] = [test for item in items for test in self._test(item)]

    def _test(self, item: pytest.Item) -> Iterator[Test]:
        marker = item.get_closest_marker("points")
        points = marker.args[0] if marker and marker.args else None
        title = inspect.getdoc(getattr(item, "function", None))
        check = f"{place_of(item)}: {item.name.partition('[')[0]}"
        if not isinstance(points, int | float) or not points > 0:
            self._faults.append(f"{check} has no points. Put @pytest.mark.points(n) above it, with n above 0.")
        elif not title:
            self._faults.append(f"{check} has no docstring. Give it one: students read it as the check's title.")
        else:
            yield Test(title, float(points), item)

    @pytest.fixture
    def student(self) -> Subject:
        return Subject(self._student, self._outcome.calls)

    @pytest.fixture
    def reference(self) -> Subject:
        return Subject(self._reference, [])

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        return np.random.default_rng([self._seed, zlib.crc32(request.node.nodeid.encode())])

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Any:
        report = yield
        if not report.passed:
            self._faults.append(why_not_loaded(report.call.excinfo.value, collector.path))
        elif isinstance(collector, pytest.Module):
            self._modules.append(collector.obj)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """Keep the check's first error. pytest's own report formats a traceback, which costs more than the check."""
        if call.excinfo and not self._outcome.error:
            self._outcome.error = call.excinfo.value
        assert call.when != "collect"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, "failed" if call.excinfo else "passed", None, call.when)


_NO_SETTINGS = Path(__file__).with_name("pytest.ini")


def where_raised(outcome: Outcome) -> str:
    """Describe the error of a check, and its line, for the instructor."""
    assert outcome.error
    path = outcome.test.item.path
    lines = [f.lineno for f in traceback.extract_tb(outcome.error.__traceback__) if f.filename == str(path)]
    where = f"{path.name}:{lines[-1]}" if lines else outcome.test.item.nodeid
    return f"{where}: {type(outcome.error).__name__}: {str(outcome.error)[:300]}"


@contextlib.contextmanager
def _private_imports(folder: Path) -> Iterator[None]:
    """Forget the grader modules afterwards: weeks share file names, and probes are then pickled whole."""
    path, bytecode = list(sys.path), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    known = set(sys.modules)
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, bytecode
        for name in set(sys.modules) - known:
            if str(getattr(sys.modules[name], "__file__", "")).startswith(str(folder)):
                del sys.modules[name]
