"""All of ours that runs inside a Dask worker: it passes messages to an engine in a process of its own.

Grading changes what a whole process shares (the working folder, pytest's modules, the language, NumPy's threads), and
a worker has other threads and outlives upgrades. It is also daemonic, so the engine is started by `exec`.
"""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from pathlib import Path

from mlgrader.course.files import new_scratch_folder, remove_tree
from mlgrader.sandbox.process import BEFORE_IMPORTS


class Relay:
    """The link to one engine, kept as a task's result. However the client leaves, Dask drops it and the engine ends."""

    def __init__(self) -> None:
        self._engine: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def __reduce__(self) -> tuple[type["Relay"], tuple[()]]:
        """Pickle without the engine. A copy's new engine expects to be checked first, so grades nothing unchecked."""
        return Relay, ()

    def ask(self, message: bytes) -> bytes:
        """Send a message to the engine and return its reply, which is empty if the engine has ended."""
        with self._turn:
            engine = self._engine or self._start()
            assert engine.stdin and engine.stdout
            try:
                pickle.dump(message, engine.stdin)
                engine.stdin.flush()
                return bytes(pickle.load(engine.stdout))
            except (OSError, EOFError, pickle.UnpicklingError):
                return b""

    def _start(self) -> "subprocess.Popen[bytes]":
        folder = new_scratch_folder()
        self._engine = subprocess.Popen(
            [sys.executable, "-P", "-m", "mlgrader.grading.cluster.engine", str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | BEFORE_IMPORTS,
            start_new_session=True,
        )
        ending = threading.Thread(target=_end, args=(self._engine, folder), daemon=True)
        weakref.finalize(self, ending.start).atexit = False
        return self._engine


def _end(engine: "subprocess.Popen[bytes]", folder: Path) -> None:
    """End the engine and remove its folder. The engine does so too, so the course's copy goes whichever is killed."""
    engine.communicate()
    remove_tree(folder)
