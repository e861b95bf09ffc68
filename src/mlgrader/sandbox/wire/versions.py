"""Errors that another version of Python or of a library would not have raised."""

import ast
import re
import sys
import traceback
from types import ModuleType
from typing import Any

_UNKNOWN_KEYWORD = re.compile(r"^(?:([\w.<>]+)\(\) got an unexpected keyword argument|Invalid parameter) '(\w+)'")
# What Python gained from 3.12 to 3.14, and what NumPy, pandas, SciPy and scikit-learn lost after Colab's releases.
_CHANGED_NAMES = """
    batched sumprod fma kde binomialvariate heapify_max heappop_max heappush_max override walk
    trapz in1d row_stack newshape interpolation tostring kron sph_harm
    applymap backfill pad swapaxes downcast convert_dtype delim_whitespace date_parser infer_datetime_format
    penalty multi_class n_jobs algorithm n_alphas n_iter fit_params store_cv_values force_int_remainder_cols
    force_all_finite probas_pred y_prob PassiveAggressiveClassifier PassiveAggressiveRegressor
"""
_CHANGED_BEHAVIOUR = re.compile(
    r"'liblinear' solver does not support multiclass|fillna\(\) got an unexpected keyword argument 'method'"
    r"|module 'pandas' has no attribute 'value_counts'|'Series' object has no attribute '(?:ravel|view)'"
    r"|'int' object has no attribute 'is_integer'|(?:assignment destination|output array) is read-only"
    r"|Invalid value .* for dtype|Invalid frequency|string dtypes are not allowed"
)
_NO_SCALAR = re.compile("only 0-dimensional arrays can be converted|setting an array element with a sequence")
_NEWER_SYNTAX = {
    (
        3,
        12,
    ): r"""f-string: unmatched|f-string expression part cannot|\bf(["'])(?:(?!\1).)*\{(?:(?!\1)[^}])*(?:\1.*\}|$)"""
    r"|^\s*type \w+.*=|\b(?:def|class) \w+\[",
    (3, 14): r"""\bt["'].*\{|\bexcept [\w.]+, *[A-Z]""",
}


def is_newer_syntax(complaint: str) -> bool:
    """Whether a syntax error, given by its message and its line, may be none in a later Python."""
    patterns = (pattern for version, pattern in _NEWER_SYNTAX.items() if sys.version_info < version)
    return any(re.search(pattern, complaint[:500], re.MULTILINE) for pattern in patterns)


def is_known_change(error: BaseException, text: str) -> bool:
    if isinstance(error, SyntaxError):
        return is_newer_syntax(f"{error.msg}\n{error.text}")
    if isinstance(error, KeyError):
        return _indexes_by_position(error)
    if _NO_SCALAR.search(text):
        return _converts_one_number(error)
    if isinstance(error, AttributeError) and type(error.obj).__module__ not in ("builtins", "__main__"):
        name = error.name
    else:
        name = unknown_name(error, text)
    return name in _CHANGED_NAMES.split() or bool(_CHANGED_BEHAVIOUR.search(text))


def unknown_name(error: BaseException, text: str) -> str | None:
    """Return a name or keyword that a library does not have. That is a slip, unless another version has it."""
    if isinstance(error, AttributeError):
        return error.name if isinstance(error.obj, ModuleType) else None
    if isinstance(error, ImportError) or type(error).__name__ == "InvalidParameterError":
        return next(iter(re.findall(r"'(\w+)'", text)), None) if isinstance(error, ImportError) else "a value"
    if not (found := _UNKNOWN_KEYWORD.search(text)):
        return None
    called = getattr(sys.modules["__main__"], (found[1] or "").partition(".")[0], None)
    return None if getattr(called, "__module__", "") == "__main__" else found[2]


def _indexes_by_position(error: KeyError) -> bool:
    """Whether it is `series[0]` on labels that are no numbers, which pandas allowed before version 3."""
    for frame, _line in traceback.walk_tb(error.__traceback__):
        if (frame.f_globals.get("__name__"), frame.f_code.co_name) == ("pandas.core.series", "__getitem__"):
            return hasattr(frame.f_locals["key"], "__index__") and frame.f_locals["self"].index.dtype.kind not in "iuf"
    return False


def _converts_one_number(error: BaseException) -> bool:
    """Whether an array of one number was used as that number, as NumPy allowed before 2.4.

    The message is the same for a longer array, which never worked. So the operand is worked out once more.
    """
    import executing

    innermost: Any = error.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    try:
        node: Any = executing.Source.executing(innermost).node
        operand = node.args[0] if isinstance(node, ast.Call) else node.parent.value
        names = innermost.tb_frame.f_globals | dict(innermost.tb_frame.f_locals)
        return bool(eval(ast.unparse(operand), names).size == 1)
    except Exception:
        return False
