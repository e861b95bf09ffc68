"""Starting students' processes: forked from a warm parent where the system can, else each from cold."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec
import psutil

from mlgrader.course.files import new_scratch_folder
from mlgrader.errors import UserError
from mlgrader.sandbox.process import ONE_THREAD, can_fork, path_with_this_python
from mlgrader.sandbox.wire.messages import PID_BYTES, Channel, Reply, Setup, Start

_INHERITED = (
    *("PATH", "HOME", "SHELL", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "XDG_CACHE_HOME", "MPLCONFIGDIR"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONPATH", "PYTHONUSERBASE", "SYSTEMROOT", "USERPROFILE", "APPDATA"),
)


@dataclass
class StudentProcess:
    process: psutil.Process
    reader: IO[bytes]
    writer: IO[bytes]
    cold: "subprocess.Popen[bytes] | None" = None

    def __post_init__(self) -> None:
        self.channel: Channel[Reply] = Channel(self.reader, self.writer, Reply)

    def family(self) -> list[psutil.Process]:
        """List the process and all that it started. A forked one leads a group that nothing in it can leave."""
        if self.cold:
            return [self.process, *self.process.children(recursive=True)]
        members = []
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.process.pid:
                    members.append(psutil.Process(pid))
        return members

    def interrupt(self) -> None:
        with contextlib.suppress(psutil.Error, ValueError):
            self.process.send_signal(signal.SIGINT)

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            if self.cold:
                for member in self.family():
                    member.kill()
            elif self.process.is_running():
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        for stream in (self.writer, self.reader):
            with contextlib.suppress(OSError):
                stream.close()
        if self.cold:
            self.cold.wait()


class Launcher:
    """Starts students' processes. It is made at once, while the parent warms up. Forked workers may share it."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._unwarmed: Launcher | None = None
        self._control: socket.socket | None = None
        self._spares: list[subprocess.Popen[bytes]] = []
        if can_fork():
            self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            with theirs:
                self._parent = self._execute(theirs.fileno())

    def __getstate__(self) -> dict[str, object]:
        """A worker that is not forked gets a copy, and starts processes of its own."""
        return vars(self) | {"_spares": [], "_unwarmed": None}

    def prepare(self, count: int = 1) -> None:
        """Where there is no warm parent, let this many processes warm up already."""
        if not self._control:
            self._spares += [self._execute() for _ in range(count - len(self._spares))]

    def unwarmed(self) -> "Launcher":
        """Return a launcher whose processes import every library themselves, as a new kernel does."""
        if not self._unwarmed:
            folder = str(new_scratch_folder(Path(self.setup.folder)))
            self._unwarmed = Launcher(msgspec.structs.replace(self.setup, folder=folder, preload=[]))
        return self._unwarmed

    def launch(self, start: Start) -> StudentProcess:
        cold = None
        try:
            if self._control:
                ours, theirs = socket.socketpair()
                with ours, theirs:
                    socket.send_fds(self._control, [msgspec.msgpack.encode(start)], [theirs.fileno()])
                    reader, writer = ours.makefile("rb"), ours.makefile("wb")
                streams: tuple[IO[bytes], IO[bytes]] = reader, writer
            else:
                cold = self._spares.pop(0) if self._spares else self._execute()
                assert cold.stdout and cold.stdin
                cold.stdin.write(msgspec.json.encode(start) + b"\n")
                cold.stdin.flush()
                streams = cold.stdout, cold.stdin
            if pid := int.from_bytes(streams[0].read(PID_BYTES)):
                return StudentProcess(psutil.Process(pid), *streams, cold)
        except (OSError, psutil.Error):
            pass
        log = Path(self.setup.folder, "log")
        said = log.read_text(errors="replace").strip().splitlines()[-1:] if log.exists() else []
        raise UserError(" ".join(["A process for student code could not be started.", *said]))

    def close(self) -> None:
        if self._unwarmed:
            self._unwarmed.close()
        if self._control:
            self._control.close()
            self._parent.terminate()
            self._parent.wait()
        for spare in self._spares:
            spare.kill()
            spare.communicate()

    def _execute(self, *descriptors: int) -> "subprocess.Popen[bytes]":
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | ONE_THREAD
        environment |= {
            "PATH": path_with_this_python(),
            "IPYTHONDIR": self.setup.folder,
            "NBGRADER_EXECUTION": "autograde",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline" if self.setup.classic else "agg",
            "JOBLIB_MULTIPROCESSING": "0",
            "PYTHONBREAKPOINT": "0",
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PYTHON_COLORS": "0",
        }
        with Path(self.setup.folder, "log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "mlgrader.sandbox.child", *map(str, descriptors)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL if descriptors else subprocess.PIPE,
                stderr=log,
                cwd=self.setup.folder,
                env=environment,
                pass_fds=descriptors,
                start_new_session=True,
            )
        assert process.stdin
        process.stdin.write(msgspec.json.encode(self.setup) + b"\n")
        process.stdin.flush()
        if descriptors:
            process.stdin.close()
        return process
