"""The course's own notebooks, and which of them a student's notebook was made from."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlgrader.course.files import LITTER, files_in, short_hash
from mlgrader.course.notebook import Cell, Notebook, UnreadableError, read_notebook
from mlgrader.course.settings import Course
from mlgrader.course.stubs import without_solution
from mlgrader.course.template import hidden_regions
from mlgrader.errors import UserError
from mlgrader.intake.names import WeekNames
from mlgrader.people.names import words

_DEFINITION = re.compile(r"\n(?:def +|class +|(?=\w++ *=[^=]))(\w+)")
_SHORTEST_LINE = 12
_NAME_WEIGHT = 5
_SUBJECTS = "machine learning, deep learning, logistic regression, your name, student name, full name, 신경망, 홍길동"


@dataclass(frozen=True)
class Traits:
    """What is left of a notebook when it is worked in, stripped of metadata or exported."""

    names: frozenset[str]
    grade_ids: frozenset[str]
    lines: frozenset[str]

    @classmethod
    def of(cls, cells: list[Cell]) -> "Traits":
        text = "\n".join(["", *(cell.source for cell in cells)])
        return cls(frozenset(_DEFINITION.findall(text)), _grade_ids(cells), frozenset(map(str.strip, text.split("\n"))))


@dataclass(frozen=True)
class Handout:
    """A source notebook as students get it: `given` is its cells without solutions, the release's, and any header."""

    week: str
    stem: str
    answers: list[Cell]
    given: list[Cell]
    editions: list[Traits]

    @classmethod
    def read(cls, course: Course, week: str, source_file: Path, frame: list[Cell]) -> "Handout":
        source, hidden = read_notebook(source_file).cells, hidden_regions(course)
        blank = [cell.with_source(hidden.sub("", without_solution(course, cell))) for cell in source]
        answers = [cell for cell in source if cell.is_answer]
        names = Traits.of([cell for cell in answers if cell.kind == "code"]).names
        editions = [blank]
        try:
            release = read_notebook(course.folder("release", week) / source_file.name).cells
            # Only its prose: a release's code holds the self-check helper, which is the same in every week.
            editions.append([cell for cell in release if cell.kind != "code"] + [c for c in blank if c.kind == "code"])
        except (OSError, UnreadableError):
            release = []
        traits = [Traits(names, _grade_ids(source), _telling(Traits.of(edition).lines)) for edition in editions]
        return cls(week, source_file.stem, answers, blank + release + frame, traits)


class Handouts:
    def __init__(self, course: Course, week: str) -> None:
        self.week = week
        self.all = [handout for name in course.assignments() for handout in _handouts(course, name, week)]
        self.own = {handout.stem: handout for handout in self.all if handout.week == week}
        weeks: dict[str, list[str]] = {}
        for handout in self.all:
            weeks.setdefault(handout.week, []).append(handout.stem)
        self.names = WeekNames(weeks)
        files = files_in(course.folder("source", week), LITTER, links=True) if week else {}
        self.given_files = {path.name for path in files.values()} - {f"{stem}.ipynb" for stem in self.own}
        """The names of the source's other files, which students may hand back."""
        texts = [(each.week, each.stem, [cell.source for cell in each.given + each.answers]) for each in self.all]
        self.digest = short_hash(texts, sorted(self.given_files))
        self._uses = Counter(
            trait
            for handout in self.all
            for trait in set().union(*(each.names | each.grade_ids | each.lines for each in handout.editions))
        )

    def speaks_of(self, text: str) -> bool:
        """Whether the course's lessons have these words, which are then a subject and not a person."""
        return f" {' '.join(words(text))}" in self._prose

    @cached_property
    def _prose(self) -> str:
        texts = [cell.source for each in self.all for cell in each.given if cell.kind == "markdown"]
        return " " + " ".join(words(" ".join([_SUBJECTS, *texts])))

    def identify(self, notebook: Notebook, file_name: str) -> Handout | None:
        """Find the handout that shares most with a notebook, if any shares enough.

        As in nbgrader, a file with the exact name of this week's is that one, unless it has less than half its text.
        """
        traits, named = Traits.of(notebook.cells), self.own.get(file_name.removesuffix(".ipynb"))
        if named and (not named.answers or any(_share(each.lines, traits.lines) >= 0.5 for each in named.editions)):
            return named

        def rank(handout: Handout) -> tuple[tuple[float, float], bool, bool]:
            likeness = max(self._likeness(traits, edition) for edition in handout.editions)
            return likeness, handout.week == self.week, handout.stem in file_name

        alike = [each for each in self.all if any(_resembles(traits, edition) for edition in each.editions)]
        return alike[0] if len(alike) == 1 else max(alike, key=rank, default=None)

    def _likeness(self, traits: Traits, edition: Traits) -> tuple[float, float]:
        """Weigh what the two share, where a trait of many handouts weighs little; then give the share of lines."""
        marks = (traits.names & edition.names) | (traits.grade_ids & edition.grade_ids)
        weight = _NAME_WEIGHT * self._weight(marks) + self._weight(traits.lines & edition.lines)
        return round(weight, 6), _share(edition.lines, traits.lines)

    def _weight(self, traits: Iterable[str]) -> float:
        return sum(1 / self._uses[trait] for trait in traits)


def _resembles(traits: Traits, edition: Traits) -> bool:
    names, lines = _share(edition.names, traits.names), _share(edition.lines, traits.lines)
    if names:
        return names >= 0.5 or lines >= 0.25 or _share(_telling(traits.lines), edition.lines) >= 0.3
    return lines >= (0.7 if edition.names else 0.4) or _share(edition.grade_ids, traits.grade_ids) > 0.5


def _share(whole: frozenset[str], found: frozenset[str]) -> float:
    return len(whole & found) / len(whole) if whole else 0


def _handouts(course: Course, week: str, graded_week: str) -> Iterable[Handout]:
    frame: list[Cell] = []
    for part in ("header", "footer"):
        with suppress(OSError, UnreadableError):
            frame += read_notebook(course.root / course.option(part, "", "IncludeHeaderFooter")).cells
    for path in course.source_notebooks(week):
        try:
            yield Handout.read(course, week, path, frame)
        except UnreadableError as error:
            if week == graded_week:
                raise UserError(f"{path} {error}.") from error


def _grade_ids(cells: list[Cell]) -> frozenset[str]:
    return frozenset(cell.grade_id for cell in cells if "nbgrader" in cell.metadata) - {""}


def _telling(lines: frozenset[str]) -> frozenset[str]:
    return frozenset(line for line in lines if len(line) >= _SHORTEST_LINE)
