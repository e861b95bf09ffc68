"""A worker's warm engine. It is sent the client's environment, then the course, then one submission at a time.

It answers the first two with None, and a submission with its result and notebooks. Text is why it cannot go on.
"""

import contextlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from mlgrader.course.files import remove_tree, scratch_folder
from mlgrader.engine.engine import Engine
from mlgrader.errors import UserError
from mlgrader.grading.cluster.payloads import Environment
from mlgrader.grading.submission import grade_aside
from mlgrader.sandbox.preparation import launching
from mlgrader.sandbox.process import set_up_process
from mlgrader.sandbox.support import why_no_sandbox


def _answers(messages: Iterator[Any], root: Path) -> Iterator[object]:
    match next(messages):
        case (Environment() as client, bool(trust)):
            _check(client, trust=trust)
        case _:
            return
    yield None
    course = next(messages)
    if missing := [path for path in course.settings.readable if not os.path.exists(path)]:
        raise UserError(f"it lacks {missing[0]}, which c.MLGrader.readable names")
    assignment = course.unpack(root)
    # Other workers on this machine keep their copies in the temporary folder too.
    with launching(assignment, trust=trust, secret=[Path(tempfile.gettempdir())]) as launcher:
        engine = Engine.start(assignment, launcher)
        yield None
        for work in messages:
            with scratch_folder(root) as folder:
                outcome = grade_aside(engine, work.unpack(folder))
            yield outcome


def _check(client: Environment, *, trust: bool) -> None:
    faults = Environment.here().differences(client)
    if not trust and (reason := why_no_sandbox()):
        faults.append(f"it cannot confine student code, as {reason} (--trust runs the notebooks unconfined)")
    if faults:
        raise UserError("; ".join(faults))


def _messages(reader: IO[bytes]) -> Iterator[Any]:
    """Yield the client's messages. When the worker lets go or dies, exit through the blocks that remove the files."""
    while True:
        try:
            yield pickle.loads(pickle.load(reader))
        except (EOFError, pickle.UnpicklingError):
            sys.exit()


def main(root: Path) -> None:
    set_up_process()
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(answer: object) -> None:
        pickle.dump(pickle.dumps(answer), writer)
        writer.flush()

    with contextlib.suppress(BrokenPipeError), writer:
        try:
            for answer in _answers(_messages(reader), root):
                send(answer)
        except (UserError, OSError) as error:
            send(str(error))
        finally:
            remove_tree(root)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
