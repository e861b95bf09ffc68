"""ipykernel's own kernel and shell, less their sockets: what they would send goes to a recorder."""

import asyncio
import builtins
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import traceback
from functools import cached_property
from pathlib import Path
from typing import Any

from ipykernel.ipkernel import IPythonKernel
from IPython.utils.text import SList
from jupyter_client.session import Session
from traitlets.config import Config

from mlgrader.sandbox.child.colab import colab_stand_in
from mlgrader.sandbox.child.outputs import Recorder, encodable
from mlgrader.sandbox.wire.calls import describe
from mlgrader.sandbox.wire.causes import INSTALLS
from mlgrader.sandbox.wire.messages import Failure, Lacked, Ran, Run

_DOWNLOADS = re.compile(r"\b(wget|curl|gdown|kaggle|git +clone)\b")
_TRACEBACK_DEPTH = 30


class _Publisher(Session):
    """Takes the kernel's messages as a notebook's front end would."""

    recorder: Recorder

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, *args: Any, **kwargs: Any) -> None:
        if isinstance(msg_or_type, dict):
            msg_or_type, content = msg_or_type["msg_type"], msg_or_type["content"]
        match msg_or_type, content:
            case (("execute_result" | "display_data") as kind, {"data": data}):
                self.recorder.display(kind, data)
            case "clear_output", _:
                self.recorder.clear()
            case "comm_msg", {"comm_id": widget, "data": {"state": {"msg_id": request}}}:
                (self.recorder.widgets.add if request else self.recorder.widgets.discard)(widget)


class Kernel:
    def __init__(self, folder: str) -> None:
        self.recorder = Recorder()
        self._running = Run("", "")
        self._failure: Failure | None = None
        self._tried_download = False
        self.spoiled: Lacked = ""
        session = _Publisher()
        session.recorder = self.recorder
        settings = {"HistoryManager": {"enabled": False}, "InteractiveShell": {"ipython_dir": folder}}
        # Nobody attaches a debugger here, and importing it takes half a second.
        sys.modules["debugpy.server"] = None  # type: ignore[assignment]
        kernel = IPythonKernel.instance(config=Config(settings | {"IPKernelApp": {}}), session=session)
        del sys.modules["debugpy.server"]
        kernel.set_parent([], session.msg("execute_request"))
        builtins.input = kernel.raw_input
        self.shell: Any = kernel.shell
        self._adapt(self.shell)

    def _adapt(self, shell: Any) -> None:
        """Replace the parts that need a terminal, a window or the network, or that format errors."""
        shell.extension_manager.load_extension("IPython.extensions.storemagic")
        self._store = shell.db
        shell.system, shell.getoutput = self._system, self._getoutput
        shell.enable_gui = lambda gui=None: None
        for name in ("pip", "conda", "mamba", "uv"):
            shell.register_magic_function(lambda line: self._system(f"pip install {line}"), magic_name=name)
        # IPython's own formatting of a traceback, cold in each process, would double the cost of a class.
        shell.showtraceback = lambda exc_tuple=None, *_, **__: self._shown(exc_tuple[1] if exc_tuple else None)
        shell.showsyntaxerror = shell.showindentationerror = lambda *_, **__: self._shown(None)
        shell._format_exception_for_storage = lambda *_, **__: {}
        shell.compile.get_code_name = self._file_name

    def move_to(self, folder: str) -> None:
        """Make a student's folder the home, and the place for all that Python and IPython write by themselves."""
        os.chdir(folder)
        os.environ.pop("XDG_CACHE_HOME", None)
        os.environ.update(HOME=folder, TMPDIR=folder, USER="student", IPYTHONDIR=os.path.join(folder, ".ipython"))
        tempfile.tempdir = self.recorder.folder = self.shell.home_dir = folder
        self._store.root = Path(folder, ".ipython", "db")
        self.shell.user_ns["_dh"][:] = [Path(folder)]

    def run(self, request: Run) -> Ran:
        self.recorder.begin(request.rules)
        self._running, self._failure = request, None
        with self.recorder.listening(), colab_stand_in(request.code):
            task = self._loop.create_task(self._execute(request.code))
            try:
                self._loop.run_until_complete(task)
            except KeyboardInterrupt as error:
                task.cancel()
                self._failed(error)
        return Ran(self.recorder.outputs, self._failure, self.recorder.complained, overheard=self.recorder.overheard)

    def describe(self, error: BaseException) -> Failure:
        failure = describe(error, {file: request.name for file, request in self.recorder.cells.items()})
        if self._tried_download and isinstance(error, OSError):
            failure.lacked = "network"
        if failure.lacked == "resources":
            self.spoiled = "resources"
        return failure

    def reset(self, names: dict[str, Any]) -> None:
        """Leave only these names, and no history, as in a new kernel. A forked process makes its own event loop."""
        self.shell.user_ns.clear()
        self.shell.user_ns.update(names)
        self.shell.history_manager.reset()
        self.shell.execution_count = 1
        for name in ("_", "__", "___"):
            setattr(self.shell.displayhook, name, "")
            self.shell.push({name: ""}, interactive=False)
        self._loop.close()
        del self._loop

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        return loop

    async def _execute(self, code: str) -> None:
        """Run a cell inside the event loop, as a kernel does, so that it can await and start tasks."""
        shell = self.shell
        python = ""
        if "await" in code or "async" in code:
            with contextlib.suppress(Exception):
                python = shell.transform_cell(code)
        if python and shell.should_run_async(code, transformed_cell=python):
            result = await shell.run_cell_async(code, store_history=True, transformed_cell=python)
            shell.events.trigger("post_execute")
            shell.events.trigger("post_run_cell", result)
        else:
            result = shell.run_cell(code, store_history=True)
        self._failed(result.error_before_exec or result.error_in_exec)

    def _file_name(self, *_: object) -> str:
        """Name a cell's file in ipykernel's way, by which numba knows where to cache its functions."""
        file = os.path.join(self.recorder.folder, "ipykernel_0", f"{len(self.recorder.cells)}.py")
        self.recorder.cells[file] = self._running
        return file

    def _shown(self, error: BaseException | None) -> None:
        """An error that an output widget shows, as `interact` has it do, is not among the cell's outputs."""
        if not self.recorder.widgets:
            self._failed(error or sys.exception())

    def _failed(self, error: BaseException | None) -> None:
        if error is None or self._failure:
            return
        self._failure, cells = self.describe(error), self.recorder.cells
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename not in cells:
            frames = frames.tb_next
        stack = traceback.extract_tb(frames, _TRACEBACK_DEPTH)
        for frame, text in zip(stack, map(stack.format_frame_summary, stack)):
            name = cells[frame.filename].name if frame.filename in cells else frame.filename
            line = text.replace(frame.filename, name).rstrip()
            self._failure.traceback.append(encodable(line[:2000]))

    def _system(self, cmd: str) -> None:
        sys.stdout.write(self._getoutput(cmd, split=False, depth=1))

    def _getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        text = "Nothing is installed during grading.\n"
        if not INSTALLS.search(cmd):
            self._tried_download |= bool(_DOWNLOADS.search(cmd))
            done = subprocess.run(
                self.shell.var_expand(cmd, depth=depth + 1),
                shell=True,
                executable=os.environ.get("SHELL"),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
            self.shell.user_ns["_exit_code"] = done.returncode
            text = done.stdout.decode(errors="replace")
        return SList(text.splitlines()) if split else text
