"""Finding the answers that are not in their own cells. Nothing that a student wrote is lost on the way."""

from mlgrader.course.notebook import squeezed
from mlgrader.course.program import with_prerequisites
from mlgrader.course.statements import Statement, defined_names, statements, unfenced
from mlgrader.engine.matching import Matching
from mlgrader.language import _

_FEW_CELLS = 5


def find_moved_answers(matching: Matching) -> None:
    finder = _Finder(matching)
    answers = [(place, cell) for place, cell in enumerate(matching.template.cells) if cell.is_answer]
    code = [place for place, cell in answers if cell.kind == "code"]
    # Each exercise takes what stands nearby before any looks further.
    for place in [place for place in code if not finder.find_code_nearby(place)]:
        finder.find_code_anywhere(place)
    for place in code:
        finder.take_what_stands_there(place)
    for place, cell in answers:
        if cell.kind != "code" and not finder.has_work(place):
            finder.find_prose(place)


class _Finder:
    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        self.cells = matching.cells
        self.place_of = matching.place_of
        self.template = matching.template
        self._awaited: set[int] = set()
        """The cells that an exercise takes unless its answer turns up elsewhere."""

    def has_work(self, place: int) -> bool:
        return self.template.is_work(self._text(place), self.template.cells[place])

    def find_code_nearby(self, place: int) -> bool:
        """Look for an answer beside its place, and return whether the search is over."""
        missing = self._missing(place)
        if self.has_work(place) and not missing:
            return True
        nearby = self.matching.between_neighbours(place, "code")
        if holders := [index for index in nearby if self._moved_names(index) & missing]:
            found = missing & {name for index in holders for name in self._moved_names(index)}
            self._adopt(holders[-1], place, found)
            return found == missing
        standing = self._standing_at(place)
        if missing & self.template.tested:
            self._awaited.update(standing[:1])
        elif len(standing) > 1 and standing[0] in self._awaited:
            return True  # Which of them is this answer shows when the earlier exercise has been looked for.
        else:
            self.take_what_stands_there(place)
        return not self._missing(place)

    def take_what_stands_there(self, place: int) -> None:
        """Take the cell at an answer's place. It may be scratch work, so tested names are first sought everywhere."""
        if standing := self._standing_at(place):
            self._label(standing[0], place)

    def find_code_anywhere(self, place: int) -> None:
        """Look for an answer in every cell. The last definition counts, and code beats Markdown."""
        missing = self._missing(place)
        holders = [
            index
            for index, cell in enumerate(self.cells)
            if any(name in cell.source for name in missing)
            and index not in self.matching.dropped
            and (cell.kind == "code" or index not in self.place_of)
            and self._moved_names(index) & missing
        ]
        for index in sorted(holders, key=lambda index: (self.cells[index].kind == "code", index), reverse=True):
            if names := {name for name in missing & self._moved_names(index) if self._may_answer(index, place, name)}:
                self._adopt(index, place, names)
                missing -= names
        unclaimed = {name for index in holders if index not in self.place_of for name in self._moved_names(index)}
        self.matching.in_doubt |= (missing & unclaimed) - self.template.reused

    def find_prose(self, place: int) -> None:
        """Show the marker any text that could be a written answer: a doubt must not end as an automatic 0."""
        original = self.template.cells[place]
        near = [i for kind in ("markdown", "raw", "code") for i in self.matching.between_neighbours(place, kind)]
        prose = (index for index in self.matching.free() if self.cells[index].kind != "code")
        far = [index for index in prose if squeezed(self.cells[index].source) not in self.template.places_by_text]
        positions = self.matching.positions()
        near += [i for i in self.matching.free() if i not in near and self._is_comment_below(i, positions[i], place)]
        near, far = ([i for i in each if self.template.is_work(self.cells[i].source, original)] for each in (near, far))
        added = self._added_to_question(place)
        found = near or (far if not added and len(far) <= _FEW_CELLS else [])
        if text := "\n\n".join(self.cells[index].source for index in sorted(found)) or added:
            self.matching.answers[place] = text
            self.matching.dropped |= {index for index in near if self.cells[index].kind != "code"}
            self._note(original.grade_id)

    def _is_comment_below(self, index: int, position: int, place: int) -> bool:
        """Whether a code cell adds words to the lesson, in comments or strings, with no other answer in between."""
        cell = self.cells[index]
        if (
            cell.kind != "code"
            or position < place
            or any(c.is_answer for c in self.template.cells[place + 1 : position])
        ):
            return False
        has_words = "#" in cell.source or any(not s.fingerprint or s.error for s in statements(cell.source))
        return has_words and "from mlgrader." not in cell.source

    def _standing_at(self, place: int) -> list[int]:
        """List the student's own cells where an answer's cell is missing."""
        is_vacant = not self.has_work(place) and (self.template.cells[place].is_manual or not self._text(place))
        return self.matching.between_neighbours(place, "code") if is_vacant else []

    def _text(self, place: int) -> str:
        index = self.matching.index_of(place)
        return self.matching.answers.get(place, "" if index is None else self.cells[index].source)

    def _missing(self, place: int) -> set[str]:
        """Return the names that an answer lacks. Work in its cell may use other names, unless a test reads them."""
        original = self.template.cells[place]
        asked = set(self.template.asked(original))
        if not self.has_work(place):
            return asked
        own = self.template.own_statements(self._text(place), original)
        return (asked & self.template.tested) - {name for s in own for name in s.binds | s.touches}

    def _own(self, index: int) -> list[Statement]:
        cell = self.cells[index]
        source = cell.source if cell.kind == "code" else unfenced(cell.source)
        if index in self.place_of:
            return self.template.own_statements(source, self.template.cells[self.place_of[index]])
        return [statement for statement in statements(source) if not statement.is_stub]

    def _moved_names(self, index: int) -> set[str]:
        """Return the names that a cell defines, less its own exercise's: exercises may reuse a name."""
        own_id = self.template.cells[self.place_of[index]].grade_id if index in self.place_of else ""
        defined = {name for statement in self._own(index) for name in statement.binds}
        return defined - defined_names(self.template.solutions.get(own_id, ""))

    def _may_answer(self, index: int, place: int, name: str) -> bool:
        """Whether a cell's `name` may be this answer. A variable may be another's working, which must not run twice."""
        if any(statement.is_definition and name in statement.binds for statement in self._own(index)):
            return True
        if self._runs_in_time(index, place):
            return name not in self.template.reused or self.cells[index].kind != "code"
        position = self.matching.positions()[index]
        if index in self.place_of and self.template.cells[self.place_of[index]].is_answer:
            return not self._text(place)
        between = self.template.cells[place + 1 : position]
        if not any(cell.is_answer and cell.kind == "code" for cell in between):
            return name not in self.template.reused or position <= self.template.test_after(place)
        is_last = not any(cell.is_test for cell in self.template.cells[position:])
        return is_last and name not in self.template.reused

    def _runs_in_time(self, index: int, place: int) -> bool:
        """Whether a cell runs, as it is, before the answer's test."""
        is_overwritten = index in self.place_of and self.template.cells[self.place_of[index]].is_locked
        position = self.place_of.get(index, self.matching.positions()[index])
        return self.cells[index].kind == "code" and not is_overwritten and position <= self.template.test_after(place)

    def _adopt(self, index: int, place: int, names: set[str]) -> None:
        """Let the answer take effect before its test, with the code that its own cell gave."""
        self._note(min(names))
        original, stub = self.template.cells[place], self.matching.index_of(place)
        in_time, had_work = self._runs_in_time(index, place), self.has_work(place)
        comes_first = in_time and stub is not None and index < stub
        own = self.template.own_statements(self._text(place), original)
        kept = [
            statement
            for statement in statements(self._text(place))
            if statement in own or not _is_placeholder(statement, names, comes_first)
        ]
        if in_time and not had_work and index in self.matching.between_neighbours(place, "code"):
            if stub is not None:
                self.cells[stub] = self.cells[stub].with_source(_joined(kept))
            self._label(index, place, keep_stub=bool(kept))
            return
        definitions = [
            statement for statement in self._own(index) if statement.is_definition and statement.binds & names
        ]
        found = definitions if in_time else self._fetch(index, names)
        sources = {statement.source for statement in found}
        kept = [statement for statement in kept if statement.source not in sources]
        # What the cell gave and what uses the answer goes after it.
        split = next((n for n, s in enumerate(kept) if s.reads & names and not s.binds & names), len(kept))
        split = max([split, *(n + 1 for n, s in enumerate(kept) if s.binds & names)])
        text = _joined([*kept[:split], *found, *kept[split:]])
        self.matching.answers[place] = text if found else f"{text}\n\npass  # The answer is in another cell.".lstrip()

    def _fetch(self, index: int, names: set[str]) -> list[Statement]:
        """Take an answer from a cell that runs too late, with what it needs from the student's cells beside it."""
        wanted = [statement for statement in self._own(index) if (statement.binds | statement.touches) & names]
        free, positions = self.matching.free(), self.matching.positions()
        beside = [i for i in free if positions[i] == positions[index] and self.cells[i].kind == "code"]
        around = [s for i in sorted({index, *beside}) for s in self._own(i)]
        made = {name: _made_at(name, around, wanted) for name in names}
        # What uses the answer before it is made is scratch work, or an earlier attempt.
        useful = [s for n, s in enumerate(around) if all(n >= made[name] for name in s.touches & names)]
        found = with_prerequisites(wanted, useful)
        if index in beside:
            rest = [statement for statement in statements(self.cells[index].source) if statement not in wanted]
            self.cells[index] = self.cells[index].with_source(_joined(rest))
        return found

    def _label(self, index: int, place: int, *, keep_stub: bool = True) -> None:
        if (stub := self.matching.index_of(place)) is not None:
            del self.place_of[stub]
            if not keep_stub:
                self.matching.dropped.add(stub)
        self.place_of[index] = place

    def _added_to_question(self, place: int) -> str:
        index = self.matching.index_of(place - 1)
        if index is None or self.cells[index].kind == "code":
            return ""
        before, _question, added = self.cells[index].source.partition(
            self.template.released(self.template.cells[place - 1])
        )
        return added.strip() if not before.strip() and self.template.is_work(added, self.template.cells[place]) else ""

    def _note(self, name: str) -> None:
        notes = self.matching.notes
        if any(cell.grade_id for cell in self.cells):
            notes.append(_("The answer to {name} was found in another cell.").format(name=name))
        elif (note := _("The cells had no labels, so the answers were found by name and place.")) not in notes:
            notes.append(note)


def _made_at(name: str, around: list[Statement], wanted: list[Statement]) -> int:
    """Find where the value that the wanted statements work on was begun."""
    first = next((n for n, s in enumerate(around) if s in wanted and name in s.binds), len(around))
    return max((n for n, s in enumerate(around[: first + 1]) if name in s.binds - s.reads), default=0)


def _is_placeholder(statement: Statement, names: set[str], answer_comes_first: bool) -> bool:
    """Whether a statement gives way to the answer. `result = []` starts an answer below it, but undoes one above."""
    if statement.binds & names:
        return statement.is_definition or answer_comes_first
    return statement.is_stub and not statement.binds


def _joined(found: list[Statement]) -> str:
    return "\n\n".join(statement.source for statement in found)
