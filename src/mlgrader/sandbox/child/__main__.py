"""The entry point of the forkserver, or of one student's process. It is started by `exec`, so it inherits nothing."""

import os
import socket
import sys

import msgspec

from mlgrader.sandbox.child import forkserver, seatbelt, warmup
from mlgrader.sandbox.child.server import serve
from mlgrader.sandbox.child.shortcuts import watch
from mlgrader.sandbox.wire.messages import Setup, Start


def main() -> None:
    if len(sys.argv) > 1:
        setup = msgspec.json.decode(sys.stdin.buffer.readline(), type=Setup)
        forkserver.run(socket.socket(fileno=int(sys.argv[1])), setup)
        return
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    forkserver.silence(0, 1)
    setup = msgspec.json.decode(reader.readline(), type=Setup)
    kernel = warmup.warm_kernel(setup)
    start = msgspec.json.decode(reader.readline(), type=Start)
    watch(start.watched)
    if setup.confined:
        seatbelt.enter(setup, start.folder)
    forkserver.silence(2)
    serve(kernel, start, reader, writer)


main()
