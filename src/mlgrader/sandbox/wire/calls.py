"""Calling a function and reporting what it did. Students' answers, references and mistakes all go through here."""

import pickle
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mlgrader.sandbox.wire import values
from mlgrader.sandbox.wire.causes import lacked_by, text_of
from mlgrader.sandbox.wire.messages import MAX_MESSAGE_BYTES, Failure, Returned


class TooMuchOutput(BaseException):
    """Code printed more than the limit. Not an `Exception`, so that student code does not swallow it by accident."""


def observe(function: Callable[..., Any], arguments: bytes) -> Returned:
    """Call the function on unpickled arguments, directly or through the probe that came with them."""
    args, kwargs, probe = pickle.loads(arguments)
    changed = False

    def watched(*args: Any, **kwargs: Any) -> Any:
        nonlocal changed
        before = values.encode((args, kwargs), consume=False)
        result = function(*args, **kwargs)
        changed |= values.encode((args, kwargs), consume=False) != before
        return result

    value = values.encode(probe(watched, *args, **kwargs) if probe else watched(*args, **kwargs))
    if len(value) > MAX_MESSAGE_BYTES // 2:
        raise values.TooLargeError
    return Returned(value, changed)


def describe(error: BaseException, cells: Mapping[str, str] | None = None) -> Failure:
    """Turn an error into a failure. `cells` gives each cell's name, by the name of its file."""
    if isinstance(error, MemoryError):
        return Failure("memory")
    if isinstance(error, TooMuchOutput | values.TooLargeError):
        return Failure("output")
    failure = Failure("error", type(error).__name__, text_of(error), lacked_by(error))
    if isinstance(error, NameError):
        failure.unknown_name = str(error.name or "")
    for frame, line in traceback.walk_tb(error.__traceback__):
        if cells and (cell := cells.get(frame.f_code.co_filename)):
            failure.cell, failure.line = cell, line or 0
            failure.outer_line = failure.outer_line or failure.line
    return failure


def generators_in(args: Sequence[Any], kwargs: Mapping[str, Any]) -> list["np.random.Generator"]:
    return [value for value in (*args, *kwargs.values()) if isinstance(value, np.random.Generator)]


def with_generators(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """A probe for a served helper: its result, and the random generators among its arguments as it leaves them."""
    return function(*args, **kwargs), generators_in(args, kwargs)
