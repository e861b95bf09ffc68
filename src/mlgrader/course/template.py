"""The instructor's copy of a notebook, against which students' copies are repaired."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from mlgrader.course.catalogue import read_catalogue
from mlgrader.course.notebook import Cell, Notebook, squeezed
from mlgrader.course.settings import Course, Language
from mlgrader.course.source import Source
from mlgrader.course.statements import Statement, defined_names, statements

_WRITTEN_FILE = re.compile(r"\s*%%(?:write)?file +(?:-a +)?(\S+)")


@dataclass(frozen=True)
class Template:
    cells: list[Cell]
    """The release's cells, but with their hidden parts."""
    solutions: dict[str, str]
    """The source of each answer cell, by its id."""
    hidden: re.Pattern[str]
    text_stubs: frozenset[str]
    modules: tuple[str, ...] = ()
    """The Python files beside the notebook that are the instructor's."""
    ignored_stderr: str = ""
    """nbgrader's `IgnorePattern`."""
    follows_hidden_tests: bool = False
    """Whether an earlier notebook, which runs in the same folder, has some."""

    def released(self, cell: Cell) -> str:
        """Return a cell's text as students got it."""
        return self._released.get(cell.source, cell.source)

    def asked(self, cell: Cell) -> frozenset[str]:
        """Return the names that an answer cell is to define."""
        return self._asked.get(cell.grade_id, frozenset())

    def test_after(self, place: int) -> int:
        return next((later for later in range(place, len(self.cells)) if self.cells[later].is_test), len(self.cells))

    def given(self, cell: Cell) -> frozenset[str]:
        """Return the statements that students got in a cell."""
        return frozenset(statement.source for statement in statements(self.released(cell)))

    def own_statements(self, source: str, cell: Cell) -> list[Statement]:
        """Return the statements that a student added to a cell."""
        given = self.given(cell)
        return [
            statement for statement in statements(source) if not statement.is_stub and statement.source not in given
        ]

    def is_work(self, source: str, cell: Cell) -> bool:
        if squeezed(source) in ("", squeezed(self.released(cell))):
            return False
        if cell.kind != "code":
            return squeezed(source) not in self.text_stubs
        return cell.is_manual or bool(self.own_statements(source, cell))

    @cached_property
    def place_by_label(self) -> dict[str, int]:
        return {cell.grade_id: place for place, cell in enumerate(self.cells) if cell.grade_id}

    @cached_property
    def places_by_text(self) -> dict[str, list[int]]:
        """The cells' places, by their released text without whitespace."""
        places: dict[str, list[int]] = {}
        for place, cell in enumerate(self.cells):
            places.setdefault(squeezed(self.released(cell)), []).append(place)
        return places

    @cached_property
    def tested(self) -> frozenset[str]:
        return frozenset(
            name for cell in self.cells if cell.is_test for s in statements(cell.source) for name in s.reads
        )

    @cached_property
    def reused(self) -> frozenset[str]:
        """The names that more than one answer defines."""
        counts = Counter(name for source in self.solutions.values() for name in defined_names(source))
        return frozenset(name for name, count in counts.items() if count > 1)

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names that the instructor's own code assigns to."""
        sources = [self.solutions.get(cell.grade_id, cell.source) for cell in self.cells if cell.kind == "code"]
        found = (s for source in sources for s in statements(source) if not (s.is_definition or s.is_import))
        return frozenset(name for statement in found for name in statement.binds)

    @cached_property
    def _released(self) -> dict[str, str]:
        return {cell.source: self.hidden.sub("", cell.source) for cell in self.cells}

    @cached_property
    def _asked(self) -> dict[str, frozenset[str]]:
        asked = {}
        for cell in (cell for cell in self.cells if cell.is_answer and cell.kind == "code"):
            given = {statement.source for statement in statements(cell.source)}
            solved = [s for s in statements(self.solutions[cell.grade_id]) if s.source not in given and not s.is_import]
            names = frozenset(name for statement in solved for name in statement.binds)
            asked[cell.grade_id] = names & self.tested or names
        return asked


def templates_of(source: Source, released: Mapping[str, Notebook]) -> dict[str, Template]:
    """Make each notebook's template. `released` is what students get, but with the hidden parts."""
    course = source.course
    stub = course.text_stub
    stubs = frozenset(squeezed(read_catalogue(course, "", code).get(stub, stub)) for code in get_args(Language))
    hidden = hidden_regions(course)
    ignores = course.option("enabled", False, "IgnorePattern")
    return {
        name: Template(
            released[name].cells,
            {cell.grade_id: cell.source for cell in notebook.cells if cell.is_answer},
            hidden,
            stubs,
            _modules(source),
            course.option("pattern", "", "IgnorePattern") if ignores else "",
            any(
                cell.is_test and hidden.search(cell.source) for n in released if n < name for cell in released[n].cells
            ),
        )
        for name, notebook in source.notebooks.items()
    }


def _modules(source: Source) -> tuple[str, ...]:
    cells = (cell for cell in source.cells if not cell.is_answer)
    written = [match[1] for cell in cells if (match := _WRITTEN_FILE.match(cell.source))]
    names = {*source.data_files, *written} - set(source.students_own_files)
    return tuple(sorted(name for name in names if name.endswith(".py")))


def hidden_regions(course: Course) -> re.Pattern[str]:
    """Compile a pattern for hidden tests and marking schemes, by the course's own delimiters."""
    regions = []
    for section, kind, words in (
        ("ClearHiddenTests", "test", "HIDDEN TESTS"),
        ("ClearMarkScheme", "mark_scheme", "MARK SCHEME"),
    ):
        begin, end = (
            re.escape(course.option(f"{side}_{kind}_delimeter", f"{side.upper()} {words}", section))
            for side in ("begin", "end")
        )
        regions.append(rf"^.*{begin}[\s\S]*?{end}.*\n?")
    return re.compile("|".join(regions), re.MULTILINE)
