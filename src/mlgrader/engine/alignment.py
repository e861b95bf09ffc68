"""Putting a student's notebook into the assignment's order, with the instructor's cells as they were."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from mlgrader.course.notebook import Cell, squeezed
from mlgrader.course.source import HELPER_ID
from mlgrader.course.statements import statements
from mlgrader.course.template import Template
from mlgrader.engine.matching import Matching
from mlgrader.engine.moved_answers import find_moved_answers
from mlgrader.language import _


@dataclass
class Aligned:
    cells: list[Cell] = field(default_factory=list)
    """Each of the assignment's graded and locked cells once, with its true metadata, among the student's own."""
    untouched: set[str] = field(default_factory=set)
    """The ids of the answer cells that hold no answer."""
    unseen: set[str] = field(default_factory=set)
    """The ids of the answer cells that the student's release seems not to have had."""
    notes: list[str] = field(default_factory=list)
    in_doubt: frozenset[str] = frozenset()
    """Names for which neither labels nor order tell which definition is meant for which test."""


def align(handed_in: Sequence[Cell], template: Template) -> Aligned:
    matching = Matching(handed_in, template)
    find_moved_answers(matching)
    reused = template.reused if _is_shuffled(matching) else frozenset()
    aligned = Aligned(notes=matching.notes, in_doubt=reused | matching.in_doubt)
    ahead = _own_cells(matching)
    indices = {place: index for index, place in matching.place_of.items()}
    for place, original in enumerate(template.cells):
        aligned.cells += ahead.get(place, [])
        held = matching.cells[indices[place]] if place in indices else None
        if original.is_answer:
            source = matching.answers.get(place, (held or original).source)
            if not template.is_work(source, original) and place not in matching.answers:
                aligned.untouched.add(original.grade_id)
            content = {"outputs": held.outputs, "attachments": held.attachments} if held else {}
            aligned.cells.append(msgspec.structs.replace(original, source=source, **content))
        elif original.is_locked:
            aligned.cells += _restored(original, held, matching)
        elif (
            not held
            and original.kind == "code"
            and not original.is_skipped
            and (lost := _lost_code(original, matching.cells))
        ):
            aligned.cells.append(Cell("code", lost))
    aligned.cells += ahead.get(len(template.cells), [])
    aligned.unseen = aligned.untouched & _unseen(template.cells, indices.keys())
    return aligned


def unrepaired(handed_in: Sequence[Cell], template: Template) -> list[Cell]:
    """Return the cells as nbgrader would run them: in the student's order, with the locked ones as they were."""
    locked: dict[str, Cell | None] = {cell.grade_id: cell for cell in template.cells if cell.is_locked}
    answers = {cell.grade_id: cell for cell in template.cells if cell.is_answer}
    return [
        locked.pop(cell.grade_id, None)
        or (answers[cell.grade_id].with_source(cell.source) if cell.grade_id in answers else _unlabelled(cell))
        for cell in handed_in
        if cell.kind == "code"
    ]


def _unlabelled(cell: Cell, original: Cell | None = None) -> Cell:
    is_skipped = cell.is_skipped or (original and original.is_skipped)
    return msgspec.structs.replace(cell, metadata={"tags": ["skip-execution"]} if is_skipped else {})


def _unseen(cells: Sequence[Cell], found: Collection[int]) -> set[str]:
    """Find the answers that are gone with their task and their tests, from a notebook that is otherwise whole."""
    labelled = [place for place, cell in enumerate(cells) if cell.grade_id and not cell.is_answer]
    answers = [place for place, cell in enumerate(cells) if cell.is_answer]
    unseen, gone = set(), set()
    for place, end in zip(answers, [*answers[1:], len(cells)]):
        own = {place, *(each for each in range(place, end) if cells[each].is_test)}
        task = (
            {place - 1} if place and cells[place - 1].kind == "markdown" and not cells[place - 1].is_answer else set()
        )
        if (own | task).isdisjoint(found):
            unseen.add(cells[place].grade_id)
            gone |= own
    rest = [place for place in labelled + answers if place not in gone]
    return unseen if rest and sum(place in found for place in rest) >= 0.8 * len(rest) else set()


def _is_shuffled(matching: Matching) -> bool:
    """Whether answers have lost their labels, and tests their order."""
    cells = matching.template.cells
    labels = {cell.grade_id for cell in matching.cells}
    if all(cell.grade_id in labels for cell in cells if cell.is_answer):
        return False
    positions = matching.positions()
    in_place = {place for index, place in matching.place_of.items() if positions[index] == place}
    return any(cell.is_test and place not in in_place for place, cell in enumerate(cells))


def _own_cells(matching: Matching) -> dict[int, list[Cell]]:
    """Group the unlabelled cells by the place that they precede. What a student moved up is defined up there too."""
    ahead: dict[int, list[Cell]] = {}
    blank_until = last = len(matching.template.cells)
    for index, position in enumerate(matching.positions()):
        cell, place = matching.cells[index], matching.place_of.get(index)
        original = None if place is None else matching.template.cells[place]
        if place is not None and original:
            # What follows an untouched stub runs before its test, even if that was deleted.
            is_blank = original.is_answer and not matching.template.is_work(cell.source, original)
            blank_until = matching.template.test_after(place) if is_blank else last
        if not (original and original.grade_id):
            if index not in matching.dropped:
                ahead.setdefault(min(position, blank_until), []).append(_unlabelled(cell, original))
        elif position != place and original.kind == "code" and not original.is_test:
            source = cell.source if original.is_answer else original.source
            if early := [s.source for s in statements(source) if s.is_definition or s.is_import]:
                ahead.setdefault(position, []).append(Cell("code", "\n".join(early)))
    return ahead


def _restored(original: Cell, cell: Cell | None, matching: Matching) -> Iterator[Cell]:
    """Yield a locked cell as the instructor wrote it. Imports that were added to it stay, in front of it."""
    released = matching.template.released(original)
    if original.kind == "code" and (cell is None or squeezed(cell.source) != squeezed(released)):
        given = {statement.fingerprint for statement in statements(released)}
        own = statements(cell.source) if cell else ()
        if given != {statement.fingerprint for statement in own} and original.grade_id != HELPER_ID:
            matching.notes.append(
                _("The cell {name} was changed or missing, and was restored.").format(name=original.grade_id)
            )
        added = [s.source for s in own if s.is_import and s.fingerprint not in given]
        if added:
            yield Cell("code", "\n".join(added))
    yield original


def _lost_code(original: Cell, cells: list[Cell]) -> str:
    """Return an unlocked cell's code if the notebook lacks all that it defines. Edits stay, but lost imports return."""
    kept = [statement for cell in cells if cell.kind == "code" for statement in statements(cell.source)]
    given = statements(original.source)
    names = {name for statement in given if not statement.is_import for name in statement.binds}
    if names and not any(statement.binds & names for statement in kept):
        return original.source
    sources = {statement.source for statement in kept}
    return "\n".join(s.source for s in given if s.is_import and s.source not in sources)
