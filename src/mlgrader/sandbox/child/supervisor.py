"""System calls that the warm parent makes for a student's process, if their target is the student's own.

Landlock does not guard a file's mode, nor signals before Linux 6.12, and seccomp can only refuse a call outright.
A script needs `chmod`, and a process pool needs `kill`. So seccomp hands those to the parent, which looks at each.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import select
import socket
import struct
from functools import cache
from pathlib import Path

import msgspec

MODE_CALLS = "chmod fchmod fchmodat"
# Linux's `seccomp_notif` and `seccomp_notif_resp`, and the requests that receive and send them.
_NOTICE, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
O_PATH = 0o10000000
"""Some of conda's builds of Python have no `os.O_PATH`."""
_AT_FDCWD, _MAX_PATH = -100, 4096


class Supervisor:
    def __init__(self) -> None:
        self._inbox, self._outbox = socket.socketpair(type=socket.SOCK_DGRAM)
        self._students: dict[int, tuple[int, str]] = {}
        """Each student's process group and folder, by the descriptor on which their calls arrive."""
        self._poll = select.poll()
        self._poll.register(self._inbox, select.POLLIN)

    def hand_over(self, listener: int, folder: str) -> None:
        """In a student's process, give the parent the descriptor that loading the filter returned."""
        socket.send_fds(self._outbox, [msgspec.msgpack.encode((os.getpid(), folder))], [listener])

    def serve_until_readable(self, other: socket.socket) -> None:
        self._poll.register(other, select.POLLIN)
        while other.fileno() not in (events := dict(self._poll.poll())):
            for descriptor, event in events.items():
                if descriptor == self._inbox.fileno():
                    message, (listener,), *_rest = socket.recv_fds(self._inbox, 2 * _MAX_PATH, 1)
                    self._students[listener] = msgspec.msgpack.decode(message, type=tuple[int, str])
                    self._poll.register(listener, select.POLLIN)
                elif event & select.POLLIN:
                    self._answer(descriptor)
                else:
                    self._poll.unregister(descriptor)
                    os.close(descriptor)

    def _answer(self, listener: int) -> None:
        with contextlib.suppress(FileNotFoundError, InterruptedError):  # The caller has moved on, or has ended.
            notice = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTICE.size))
            id, caller, _flags, number, _architecture, _address, *arguments = _NOTICE.unpack(notice)
            try:
                _call(_names()[number], arguments, caller, *self._students[listener])
                error = 0
            except (OSError, OverflowError, ValueError) as refusal:
                error = getattr(refusal, "errno", None) or errno.EPERM
            fcntl.ioctl(listener, _SEND, _RESPONSE.pack(id, 0, -error, 0))


@cache
def _names() -> dict[int, str]:
    import pyseccomp as seccomp

    return {seccomp.resolve_syscall(seccomp.Arch.NATIVE, name): name for name in [*MODE_CALLS.split(), "kill"]}


def _call(name: str, arguments: list[int], caller: int, group: int, folder: str) -> None:
    first = ctypes.c_int(arguments[0]).value
    if name == "kill":
        if first not in (0, -group) and (first < 0 or os.getpgid(first) != group):
            raise PermissionError
        os.kill(first or -group, ctypes.c_int(arguments[1]).value)
    elif name == "fchmod":
        _change_mode(f"/proc/{caller}/fd/{first}", arguments[1], folder)
    else:
        start, (address, mode) = (first, arguments[1:3]) if name == "fchmodat" else (_AT_FDCWD, arguments[:2])
        base = f"/proc/{caller}/cwd" if start == _AT_FDCWD else f"/proc/{caller}/fd/{start}"
        path = _text_at(address, caller).replace("/proc/self/", f"/proc/{caller}/")
        _change_mode(os.path.join(base, path), mode, folder)


def _text_at(address: int, process: int) -> str:
    with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
        return os.fsdecode(os.pread(memory.fileno(), _MAX_PATH, address).partition(b"\0")[0])


def _change_mode(path: str, mode: int, folder: str) -> None:
    """Open the file before looking where it is, so that it cannot be swapped for a link in between."""
    opened = os.open(path, O_PATH)
    try:
        if not Path(os.readlink(f"/proc/self/fd/{opened}")).is_relative_to(folder):
            raise PermissionError
        os.chmod(f"/proc/self/fd/{opened}", mode & 0o777)
    finally:
        os.close(opened)
