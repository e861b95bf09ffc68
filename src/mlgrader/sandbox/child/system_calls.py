"""The seccomp filter: the ways out of a student's process that Landlock does not see."""

import ctypes
import errno
import os
import socket
import struct
import tempfile
from typing import Any

import pyseccomp as seccomp

from mlgrader.sandbox.child.supervisor import MODE_CALLS

# Other processes, the process group, and objects that outlast a process.
_REFUSED = """
    setsid setpgid ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp unshare setns
    io_uring_setup bpf perf_event_open userfaultfd keyctl add_key request_key setpriority ioprio_set
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink memfd_create
    inotify_init inotify_init1 fanotify_init
"""
_ONLY_ON_ITSELF = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
# Landlock does not guard a file's owner or times. These report success, so that copying a file still works.
_IGNORED = """
    chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
_SIGNALLING = "tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
# openat2, fchmodat2, setxattrat, removexattrat and file_setattr: newer than many a libseccomp, and numbered alike
# everywhere. A program that is told that they do not exist uses the older ones.
_NEWER_CALLS = (437, 452, 463, 466, 469)
_SET_FILE_FLAGS = (0x40086602, 0x401C5820)
_SET_SIGNAL_OWNER = {"fcntl": (8, 15), "ioctl": (0x8901, 0x8902)}
_OPEN_FLAGS = {"open": 1, "openat": 2}
_PR_SET_PDEATHSIG = 1
_SECCOMP, _SET_MODE_FILTER, _NEW_LISTENER = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp"), 1, 8


class SystemCallFilter:
    """The filter, compiled once. It makes up for what this kernel's Landlock does not guard."""

    def __init__(self, *, guards_signals: bool, guards_truncation: bool) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._supervised = _compiled(_rules(guards_signals, guards_truncation, is_supervised=True))
        self._alone = _compiled(_rules(guards_signals, guards_truncation, is_supervised=False))

    def load(self) -> int | None:
        """Return the descriptor for the supervisor. There is none if a container's runtime supervises us already."""
        if (listener := self._load(self._supervised, _NEW_LISTENER)) >= 0:
            return listener
        if self._load(self._alone, 0):
            raise OSError(ctypes.get_errno(), "seccomp failed")
        return None

    def _load(self, code: "ctypes.Array[ctypes.c_uint64]", flags: int) -> int:
        program = struct.pack("HP", len(code), ctypes.addressof(code))
        return int(self._libc.syscall(_SECCOMP, _SET_MODE_FILTER, flags, program))


def _compiled(rules: Any) -> "ctypes.Array[ctypes.c_uint64]":
    with tempfile.TemporaryFile(dir=".") as file:
        rules.export_bpf(file)
        file.seek(0)
        code = file.read()
    return (ctypes.c_uint64 * (len(code) // 8)).from_buffer_copy(code)


def _rules(guards_signals: bool, guards_truncation: bool, *, is_supervised: bool) -> Any:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)

    def answer(code: int, calls: str, *conditions: Any) -> None:
        for call in calls.split():
            rules.add_rule(seccomp.ERRNO(code), call, *conditions)

    answer(errno.ENETUNREACH, "socket connect bind")
    # A pair of datagram sockets could send to any named socket; asyncio needs only a pair of streams.
    answer(errno.ENETUNREACH, "socketpair", _bits(1, socket.SOCK_DGRAM, socket.SOCK_DGRAM))
    answer(errno.EPERM, _REFUSED)
    answer(errno.EPERM, _ONLY_ON_ITSELF, seccomp.Arg(0, seccomp.NE, 0))
    answer(errno.EPERM, "prctl", _bits(0, _PR_SET_PDEATHSIG))
    answer(0, _IGNORED)
    for call in MODE_CALLS.split():
        rules.add_rule(seccomp.NOTIFY if is_supervised else seccomp.ERRNO(0), call)
    for number in _NEWER_CALLS:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    for request in _SET_FILE_FLAGS:
        answer(errno.EPERM, "ioctl", _bits(1, request))
    for call, flags in _OPEN_FLAGS.items():
        # This mode asks neither to read nor to write, so Landlock lets it open any file or device.
        answer(errno.EACCES, call, _bits(flags, os.O_ACCMODE, os.O_ACCMODE))
        answer(errno.EACCES, call, _bits(flags, os.O_RDONLY | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC))
    if not guards_truncation:
        answer(errno.EPERM, "truncate")
    if not guards_signals:
        answer(errno.EPERM, _SIGNALLING)
        rules.add_rule(seccomp.NOTIFY if is_supervised else seccomp.ERRNO(errno.EPERM), "kill")
        for call, commands in _SET_SIGNAL_OWNER.items():
            for command in commands:
                answer(errno.EPERM, call, _bits(1, command))
    return rules


def _bits(position: int, value: int, mask: int = 0xFFFFFFFF) -> Any:
    return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)
