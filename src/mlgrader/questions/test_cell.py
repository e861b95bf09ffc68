"""A classic nbgrader test cell, which earns its points if it runs without an error."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

from mlgrader.course.notebook import Cell
from mlgrader.course.program import statements_in
from mlgrader.course.solutions import solution_of
from mlgrader.course.source import Source
from mlgrader.course.statements import defined_names, statements
from mlgrader.course.template import hidden_regions
from mlgrader.language import _
from mlgrader.questions.failures import Narrator, for_review, verdict_of
from mlgrader.questions.machine import Machine, saved_run, unseen_lack
from mlgrader.questions.question import Question, Work
from mlgrader.questions.results import Item
from mlgrader.sandbox.wire.messages import Failure, Ran

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders

_NUMPY_NUMBER = re.compile(r"np\.(?:float|int)\d+\((.*)\)")


class TestCell(Question, frozen=True, tag="test"):
    @classmethod
    def find(cls, source: Source, graders: "Graders | None") -> Iterator[Self]:
        """Find the test cells. Each is about the answer cells since the test before it."""
        hidden = hidden_regions(source.course)
        for name, notebook in () if graders else source.notebooks.items():
            answers: list[Cell] = []
            for cell in notebook.cells:
                if cell.is_answer and not cell.is_manual:
                    answers.append(cell)
                elif cell.is_test:
                    yield cls(
                        notebook=name,
                        id=cell.grade_id,
                        points=cell.points,
                        answer_cells=tuple(each.grade_id for each in answers),
                        solution="\n\n".join(hidden.sub("", solution_of(source, each)) for each in answers),
                    )
                    answers = []

    @classmethod
    def grade(cls, questions: Sequence[Self], work: Work) -> list[Item]:
        marker = _Marker(questions, work)
        for place, cell in enumerate(work.aligned):
            if cell.kind == "code":
                marker.take(cell, work.runs.get(place, Ran()))
        return marker.items


class _Marker:
    """Reads how the cells ran, in their order, and judges each test by what came before it."""

    def __init__(self, questions: Sequence[Question], work: Work) -> None:
        self.items: list[Item] = []
        self._questions = {question.id: question for question in questions}
        self._work = work
        self._template = work.template
        own = {
            f"<cell {place}>": work.aligned[place].source for place in work.runs if not work.aligned[place].is_locked
        }
        self._narrator = Narrator(own, work.source.seconds)
        self._machine = Machine(work)
        self._answers: list[tuple[Cell, Failure | None]] = []
        """The answer cells that the next test is about, and how they ran."""
        self._earlier: list[Cell] = []
        self._after_test = False
        self._hidden_has_run = work.template.follows_hidden_tests
        self._unprepared: str | None = None
        """What a set-up cell lacked."""

    def take(self, cell: Cell, ran: Ran) -> None:
        if ran.failure:
            self._machine.note(ran.failure, defined_names(cell.source))
            if self._sets_up(cell):
                self._unprepared = self._unprepared or self._machine.lacked(ran.failure)
        self._hidden_has_run |= self._template.released(cell) != cell.source and cell.is_locked
        if cell.is_answer:
            self._answers = [*([] if self._after_test else self._answers), (cell, ran.failure)]
            self._after_test = False
        elif cell.grade_id in self._questions:
            self._after_test = True
            self.items.append(self._mark(cell, ran))
        self._earlier.append(cell)

    def _sets_up(self, cell: Cell) -> bool:
        """Whether it is the instructor's, and may do more for the tests than define new names."""
        is_given = not (cell.is_answer or cell.is_test) and any(cell.source == c.source for c in self._template.cells)
        found = statements(cell.source) if is_given else ()
        return any(not s.binds if s.is_import else (s.binds | s.touches) & self._template.tested for s in found)

    def _mark(self, test: Cell, ran: Ran) -> Item:
        answer = "\n\n".join(cell.source for cell, _failure in self._answers)
        item = self._questions[test.grade_id].item("wrong", answer=answer or None)
        if ran.failure:
            self._explain(item, ran.failure)
        elif ran.complained:
            item.message = _("The test reported a problem with this answer.")
        elif ran.overheard:
            for_review(item, "a program or compiled code wrote to standard error during the test")
        else:
            self._award(item, test, ran)
        if item.loses_marks and (cause := self._machines_part(test, ran) or self._doubt(test)):
            for_review(item, cause)
        if item.verdict in ("wrong", "error", "limit"):
            item.next_step = _(
                "Restart the kernel, run all cells, and try your answer on cases that the visible tests leave out."
            )
        elif item.verdict == "unattempted":
            item.next_step = _("Write your answer in place of the placeholder, and run the test under it.")
        return item

    def _doubt(self, test: Cell) -> str | None:
        if names := self._work.in_doubt & {name for statement in statements(test.source) for name in statement.reads}:
            return f"the cells were rearranged, so it is unclear which `{min(names)}`, if any, is this answer"
        return None

    def _machines_part(self, test: Cell, ran: Ran) -> str | None:
        """A cell that stopped halfway can leave a stale value, and the test then fails like any wrong answer."""
        if self._is_blank():
            return None
        stumbles = [(cell, failure) for cell, failure in self._answers if failure]
        causes = [self._machine.lacked(failure) for _cell, failure in stumbles]
        if ran.failure and self._is_visible(test, ran.failure.outer_line):
            stumbles.append((test, ran.failure))
        for cell, failure in stumbles:
            passed = saved_run(self._work.handed_in, self._template.released(cell))
            causes.append(self._machine.unlike_the_students(failure, passed))
        return next(filter(None, causes), None) or self._unprepared or self._guarded_import(test, ran)

    def _is_visible(self, test: Cell, line: int) -> bool:
        hidden = (found.span() for found in self._template.hidden.finditer(test.source))
        return all(line <= test.source.count("\n", 0, start) for start, _end in hidden)

    def _guarded_import(self, test: Cell, ran: Ran) -> str | None:
        missing = [package for cell, package in ran.missing.items() if cell in self._narrator.code]
        if not missing:
            return None
        cells = [*(cell for cell, _failure in self._answers), test]
        wanted, earlier = (list(statements_in(cell.source for cell in each)) for each in (cells, self._earlier))
        return unseen_lack(wanted, earlier, missing)

    def _explain(self, item: Item, failure: Failure) -> None:
        stumble = next((earlier for _cell, earlier in self._answers if earlier), None)
        undefined_by_stumble = stumble is not None and bool(failure.unknown_name)
        if cause := self._machine.lacked(failure, hidden=self._hidden_has_run):
            for_review(item, cause)
        elif self._is_blank():
            item.verdict, item.message = "unattempted", _("Not attempted.")
        elif failure.kind == "error" and failure.cell not in self._narrator.code and not undefined_by_stumble:
            item.verdict = "wrong" if failure.type_name == "AssertionError" else "error"
            item.message = _("This answer does not pass the test.")
            if failure.message and not self._hidden_has_run:
                item.message += f" `{failure.type_name}: {failure.message[:400]}`"
        else:
            failure = stumble if stumble and undefined_by_stumble else failure
            item.verdict, item.message = verdict_of(failure), self._narrator.tell(failure, hidden=self._hidden_has_run)

    def _is_blank(self) -> bool:
        return bool(self._answers) and all(cell.grade_id in self._work.untouched for cell, _failure in self._answers)

    def _award(self, item: Item, test: Cell, ran: Ran) -> None:
        """As in nbgrader, a test cell that ends in a number earns that many points."""
        points, is_numpys = _final_number(ran)
        solved = self._work.solved.get(item.key)
        if is_numpys and solved and solved.failure:
            for_review(item, "the test cell ends in a number, and the source has no solution to show what it means")
            return
        if points is None or (is_numpys and not (solved and _gives_points(test, solved))):
            points = item.max_score
        if not 0 <= points <= item.max_score:
            for_review(item, f"the test cell ends in the number {points:g}, which is not from 0 to {item.max_score:g}")
            return
        item.score = points
        if points == item.max_score:
            item.verdict = "passed"
        elif not points and self._is_blank():
            item.verdict, item.message = "unattempted", _("Not attempted.")
        else:
            item.message = (
                _("This answer passes only a part of the test.") if points else _("This answer does not pass the test.")
            )


def _final_number(ran: Ran) -> tuple[float | None, bool]:
    """Return the number that a cell ends in, and whether it is NumPy's, which nbgrader does not read as one."""
    text = next((out.data.get("text/plain", "") for out in ran.outputs if out.kind == "execute_result"), "")
    from_numpy = _NUMPY_NUMBER.fullmatch(text)
    try:
        return float(from_numpy[1] if from_numpy else text), bool(from_numpy)
    except ValueError:
        return None, False


def _gives_points(test: Cell, solved: Ran) -> bool:
    """Whether a test's last value is a score: the solution gets its very points, and it is not what was asserted."""
    *steps, last = statements(test.source)
    is_asserted = any(
        step.source.startswith("assert") and last.source.split("#")[0].strip() in step.source for step in steps
    )
    return _final_number(solved)[0] == test.points and not is_asserted
