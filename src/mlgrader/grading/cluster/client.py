"""The client's side: it checks each worker, keeps it busy, and alone writes."""

import asyncio
import contextlib
import logging
import pickle
import re
import time
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mlgrader.errors import UserError
from mlgrader.grading.cluster.payloads import CoursePayload, Environment, WorkPayload
from mlgrader.grading.cluster.relay import Relay
from mlgrader.grading.submission import GradeAll, show_doubt, write_autograded
from mlgrader.intake import Submission
from mlgrader.questions.assignment import Assignment
from mlgrader.questions.results import Result

try:
    import dask.config
    import distributed
    from dask.utils import parse_timedelta
except ModuleNotFoundError as error:
    raise UserError("--scheduler needs Dask. Install mlgrader with its extra: mlgrader[cluster].") from error

MAX_LOSSES = 3
_AHEAD = 2
"""Submissions that a worker holds at once, so that it never waits for the next."""
_BACKLOG = 100
"""Results that may await the writer. Past that the workers pause, and memory stays flat."""
_ROLL_CALL_SECONDS = 0.5
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")
Warn = Callable[[str], None]
Outcome = tuple[Submission, Result, dict[str, bytes] | None]


class _RefusedError(Exception):
    """A worker must not grade. The message says why."""


class _LostError(Exception):
    """A worker or its engine has ended."""


@contextlib.contextmanager
def on_a_cluster(assignment: Assignment, address: str, warn: Warn, *, trust: bool) -> Iterator[GradeAll]:
    patience = float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
    with contextlib.closing(_connect(address, patience)) as client:
        opening = pickle.dumps((Environment.here(), trust)), pickle.dumps(CoursePayload.pack(assignment))

        def grade_all(todo: Sequence[Submission]) -> Iterator[tuple[Submission, Result]]:
            dispatcher = _Dispatcher(client, assignment, opening, todo, warn)
            running = asyncio.run_coroutine_threadsafe(dispatcher.run(address, patience), client.loop.asyncio_loop)
            try:
                for _ in todo:
                    if isinstance(outcome := client.sync(dispatcher.outcomes.get), Exception):
                        raise outcome
                    submission, result, notebooks = outcome
                    if notebooks is None:
                        show_doubt(assignment, assignment.released, submission.person.id, " ".join(result.concerns))
                    else:
                        write_autograded(assignment, submission, notebooks)
                    yield submission, result
            finally:
                running.cancel()

        yield grade_all


def _connect(address: str, patience: float) -> Any:
    """Connect to the scheduler. Only an address is passed on: for some strings, Dask would start its own cluster."""
    if not _ADDRESS.fullmatch(address):
        raise UserError(f"'{address}' is no scheduler's address. Write it as tcp://HOST:8786 or tls://HOST:8786.")
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
    try:
        asyncio.run(_knock(address, patience))
        return distributed.Client(  # type: ignore[no-untyped-call]
            address, timeout=patience, set_as_default=False, direct_to_workers=False
        )
    except Exception as error:
        raise UserError(
            f"The scheduler at {address} cannot be reached ({error.__cause__ or error}). Check that `dask scheduler` "
            "runs there and, for tls://, that the DASK_DISTRIBUTED__COMM__TLS__ variables name your certificates."
        ) from error


async def _knock(address: str, patience: float) -> None:
    """Test the connection first: a client that fails halfway, as for lack of a certificate, hangs at Python's exit."""
    security = distributed.Security().get_connection_args("client")  # type: ignore[no-untyped-call]
    await (await distributed.connect(address, patience, **security)).close()  # type: ignore[no-untyped-call]


