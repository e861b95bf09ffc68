"""What a function does besides returning a value: it may change its arguments, or leave the work to a library."""

import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any
from unittest import mock

from mlgrader.selfcheck.examples import literal


class Watched:
    """Stands in for a function. `names` is the notebook's namespace, where a shortcut may have another name."""

    def __init__(self, function: Callable[..., Any], shortcuts: Sequence[str], names: dict[str, Any]) -> None:
        self._function, self._shortcuts, self._names = function, shortcuts, names
        self.shortcut = ""
        self.change: tuple[str, str] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        arguments = [*args, *kwargs.values()]
        before = list(map(literal, arguments))
        with contextlib.ExitStack() as stack:
            for shortcut in self._shortcuts:
                self._spy_on(shortcut, stack)
            result = self._function(*args, **kwargs)
        changes = ((old, new) for old, new in zip(before, map(literal, arguments)) if old != new)
        self.change = self.change or next(changes, None)
        return result

    def _spy_on(self, shortcut: str, stack: contextlib.ExitStack) -> None:
        """A library that is not loaded stays so: importing it would make the check slow."""
        package, *path, attribute = shortcut.split(".")
        owner = sys.modules.get(package)
        for name in path:
            owner = getattr(owner, "__dict__", {}).get(name)
        original = getattr(owner, attribute, None)
        if original is None or isinstance(original, type):
            return

        @functools.wraps(original)
        def spy(*args: Any, **kwargs: Any) -> Any:
            self.shortcut = shortcut
            return original(*args, **kwargs)

        stack.enter_context(mock.patch.object(owner, attribute, spy))
        for name in [name for name, value in self._names.items() if value is original]:
            self._names[name] = spy
            stack.callback(self._names.__setitem__, name, original)
