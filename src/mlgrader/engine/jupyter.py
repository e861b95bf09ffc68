"""The truth: cells in a real Jupyter kernel, as nbgrader runs them. It is unconfined, so only the source runs here."""

import logging
import math
import os
import re
from pathlib import Path
from typing import Any

from mlgrader.course.notebook import Cell, Notebook, dump_notebook
from mlgrader.errors import UserError
from mlgrader.sandbox.process import path_with_this_python
from mlgrader.sandbox.wire.causes import INSTALLS
from mlgrader.sandbox.wire.messages import Failure, Output, Ran

_TIMED_OUT = {"ename": "CellTimeoutError", "evalue": "", "traceback": []}


def run_in_jupyter(cells: list[Cell], folder: Path, seconds: float, ignored_stderr: str) -> dict[int, Ran]:
    """Run the cells in this Python, less any line that would install a package."""
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient

    quiet = logging.Logger("quiet", logging.CRITICAL + 1)
    kept = [Cell(cell.kind, _without_installs(cell.source), metadata=cell.metadata) for cell in cells]
    notebook = nbformat.reads(dump_notebook(Notebook(kept)).decode(), 4)
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), log=quiet)
    client = NotebookClient(notebook, manager, allow_errors=True, log=quiet, resources={"metadata": {"path": folder}})
    client.timeout = None if math.isinf(seconds) else math.ceil(seconds)
    client.interrupt_on_timeout, client.error_on_timeout = True, _TIMED_OUT
    try:
        with Path(os.devnull).open("w") as nowhere:
            variables = os.environ | {
                "PATH": path_with_this_python(),
                "NBGRADER_EXECUTION": "autograde",
                "MPLBACKEND": "",
            }
            client.execute(env=variables, stdout=nowhere, stderr=nowhere, cleanup_kc=True)
    except RuntimeError as error:
        raise UserError(f"The source's own cells could not be run in a Jupyter kernel: {error}") from error
    return {
        place: _ran(cell.outputs, ignored_stderr)
        for place, cell in enumerate(notebook.cells)
        if cell.cell_type == "code"
    }


def _without_installs(source: str) -> str:
    lines = source.split("\n")
    return "\n".join(line.partition(line.strip())[0] + "pass" if _installs(line) else line for line in lines)


def _installs(line: str) -> bool:
    return line.lstrip().startswith(("!", "%")) and bool(INSTALLS.search(line))


def _ran(outputs: list[Any], ignored: str) -> Ran:
    errors = [Failure("error", each.ename, each.evalue) for each in outputs if each.output_type == "error"]
    values = [each.data.get("text/plain", "") for each in outputs if each.output_type == "execute_result"]
    said = "".join(each.text for each in outputs if each.get("name") == "stderr")
    complained = bool(said) and "Warning: " not in said and not (ignored and re.search(ignored, said))
    return Ran(
        [Output("execute_result", {"text/plain": text}) for text in values], next(iter(errors), None), complained
    )
