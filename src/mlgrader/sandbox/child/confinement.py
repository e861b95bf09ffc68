"""Linux's walls around a student's process: Landlock for files and signals, seccomp for the rest, and limits."""

import ctypes
import os
import resource
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil
import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_scope

from mlgrader.sandbox.child import paths
from mlgrader.sandbox.child.pools import share_memory_privately
from mlgrader.sandbox.child.supervisor import O_PATH, Supervisor
from mlgrader.sandbox.wire.messages import Setup

MAX_FILE_BYTES = 512 * 2**20
_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_READ = _READ_FILE | AccessFs.READ_DIR
_ALL = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK)
_NOWHERE = os.devnull, AccessFs.READ_FILE | AccessFs.WRITE_FILE
_SYSTEM = [
    *(f"{prefix}/{name}" for prefix in ("", "/usr", "/usr/local") for name in ("bin", "lib", "lib64", "share")),
    *(f"/etc/{name}" for name in ("ld.so.cache", "localtime", "fonts", "mime.types", "os-release", "alternatives")),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    *("/dev/urandom", "/dev/random", "/dev/zero", "/nix/store", "/usr/libexec", "/usr/include"),
]
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _CAPABILITY_VERSION = 1, 38, 0x20080522
_Rule = tuple[str, AccessFs]


class Confinement:
    """The limits and rules for a student's process, prepared once in the warm parent and entered by each child.

    A child enters two Landlock rulesets, and may do what both allow. One is made once, and leaves out the secrets,
    which can take thousands of rules. The other is short, and leaves out the other students' folders.
    """

    def __init__(self, setup: Setup) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._confined = setup.confined
        self._memory = psutil.Process().memory_info().data + setup.memory_mb * 2**20
        self.supervisor = Supervisor()
        if setup.confined:
            from mlgrader.sandbox.child.system_calls import SystemCallFilter  # `--trust` must not need libseccomp.

            abi = landlock.get_abi_version()
            self._handled = get_supported_fs(abi)
            self._scoped = _usable(get_supported_scope(abi) & landlock.Scope.SIGNAL)
            roots = paths.readable(setup, _SYSTEM)
            shared = [(setup.folder, _ALL), ("/proc", _READ), _NOWHERE]
            self._shared = self._ruleset([*_all_but(roots, paths.secret(setup)), *shared])
            self._rules = [*_all_but(roots, [Path(setup.folder)]), ("/proc/self", _READ), _NOWHERE]
            self._filter = SystemCallFilter(
                guards_signals=bool(self._scoped), guards_truncation=AccessFs.TRUNCATE in self._handled
            )
            share_memory_privately()

    def enter(self, folder: str) -> None:
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for kind, most in ((resource.RLIMIT_DATA, self._memory), (resource.RLIMIT_FSIZE, MAX_FILE_BYTES)):
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most, most) if hard < 0 or most < hard else (hard, hard))
        if self._confined:
            self._prctl(_PR_SET_NO_NEW_PRIVS, 1)
            for ruleset in (self._ruleset([*self._rules, (folder, _ALL)]), self._shared):
                landlock.restrict_self(ruleset, None)
            self._drop_capabilities()
            if (listener := self._filter.load()) is not None:
                self.supervisor.hand_over(listener, folder)

    def _ruleset(self, rules: Iterable[_Rule]) -> landlock.RulesetFd:
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=self._handled, scoped=self._scoped))
        for path, access in rules:
            try:
                opened = os.open(path, O_PATH)
            except FileNotFoundError:
                continue
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(access & self._handled, opened))
            os.close(opened)
        return ruleset

    def _prctl(self, option: int, value: int) -> None:
        if self._libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))):
            raise OSError(ctypes.get_errno(), "prctl failed")

    def _drop_capabilities(self) -> None:
        if self._libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()):
            raise OSError(ctypes.get_errno(), "capset failed")


def _usable(scope: landlock.Scope) -> landlock.Scope:
    """Try a scope out. Some kernels, such as that of RHEL 9.7, report a version of Landlock and refuse a part of it."""
    try:
        os.close(landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=AccessFs.READ_FILE, scoped=scope)))
    except (landlock.LandlockError, OSError):
        return landlock.Scope(0)
    return scope


def _all_but(folders: Iterable[Path], secrets: list[Path]) -> Iterator[_Rule]:
    """Yield rules to read paths but no secret. Landlock can only allow, so a folder with one goes entry by entry."""
    for path in folders:
        inside = [secret for secret in secrets if secret.is_relative_to(path)]
        if not inside:
            yield str(path), _READ if path.is_dir() else _READ_FILE
        elif path not in inside:
            yield str(path), AccessFs.READ_DIR
            yield from _all_but((entry for entry in path.iterdir() if not entry.is_symlink()), inside)
