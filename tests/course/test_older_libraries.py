"""The notebooks on the libraries that Colab may have."""

import re

import pytest
from kernels import UNDRAWN, execute, install_plain_python
from support import Notebook, every_week, mlgrader, release

pytestmark = pytest.mark.usefixtures("forked")


@every_week
def test_the_korean_notebooks_run_on_older_libraries(korean, shared, week, tmp_path):
    """Colab may run these. Code exists once, so this tries the older libraries for the English too."""
    libraries = "scikit-learn==1.6.*", "numpy==2.0.*", "pandas==2.2.*", "scipy==1.14.*"
    python = shared("older", lambda folder: install_plain_python(folder, *libraries)) / "bin/python"
    mlgrader("solutions", week, "-o", tmp_path / "solved.ipynb", cwd=korean)
    done = execute(tmp_path / "solved.ipynb", python, **UNDRAWN)
    blank = execute(Notebook.read(release(korean, week)).save(tmp_path / "blank.ipynb"), python, **UNDRAWN)
    assert (done.errors, done.warnings, blank.errors, blank.warnings) == ([], [], [], [])
    assert not re.search("❌|⬜", done.text)
    assert "기본 숙제" in blank.text
