"""IPython as a Jupyter kernel has it, less the kernel: outputs go to a recorder, and errors are kept."""

import re
import subprocess
import sys
import traceback
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from mlgrader.sandbox.child.outputs import Recorder
from mlgrader.sandbox.wire.calls import describe
from mlgrader.sandbox.wire.messages import Failure, Ran, Run

_INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")
_DOWNLOADS = re.compile(r"\b(wget|curl|gdown|kaggle|git +clone)\b")
_STARTS_TASK = re.compile(r"^(?!def |async )\S.*\basyncio\.(create_task|ensure_future|gather)\(", re.MULTILINE)
_TRACEBACK_DEPTH = 30


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        _shell().recorder.display("execute_result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        _shell().recorder.display("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        _shell().recorder.clear()


class Shell(InteractiveShell):
    recorder: Recorder
    _failure: Failure | None = None
    _running: Run
    _tried_download = False

    @classmethod
    def create(cls, folder: str) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, ipython_dir=folder, displayhook_class=_Results, display_pub_class=_Displays)
        shell.recorder = Recorder()
        for name in ("pip", "conda", "mamba", "uv"):
            shell.register_magic_function(_refuse_to_install, magic_name=name)
        cache = shell.compile.cache

        def cache_with_author(*args: Any, **kwargs: Any) -> str:
            name: str = cache(*args, **kwargs)
            shell.recorder.authors[name] = shell._running.author
            return name

        shell.compile.cache = cache_with_author  # type: ignore[method-assign]
        shell.compile.get_code_name = lambda *_: shell._running.name  # type: ignore[method-assign]
        return shell

    def run(self, request: Run) -> Ran:
        self.recorder.begin(request.rules)
        self._running, self._failure = request, None
        with self.recorder.listening():
            result = self.run_cell(request.code, store_history=True)
        if error := result.error_before_exec or result.error_in_exec:
            self._failed(error)
        return Ran(self.recorder.outputs, self._failure, self.recorder.complained, self.recorder.overheard)

    def forget_history(self) -> None:
        """Reset the history, so that `In`, `Out` and `_` start as in a new kernel."""
        assert self.history_manager
        self.history_manager.reset()
        self.execution_count = 1
        for name in ("_", "__", "___"):
            setattr(self.displayhook, name, "")
            self.push({name: ""}, interactive=False)

    def should_run_async(self, raw_cell: str, **kwargs: Any) -> bool:
        """Whether a cell needs an event loop. In a kernel one is always running, so any cell can start a task."""
        return bool(_STARTS_TASK.search(raw_cell)) or super().should_run_async(raw_cell, **kwargs)

    def describe(self, error: BaseException) -> Failure:
        failure = describe(error, self.recorder.authors)
        if self._tried_download and isinstance(error, FileNotFoundError):
            failure.lacked = "network"
        return failure

    def _failed(self, error: BaseException | None) -> None:
        if error and not self._failure:
            self._failure = self.describe(error)
            frames = error.__traceback__
            while frames and frames.tb_frame.f_code.co_filename not in self.recorder.authors:
                frames = frames.tb_next
            lines = traceback.format_tb(frames, _TRACEBACK_DEPTH) if frames else []
            self._failure.traceback = [line.rstrip()[:2000].encode(errors="replace").decode() for line in lines]

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Record the error. IPython's own formatting, cold in each process, would double the cost of a class."""
        self._failed(exc_tuple[1] if exc_tuple else sys.exception())

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self._failed(sys.exception())

    def showindentationerror(self) -> None:
        self._failed(sys.exception())

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        sys.stdout.write(self.getoutput(cmd, split=False, depth=1))

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        from IPython.utils.text import SList

        text = "Nothing is installed during grading.\n"
        if not _INSTALLS.search(cmd):
            self._tried_download |= bool(_DOWNLOADS.search(cmd))
            command = self.var_expand(cmd, depth=depth + 1)
            done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            self.user_ns["_exit_code"] = done.returncode
            text = done.stdout.decode(errors="replace")
        return SList(text.splitlines()) if split else text


def _refuse_to_install(line: str) -> None:
    _shell().system(f"pip install {line}")


def _shell() -> Shell:
    return Shell.instance()
