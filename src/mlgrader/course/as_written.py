"""A student's notebook with no shortcut: each of their cells whole and in its place, for a second opinion."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from mlgrader.course.notebook import Cell
from mlgrader.course.program import Lesson, Program, statements_in, with_prerequisites
from mlgrader.course.source import HELPER_LINE
from mlgrader.course.statements import Statement, is_timed, statements


class AsWritten:
    """Only the lesson's own cells are left out, where nothing that the student wrote needs them."""

    def __init__(self, cells: Sequence[Cell], lesson: Lesson) -> None:
        self.cells = cells = [part for cell in cells for part in _split_after_checks(cell)]
        self._lesson = lesson
        self._found = [
            list(statements_in([cell.source])) if cell.kind == "code" and not is_timed(cell.source) else []
            for cell in cells
        ]
        self.end = len(cells)

    def stages(self, ends: Sequence[int]) -> Iterator[Program]:
        """For each of these rising numbers of cells, yield what remains to be run up to there."""
        for start, end in zip([0, *ends], ends):
            steps = [] if start else list(statements(HELPER_LINE))
            for cell, found in zip(self.cells[start:end], self._found[start:end]):
                if all(map(self._is_lesson, found)) or "_selfcheck" in cell.source:
                    steps += [statement for statement in found if statement in self._needed]
                else:
                    steps.append(Statement(cell.source, frozenset(name for each in found for name in each.binds)))
            yield Program(steps, [s for s in self._statements(0, end) if not self._lesson.is_stub(s)], frozenset(), [])

    def differs_from(self, program: Program) -> bool:
        """Whether the program drops, moves or shields from anything that the student wrote."""
        own = self._own(self._statements(0, self.end))
        if any(s.binds.intersection(program.protected) for s in own if not (s.is_definition or s.is_import)):
            return True
        return own != self._own(program.steps) or not self._needed.issubset(program.steps)

    def changes_after(self, place: int, name: str) -> bool:
        """Whether a cell from this place on may change what an answer does."""
        before = self._statements(0, place)
        parts = with_prerequisites([statement for statement in before if name in statement.binds], before)
        used = {each for statement in parts for each in statement.reads | statement.binds}
        later = [s for s in self._statements(place, self.end) if not (s.is_import and s in parts)]
        acts = any(not (s.binds and (s.is_definition or s.is_import)) for s in self._own(later))
        return bool(parts) and (acts or any(statement.binds & used for statement in later))

    @cached_property
    def _needed(self) -> set[Statement]:
        """The lesson's statements that the student's may depend on."""
        everything = self._statements(0, self.end)
        return set(filter(self._is_lesson, with_prerequisites(self._own(everything), everything)))

    def _statements(self, start: int, end: int) -> list[Statement]:
        return [statement for found in self._found[start:end] for statement in found]

    def _is_lesson(self, statement: Statement) -> bool:
        return statement.fingerprint in self._lesson.lesson_prints and not statement.binds & self._lesson.exercises

    def _own(self, found: Sequence[Statement]) -> list[Statement]:
        """Keep what the student wrote, and any set-up statement that gives one of its names another value."""
        lesson = self._lesson
        kept = [s for s in found if not (self._is_lesson(s) or lesson.is_stub(s) or s.binds & lesson.fields)]
        names = {name for s in kept if s.fingerprint not in lesson.setup_prints for name in s.binds}
        return [s for s in kept if s.fingerprint not in lesson.setup_prints or s.binds & names]


def check_places(cells: Sequence[Cell], name: str) -> list[int]:
    """Count the cells up to and with each check of a question."""
    call = re.compile(rf"""(?m)^[^#\n]*\bcheck\(\s*["']{name}["']""")
    is_check = (cell.kind == "code" and name in cell.source and call.search(cell.source) for cell in cells)
    return [count for count, found in enumerate(is_check, 1) if found]


def _split_after_checks(cell: Cell) -> list[Cell]:
    """Let each check end a cell, so that what was typed below it runs after the answer has been judged."""
    if cell.kind != "code" or "check(" not in cell.source or cell.source.lstrip().startswith("%%"):
        return [cell]
    return [cell.with_source(part) for part in re.split(r"(?m)(^check\(.*\)[^\n]*\n)", cell.source) if part.strip()]
