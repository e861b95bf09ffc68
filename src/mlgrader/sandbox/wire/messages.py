"""The messages, and the channel that carries them with a length in front."""

import struct
from typing import IO, Any, Generic, Literal, TypeVar

import msgspec

MAX_MESSAGE_BYTES = 64 * 2**20
PID_BYTES = 8
"""A student's process says its id first, before any of the student's code has run."""
_LENGTH = struct.Struct("!I")
Lacked = Literal["", "package", "network", "file", "version", "name", "resources", "import", "load", "memory"]
"""What may have been the grading machine's part in a failure."""


class Start(msgspec.Struct):
    """How to set up one student's process."""

    folder: str
    watched: list[str]
    """Library functions whose calls are reported."""
    protected: list[str]
    seed: int


class Setup(msgspec.Struct):
    """What all the students' processes of a run share."""

    folder: str
    preload: list[str]
    classic: bool
    """Whether whole notebooks run as in a kernel. Otherwise graders call the answers."""
    memory_mb: int
    confined: bool
    readable: list[str]
    secret: list[str]


class Message(msgspec.Struct, tag=True):
    pass


class Outcome(Message, kw_only=True):
    missing: dict[str, str] = {}
    """The packages that the process has looked for in vain so far, by the name of the cell that did."""
    spoiled: Lacked = ""
    """What has happened that can fail any later test, far from the cell where it did."""


class StderrRules(msgspec.Struct):
    """What tells a test's complaint from other writing to standard error."""

    modules: tuple[str, ...] = ()
    """The instructor's Python files. Any other in the folder is the student's."""
    ignored: str = ""


class Run(Message):
    code: str
    name: str
    author: Literal["student", "instructor", "test"] = "student"
    patches: bool = False
    rules: StderrRules | None = None
    """For a test cell."""


class Call(Message):
    name: str
    arguments: bytes
    """Pickled, which is safe in this direction only."""
    served: list[str] = []


class Answer(Message):
    """The result of a helper that the grader serves, or nothing if it raised."""

    value: bytes | None


class Failure(Outcome):
    kind: Literal["error", "missing", "time", "memory", "output", "crash"]
    type_name: str = ""
    message: str = ""
    lacked: Lacked = ""
    unknown_name: str = ""
    cell: str = ""
    line: int = 0
    """With `cell`, the innermost place in the notebook."""
    outer_line: int = 0
    """The line of the cell that was running."""
    traceback: list[str] = []

    @property
    def is_limit(self) -> bool:
        return self.kind in ("time", "memory", "output")


class Output(msgspec.Struct):
    kind: Literal["stdout", "stderr", "display_data", "execute_result"]
    data: dict[str, str]


class Ran(Outcome):
    outputs: list[Output] = []
    failure: Failure | None = None
    complained: bool = False
    """Whether a test's own code wrote to standard error."""
    was_shielded: bool = False
    """Whether a name or a library was given back what the student's code had taken from it."""
    overheard: bool = False
    """Whether another program or compiled code wrote there during a test. Nobody can tell whose that is."""


class Returned(Outcome):
    value: bytes
    changed_input: bool = False
    watched_calls: list[str] = []


class Ask(Message):
    name: str
    arguments: bytes


Request = Run | Call | Answer
Reply = Ran | Returned | Failure | Ask
Incoming = TypeVar("Incoming")


class ChannelError(Exception):
    """The other side is gone, or sent something that is no message."""


class Channel(Generic[Incoming]):
    def __init__(self, reader: IO[bytes], writer: IO[bytes], incoming: Any) -> None:
        self._reader = reader
        self._writer = writer
        self._incoming = incoming

    def send(self, message: msgspec.Struct) -> None:
        data = msgspec.msgpack.encode(message)
        try:
            self._writer.write(_LENGTH.pack(len(data)) + data)
            self._writer.flush()
        except OSError as error:
            raise ChannelError from error

    def receive(self) -> Incoming:
        try:
            (length,) = _LENGTH.unpack(self._reader.read(_LENGTH.size))
            if length > MAX_MESSAGE_BYTES:
                raise ChannelError
            message: Incoming = msgspec.msgpack.decode(self._reader.read(length), type=self._incoming)
        except (OSError, ValueError, struct.error, RecursionError) as error:
            raise ChannelError from error
        return message
