"""Pointing an author to a file, a line or a cell."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlgrader.course.notebook import Cell, read_own_notebook


def place_in(root: Path, path: Path, line: int | None = None) -> str:
    """Name a file and line as an editor takes them, relative to the course's folder."""
    name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    return f"{name}:{line}" if line else name


@dataclass(frozen=True)
class SourceFile:
    """A source notebook as its author sees it: no header, nothing translated or embedded."""

    root: Path
    path: Path

    @cached_property
    def cells(self) -> list[Cell]:
        return read_own_notebook(self.path, self).cells

    def __str__(self) -> str:
        return place_in(self.root, self.path)

    def at(self, cell: Cell) -> str:
        """Name a cell by its file, number and label. Cells count from 1, as in JupyterLab's status bar."""
        number = next(number for number, each in enumerate(self.cells, 1) if each is cell)
        label = cell.grade_id or f"“{cell.source.strip().partition(chr(10))[0][:40]}”"
        return f"{self}, cell {number} ({label})"

    def where(self, fits: Callable[[Cell], object]) -> str:
        """Name the first cell that fits, or else the file."""
        return next((self.at(cell) for cell in self.cells if fits(cell)), str(self))
