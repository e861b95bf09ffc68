"""Which of a student's cells is which of the assignment's, with metadata as a hint only."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz

from mlgrader.course.notebook import Cell, squeezed
from mlgrader.course.program import continues
from mlgrader.course.template import Template
from mlgrader.language import _

_ALIKE = 80


class Matching:
    """A student's cells, paired with the template's. An index counts the former, and a place the latter."""

    def __init__(self, handed_in: Sequence[Cell], template: Template) -> None:
        self.cells = _rejoined(handed_in)
        self.template = template
        self.place_of: dict[int, int] = {}
        self.answers: dict[int, str] = {}
        """By place, the answers that are not just the text of the cell matched to it."""
        self.dropped: set[int] = set()
        self.in_doubt: set[str] = set()
        """Names that an answer lacks, and that a cell defines where it may as well be another answer's working."""
        self.notes: list[str] = []
        candidates = self._candidates()
        self._unmoved = _longest_ascent((i, place) for i in sorted(candidates) for place in reversed(candidates[i]))
        claims = {place: [index] for index, place in self._unmoved.items()}
        for index, places in candidates.items():
            if index not in self._unmoved:
                claims.setdefault(next((p for p in places if p not in claims), places[-1]), []).append(index)
        for place, indices in claims.items():
            self._settle(place, sorted(indices))
        for place, cell in enumerate(template.cells):
            if place not in claims and (cell.is_locked or cell.kind != "code") and not cell.is_answer:
                self._match_loosely(place)

    def free(self) -> list[int]:
        return [index for index in range(len(self.cells)) if index not in self.place_of and index not in self.dropped]

    def index_of(self, place: int) -> int | None:
        return next((index for index, found in self.place_of.items() if found == place), None)

    def between_neighbours(self, place: int, kind: str) -> list[int]:
        """List the student's own cells between the recognised cells that come before and after a place."""
        before = max(((p, i) for i, p in self.place_of.items() if p < place), default=(0, -1))[1]
        after = min((i for i, p in self.place_of.items() if p > place and i > before), default=len(self.cells))
        return [
            i for i in self.free() if before < i < after and self.cells[i].kind == kind and self.cells[i].source.strip()
        ]

    def positions(self) -> list[int]:
        """Give each cell the place in front of which the student has it. Own cells go with the next recognised one."""
        unmoved = _longest_ascent(sorted(self.place_of.items()))
        positions = []
        next_unmoved = next_known = len(self.template.cells)
        for index in reversed(range(len(self.cells))):
            next_unmoved = unmoved.get(index, next_unmoved)
            next_known = self.place_of.get(index, next_known)
            positions.append(min(next_unmoved, next_known))
        return positions[::-1]

    def _candidates(self) -> dict[int, list[int]]:
        by_label, by_text = self.template.place_by_label, self.template.places_by_text
        candidates = {}
        for index, cell in enumerate(self.cells):
            if (labelled := by_label.get(cell.grade_id)) is not None and not self._is_foreign(cell, labelled):
                candidates[index] = [labelled]
            elif cell.source.strip() and (places := by_text.get(squeezed(cell.source))):
                candidates[index] = places
        return candidates

    def _is_foreign(self, cell: Cell, place: int) -> bool:
        """Whether a cell is another assignment's, which may carry the same label."""
        checksum = self.template.cells[place].nbgrader.get("checksum")
        return cell.is_answer != self.template.cells[place].is_answer and cell.nbgrader.get("checksum") != checksum

    def _settle(self, place: int, indices: list[int]) -> None:
        """Pick the copy of a cell that counts. The others become own cells, unless they only repeat a test or stub."""
        original = self.template.cells[place]
        if len(indices) == 1:
            self.place_of[indices[0]] = place
            return
        worked = [index for index in indices if self.template.is_work(self.cells[index].source, original)]
        if original.is_answer:
            # A copy further down may be the start of another answer.
            end = min((i for i, p in self._unmoved.items() if p > place), default=len(self.cells))
            in_place = [index for index in indices if index < end and self.template.asked(original)] or indices
            chosen = max(in_place, key=lambda index: (index in worked, index))
        else:
            chosen = min(indices, key=lambda index: (index in worked, index not in self._unmoved))
        self.place_of[chosen] = place
        if original.grade_id:
            self.notes.append(_("The cell {name} was there more than once.").format(name=original.grade_id))
            if original.is_answer or original.is_test or original.kind != "code":
                self.dropped |= set(indices) - set(worked) - {chosen}
        if original.is_answer and original.kind != "code" and len(worked) > 1:
            self.answers[place] = "\n\n".join(dict.fromkeys(self.cells[index].source for index in worked))

    def _match_loosely(self, place: int) -> None:
        original = self.template.cells[place]
        text = self.template.released(original)
        free = [index for index in self.free() if self.cells[index].kind == original.kind]
        same = [index for index in free if original.id and self.cells[index].id == original.id]
        alike = same or [i for i in free if fuzz.ratio(self.cells[i].source, text, score_cutoff=_ALIKE)]
        if alike:
            self.place_of[max(alike, key=lambda index: fuzz.ratio(self.cells[index].source, text))] = place


def _rejoined(cells: Sequence[Cell]) -> list[Cell]:
    whole: list[Cell] = []
    for cell in cells:
        may_be_a_part = whole and whole[-1].kind == cell.kind == "code" and cell.grade_id in ("", whole[-1].grade_id)
        if may_be_a_part and continues(whole[-1].source, cell.source):
            whole[-1] = whole[-1].with_source(f"{whole[-1].source}\n{cell.source}")
        else:
            whole.append(cell)
    return whole


def _longest_ascent(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Find the most (index, place) pairs whose places rise in the order given: the cells that were not moved."""
    ends: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        if length == len(ends) or ends[length][1] != pair[1]:
            previous[pair] = ends[length - 1] if length else None
            ends[length : length + 1] = [pair]
    ascent = {}
    last = ends[-1] if ends else None
    while last:
        ascent[last[0]] = last[1]
        last = previous[last]
    return ascent
