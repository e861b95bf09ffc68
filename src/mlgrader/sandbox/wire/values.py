"""Python, NumPy and pandas values as MessagePack. Decoding builds plain data and runs nothing of the sender's."""

import json
import math
import numbers
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

import msgspec
import numpy as np

MAX_ITEMS = 2_000_000
MAX_DEPTH = 100
_NUMERIC_KINDS = "biufc"


class BadValueError(ValueError):
    """The bytes are not a value that `encode` makes."""


class TooLargeError(ValueError):
    """The value has too many parts, or is nested too deeply, to be sent."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not data. It equals nothing."""

    type_name: str


def encode(value: object, *, consume: bool = True) -> bytes:
    """Encode a value as MessagePack. Without `consume`, what changes by being used is left unread."""
    return msgspec.msgpack.encode(_Packer(consume).pack(value, 0))


def decode(data: bytes) -> Any:
    try:
        return _Unpacker().unpack(msgspec.msgpack.decode(data), 0)
    except Exception as error:
        raise BadValueError(str(error)) from error


def is_whole(data: bytes) -> bool:
    """Whether an encoded value is data throughout, with no `Opaque` part."""
    return msgspec.msgpack.encode(["opaque", ""])[:-1] not in data


class _Budget:
    left = MAX_ITEMS

    def spend(self, items: int, depth: int) -> None:
        self.left -= items
        if self.left < 0 or depth > MAX_DEPTH:
            raise TooLargeError


class _Packer(_Budget):
    """Turns a value into plain data. Scalars stand for themselves; anything else is a list that starts with its tag."""

    def __init__(self, consume: bool) -> None:
        self.consume = consume

    def pack(self, value: Any, depth: int) -> Any:
        self.spend(1, depth)
        if value is None or isinstance(value, bool | np.bool_):
            return None if value is None else bool(value)
        if isinstance(value, str):
            return str.encode(value, errors="replace").decode()
        if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
            return int(value)
        if isinstance(value, numbers.Real | Decimal):
            return float(value)
        if isinstance(value, numbers.Complex):
            return ["complex", float(value.real), float(value.imag)]
        if isinstance(value, bytes):
            return bytes(value)
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if self.consume and isinstance(value, np.random.Generator) and type(value.bit_generator) is np.random.PCG64:
            return ["generator", json.dumps(value.bit_generator.state)]
        return self._pandas(value, depth) or self._container(value, depth) or ["opaque", type(value).__name__]

    def _each(self, values: Any, depth: int) -> list[Any]:
        return [self.pack(value, depth + 1) for value in islice(values, MAX_ITEMS + 1)]

    def _array(self, value: Any, depth: int) -> list[Any]:
        if type(value) is not np.ndarray and np.ma.is_masked(value):
            value = np.ma.filled(value.astype(float), np.nan)
        array = np.asarray(value)
        if array.dtype.kind in _NUMERIC_KINDS:
            self.spend(array.size, depth)
            return ["numbers", array.shape, array.dtype.str, array.tobytes()]
        return ["strings" if array.dtype.kind in "UT" else "objects", array.shape, self._each(array.flat, depth)]

    def _pandas(self, value: Any, depth: int) -> list[Any] | None:
        pd = sys.modules.get("pandas")
        if pd is None or isinstance(value, list | tuple | dict):
            return None
        if isinstance(value, pd.DataFrame):
            columns = (column.to_numpy() for _, column in value.items())
            return [
                "table",
                self._each(value.index, depth),
                self._each(value.columns, depth),
                self._each(columns, depth),
            ]
        if isinstance(value, pd.Series):
            return ["series", self._each(value.index, depth), self._array(value.to_numpy(), depth)]
        if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
            return self._array(value.to_numpy(), depth)
        return ["missing"] if value is pd.NA or value is pd.NaT else None

    def _container(self, value: Any, depth: int) -> list[Any] | None:
        if isinstance(value, Mapping):
            return ["dict", self._each(value.keys(), depth), self._each(value.values(), depth)]
        if isinstance(value, tuple):
            return ["tuple", self._each(value, depth)]
        if isinstance(value, Sequence | MappingView) or (self.consume and isinstance(value, Iterator)):
            return ["list", self._each(value, depth)]
        if isinstance(value, Set):
            return ["frozenset" if isinstance(value, frozenset) else "set", self._each(value, depth)]
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
            return self._array(value.toarray(), depth)
        return None


_CONTAINERS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


class _Unpacker(_Budget):
    def unpack(self, packed: Any, depth: int) -> Any:
        self.spend(1, depth)
        match packed:
            case None | bool() | int() | float() | str() | bytes():
                return packed
            case ["numbers", list(shape), str(dtype), bytes(data)] if len(dtype) < 5 and dtype[1] in _NUMERIC_KINDS:
                return np.frombuffer(data, dtype).reshape(self._shape(shape, depth)).copy()
            case [("strings" | "objects") as tag, list(shape), list(items)]:
                array = np.fromiter(self._each(items, depth), object, len(items)).reshape(self._shape(shape, depth))
                return self._as_strings(array, depth) if tag == "strings" else array
            case [str(tag), list(items)] if tag in _CONTAINERS:
                return _CONTAINERS[tag](self._each(items, depth))
            case ["dict", list(keys), list(items)]:
                return dict(zip(self._each(keys, depth), self._each(items, depth), strict=True))
            case ["table" | "series", *_]:
                return self._pandas(packed, depth)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["generator", str(state)]:
                generator = np.random.Generator(np.random.PCG64(0))
                generator.bit_generator.state = json.loads(state)
                return generator
            case ["missing"]:
                return math.nan
            case ["opaque", str(name)]:
                return Opaque(name)
        raise ValueError("unknown value")

    def _each(self, items: list[Any], depth: int) -> list[Any]:
        return [self.unpack(item, depth + 1) for item in items]

    def _shape(self, shape: list[Any], depth: int) -> list[int]:
        if not all(type(length) is int and length >= 0 for length in shape):
            raise ValueError("bad shape")
        self.spend(max(0, math.prod(max(1, length) for length in shape) - 1), depth)
        return shape

    def _as_strings(self, array: Any, depth: int) -> Any:
        """Make a string array, within the budget. NumPy pads each to the longest, so a few bytes could be enormous."""
        if not all(isinstance(item, str) for item in array.flat):
            raise ValueError("not strings")
        self.spend(array.size * max(map(len, array.flat), default=0) // 16, depth)
        return array.astype(str)

    def _pandas(self, packed: list[Any], depth: int) -> Any:
        import pandas as pd

        index = pd.Index(self._each(packed[1], depth))
        if packed[0] == "series":
            return pd.Series(self._column(packed[2], depth), index=index)
        table = pd.DataFrame({n: self._column(column, depth) for n, column in enumerate(packed[3])}, index=index)
        table.columns = pd.Index(self._each(packed[2], depth))
        return table

    def _column(self, packed: Any, depth: int) -> Any:
        column = self.unpack(packed, depth + 1)
        if not isinstance(column, np.ndarray):
            raise ValueError("bad column")
        return column
