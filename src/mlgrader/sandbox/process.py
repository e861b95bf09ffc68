"""What this process needs set before it works, and what the system offers it."""

import atexit
import gc
import os
import sys
from pathlib import Path

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""Set before NumPy is imported: OpenMP hangs after a fork, and the cores are shared out by submission."""
BEFORE_IMPORTS = ONE_THREAD | {"MPLBACKEND": "agg"}
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def set_up_process() -> None:
    """Set this process up. Each program of ours does so first, before any large library is imported."""
    os.environ.update(BEFORE_IMPORTS)
    # jsonschema would spend over a second building a parser for a kind of address that no notebook holds.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Searching the libraries' objects for cycles, as they load and again at exit, takes a fifth of a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def can_fork() -> bool:
    """Whether forking is safe here. macOS has `fork`, but its system libraries crash after one."""
    return sys.platform == "linux" and hasattr(os, "fork")


def path_with_this_python() -> str:
    """Return a `PATH` on which a notebook's `!python` is this one, though its environment was never activated."""
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
