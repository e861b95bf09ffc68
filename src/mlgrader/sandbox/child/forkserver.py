"""The warm parent: it imports the libraries once, forks a process for each request, and outlives none of them."""

import contextlib
import gc
import os
import shutil
import signal
import socket
import traceback
from types import FrameType
from typing import NoReturn

import msgspec

from mlgrader.sandbox.child import warmup
from mlgrader.sandbox.child.server import serve
from mlgrader.sandbox.child.shortcuts import watch
from mlgrader.sandbox.wire.messages import Setup, Start

_MAX_REQUEST_BYTES = 2**17


def run(control: socket.socket, setup: Setup) -> None:
    """Serve until every holder of the control socket is gone, however they ended."""
    from mlgrader.sandbox.child.confinement import Confinement

    kernel = warmup.warm_kernel(setup)
    confinement = Confinement(setup)
    children: set[int] = set()

    def reap(_signal: int, _frame: FrameType | None) -> None:
        with contextlib.suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                _kill_group(ended.si_pid)
                os.waitpid(ended.si_pid, 0)
                children.discard(ended.si_pid)

    def become_student(start: Start, pipe: int) -> NoReturn:
        try:
            os.setsid()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGCHLD})
            confinement.enter(start.folder)
            os.closerange(3, pipe)
            os.closerange(pipe + 1, 2**16)
            silence(0, 1, 2)
            serve(kernel, start, os.fdopen(pipe, "rb"), os.fdopen(pipe, "wb"))
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)

    signal.signal(signal.SIGCHLD, reap)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while True:
            confinement.supervisor.serve_until_readable(control)
            if not (request := socket.recv_fds(control, _MAX_REQUEST_BYTES, 1))[0]:
                break
            start, (pipe,) = msgspec.msgpack.decode(request[0], type=Start), request[1]
            watch(start.watched)
            gc.freeze()
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})
            children.add(os.fork() or become_student(start, pipe))
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGCHLD})
            os.close(pipe)
    except Exception:
        traceback.print_exc()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for child in list(children):
            _kill_group(child)
        shutil.rmtree(setup.folder, ignore_errors=True)
        os._exit(0)


def silence(*descriptors: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
