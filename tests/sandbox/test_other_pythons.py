"""Real conda environments, the newest and the oldest, used by someone other than root who may open few files."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import BIN, ROOT, Notebook, system_program

NOBODY = 65534
L1 = """\
def l1_features(X, y, names, C):
    from sklearn.linear_model import LogisticRegression
    model = LogisticRegression({}, C=C, solver="liblinear", random_state=0, n_jobs=None, multi_class="auto")
    return names[model.fit(X, y).coef_[0] != 0].tolist()"""


@pytest.fixture
def home():
    """Outside pytest's own folders, which only their owner may enter."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.mark.parametrize(
    ("python", "libraries"),
    [("3.14", ["--constraint", ROOT / "constraints.txt"]), ("3.11.0", ["--resolution", "lowest-direct"])],
    ids=["newest", "oldest"],
)
def test_either_spelling_gets_its_marks(home, python, libraries):
    conda, user = home / "conda", {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 else {}
    create = [system_program("micromamba"), "create", "-q", "-y", "-p", conda, "-c", "conda-forge", f"python={python}"]
    subprocess.run(create, check=True, stdout=subprocess.DEVNULL)
    install = [BIN / "uv", "pip", "install", "-q", "-p", conda, *libraries, ROOT]
    subprocess.run(install, check=True)
    if user:
        os.chown(home, NOBODY, NOBODY)

    def mlgrader(*arguments, cwd=home):
        command = ["sh", "-c", 'ulimit -n 1024; exec "$@"', "-", conda / "bin/mlgrader", *arguments]
        env = {"HOME": str(home), "PYTHONPYCACHEPREFIX": str(home / "cache")}
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, **user)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    mlgrader("solutions", "week3", "-o", home / "work.ipynb", "--course", next(conda.glob("lib/*/*/mlgrader/bundled")))
    for spelling in ('penalty="l1"', "l1_ratio=1"):
        Notebook.read(home / "work.ipynb").answer("l1_features", L1.format(spelling)).save(home / "work.ipynb")
        (work,) = json.loads(mlgrader("check", "work.ipynb", "--json"))["submissions"]
        assert work["score"] == work["max_score"], work
