"""Process pools without /dev/shm, a folder that every process of the user shares and that no student may open."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing
from multiprocessing import heap
from typing import Any

_SEMAPHORE_BYTES = 64
_libc = ctypes.CDLL(None)


class _UnnamedLock(_multiprocessing.SemLock):  # type: ignore[misc]
    """A semaphore in memory that only forked processes share. Spawned ones would need its name, and are refused."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        if not unlink:
            return super().__new__(cls, kind, value, maxvalue, name, unlink)
        memory = ctypes.c_char.from_buffer(mmap.mmap(-1, _SEMAPHORE_BYTES))
        _libc.sem_init(ctypes.byref(memory), 1, value)
        lock: Any = cls._rebuild(ctypes.addressof(memory), kind, maxvalue, None)
        lock.memory = memory
        return lock


def share_memory_privately() -> None:
    """Also keep forking as the default, which it is in Colab, and in Python before 3.14."""
    _multiprocessing.SemLock = _UnnamedLock
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")  # type: ignore[attr-defined]
