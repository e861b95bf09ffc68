"""Importing and using the libraries once, so that no student's process pays for it."""

import contextlib
import gc
import importlib
import sys
import warnings

from mlgrader.sandbox.child.imports import WarmModules
from mlgrader.sandbox.child.kernel import Kernel
from mlgrader.sandbox.child.plots import draw_figures_once
from mlgrader.sandbox.child.spellings import accept_colabs_spellings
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


def warm_kernel(setup: Setup) -> Kernel:
    gc.disable()
    kernel = Kernel(setup.folder)
    in_any_kernel = {name.partition(".")[0] for name in sys.modules} - {"numpy"}
    for name in setup.preload:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    pristine = dict(kernel.shell.user_ns)
    uses = [code for library, code in _FIRST_USE.items() if setup.preload and library in sys.modules]
    if setup.classic and "matplotlib" in sys.modules:
        uses.append(_FIRST_PLOT)
    with warnings.catch_warnings(action="ignore"):
        for code in [*uses, "raise ValueError"]:
            kernel.run(Run(code, "<warm-up>"))
    if _FIRST_PLOT in uses:
        draw_figures_once(kernel.shell)
    kernel.reset(pristine)
    _notice_chained_assignment(kernel)
    if setup.classic:
        sys.meta_path.insert(0, WarmModules(in_any_kernel))
    else:
        accept_colabs_spellings(kernel.shell)
    gc.freeze()
    gc.enable()
    return kernel


def _notice_chained_assignment(kernel: Kernel) -> None:
    """`table["a"].fillna(0, inplace=True)` worked before pandas 3. Now it only warns, unless warnings are off."""
    if (pandas := sys.modules.get("pandas")) and int(pandas.__version__.partition(".")[0]) >= 3:
        pandas.errors.ChainedAssignmentError.__init__ = lambda *_: setattr(kernel, "spoiled", "version")
