"""A study group's board: who has done what. docs/groups.md gives the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mlgrader.language import _
from mlgrader.pages.labels import names_of, short_weeks
from mlgrader.pages.tables import by_student
from mlgrader.records.overview import WeekStandings
from mlgrader.records.standing import Standing

State = Literal["complete", "partial", "missing", "open", "waiting", "excused", "unlisted"]
"""`open` is not handed in and not yet due. `waiting` is handed in, and has no score yet."""
_FEW = 12


class Done(NamedTuple):
    done: int
    of: int

    def __str__(self) -> str:
        return f"{self.done}/{self.of}"


_NOTHING = Done(0, 0)


@dataclass
class Square:
    """One member's week."""

    state: State
    required: Done = _NOTHING
    optional: Done = _NOTHING
    late: bool = False
    is_open: bool = False
    score: str = ""
    honoured: bool = False

    @property
    def is_kept(self) -> bool:
        """Whether the week adds to a streak."""
        return self.state == "complete" and not self.late

    @property
    def words(self) -> str:
        """What stands in place of the counts, if there are none."""
        return {
            "missing": _("missing"),
            "open": _("not yet"),
            "waiting": _("handed in"),
            "excused": _("excused"),
            "unlisted": "–",
        }.get(self.state, "")


@dataclass(frozen=True)
class Row:
    name: str
    squares: list[Square]

    @property
    def streak(self) -> int:
        """The weeks kept in a row. A week that is not decided yet neither adds to it nor ends it."""
        length = 0
        for square in self.squares:
            if square.is_kept:
                length += 1
            elif square.late or (square.state in ("partial", "missing") and not square.is_open):
                length = 0
        return length


@dataclass(frozen=True)
class Board:
    weeks: list[str]
    rows: list[Row]
    has_scores: bool

    @classmethod
    def of(cls, weeks: Sequence[WeekStandings], *, scores: bool) -> "Board":
        members = by_student(weeks)
        names = names_of(person for person, _standings in members)
        rows = [
            Row(names[person.id], [square(each, scores=scores) for each in standings]) for person, standings in members
        ]
        for column in zip(*(row.squares for row in rows)):
            most = max((each.optional.done for each in column if each.is_kept), default=0)
            for each in column:
                each.honoured = each.is_kept and each.optional.done == most
        return cls(short_weeks([week.id for week in weeks]), sorted(rows, key=lambda r: r.name.casefold()), scores)

    @property
    def honours(self) -> tuple[list[str], str]:
        """The latest week's honours, in the table's order: the first few names, and words for the rest or nobody."""
        names = [row.name for row in self.rows if row.squares[-1].honoured]
        rest = _("and {count} more").format(count=len(names) - _FEW) if names[_FEW:] else ""
        return names[:_FEW], rest if names else _("nobody yet")

    def finished(self, column: int) -> Done:
        """Count the members who have done all that is required, of those who are expected to."""
        states = [row.squares[column].state for row in self.rows]
        return Done(states.count("complete"), len(states) - states.count("excused") - states.count("unlisted"))

    @property
    def rules(self) -> list[str]:
        rules = [
            _("3/4 +1 means three of four required items done, and one optional item. ✓ means all required done."),
            what_done_means(),
            _("★ Honours: all required done, not late, and the most optional items. Ties share them."),
            _("Streak: weeks in a row with all required done, and not late."),
        ]
        if self.has_scores:
            rules.append(_("Points are from the automatic checks, before any late penalty."))
        return rules


def what_done_means() -> str:
    return _("An exercise is done when it has full marks, and a quiz when it is answered.")


def square(standing: Standing | None, *, scores: bool = False) -> Square:
    """Sum up one member's week."""
    if standing is None:
        return Square("unlisted")
    if standing.status == "excused":
        return Square("excused")
    if standing.status in ("missing", "withdrawn"):
        return Square("open" if standing.is_open else "missing")
    if standing.automatic is None:
        return Square("waiting", late=standing.late)
    counted = [each for each in standing.answers if not each.question.is_manual and not each.is_void]
    groups = ([a.question.is_done(a.verdict) for a in counted if a.question.optional == each] for each in (False, True))
    required, optional = (Done(sum(done), len(done)) for done in groups)
    found = Square(
        "complete" if required.done == required.of else "partial", required, optional, standing.late, standing.is_open
    )
    if scores and not standing.withheld:
        most = standing.required.possible + standing.optional.possible
        found.score = _("{points} of {most} points").format(points=f"{standing.automatic:g}", most=f"{most:g}")
    return found
