"""Importing and using the libraries once, so that no student's process pays for it."""

import contextlib
import gc
import importlib
import sys
import types
import warnings

from mlgrader.sandbox.child.plots import draw_figures_once
from mlgrader.sandbox.child.shell import Shell
from mlgrader.sandbox.wire.messages import Run, Setup

_FIRST_USE = {
    "numpy": "import numpy.random, numpy.linalg, numpy.testing, numpy.ma; repr(numpy.unique(numpy.eye(2)))",
    "pandas": "import pandas, io; pandas.read_csv(io.StringIO('a,b\\n1,x')).value_counts().to_frame()",
    "sklearn": (
        "from sklearn import ensemble, linear_model, metrics, model_selection, neighbors, pipeline, preprocessing\n"
        "for model in linear_model.LogisticRegression(), neighbors.KNeighborsClassifier(1):\n"
        "    model.fit([[0], [1], [2]], [0, 1, 2]).score([[0], [1]], [0, 1])"
    ),
}
_FIRST_PLOT = (
    "import matplotlib.pyplot as plt\n"
    "plt.plot([-1, 1], label='a'); plt.scatter([0], [0]); plt.title('a'); plt.xlabel('a'); plt.legend(); plt.show()"
)


def warm_shell(setup: Setup) -> Shell:
    gc.disable()
    shell = Shell.create(setup.folder)
    _pretend_colab()
    for name in setup.preload:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    pristine = dict(shell.user_ns)
    uses = [code for library, code in _FIRST_USE.items() if library in sys.modules]
    if setup.plots and "matplotlib" in sys.modules:
        uses.append(_FIRST_PLOT)
    with warnings.catch_warnings(action="ignore"):
        for code in [*uses, "raise ValueError"]:
            shell.run(Run(code, "<warm-up>"))
    if _FIRST_PLOT in uses:
        draw_figures_once(shell)
    shell.user_ns.clear()
    shell.user_ns.update(pristine)
    shell.forget_history()
    gc.freeze()
    gc.enable()
    return shell


def _pretend_colab() -> None:
    """Install a stand-in for `google.colab`. Mounting a drive does nothing, so the rest of such a cell still runs."""
    colab = types.ModuleType("google.colab")
    for name, functions in {
        "drive": ["mount"],
        "files": ["download"],
        "output": ["enable_custom_widget_manager"],
    }.items():
        part = sys.modules[f"google.colab.{name}"] = types.ModuleType(f"google.colab.{name}")
        vars(part).update(dict.fromkeys(functions, lambda *args, **kwargs: None))
        setattr(colab, name, part)
    sys.modules["google.colab"] = colab
