"""What a student's process may read outside its folder, on any system."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from mlgrader.sandbox.wire.messages import Setup

_OF_PYTHON = ("bin", "lib", "lib64", "share", "pyvenv.cfg")


def readable(setup: Setup, system: Iterable[str]) -> list[Path]:
    """List the `system`'s folders, Python with its packages, and what the course has opened."""
    python = [f"{prefix}/{name}" for prefix in (sys.prefix, sys.base_prefix) for name in _OF_PYTHON]
    return _existing([*system, *python, *sys.path, str(Path(__file__).parents[2]), *setup.readable])


def secret(setup: Setup) -> list[Path]:
    """List what stays closed even inside a readable folder."""
    return _existing([*setup.secret, *(f"{folder}/mlgrader/bundled" for folder in sys.path)])


def _existing(paths: Iterable[str]) -> list[Path]:
    return sorted({Path(path).resolve() for path in paths if os.path.exists(path)})
