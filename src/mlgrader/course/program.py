"""The statements to run so that a student's answers are defined as Run All would define them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from mlgrader.course.notebook import Cell
from mlgrader.course.source import HELPER_LINE
from mlgrader.course.statements import Statement, is_python, is_timed, statements, unfenced

_REACHES_ANY_NAME = frozenset({"eval", "exec", "globals", "locals", "vars"})
_TYPES = frozenset({"bool", "dict", "float", "int", "list", "str", "tuple"})


@dataclass(frozen=True)
class Lesson:
    """What the instructor wrote, against which a student's own statements stand out."""

    exercises: frozenset[str]
    fields: frozenset[str]
    """The form fields, which are read as text and never run."""
    setup: tuple[Statement, ...]
    setup_prints: frozenset[str]
    lesson_prints: frozenset[str]
    stub_prints: frozenset[str]
    prose: frozenset[str]

    @classmethod
    def of(cls, cells: Sequence[Cell], exercises: Iterable[str], fields: Iterable[str] = ()) -> "Lesson":
        code = [cell for cell in cells if cell.kind == "code"]
        setup = statements(HELPER_LINE) + tuple(_statements_of(c for c in code if c.is_locked and not c.is_test))
        lesson = _statements_of(cell for cell in code if cell.is_test or not cell.grade_id)
        answers = _statements_of(cell for cell in code if cell.is_answer)
        stubs = (statement for statement in answers if "NotImplementedError" in statement.reads)
        prose = frozenset(cell.source for cell in cells if cell.kind != "code")
        return cls(
            frozenset(exercises), frozenset(fields), setup, _prints(setup), _prints(lesson), _prints(stubs), prose
        )

    def is_stub(self, statement: Statement) -> bool:
        about_an_exercise = not statement.binds or bool(statement.binds & self.exercises)
        return (statement.is_stub and about_an_exercise) or statement.fingerprint in self.stub_prints

    def is_aside(self, statement: Statement) -> bool:
        """Whether it is part of the lesson, or tries an answer out. Such a statement runs only if needed."""
        if statement.binds & self.exercises:
            return False
        tries_out = bool(statement.reads & (self.exercises | {"check", "ready"})) and not statement.is_definition
        return tries_out or statement.fingerprint in self.lesson_prints


@dataclass(frozen=True)
class Program:
    steps: list[Statement]
    written: list[Statement]
    """All that the student's cells hold but for stubs, whether it runs or not."""
    stubs: frozenset[str]
    protected: list[str]
    """Names that a scratch cell may rebind to plain data, and that the answers get back."""

    def definitions(self, name: str) -> list[Statement]:
        return [statement for statement in self.written if name in statement.binds]


def extract(cells: Sequence[Cell], lesson: Lesson, *, whole: bool = False) -> Program:
    """Pick the statements to run. `whole` adds the lesson, so the audit can prove that omitting it changes nothing."""
    found = list(_as_run(_code(cells, lesson), lesson))
    stubs = frozenset(name for statement in found if lesson.is_stub(statement) for name in statement.binds)
    written = [s for s in found if not lesson.is_stub(s) and s.fingerprint not in lesson.setup_prints]
    written = list(_without_comparisons(written, lesson.exercises))
    runnable = [statement for statement in written if not statement.error]
    own = {statement for statement in runnable if whole or not lesson.is_aside(statement)}
    steps = with_prerequisites(own, [*lesson.setup, *runnable], lesson.lesson_prints)
    functions = [statement for statement in steps if statement.is_definition or "lambda" in statement.source]
    called = {name for statement in functions for name in statement.calls | (statement.reads & _TYPES)}
    imported = {name for statement in steps if statement.is_import for name in statement.binds}
    return Program(steps, written, stubs, sorted(lesson.exercises | called | imported))


def _as_run(sources: Iterable[str], lesson: Lesson) -> Iterator[Statement]:
    """Yield the statements. Run All keeps nothing of a broken or a timed cell, so that replaces no answer."""
    answered: set[str] = set()
    for source in sources:
        found = list(statements_in([source]))
        if is_timed(source):
            yield from (s for s in found if s.binds & lesson.exercises and not s.binds & answered)
        elif is_python(source):
            answered |= {name for s in found if not lesson.is_stub(s) for name in s.binds & lesson.exercises}
            yield from found
        else:
            yield from (statement for statement in found if not statement.binds & answered)


