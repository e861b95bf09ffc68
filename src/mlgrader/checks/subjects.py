"""The `student` and `reference` that checks call."""

import contextlib
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cloudpickle

from mlgrader.checks.assertions import WrongError
from mlgrader.sandbox.wire import values
from mlgrader.sandbox.wire.calls import describe, observe
from mlgrader.sandbox.wire.messages import Failure, Returned
from mlgrader.selfcheck.compare import explain
from mlgrader.selfcheck.examples import run_example

Reply = Returned | Failure
Caller = Callable[[str, bytes], Reply]


class CallFailedError(BaseException):
    """A failed call. Not an `Exception`, so that a check cannot take a crash for the error that it expects."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(f"{failure.type_name or failure.kind}: {failure.message}")
        self.failure = failure


@dataclass(frozen=True)
class Observation:
    name: str
    arguments: bytes
    reply: Reply


class Subject:
    """Someone's functions, as attributes. Its own names start with an underscore, to stay out of their way."""

    def __init__(self, caller: Caller, seen: list[Observation]) -> None:
        self._caller = caller
        self._seen = seen

    def __getattr__(self, name: str) -> "Function":
        if name.startswith("_"):
            raise AttributeError(name)
        return Function(name, self._caller, self._seen)


@dataclass(frozen=True)
class Function:
    name: str
    caller: Caller
    seen: list[Observation]
    probe: Callable[..., Any] | None = None

    def via(self, probe: Callable[..., Any]) -> "Function":
        return Function(self.name, self.caller, self.seen, probe)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        arguments = cloudpickle.dumps((args, kwargs, self.probe))
        reply = self.caller(self.name, arguments)
        self.seen.append(Observation(self.name, arguments, reply))
        value = value_of(reply)
        if value is None:
            raise WrongError(explain("none"))
        return value


def example_arguments(name: str, code: str) -> bytes:
    arguments: bytes = cloudpickle.dumps(((name, code), {}, run_example))
    return arguments


def value_of(reply: Reply) -> Any:
    if isinstance(reply, Failure):
        raise CallFailedError(reply)
    try:
        return values.decode(reply.value)
    except values.BadValueError:
        raise CallFailedError(Failure("crash")) from None


@lru_cache(maxsize=8192)
def call_here(function: Callable[..., Any], arguments: bytes) -> Reply:
    """Call the instructor's own code, a reference or a mistake, just as a student's is called."""
    try:
        with quietly():
            return observe(function, arguments)
    except Exception as error:
        return describe(error)


@contextlib.contextmanager
def quietly() -> Any:
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        yield
