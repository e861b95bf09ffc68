"""Judging a result. No message here holds a value, since the values are hidden."""

from typing import Any

import numpy as np
import pandas as pd

from mlgrader.language import _
from mlgrader.selfcheck.compare import Comparison, explain


class WrongError(AssertionError):
    def __init__(self, message: str, mistake: str | None = None) -> None:
        super().__init__(message)
        self.mistake = mistake


def expect(condition: object, message: str, mistake: str | None = None) -> None:
    if not condition:
        raise WrongError(_(message), mistake)


def is_close(actual: object, expected: object, rtol: float = 1e-6, atol: float = 1e-9) -> bool:
    return Comparison(rtol, atol).difference(actual, expected) is None


def assert_close(actual: object, expected: object, rtol: float = 1e-6, atol: float = 1e-9) -> None:
    if difference := Comparison(rtol, atol).difference(actual, expected):
        raise WrongError(explain(difference))


def as_array(value: object, shape: tuple[int | None, ...] | None = None, dtype: Any = float) -> Any:
    try:
        array = np.asarray(value, dtype=object) if dtype is object else _numbers(value, dtype)
    except (ValueError, TypeError):
        raise WrongError(explain("type")) from None
    if shape is not None and (array.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, array.shape))):
        raise WrongError(explain("shape"))
    if dtype is object and not all(map(np.isscalar, array.flat)):
        raise WrongError(explain("type"))
    return array


def unpack(value: object, n: int) -> tuple[Any, ...]:
    is_sequence = isinstance(value, list | tuple | pd.Series) or (isinstance(value, np.ndarray) and value.ndim > 0)
    parts = tuple(value) if is_sequence else ()  # type: ignore[arg-type]
    if len(parts) != n:
        raise WrongError(_("Your function should return {n} values.").format(n=n))
    return parts


def _numbers(value: object, dtype: Any) -> Any:
    """Convert a value to an array, strictly. NumPy would read the text "1" as a number, and cut 1.5 down to 1."""
    array = np.asarray(value)
    array = np.asarray(array.tolist()).reshape(array.shape) if array.dtype == object else array
    if np.dtype(dtype).kind == "U":
        return array.astype(dtype)
    array = np.real_if_close(array) if array.dtype.kind == "c" else array
    if array.dtype.kind not in "biuf":
        raise TypeError
    if not np.isfinite(array).all():
        raise WrongError(_("The result holds NaN or infinity."))
    converted = array.astype(dtype)
    if converted.dtype.kind != "f" and (converted != array).any():
        raise TypeError
    return converted
