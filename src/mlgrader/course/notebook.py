"""Notebooks as plain records. nbformat takes seconds to import and rejects files that students really hand in."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from mlgrader.errors import UserError

MAX_BYTES = 200 * 2**20
MAX_CELLS = 5000
MAX_PARTS = 5_000_000
MAX_CODE_CHARACTERS = 2 * 2**20


CellKey = tuple[str, str]
"""A notebook's name and a cell's id."""


class UnreadableError(UserError):
    """A file is no notebook that can be graded. The message is the cause, to follow the file's name."""


class Cell(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    source: str
    id: str = ""
    metadata: dict[str, Any] = {}
    outputs: list[Any] = []
    attachments: dict[str, Any] = {}
    was_run: bool = False

    @property
    def nbgrader(self) -> dict[str, Any]:
        labels: dict[str, Any] = _of_type(self.metadata.get("nbgrader"), dict)
        return labels

    @property
    def grade_id(self) -> str:
        marked = any(self.nbgrader.get(role) for role in ("grade", "solution", "locked", "task"))
        return _of_type(self.nbgrader.get("grade_id"), str) if marked else ""

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0))

    @property
    def is_answer(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @property
    def is_locked(self) -> bool:
        return bool(self.grade_id) and not self.is_answer

    @property
    def is_test(self) -> bool:
        return bool(self.nbgrader.get("grade")) and not self.is_answer and self.kind == "code"

    @property
    def is_manual(self) -> bool:
        return bool(self.nbgrader.get("grade") or self.nbgrader.get("task")) and not self.is_test

    @property
    def is_skipped(self) -> bool:
        """Whether it has the tag by which nbgrader leaves a cell unrun."""
        return "skip-execution" in _of_type(self.metadata.get("tags"), list)

    def with_source(self, source: str) -> "Cell":
        return msgspec.structs.replace(self, source=source)


class Notebook(msgspec.Struct, frozen=True):
    cells: list[Cell]
    metadata: dict[str, Any] = {}


def read_notebook(path: Path) -> Notebook:
    with path.open("rb") as file:
        return parse_notebook(file.read(MAX_BYTES + 1))


def read_own_notebook(path: Path, name: object = None) -> Notebook:
    """Read one of the course's own notebooks, without which the command cannot go on."""
    try:
        return read_notebook(path)
    except UnreadableError as error:
        raise UserError(f"{name or path} {error}.") from error


def parse_notebook(content: bytes) -> Notebook:
    if len(content) > MAX_BYTES:
        raise UnreadableError(f"is larger than the limit of {MAX_BYTES // 2**20} MB")
    if content.count(b'"cell_type"') > 2 * MAX_CELLS:
        raise UnreadableError(f"has more than the limit of {MAX_CELLS} cells")
    if len(content) > MAX_PARTS and sum(map(content.count, (b"[", b"{", b","))) > MAX_PARTS:
        raise UnreadableError(f"has more than the limit of {MAX_PARTS:,} lines and values")
    try:
        document = json.loads(content)
    except RecursionError as error:
        raise UnreadableError("is nested too deeply to be a notebook") from error
    except ValueError as error:
        raise UnreadableError(_damage(content)) from error
    if not isinstance(document, dict) or not isinstance(document.get("cells"), list):
        raise UnreadableError("is not a notebook in format 4: it has no list of cells")
    if len(document["cells"]) > MAX_CELLS:
        raise UnreadableError(f"has more than the limit of {MAX_CELLS} cells")
    cells = [_cell(raw, number) for number, raw in enumerate(document["cells"], 1)]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE_CHARACTERS:
        raise UnreadableError(f"has more than the limit of {MAX_CODE_CHARACTERS // 2**20} MB of code")
    return Notebook(cells, _of_type(document.get("metadata"), dict))


def dump_notebook(notebook: Notebook) -> bytes:
    """Serialise the notebook in format 4.5, which demands a distinct id for each cell."""
    cells: dict[str, dict[str, Any]] = {}
    for number, cell in enumerate(notebook.cells):
        name = cell.id if re.fullmatch(r"[\w-]{1,64}", cell.id, re.ASCII) else f"cell-{number}"
        while name in cells:
            name = f"{number}-{name}"[:64]
        cells[name] = {"cell_type": cell.kind, "id": name, "metadata": cell.metadata, "source": cell.source}
        if cell.kind == "code":
            cells[name] |= {"execution_count": None, "outputs": cell.outputs}
        elif cell.attachments:
            cells[name]["attachments"] = cell.attachments
    document = {"cells": list(cells.values()), "metadata": notebook.metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def joined_text(value: object) -> str:
    """Join a notebook's multi-line string, with plain line ends and nothing that UTF-8 cannot hold."""
    try:
        text = value if isinstance(value, str) else "".join(_of_type(value, list))
    except TypeError:
        return ""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\r\n", "\n")


def squeezed(text: str) -> str:
    return "".join(text.split())


def _cell(raw: object, number: int) -> Cell:
    if not (
        isinstance(raw, dict)
        and raw.get("cell_type") in ("code", "markdown", "raw")
        and isinstance(raw.get("source"), str | list)
    ):
        raise UnreadableError(f"is damaged: cell {number} has no type or no text")
    source = joined_text(raw["source"])
    if not source and any(raw["source"]):
        raise UnreadableError(f"is damaged: the text of cell {number} is not text")
    return Cell(
        kind=raw["cell_type"],
        source=source,
        id=_of_type(raw.get("id"), str),
        metadata=_of_type(raw.get("metadata"), dict),
        outputs=_of_type(raw.get("outputs"), list),
        attachments=_of_type(raw.get("attachments"), dict),
        was_run=bool(raw.get("execution_count") or raw.get("outputs")),
    )


def _of_type(value: object, kind: type[Any]) -> Any:
    return value if isinstance(value, kind) else kind()


def _damage(content: bytes) -> str:
    start = content[:4096].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not start:
        return "is empty"
    if re.search(rb"^<{7} ", content, re.MULTILINE):
        return "has unresolved merge-conflict markers"
    if start.startswith(b"<"):
        return "is a web page, not a notebook"
    if start.startswith(b"{"):
        return "is cut short or damaged: it is not valid JSON"
    return "is not a notebook"
