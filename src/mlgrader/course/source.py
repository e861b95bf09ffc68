"""An assignment's files: its source notebooks, its data and its graders."""

import contextlib
import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from mlgrader.course.catalogue import read_catalogue, translate_cell
from mlgrader.course.files import LITTER, files_in
from mlgrader.course.notebook import Cell, Notebook, read_own_notebook
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.language import Catalogue, speaking

HELPER_ID = "selfcheck"
HELPER_LINE = "from mlgrader.selfcheck import check, progress, ready"
"""What the cell with that id holds in a source notebook."""
_EMBED = re.compile(r"""Path\(["']([^"']+)["']\)\.read_text\(\) +# EMBED""")


@dataclass(frozen=True)
class Source:
    """Each file is read when it is first needed. `questions.Assignment` adds what the files ask."""

    course: Course
    id: str

    @classmethod
    def open(cls, course: Course, week: str) -> Self:
        name = course.find(week)
        if "+" in name:
            raise UserError(
                f"nbgrader cannot take a + in an assignment's name. Rename {course.folder('source', name)}."
            )
        return cls(course, name)

    @cached_property
    def catalogue(self) -> Catalogue:
        return read_catalogue(self.course, self.id, self.course.settings.language)

    def speaking(self) -> contextlib.AbstractContextManager[None]:
        """Translate messages into the assignment's language inside this block."""
        return speaking(self.catalogue)

    @property
    def title(self) -> str:
        opening = next(iter(self.notebooks.values())).cells[:1] if self.has_graders else []
        heading = re.match(r"# +(.+)", opening[0].source) if opening and opening[0].kind == "markdown" else None
        return heading[1] if heading else self.id

    @property
    def folder(self) -> Path:
        return self.course.folder("source", self.id)

    @property
    def notebook_files(self) -> list[Path]:
        return self.course.source_notebooks(self.id)

    @cached_property
    def has_graders(self) -> bool:
        return any(self.course.graders(self.id).glob("test_*.py"))

    @cached_property
    def notebooks(self) -> dict[str, Notebook]:
        """The source notebooks by name, as the build sees them: with header and footer, translated, data embedded."""
        header, footer = (self._shared_cells(part) for part in ("header", "footer"))
        notebooks = {}
        for path in self.notebook_files:
            source = read_own_notebook(path)
            _require_python(path, source)
            cells = [self.prepare(cell) for cell in [*header, *source.cells, *footer]]
            notebooks[path.stem] = Notebook(cells, source.metadata)
        if self.has_graders and len(notebooks) != 1:
            raise UserError(f"{self.folder} must hold one notebook, since the assignment has graders.")
        return notebooks

    @property
    def cells(self) -> list[Cell]:
        """The cells of all its notebooks."""
        return [cell for notebook in self.notebooks.values() for cell in notebook.cells]

    @cached_property
    def data_files(self) -> dict[str, Path]:
        """The files that students get beside the notebooks."""
        return files_in(self.folder, [*self.course.ignored, "*.ipynb"], links=True)

    @property
    def grader_files(self) -> dict[str, Path]:
        """The graders and the data that they may read, by their paths in the course."""
        root = self.course.root
        folders = [self.course.graders(self.id), root / "data"] if self.has_graders else []
        paths = (path for folder in folders for path in files_in(folder, LITTER, links=True).values())
        return {path.relative_to(root).as_posix(): path for path in paths}

    @property
    def students_own_files(self) -> list[str]:
        """The data files of which a student's copy counts, and not the source's."""
        return list(self.course.option("exclude_overwriting", {}, "Autograde").get(self.id, []))

    @property
    def seconds(self) -> float:
        """The time limit of one cell or call. A classic assignment keeps nbgrader's."""
        if self.has_graders:
            return self.course.settings.seconds
        timeout = self.course.option("timeout", 30, "Execute", "ExecutePreprocessor", "NotebookClient")
        return float(timeout) if timeout and timeout > 0 else math.inf

    def prepare(self, cell: Cell) -> Cell:
        """Translate a cell, and embed the data that it reads."""
        if not self.has_graders:
            return cell
        cell = translate_cell(cell, lambda text: self.catalogue.get(text, text))
        return cell.with_source(_EMBED.sub(self._embedded, cell.source)) if cell.kind == "code" else cell

    def _embedded(self, match: re.Match[str]) -> str:
        try:
            text = (self.folder / match[1]).read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise UserError(f"{self.id} embeds {match[1]}, which cannot be read as UTF-8 text: {error}") from error
        return '"""\\\n' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""'

    def _shared_cells(self, part: str) -> list[Cell]:
        name = self.course.option(part, "", "IncludeHeaderFooter")
        return read_own_notebook(self.course.root / name).cells if name else []


def _require_python(path: Path, notebook: Notebook) -> None:
    kernel, info = (notebook.metadata.get(key) or {} for key in ("kernelspec", "language_info"))
    spoken = str(kernel.get("language") or info.get("name") or "python")
    if not spoken.lower().startswith(("python", "ipython")):
        raise UserError(
            f"{path} is for a kernel in {spoken}, and mlgrader runs only Python. "
            "Grade this assignment with nbgrader's own preprocessors."
        )
