"""Keeping checks clear of scratch work that rebinds a name: `round = 3`, `np.allclose = ...`."""

import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

_LIBRARIES = ("builtins", "math", "numpy", "numpy.testing", "pandas.testing", "pickle")


class ProtectedNames:
    def __init__(self, namespace: dict[str, Any], names: list[str]) -> None:
        self._namespace = namespace
        self._names = names
        self._last_usable = {name: getattr(builtins, name) for name in names if hasattr(builtins, name)}

    def remember(self) -> None:
        self._last_usable |= {name: self._namespace[name] for name in self._names if self._is_usable(name)}

    @contextmanager
    def restored(self, *, deleted: bool = False) -> Iterator[list[str]]:
        """Lend back each function or module whose name now holds plain data. Bring back `deleted` ones for good."""
        if deleted:
            self._namespace.update({n: value for n, value in self._last_usable.items() if n not in self._namespace})
        shadows = {n: self._namespace[n] for n in self._last_usable if n in self._namespace and not self._is_usable(n)}
        self._namespace.update({name: self._last_usable[name] for name in shadows})
        try:
            yield list(shadows)
        finally:
            self._namespace.update(shadows)

    def _is_usable(self, name: str) -> bool:
        value = self._namespace.get(name)
        return callable(value) or isinstance(value, ModuleType)


@contextmanager
def libraries_kept(undone: list[str]) -> Iterator[None]:
    """Undo what the block overwrites in the libraries that checks rely on, and list it in `undone`."""
    saved = [(vars(sys.modules[name]), dict(vars(sys.modules[name]))) for name in _LIBRARIES if name in sys.modules]
    try:
        yield
    finally:
        for namespace, content in saved:
            undone += [name for name, value in content.items() if namespace.get(name) is not value]
            namespace.update(content)
