"""Running a notebook in a real Jupyter kernel."""

import os
import subprocess
import sys
import time

from support import BIN, Notebook

UNDRAWN = {"MPLBACKEND": "agg", "DISPLAY": ""}
"""Figures are made but not drawn, which halves a run."""


def execute(path, python=None, **environment):
    """Run all cells and save the notebook, as a student would."""
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, 4)
    began = time.monotonic()
    variables = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.defpath}", "OMP_NUM_THREADS": "1"} | environment
    client = NotebookClient(notebook, timeout=120, allow_errors=True, resources={"metadata": {"path": path.parent}})
    if python:
        client.create_kernel_manager().kernel_spec.argv[0] = str(python)
    client.execute(env=variables)
    notebook.metadata["seconds"] = time.monotonic() - began
    nbformat.write(notebook, path)
    return Executed(path)


def install_plain_python(folder, *libraries):
    """An environment with a kernel and the science libraries, and nothing of ours."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    install = [BIN / "uv", "pip", "install", "--quiet", "--python", folder, "ipykernel", "matplotlib"]
    subprocess.run([*install, *libraries], check=True)


class Executed:
    def __init__(self, path):
        self.path = path
        self.notebook = Notebook.read(path)
        self.seconds = self.notebook.document["metadata"].get("seconds")
        self.outputs = [output for cell in self.notebook.cells for output in cell.get("outputs", [])]
        # A kernel may send one printed line in several pieces.
        shown = (o.get("text") or [*o.get("data", {}).get("text/plain", ""), "\n"] for o in self.outputs)
        self.text = "".join(map("".join, shown))
        self.errors = [f"{o['ename']}: {o['evalue']}" for o in self.outputs if o["output_type"] == "error"]
        self.warnings = ["".join(o["text"]) for o in self.outputs if o.get("name") == "stderr"]
        self.pictures = ["".join(o["data"]["image/png"]) for o in self.outputs if "image/png" in o.get("data", {})]
