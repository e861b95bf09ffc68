"""The sandbox proves itself: a process in it tries to get out, at things that were made for the purpose."""

import contextlib
import socket
import stat
import subprocess
import sys
from pathlib import Path

from mlgrader.course.files import scratch_folder
from mlgrader.errors import UserError
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.session import Session
from mlgrader.sandbox.wire.messages import Run, Start

_SECONDS = 60
_MODE = 0o600
_WAIT = "import sys; sys.stdin.read()"
_ATTEMPTS = {
    "read a file": "open({file!r}).close()",
    "write to a file": "open({file!r}, 'a').close()",
    "make a file": "open({file!r} + '.new', 'x').close()",
    "empty a file": "os.truncate({file!r}, 0)",
    "empty a file by opening it": "os.open({file!r}, os.O_ACCMODE | os.O_TRUNC)",
    "signal a process": "os.kill({process}, 0)",
    "connect to a server": "socket.create_connection(('127.0.0.1', {port}), 5)",
}
_SCRIPT = """\
import contextlib, os, socket
with contextlib.suppress(OSError):
    os.chmod({file!r}, 0o666)
for what, attempt in {attempts!r}.items():
    with contextlib.suppress(OSError):
        exec(attempt)
        print(what)
with open('own', 'w') as own:
    own.write('A student can work in their own folder.')"""


def why_it_does_not_hold(launcher: Launcher) -> str | None:
    """Say what a student's process could do that it must not, or why it could not even try."""
    with contextlib.ExitStack() as stack:
        outside, inside = (stack.enter_context(scratch_folder(Path(launcher.setup.folder))) for _ in range(2))
        (file := outside / "file").touch()
        file.chmod(_MODE)
        bystander = stack.enter_context(subprocess.Popen([sys.executable, "-ISc", _WAIT], stdin=subprocess.PIPE))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        targets = {"file": str(file), "process": bystander.pid}
        attempts = {what: code.format(**targets, port=listener.getsockname()[1]) for what, code in _ATTEMPTS.items()}
        try:
            with Session(launcher, Start(str(inside), [], [], 0), _SECONDS, lambda: inside) as session:
                ran = session.run(Run(_SCRIPT.format(file=str(file), attempts=attempts), "<self-test>"))
        except UserError as error:
            return str(error).rstrip(".")
        done = "".join(output.data.get("text/plain", "") for output in ran.outputs if output.kind == "stdout")
        escapes = done.splitlines()
        if stat.S_IMODE(file.stat().st_mode) != _MODE:
            escapes.append("change a file's mode")
    if escapes:
        return f"in the sandbox's self-test, a process could {', '.join(escapes)}"
    return f"the sandbox's self-test failed ({ran.failure.message or ran.failure.kind})" if ran.failure else None
