"""A launcher for one assignment: which libraries its students find loaded, and what they may read."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from mlgrader.course.files import scratch_folder
from mlgrader.course.package import bundled_course
from mlgrader.course.settings import Step
from mlgrader.course.source import Source
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.self_test import why_it_does_not_hold
from mlgrader.sandbox.support import refuse_unconfined, why_no_sandbox
from mlgrader.sandbox.wire.messages import Setup

# Libraries that are known to survive a fork. Any other is imported by each student's process that uses it.
_WARM = "numpy|scipy|pandas|matplotlib|sklearn|seaborn|sympy|statsmodels|networkx|PIL|pytest|unittest|nose"
_IMPORT = re.compile(rf"^[ \t]*(?:from|import) +((?:{_WARM})\b[\w.]*)(?: +import +([\w, ]+))?", re.MULTILINE)


@contextlib.contextmanager
def launching(source: Source, *, trust: bool, secret: Iterable[Path] = ()) -> Iterator[Launcher]:
    """Open a launcher. Its parent warms up for about two seconds on its own core, so enter this before slow work."""
    if not trust:
        refuse_unconfined(why_no_sandbox())
    course = source.course
    with scratch_folder() as folder:
        own = [course.folder(step, source.id) for step in get_args(Step)]
        setup = Setup(
            folder=str(folder),
            preload=_libraries(source),
            classic=not source.has_graders,
            memory_mb=course.settings.memory_mb,
            confined=not trust,
            readable=[str(path) for path in course.readable],
            secret=[str(path.resolve()) for path in (course.root, *own, bundled_course(), folder, *secret)],
        )
        with contextlib.closing(Launcher(setup)) as launcher:
            launcher.prepare(3 + setup.confined)  # The solutions, the blank, one student and the self-test.
            yield launcher


def prove_sandbox(launcher: Launcher) -> None:
    """Refuse to go on unless the sandbox is seen to hold."""
    if launcher.setup.confined:
        refuse_unconfined(why_it_does_not_hold(launcher))


def _libraries(source: Source) -> list[str]:
    modules = ["numpy", "mlgrader.selfcheck.examples"] if source.has_graders else ["numpy"]
    code = "\n".join(cell.source for cell in source.cells if cell.kind == "code")
    for module, names in _IMPORT.findall(code):
        modules += [module, *(f"{module}.{name.split()[0]}" for name in names.split(",") if name.strip())]
    return list(dict.fromkeys(modules))
