"""Imports as a new kernel has them: its path, and no library loaded until a cell asks for it."""

import copy
import os
import sys
from collections.abc import Collection, Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

from mlgrader.sandbox.wire.messages import Run


def add_working_folder() -> None:
    """Let cells import from their folder: after the standard library and before the packages, as IPython has it."""
    packages = (n for n, path in enumerate(sys.path) if os.path.basename(path) in ("site-packages", "dist-packages"))
    sys.path.insert(next(packages, 0), "")


class WarmModules(MetaPathFinder, Loader):
    """Keeps warm packages out of `sys.modules`. An import brings one back, with the packages that it uses."""

    def __init__(self, shown: Collection[str]) -> None:
        self._hidden: dict[str, dict[str, ModuleType]] = {}
        for name in [name for name in sys.modules if _package(name) not in shown]:
            if getattr(sys.modules.get(_package(name)), "__spec__", None):
                self._hidden.setdefault(_package(name), {})[name] = sys.modules[name]
        self._uses = {package: _packages_in(modules.values()) for package, modules in self._hidden.items()}
        for name in (name for modules in self._hidden.values() for name in modules):
            del sys.modules[name]

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = copy.copy(self._hidden[fullname][fullname].__spec__) if fullname in self._hidden else None
        if spec:
            spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        """Python hands the importer whatever stands in `sys.modules` afterwards."""
        waiting = [module.__name__]
        while waiting:
            if modules := self._hidden.pop(package := waiting.pop(), None):
                sys.modules.update(modules)
                waiting += self._uses[package]


class MissingPackages(MetaPathFinder):
    """Is asked last, and so learns which packages a cell's code looked for in vain, even inside a `try`."""

    def __init__(self, cells: Mapping[str, Run]) -> None:
        self._cells = cells
        self.by_cell: dict[str, str] = {}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> None:
        frame: Any = sys._getframe(1)
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        if path is None and fullname != "google" and (cell := self._cells.get(frame.f_code.co_filename)):
            self.by_cell[cell.name] = fullname


def _package(module: str) -> str:
    return module.partition(".")[0]


def _packages_in(modules: Collection[ModuleType]) -> set[str]:
    """Name the packages whose modules, functions or classes these modules hold."""
    values = [value for module in modules for value in getattr(module, "__dict__", {}).values()]
    names = {value.__name__ for value in values if type(value) is ModuleType}
    names |= {value.__module__ for value in values if type(value) in (type, FunctionType)}
    return {_package(name) for name in names if isinstance(name, str)}
