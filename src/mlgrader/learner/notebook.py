"""The last cell of a study notebook: it saves the notebook, and runs `mlgrader check` on it."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from IPython.display import Javascript, Markdown, clear_output, display

from mlgrader.learner.saves import page_beside, stamp, wait_for_save

# `mlgrader study` starts JupyterLab so that the page has `jupyterapp`. Anywhere else this does nothing.
_SAVE = "window.jupyterapp?.commands.execute('docmanager:save')"
_SAVE_SECONDS = 4


def feedback(*, solution: str = "", notebook: str = "") -> None:
    """Show the full graders' feedback on this notebook. `solution` names an exercise or quiz to give away."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    names = vars(sys.modules["__main__"])
    path = Path(notebook or names.get("__vsc_ipynb_file__") or Path(names.get("__session__", "")).name)
    if not path.is_file():
        print('Say which file this notebook is: feedback(notebook="NAME.ipynb")')
        return
    before = stamp(path)
    display(Javascript(_SAVE))
    wait_for_save(path, before, _SAVE_SECONDS)
    # Or the saved notebook would hold the script, and run it whenever it is opened.
    clear_output()
    arguments = [f"--solution={solution}"] if solution else []
    done = subprocess.run(
        [sys.executable, "-P", "-m", "mlgrader", "check", *arguments, "--", path.name],
        cwd=path.parent,
        env=os.environ | {"PYTHONUTF8": "1", "FORCE_COLOR": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    print(done.stdout.rstrip())
    if done.returncode < 2 and (page := page_beside(path)).is_file():
        display(Markdown(f"[📄 `{page.name}`]({quote(page.name)})"))
