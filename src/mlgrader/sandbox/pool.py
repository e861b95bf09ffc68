"""Worker processes that never outlive the command."""

import contextlib
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from mlgrader.errors import UserError
from mlgrader.sandbox.process import can_fork, set_up_process


@contextlib.contextmanager
def worker_pool(size: int, set_up: Callable[[], None] | None = None) -> Iterator[ProcessPoolExecutor]:
    """Start the workers. Only one pool may be open at a time. Where the system cannot fork, `set_up` is pickled."""
    gc.freeze()
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("fork" if can_fork() else "spawn"), _begin, (set_up,))
    try:
        yield pool
    except BrokenProcessPool as error:
        raise UserError(
            "A worker process crashed or ran out of memory. Run again; `grade` needs less with fewer --jobs."
        ) from error
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _begin(set_up: Callable[[], None] | None) -> None:
    set_up_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if set_up:
        set_up()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
