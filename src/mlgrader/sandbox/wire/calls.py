"""Calling a function and reporting what it did. Students' answers, references and mistakes all go through here."""

import errno
import os
import pickle
import socket
import traceback
from collections.abc import Callable, Container
from typing import Any

from mlgrader.sandbox.wire import values
from mlgrader.sandbox.wire.messages import MAX_MESSAGE_BYTES, Failure, Returned

_MAX_TEXT = 2000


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


def describe(error: BaseException, cells: Container[str] = ()) -> Failure:
    """Turn an error into a failure, whose place is the innermost line in one of the `cells`."""
    if isinstance(error, MemoryError):
        return Failure("memory")
    if isinstance(error, TooMuchOutput | values.TooLargeError):
        return Failure("output")
    failure = Failure("error", type(error).__name__, _text(error), _lacked(error))
    if isinstance(error, NameError):
        failure.unknown_name = str(error.name or "")
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in cells:
            failure.cell, failure.line = frame.f_code.co_filename, line or 0
    return failure


def _text(error: BaseException) -> str:
    try:
        return str(error)[:_MAX_TEXT].encode(errors="replace").decode()
    except Exception:
        return ""


def _lacked(error: BaseException) -> Any:
    """Name what the grading machine withheld, if that is the cause."""
    if isinstance(error, KeyboardInterrupt) and _was_importing(error):
        return "import"
    cause: BaseException | None = error
    for _ in range(10):
        if isinstance(cause, ModuleNotFoundError):
            return "package"
        if isinstance(cause, socket.gaierror) or (isinstance(cause, OSError) and cause.errno == errno.ENETUNREACH):
            return "network"
        if isinstance(cause, PermissionError) or (isinstance(cause, OSError) and _is_elsewhere(cause)):
            return "file"
        cause = cause and (cause.__cause__ or cause.__context__)
    return ""


def _was_importing(error: BaseException) -> bool:
    """Whether the error came while a library was loading. A large one can take longer than an answer may run."""
    codes = (frame.f_code for frame, _line in traceback.walk_tb(error.__traceback__))
    return any(code.co_name == "<module>" and "-packages" in code.co_filename for code in codes)


def _is_elsewhere(error: OSError) -> bool:
    """Whether a missing file is one that a kernel could have had: above the folder, at home, or a notebook."""
    is_missing = isinstance(error, FileNotFoundError) or "not found" in _text(error)
    return is_missing and any(sign in _text(error) for sign in ("../", os.path.expanduser("~"), ".ipynb"))