class _Dispatcher:
    """Hands out submissions, in the client's own thread. Each task is tied to a checked worker, and runs only there."""

    def __init__(
        self, client: Any, assignment: Assignment, opening: Sequence[bytes], todo: Sequence[Submission], warn: Warn
    ) -> None:
        self.outcomes: asyncio.Queue[Outcome | Exception] = asyncio.Queue(_BACKLOG)
        self._client = client
        self._assignment = assignment
        self._opening = opening
        self._warn = warn
        self._waiting: asyncio.Queue[Submission] = asyncio.Queue()
        for submission in todo:
            self._waiting.put_nowait(submission)
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._refused: set[str] = set()
        self._losses: Counter[str] = Counter()
        self._has_begun = False

    async def run(self, address: str, patience: float) -> None:
        try:
            await self._keep_roll(address, patience)
        except Exception as error:
            await self.outcomes.put(error)
        finally:
            for task in self._workers.values():
                task.cancel()

    async def _keep_roll(self, address: str, patience: float) -> None:
        last_staffed = time.monotonic()
        while True:
            try:
                present = await asyncio.wait_for(self._client.nthreads(), patience)
            except Exception as error:
                raise UserError(f"The scheduler at {address} was lost. Run again to grade the rest.") from error
            self._follow(present)
            if self._workers:
                last_staffed = time.monotonic()
            elif self._refused and (not self._has_begun or time.monotonic() - last_staffed > patience):
                raise UserError(f"Every worker of the scheduler at {address} was refused. Mend them, and run again.")
            elif time.monotonic() - last_staffed > patience:
                raise UserError(
                    f"The scheduler at {address} has had no workers for {patience:g} s. "
                    f"Start some with `dask worker {address}`, and run again."
                )
            await asyncio.sleep(_ROLL_CALL_SECONDS)

    def _follow(self, present: dict[str, int]) -> None:
        """Track which workers are present. One that is new, or whose engine was lost, is checked from the start."""
        self._refused &= present.keys()
        for worker, task in list(self._workers.items()):
            if task.done():
                self._workers.pop(worker).result()
            elif worker not in present:
                self._workers.pop(worker).cancel()
                self._warn(f"Worker {worker} is lost (it has left). What it held will be graded again.")
        for worker in present.keys() - self._workers.keys() - self._refused:
            self._workers[worker] = asyncio.create_task(self._employ(worker, present[worker]))

    async def _employ(self, worker: str, threads: int) -> None:
        line = _Line(self._client, worker)
        try:
            try:
                for message in self._opening:
                    await line.send(message)
                    await line.receive()
            except _LostError as error:
                raise _RefusedError(
                    f"mlgrader could not start there ({error}). Install the client's mlgrader[cluster] on the "
                    "workers and on the scheduler; their logs say more"
                ) from error
            self._has_begun = True
            if threads > 1:
                self._warn(f"Worker {worker} grades on one core. For more, start it with --nworkers N --nthreads 1.")
            await self._feed(line)
        except _RefusedError as error:
            self._refused.add(worker)
            self._warn(f"Worker {worker} is refused: {str(error).rstrip('.')}.")
        except _LostError as error:
            self._warn(f"Worker {worker} is lost ({error}). What it held will be graded again.")

    async def _feed(self, line: "_Line") -> None:
        held: deque[Submission] = deque()
        try:
            while True:
                while not held or (len(held) < _AHEAD and not self._waiting.empty()):
                    held.append(await self._waiting.get())
                    if self._losses[held[-1].person.id] < MAX_LOSSES:
                        await line.send(pickle.dumps(WorkPayload.pack(self._assignment, held[-1])))
                    else:
                        concern = f"a worker was lost {MAX_LOSSES} times while grading this notebook"
                        await self.outcomes.put((held[-1], Result(concerns=[concern]), None))
                        held.pop()
                result, notebooks = await line.receive()
                await self.outcomes.put((held[0], result, notebooks))
                held.popleft()
        finally:
            if held:
                self._losses[held[0].person.id] += 1
            for submission in held:
                self._waiting.put_nowait(submission)


class _Line:
    """Messages to one worker's engine, and its answers in their order."""

    def __init__(self, client: Any, worker: str) -> None:
        self._client = client
        self._workers = [worker]
        self._relay = client.submit(Relay, workers=self._workers, pure=False)
        self._asked: deque[Any] = deque()

    async def send(self, message: bytes) -> None:
        """Send a message as data. Were it part of the task, the client and the scheduler would keep it long after."""
        with _losing():
            data = await self._client.scatter(message, workers=self._workers, hash=False)
            self._asked.append(self._client.submit(Relay.ask, self._relay, data, workers=self._workers, pure=False))

    async def receive(self) -> Any:
        with _losing():
            reply = await self._asked.popleft()
        if not reply:
            raise _LostError("its engine ended")
        if isinstance(answer := pickle.loads(reply), str):
            raise _RefusedError(answer)
        return answer


@contextlib.contextmanager
def _losing() -> Iterator[None]:
    """Turn any error into `_LostError`, since Dask tells of a lost worker by many kinds of error."""
    try:
        yield
    except Exception as error:
        raise _LostError(f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}") from error
