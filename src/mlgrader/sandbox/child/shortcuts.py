"""Noticing real calls of library functions that would do a whole exercise."""

import functools
import pkgutil
import sys
from collections.abc import Callable, Iterable
from typing import Any

called: set[str] = set()
_watched: set[str] = set()


def watch(names: Iterable[str]) -> None:
    """Wrap each function wherever a loaded module holds it, so that no other spelling goes unseen."""
    wrappers = {}
    for name in sorted(set(names) - _watched):
        _watched.add(name)
        owner_name, _, attribute = name.rpartition(".")
        owner = pkgutil.resolve_name(owner_name)
        original = getattr(owner, attribute)
        wrappers[id(original)] = _reporting(name, original)
        setattr(owner, attribute, wrappers[id(original)])
    if wrappers:
        for module in list(sys.modules.values()):
            namespace = getattr(module, "__dict__", {})
            for key in [key for key, value in namespace.items() if id(value) in wrappers]:
                setattr(module, key, wrappers[id(namespace[key])])


def _reporting(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    if isinstance(original, type):
        construct = original.__init__  # type: ignore[misc]
        original.__init__ = _reporting(name, construct)  # type: ignore[misc]
        return original

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        called.add(name)
        return original(*args, **kwargs)

    return wrapper
