"""A graded notebook's plots are those that a kernel shows."""

import base64
import io

import numpy as np
import pytest
from kernels import Executed, execute
from PIL import Image
from support import Notebook, cell, grade

PLOTS = {
    "plain": "plt.plot([0, 1, 4]); plt.title('a'); plt.xlabel('b'); plt.show()",
    "legend-outside": "plt.plot([0, 1], label='a line'); plt.legend(bbox_to_anchor=(1.8, 1)); plt.show()",
    "long-labels": "plt.barh(['the name of a feature that is long', 'b'], [1, 2]); plt.show()",
    "colour-bar": "plt.imshow([[0, 1], [2, 3]]); plt.colorbar(); plt.show()",
    "twin": "plt.plot([0, 1]); plt.twinx().semilogy([1000, 1]); plt.show()",
    "layout-engine": "plt.subplots(1, 2, layout='constrained')[1][0].plot([0, 1]); plt.show()",
    "dark": "figure, axes = plt.subplots(facecolor='grey'); axes.plot([0, 1]); plt.show()",
    "animated": "plt.bar([0, 1], [1, 2], animated=True); plt.show()",
    "changed-and-shown-again": "axes.set_xlim(-9000, 5000)\nfigure",
}


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    course = tmp_path_factory.mktemp("plots")
    test = cell("assert True", grade_id="test", grade=True, locked=True, points=1)
    notebook = Notebook.of([cell("import matplotlib.pyplot as plt"), *map(cell, PLOTS.values()), test])
    for folder in ("source", "submitted/a"):
        notebook.save(course / folder / "hw/one.ipynb")
    grade(course, week="hw", status=0)
    ours, kernels = Executed(course / "autograded/a/hw/one.ipynb"), execute(notebook.save(course / "kernel.ipynb"))
    return dict(zip(PLOTS, zip(ours.pictures, kernels.pictures, strict=True), strict=True))


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_is_whole_and_looks_as_in_a_kernel(pictures, name):
    """Either may be cut out a pixel further along, so they are compared out of focus."""
    ours, kernels = (Image.open(io.BytesIO(base64.b64decode(each))).convert("L") for each in pictures[name])
    assert np.abs(np.subtract(ours.size, kernels.size)).max() <= 10
    blurred = [np.asarray(each.resize((24, 18), Image.Resampling.BILINEAR), float) for each in (ours, kernels)]
    assert np.abs(blurred[0] - blurred[1]).mean() < 3
