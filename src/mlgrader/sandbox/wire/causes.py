"""What the grading machine lacked or withheld, as far as an error shows it."""

import errno
import os
import re
import socket
import traceback

from mlgrader.sandbox.wire.messages import Lacked
from mlgrader.sandbox.wire.versions import is_known_change, unknown_name

INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")
_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM, errno.EIO)
# Compiled libraries raise errors of their own kinds, and tell the cause only in words.
_SAID_EXHAUSTED = re.compile("No space left|disk is full|usable temporary directory|can't start new thread")
_SAID_REFUSED = re.compile("Permission denied|unable to open database|readonly database|cross-device link")
_ELSEWHERE = re.compile(r"""\.\./|\.ipynb|/content/|(?:^|['"])/(?:home|Users|mnt|srv|data)/""")


def lacked_by(error: BaseException) -> Lacked:
    """Look through an error and those behind it."""
    if isinstance(error, KeyboardInterrupt):
        return "import" if _was_importing(error) else ""
    cause: BaseException | None = error
    for _ in range(10):
        if cause and (lacked := _lacked(cause, text_of(cause))):
            return lacked
        cause = cause and (cause.__cause__ or cause.__context__)
    return "name" if unknown_name(error, text_of(error)) else ""


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:2000].encode(errors="replace").decode()
    except Exception:
        return ""


def _lacked(error: BaseException, text: str) -> Lacked:
    number = error.errno if isinstance(error, OSError) else None
    if isinstance(error, ModuleNotFoundError):
        return "package"
    if isinstance(error, socket.gaierror) or number == errno.ENETUNREACH or _is_managers(error):
        return "network"
    if number in _EXHAUSTED or _SAID_EXHAUSTED.search(text):
        return "resources"
    if isinstance(error, PermissionError) or _SAID_REFUSED.search(text) or _is_elsewhere(error, text):
        return "file"
    return "version" if is_known_change(error, text) else ""


def _files(error: BaseException) -> list[tuple[str, str]]:
    return [(frame.f_code.co_filename, frame.f_code.co_name) for frame, _ in traceback.walk_tb(error.__traceback__)]


def _was_importing(error: BaseException) -> bool:
    """Whether the error came while a library was loading. A large one can take longer than an answer may run."""
    return any(name == "<module>" and "-packages" in file for file, name in _files(error))


def _is_managers(error: BaseException) -> bool:
    """Whether a `multiprocessing.Manager` did not start. It needs a socket, and its own process got the refusal."""
    return isinstance(error, EOFError) and any(file.endswith("managers.py") for file, _name in _files(error))


def _is_elsewhere(error: BaseException, text: str) -> bool:
    """Whether a missing file is one that a kernel could have had: above the folder, in a home, or a notebook."""
    is_missing = isinstance(error, FileNotFoundError) or (isinstance(error, OSError) and "not found" in text)
    return is_missing and bool(_ELSEWHERE.search(text) or os.path.expanduser("~") in text)
