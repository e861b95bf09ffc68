"""Linux's walls around a student's process: Landlock for files and signals, seccomp for the rest, and limits."""

import ctypes
import errno
import os
import resource
import signal
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import MIN_SCOPE_ABI, get_supported_fs

from mlgrader.sandbox.wire.messages import Setup

MAX_FILE_BYTES = 512 * 2**20
_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_READ = _READ_FILE | AccessFs.READ_DIR
_SYSTEM = [
    *(f"{prefix}/{name}" for prefix in ("", "/usr", "/usr/local") for name in ("bin", "lib", "lib64", "share")),
    *(f"/etc/{name}" for name in ("ld.so.cache", "localtime", "fonts", "mime.types", "os-release", "alternatives")),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    *("/dev/urandom", "/dev/random", "/dev/zero", "/nix/store"),
]

# Ways out that Landlock does not see: other processes, the process group, and objects that outlast a process.
_REFUSED = """
    setsid setpgid ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp unshare setns
    io_uring_setup bpf perf_event_open userfaultfd keyctl add_key request_key setpriority ioprio_set truncate
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink memfd_create
    inotify_init inotify_init1 fanotify_init
"""
_ONLY_ON_ITSELF = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
# Landlock does not guard a file's mode, owner or times. These report success, so that copying a file still works.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
_SIGNALLING = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
# fchmodat2, setxattrat, removexattrat and file_setattr: newer than many a libseccomp, and numbered alike everywhere.
_NEWER_CALLS = (452, 463, 466, 469)
_SET_FILE_FLAGS = (0x40086602, 0x401C5820)
_SET_SIGNAL_OWNER = (8, 15)
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _CAPABILITY_VERSION = 1, 38, 0x20080522


class Confinement:
    """The limits and rules for a student's process, prepared once in the warm parent and entered by each child."""

    def __init__(self, setup: Setup) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._confined = setup.confined
        self._memory = psutil.Process().memory_info().data + setup.memory_mb * 2**20
        if setup.confined:
            abi = landlock.get_abi_version()
            self._handled = get_supported_fs(abi)
            self._scoped = landlock.Scope.SIGNAL if abi >= MIN_SCOPE_ABI else 0
            self._filter = _system_call_filter(signals_are_scoped=bool(self._scoped))
            self._rules = [self._rule(path, access) for path, access in _readable(setup)]

    def enter(self, folder: str) -> None:
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for kind, most in ((resource.RLIMIT_DATA, self._memory), (resource.RLIMIT_FSIZE, MAX_FILE_BYTES)):
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most, most) if hard < 0 or most < hard else (hard, hard))
        if not self._confined:
            return
        self._prctl(_PR_SET_NO_NEW_PRIVS, 1)
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=self._handled, scoped=self._scoped))
        own = [
            self._rule(Path(folder), ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK)),
            self._rule(Path("/proc/self"), _READ),
            self._rule(Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE),
        ]
        for rule in self._rules + own:
            landlock.add_rule(ruleset, rule)
        landlock.restrict_self(ruleset, None)
        self._drop_capabilities()
        self._filter.load()

    def _rule(self, path: Path, access: AccessFs) -> landlock.PathBeneathAttr:
        return landlock.PathBeneathAttr(allowed_access=access & self._handled, parent_fd=os.open(path, os.O_PATH))

    def _prctl(self, option: int, value: int) -> None:
        if self._libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))):
            raise OSError(ctypes.get_errno(), "prctl failed")

    def _drop_capabilities(self) -> None:
        if self._libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()):
            raise OSError(ctypes.get_errno(), "capset failed")


def _readable(setup: Setup) -> Iterator[tuple[Path, AccessFs]]:
    python = [f"{prefix}/{name}" for prefix in {sys.prefix, sys.base_prefix} for name in ("bin", "lib", "pyvenv.cfg")]
    package = str(Path(__file__).parents[2])
    installed_courses = [f"{folder}/mlgrader/bundled" for folder in sys.path]
    secrets = [Path(secret).resolve() for secret in [*setup.secret, *installed_courses] if os.path.exists(secret)]
    roots = {Path(root).resolve() for root in [*_SYSTEM, *python, *sys.path, package, *setup.readable]}
    for root in roots:
        if os.path.exists(root):
            yield from _all_but(root, secrets)


def _all_but(path: Path, secrets: list[Path]) -> Iterator[tuple[Path, AccessFs]]:
    """Yield rules to read a path but no secret. Landlock can only allow, so a folder with one goes entry by entry."""
    inside = [secret for secret in secrets if secret.is_relative_to(path)]
    if not inside:
        yield path, _READ if path.is_dir() else _READ_FILE
    elif path not in inside:
        yield path, AccessFs.READ_DIR
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _all_but(entry, inside)


def _system_call_filter(*, signals_are_scoped: bool) -> Any:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)

    def answer(code: int, calls: str, *conditions: Any) -> None:
        for call in calls.split():
            rules.add_rule(seccomp.ERRNO(code), call, *conditions)

    def low_word(position: int, value: int) -> Any:
        return seccomp.Arg(position, seccomp.MASKED_EQ, 0xFFFFFFFF, value)

    answer(errno.ENETUNREACH, "socket connect bind")
    # A pair of datagram sockets could send to any named socket; asyncio needs only a pair of streams.
    answer(errno.ENETUNREACH, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, socket.SOCK_DGRAM, socket.SOCK_DGRAM))
    answer(errno.EPERM, _REFUSED)
    answer(errno.EPERM, _ONLY_ON_ITSELF, seccomp.Arg(0, seccomp.NE, 0))
    answer(errno.EPERM, "prctl", low_word(0, _PR_SET_PDEATHSIG))
    answer(0, _IGNORED)
    for number in _NEWER_CALLS:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    for request in _SET_FILE_FLAGS:
        answer(errno.EPERM, "ioctl", low_word(1, request))
    if not signals_are_scoped:
        answer(errno.EPERM, _SIGNALLING)
        for command in _SET_SIGNAL_OWNER:
            answer(errno.EPERM, "fcntl", low_word(1, command))
    return rules