def _without_comparisons(found: Iterable[Statement], exercises: frozenset[str]) -> Iterator[Statement]:
    """Repeat an answer after an import of its name, so that a library's version, there to compare with, loses."""
    answers: dict[str, Statement] = {}
    for statement in found:
        yield statement
        if statement.is_import:
            yield from (answers[name] for name in sorted(statement.binds or answers) if name in answers)
        else:
            for name in statement.binds & exercises:
                answers.pop(name, None)
                if statement.is_definition:
                    answers[name] = statement


def with_prerequisites(
    wanted: Collection[Statement], everything: Sequence[Statement], lesson: Collection[str] = ()
) -> list[Statement]:
    """Return the wanted statements, with those that bind or may change what they read, in their order.

    A name that a wanted statement binds is its own from there on: a later statement of the `lesson`, given by
    fingerprints, does not take it away by using the same name. Nor is an earlier one run for a name that the student's
    own functions define and use.
    """
    modules = {name for statement in everything if statement.is_import for name in statement.binds}
    providers: dict[str, list[Statement]] = {}
    owned: set[str] = set()
    for statement in everything:
        owned |= statement.binds if statement in wanted else set()
        provided = statement.binds | (statement.touches - modules)
        for name in provided - owned if statement.fingerprint in lesson else provided:
            providers.setdefault(name, []).append(statement)
    functions = {name for statement in wanted if statement.is_definition for name in statement.binds}
    chosen = set(wanted)
    waiting = list(wanted)
    while waiting:
        statement = waiting.pop()
        if statement.reads & _REACHES_ANY_NAME and not statement.is_import:
            return list(everything)
        is_own_function = statement.is_definition and statement in wanted
        for name in statement.reads - functions if is_own_function else statement.reads:
            fresh = set(providers.pop(name, ())) - chosen
            chosen |= fresh
            waiting += fresh
    return [s for s in everything if s in chosen or (s.is_import and not s.binds)]


def _code(cells: Sequence[Cell], lesson: Lesson) -> list[str]:
    """Return the text of the code cells, and of any Markdown or raw cell with an answer that no code cell has."""
    in_code = {
        name
        for source in rejoined(cell.source for cell in cells if cell.kind == "code")
        for statement in statements(_without_fields(source, lesson.fields))
        if not lesson.is_stub(statement)
        for name in statement.binds
    }
    sources = []
    for cell in cells:
        if cell.kind == "code":
            sources.append(cell.source)
        elif cell.source not in lesson.prose and _defines_any(cell.source, lesson.exercises - in_code):
            sources.append(unfenced(cell.source))
    return [_without_fields(source, lesson.fields) for source in rejoined(sources)]


def _defines_any(text: str, names: Collection[str]) -> bool:
    return any(name in names for name in re.findall(r"^[ \t]*def +(\w+) *\(", text, re.MULTILINE))


def _without_fields(source: str, fields: Collection[str]) -> str:
    """Drop the lines of form fields, which often are not Python."""
    if "#@param" not in source:
        return source
    return re.sub(r"(?m)^(\w+)[ \t]*=.*#@param.*$", lambda line: "" if line[1] in fields else line[0], source)


def rejoined(sources: Iterable[str]) -> Iterator[str]:
    """Yield the cells' texts, joining those that were split in the middle of a statement."""
    held = ""
    for source in sources:
        if held and continues(held, source):
            held += "\n" + source
        else:
            if held:
                yield held
            held = source
    yield held


def continues(first: str, second: str) -> bool:
    lines = (line for line in second.split("\n") if line.strip() and not line.lstrip().startswith("#"))
    opening = next(lines, " ")
    if not opening[0].isspace() and is_python(first):
        return False
    joined = statements(f"{first}\n{second}")
    return bool(joined) and (not joined[-1].error or opening[0].isspace()) and _extends(statements(first), joined)


def _extends(before: Sequence[Statement], joined: Sequence[Statement]) -> bool:
    """Whether joining mends the last statement or adds to its body, and breaks nothing that was whole."""
    if not before or (before[-1].is_stub and "NotImplementedError" in before[-1].reads):
        return False
    last = joined[min(len(before), len(joined)) - 1]
    if before[-1].error:
        return not last.error or len(joined) == len(before)
    return before[-1].is_definition and not last.error and last.source != before[-1].source


def _statements_of(cells: Iterable[Cell]) -> Iterator[Statement]:
    return statements_in(cell.source for cell in cells)


def statements_in(sources: Iterable[str]) -> Iterator[Statement]:
    """Yield the statements, less the self-check helper of any release or language: it plays no part in grading."""
    return (s for source in sources for s in statements(source) if "_selfcheck" not in s.binds | s.reads)


def _prints(found: Iterable[Statement]) -> frozenset[str]:
    return frozenset(statement.fingerprint for statement in found)
