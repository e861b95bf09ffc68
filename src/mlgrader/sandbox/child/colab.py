"""A stand-in for `google.colab`. Mounting a drive does nothing, so the rest of such a cell still runs."""

import contextlib
import re
import sys
from collections.abc import Iterator
from types import ModuleType

_BARE_IMPORT = re.compile(r"^(?:from|import) google\.colab\b", re.MULTILINE)
_FUNCTIONS = {"drive": "mount", "files": "download", "output": "enable_custom_widget_manager"}


@contextlib.contextmanager
def colab_stand_in(code: str) -> Iterator[None]:
    """Offer it to a cell that takes Colab for granted. Code that asks, by `try` or `sys.modules`, is told the truth."""
    modules = {}
    if _BARE_IMPORT.search(code):
        parts = ["google", "google.colab", *(f"google.colab.{name}" for name in _FUNCTIONS)]
        modules = {name: ModuleType(name) for name in parts if name not in sys.modules}
        sys.modules.update(modules)
        for name in parts[1:]:
            parent, _, last = name.rpartition(".")
            setattr(sys.modules[parent], last, sys.modules[name])
        for name, function in _FUNCTIONS.items():
            setattr(sys.modules[f"google.colab.{name}"], function, lambda *args, **kwargs: None)
    try:
        yield
    finally:
        for name in modules:
            sys.modules.pop(name, None)
