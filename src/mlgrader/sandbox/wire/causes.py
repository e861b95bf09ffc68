"""What the grading machine lacked or withheld, as far as an error shows it."""

import errno
import os
import re
import socket
import sys
import traceback
from types import ModuleType

from mlgrader.sandbox.wire.messages import Lacked

INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")
DOWNLOADS = re.compile(r"\b(wget|curl|gdown|kaggle|git +clone)\b")
_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM, errno.EIO)
# Compiled libraries raise errors of their own kinds, and tell the cause only in words.
_SAID_EXHAUSTED = re.compile("No space left|disk is full|usable temporary directory|can't start new thread")
_SAID_REFUSED = re.compile("Permission denied|unable to open database|readonly database|cross-device link")
_ELSEWHERE = re.compile(r"""\.\./|\.ipynb|/content/|(?:^|['"])/(?:home|Users|mnt|srv|data)/""")
_UNKNOWN_NAME = re.compile(r"(?:has no attribute|keyword argument|cannot import name|Invalid parameter) '(\w+)'")
# What Python gained from 3.12 to 3.14, and what NumPy, pandas, SciPy and scikit-learn lost after Colab's releases.
_CHANGED_NAMES = """
    batched sumprod fma kde binomialvariate is_integer from_number heapify_max heappop_max heappush_max override walk
    trapz in1d row_stack newshape interpolation tostring ptp kron sph_harm
    applymap backfill pad swapaxes downcast convert_dtype delim_whitespace date_parser infer_datetime_format
    penalty multi_class n_jobs algorithm n_alphas n_iter fit_params store_cv_values force_int_remainder_cols
    force_all_finite probas_pred y_prob PassiveAggressiveClassifier PassiveAggressiveRegressor
"""
_CHANGED_BEHAVIOUR = re.compile(
    r"'liblinear' solver does not support multiclass|fillna\(\) got an unexpected keyword argument 'method'"
    r"|module 'pandas' has no attribute 'value_counts'|'Series' object has no attribute '(?:ravel|view)'"
)
_NEWER_SYNTAX = {
    (3, 12): r"""f-string|\bf["'][^"']*\{|^\s*type \w+.*=|\b(?:def|class) \w+\[""",
    (3, 14): r"""\bt["'].*\{|\bexcept [\w.]+, *[A-Z]""",
}


def lacked_by(error: BaseException) -> Lacked:
    """Look through an error and those behind it."""
    if isinstance(error, KeyboardInterrupt):
        return "import" if _was_importing(error) else ""
    cause: BaseException | None = error
    for _ in range(10):
        if cause and (lacked := _lacked(cause, text_of(cause))):
            return lacked
        cause = cause and (cause.__cause__ or cause.__context__)
    return "name" if _is_unknown_to_a_library(error) else ""


def is_newer_syntax(complaint: str) -> bool:
    """Whether a syntax error, given by its message and its line, may be none in a later Python."""
    patterns = (pattern for version, pattern in _NEWER_SYNTAX.items() if sys.version_info < version)
    return any(re.search(pattern, complaint, re.MULTILINE) for pattern in patterns)


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:2000].encode(errors="replace").decode()
    except Exception:
        return ""


def _lacked(error: BaseException, text: str) -> Lacked:
    number = error.errno if isinstance(error, OSError) else None
    name = _UNKNOWN_NAME.search(text)
    if isinstance(error, SyntaxError):
        return "version" if is_newer_syntax(f"{error.msg}\n{error.text}"[:2000]) else ""
    if isinstance(error, ModuleNotFoundError):
        return "package"
    if isinstance(error, socket.gaierror) or number == errno.ENETUNREACH or _is_managers(error):
        return "network"
    if number in _EXHAUSTED or _SAID_EXHAUSTED.search(text):
        return "resources"
    if isinstance(error, PermissionError) or _SAID_REFUSED.search(text) or _is_elsewhere(error, text):
        return "file"
    if _CHANGED_BEHAVIOUR.search(text) or (name and name[1] in _CHANGED_NAMES.split()):
        return "version"
    return ""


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


def _is_unknown_to_a_library(error: BaseException) -> bool:
    """Whether a library has no such name or keyword. That is a slip, unless another version of it has."""
    if isinstance(error, AttributeError):
        is_librarys = isinstance(error.obj, ModuleType) or type(error.obj).__module__ not in ("builtins", "__main__")
        return is_librarys and not str(error.name).endswith("_")  # A model has those only once it is fitted.
    is_refused = type(error).__name__ == "InvalidParameterError" or _UNKNOWN_NAME.search(text_of(error))
    return isinstance(error, ImportError) or bool(is_refused)
