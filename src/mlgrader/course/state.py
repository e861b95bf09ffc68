"""The JSON files in `.mlgrader/`."""

from pathlib import Path
from typing import TypeVar

import msgspec

from mlgrader.course.files import write_file
from mlgrader.errors import UserError

VERSION = 1
State = TypeVar("State", bound=msgspec.Struct)


class _Versioned(msgspec.Struct):
    version: int


def read_state(path: Path, kind: type[State]) -> State:
    if not path.exists():
        return kind()
    content = path.read_bytes()
    try:
        if msgspec.json.decode(content, type=_Versioned).version != VERSION:
            raise UserError(f"{path} was written by another version of mlgrader. Upgrade mlgrader.")
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is damaged ({error}). Restore it, or delete it to start its record afresh.") from error


def write_state(path: Path, state: msgspec.Struct) -> None:
    write_file(path, msgspec.json.format(msgspec.json.encode(state), indent=1) + b"\n")
