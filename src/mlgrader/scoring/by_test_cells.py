"""Grading a classic nbgrader notebook: every cell runs in order, and each test cell earns its own points."""

import re

from mlgrader.course.notebook import Cell
from mlgrader.language import _
from mlgrader.repair.alignment import Aligned
from mlgrader.repair.master import Master
from mlgrader.repair.statements import defined_names, statements
from mlgrader.results.records import Item, Result
from mlgrader.sandbox.session import SessionOpener
from mlgrader.scoring.failures import Narrator, Shortages, awaiting_review, verdict_of
from mlgrader.wire.messages import Failure, Ran, Run, StderrRules

_NUMPY_NUMBER = re.compile(r"np\.(?:float|int)\d+\((.*)\)")


def score_cells(
    aligned: Aligned, master: Master, open_session: SessionOpener, seconds: float
) -> tuple[Result, dict[int, Ran]]:
    """Also gives what each cell put out, by its place."""
    code = {place: cell for place, cell in enumerate(aligned.cells) if cell.kind == "code" and cell.source.strip()}
    given = {cell.source for cell in master.cells if not cell.is_answer}
    rules = StderrRules(master.modules, master.ignored_stderr)
    marker = _Marker(
        aligned, master, Narrator({_name(p): c.source for p, c in code.items() if not c.is_locked}, seconds)
    )
    runs = {}
    with open_session(_protected(master), []) as session:
        for place, cell in enumerate(aligned.cells):
            if place in code:
                runs[place] = session.run(_request(place, cell, cell.source in given, rules))
            if cell.kind == "code":
                marker.take(cell, runs.get(place, Ran()))
    marker.result.timed_out = session.timed_out
    return marker.result, runs


def _name(place: int) -> str:
    return f"<cell {place}>"


def _protected(master: Master) -> list[str]:
    """The functions and modules that tests use, unless the assignment itself makes a variable of the name."""
    found = [s for cell in master.cells if cell.kind == "code" for s in statements(cell.source)]
    names = {name for s in found for name in (s.binds if s.is_import else s.calls)}
    return sorted((names & master.tested) - master.variables)


def _request(place: int, cell: Cell, is_given: bool, rules: StderrRules) -> Run:
    if cell.is_test:
        return Run(cell.source, _name(place), "test", rules=rules)
    if is_given:
        return Run(cell.source, _name(place), "instructor")
    return Run(cell.source, _name(place), patches=bool(cell.source) and any(s.patches for s in statements(cell.source)))


class _Marker:
    def __init__(self, aligned: Aligned, master: Master, narrator: Narrator) -> None:
        self.result = Result()
        self._untouched = aligned.untouched
        self._in_doubt = aligned.in_doubt
        self._master = master
        self._narrator = narrator
        self._shortages = Shortages(["package", "network", "file"])
        self._answers: list[tuple[Cell, Failure | None]] = []
        """The answer cells that the next test is about, and how they ran."""
        self._after_test = False
        self._hidden_has_run = master.follows_hidden_tests
        self._unprepared: str | None = None
        """What a set-up cell lacked."""

    def take(self, cell: Cell, ran: Ran) -> None:
        if ran.failure:
            self._shortages.note(ran.failure, defined_names(cell.source))
            if self._sets_up(cell):
                self._unprepared = self._unprepared or self._shortages.cause(ran.failure)
        self._hidden_has_run |= self._master.released(cell) != cell.source and cell.is_locked
        if cell.is_answer:
            self._answers = [*([] if self._after_test else self._answers), (cell, ran.failure)]
            self._after_test = False
        elif cell.is_test:
            self._after_test = True
            self.result.items.append(self._mark(cell, ran))

    def _sets_up(self, cell: Cell) -> bool:
        """Whether it is the instructor's, and may do more for the tests than define new names."""
        is_given = not (cell.is_answer or cell.is_test) and any(cell.source == c.source for c in self._master.cells)
        found = statements(cell.source) if is_given else ()
        return any(not s.binds if s.is_import else (s.binds | s.touches) & self._master.tested for s in found)

    def _mark(self, test: Cell, ran: Ran) -> Item:
        item = Item(id=test.grade_id, score=0.0, max_score=test.points, verdict="wrong")
        item.code = "\n\n".join(cell.source for cell, _failure in self._answers)
        if ran.failure:
            self._explain(item, ran.failure)
        elif ran.complained:
            item.message = _("The test reported a problem with this answer.")
        elif ran.overheard:
            self._for_review(item, "a program or compiled code wrote to standard error during the test")
        else:
            self._award(item, ran)
        if item.score is not None and item.score < item.max_score and (cause := self._shortage() or self._doubt(test)):
            self._for_review(item, cause)
        if item.verdict in ("wrong", "error", "limit"):
            item.next_step = _(
                "Restart the kernel, run all cells, and try your answer on cases that the visible tests leave out."
            )
        elif item.verdict == "unattempted":
            item.next_step = _("Write your answer in place of the placeholder, and run the test under it.")
        return item

    def _doubt(self, test: Cell) -> str | None:
        if names := self._in_doubt & {name for statement in statements(test.source) for name in statement.reads}:
            return f"the cells were rearranged, so it is unclear which `{min(names)}`, if any, is this answer"
        return None

    def _shortage(self) -> str | None:
        """A cell that stopped halfway can leave a stale value, and the test then fails like any wrong answer."""
        causes = (self._shortages.cause(failure) for _cell, failure in self._answers if failure)
        return None if self._is_blank() else next(filter(None, causes), self._unprepared)

    def _explain(self, item: Item, failure: Failure) -> None:
        stumble = next((earlier for _cell, earlier in self._answers if earlier), None)
        undefined_by_stumble = stumble is not None and bool(failure.unknown_name)
        if cause := self._shortages.cause(failure):
            self._for_review(item, cause)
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
        return bool(self._answers) and all(cell.grade_id in self._untouched for cell, _failure in self._answers)

    def _award(self, item: Item, ran: Ran) -> None:
        """As in nbgrader, a test cell that ends in a number earns that many points."""
        text = next((out.data.get("text/plain", "") for out in ran.outputs if out.kind == "execute_result"), "")
        from_numpy = _NUMPY_NUMBER.fullmatch(text)
        try:
            points = float(from_numpy[1] if from_numpy else text)
        except ValueError:
            points = item.max_score
        if not 0 <= points <= item.max_score:
            if not from_numpy:
                self._for_review(
                    item, f"the test cell ends in the number {text[:40]}, which is not from 0 to {item.max_score:g}"
                )
                return
            points = item.max_score
        item.score = points
        if points == item.max_score:
            item.verdict = "passed"
        elif not points and self._is_blank():
            item.verdict, item.message = "unattempted", _("Not attempted.")
        else:
            item.message = (
                _("This answer passes only a part of the test.") if points else _("This answer does not pass the test.")
            )

    def _for_review(self, item: Item, cause: str) -> None:
        self.result.concerns.append(f"{item.id}: {cause}")
        item.score, item.verdict, item.message = None, "grader-error", awaiting_review()
