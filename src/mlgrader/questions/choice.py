"""A quiz with one right option, declared by a `Quiz` in the graders. An answer in plain text is read, and not run."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_args

from msgspec import field
from rapidfuzz import fuzz

from mlgrader.course.catalogue import read_catalogue
from mlgrader.course.forms import field_in, typed_answers
from mlgrader.course.notebook import Cell, Notebook, squeezed
from mlgrader.course.settings import Language
from mlgrader.course.solutions import with_typed
from mlgrader.course.source import Source
from mlgrader.errors import UserError
from mlgrader.language import _
from mlgrader.questions.failures import for_review
from mlgrader.questions.machine import saved_check
from mlgrader.questions.question import Question, Work, section_of
from mlgrader.questions.results import Item, Verdict
from mlgrader.questions.variables import Reading, readings
from mlgrader.selfcheck.options import chosen_option

if TYPE_CHECKING:
    from mlgrader.checks.declarations import Quiz
    from mlgrader.checks.graders import Graders

_OPTION_LINE = re.compile(r"^- \*\*([A-Z])\.\*\* +(.+(?:\n {2,}\S.*)*)", re.MULTILINE)


class Choice(Question, frozen=True, tag="choice"):
    is_guessable: ClassVar[bool] = True

    why: dict[str, str] = field(default_factory=dict)
    """Why each option is right or wrong."""
    wordings: dict[str, list[str]] = field(default_factory=dict)
    """Each option in every language, since a student may type it out in place of its letter."""

    @classmethod
    def find(cls, source: Source, graders: "Graders | None") -> Iterator[Self]:
        if not graders or not graders.quizzes:
            return
        if faults := [fault for quiz in graders.quizzes.values() for fault in _slips(quiz, graders)]:
            raise UserError("\n".join(faults))
        catalogues = [read_catalogue(source.course, source.id, language) for language in get_args(Language)]
        english = {translated: text for catalogue in catalogues for text, translated in catalogue.items()}
        for name, quiz in graders.quizzes.items():
            shown = _markdown_above(graders.cells, name)
            original = english.get(shown, shown)
            lists = [_options_in(text) for text in (shown, *(each.get(original, original) for each in catalogues))]
            yield cls(
                notebook=graders.file.path.stem,
                id=name,
                points=float(quiz.points),
                optional=quiz.optional,
                answer_cells=tuple(cell.grade_id for cell in graders.cells if field_in(cell) == name),
                prompt=re.sub(r"^#.*$|^- \*\*[A-Z]\.\*\*[\s\S]*", "", shown, flags=re.MULTILINE).strip(),
                section=section_of(graders.cells, name),
                options=lists[0],
                right_option=quiz.key,
                solution=f"{quiz.key}: {_(quiz.why[quiz.key])}",
                is_code=False,
                why={letter: _(text) for letter, text in quiz.why.items()},
                wordings={letter: [each[letter] for each in lists if letter in each] for letter in quiz.why},
            )

    @classmethod
    def grade(cls, questions: Sequence[Self], work: Work) -> list[Item]:
        read = readings([each.id for each in questions], work)
        return [each._grade(read[each.id], work.handed_in) for each in questions]

    def _grade(self, reading: Reading, cells: Sequence[Cell]) -> Item:
        """The last answer counts. If the notebook's own check reads another, a person must choose between them."""
        seen = self._options_seen(cells)
        item = self._judge(reading.at_the_end or reading.at_its_check, seen)
        if reading.at_its_check in (None, reading.at_the_end):
            return item
        checked, saved = self._judge(reading.at_its_check, seen).choice, saved_check(cells, self.id)[1]
        if checked in ("", item.choice) or re.findall(r"(?a)\b[A-Z]\b", saved)[:1] == [item.choice]:
            return item
        cause = f"its check reads {checked}, but a later cell changes the answer"
        return for_review(self.item("wrong", answer=item.answer), cause)

    def _options_seen(self, cells: Sequence[Cell]) -> dict[str, str]:
        """Return the options that stand above the student's answer. An earlier release may have had others."""
        places = [
            n for n, cell in enumerate(cells) if cell.kind == "code" and re.search(rf"(?m)^{self.id} *=", cell.source)
        ]
        above = (cell for n in places[:1] for cell in reversed(cells[:n]) if cell.kind == "markdown")
        seen = next(filter(None, (_options_in(cell.source) for cell in above)), {})
        return seen if 2 * sum(bool(self._letter_of(*option)) for option in seen.items()) >= len(seen) else {}

    def _letter_of(self, letter: str, text: str) -> str:
        """Find today's letter for an option as a student saw it. In its old place, it may have been reworded."""
        if text in self.wordings.get(letter, ()):
            return letter
        likeness = {each: max(fuzz.ratio(text, one) for one in texts) for each, texts in self.wordings.items()}
        best = max(likeness, key=lambda each: (likeness[each], each == letter))
        return best if likeness[best] >= (60 if best == letter else 95) else ""

    def _judge(self, typed: str | None, seen: dict[str, str]) -> Item:
        if typed is None:
            item = self.item("unattempted", answer="", message=_("Not answered."))
        else:
            item = self.item("wrong", answer=f"{self.id} = {typed[:200]}")
            wordings = {letter: [text] for letter, text in seen.items()}
            chosen = chosen_option(typed, wordings) if seen else None
            item.choice = self._letter_of(chosen, seen[chosen]) if chosen else chosen_option(typed, self.wordings) or ""
            if chosen and not item.choice:
                item.score, item.verdict = None, "grader-error"
                item.concern = f"the chosen option, '{seen[chosen][:200]}', is none of today's. Mark it"
                return item
            item.message = _('Answer with one letter in quotes, such as `"A"`.')
        if letter := item.choice:
            chose = _("You chose {letter}: “{option}”").format(letter=letter, option=self.options[letter])
            item.message = f"{chose}\n\n{self.why[letter]}"
        if letter == self.right_option:
            item.score, item.verdict = self.points, "passed"
        else:
            step = _("Read “{section}” again, and look at what its cells print.")
            item.next_step = step.format(section=self.section)
        return item

    def is_done(self, verdict: Verdict) -> bool:
        """Count any answer, so that the board never tells whether it was right."""
        return verdict != "unattempted"

    def selfcheck(self, graders: "Graders") -> dict[str, Any]:
        return {"options": {letter: [text] for letter, text in self.options.items()}}

    def answered(self, notebook: Notebook, option: str = "") -> Notebook:
        return with_typed(notebook, {self.id: option or self.right_option})

    def is_given_away(self, release: Sequence[Cell]) -> bool:
        reason = squeezed(self.why[self.right_option])
        shown = (squeezed(f"{cell.source}{cell.outputs or ''}") for cell in release)
        return bool(typed_answers(release, [self.id])) or any(reason in text for text in shown)

    def explanation(self, verdict: Verdict, *, asked: bool) -> str:
        """Explain every option, but only on request or once the answer is right: a second try is still a try."""
        if not asked and verdict != "passed":
            return ""
        right, wrong = _("{letter} is right: “{option}” {why}"), _("{letter} is wrong: “{option}” {why}")
        return "\n\n".join(
            (right if letter == self.right_option else wrong).format(
                letter=letter, option=self.options[letter], why=why
            )
            for letter, why in sorted(self.why.items(), key=lambda option: option[0] != self.right_option)
        )


def _slips(quiz: "Quiz", graders: "Graders") -> Iterator[str]:
    name, declared = quiz.name, graders.suite.where(quiz)
    letters = ", ".join(f'"{letter}"' for letter in quiz.why)
    line = f'`{name} = "?"  #@param ["?", {letters}]`'
    if not isinstance(quiz.points, int | float) or not quiz.points > 0:
        yield f"{declared}: the points of {name} must be a number above 0."
    if not (answer := next((cell for cell in graders.cells if field_in(cell) == name), None)):
        yield f"{graders.check_place(name)}: the quiz has no answer cell. Put {line} in an “Autograded answer”."
    elif (listed := _options_in(_markdown_above(graders.cells, name))).keys() != quiz.why.keys():
        yield (
            f"{graders.check_place(answer.grade_id)}: the Markdown cell above lists the options "
            f"{', '.join(listed) or '(none)'}, but {declared} explains {', '.join(quiz.why)}. "
            "List each as `- **A.** the option`, and explain each in `why`."
        )
    elif set(re.findall(r"\b[A-Z]\b", answer.source.partition("#@param")[2])) != quiz.why.keys():
        yield f"{graders.check_place(answer.grade_id)}: its list is not that of the options above. Write {line}."


def _options_in(markdown: str) -> dict[str, str]:
    return {letter: " ".join(text.split()) for letter, text in _OPTION_LINE.findall(markdown)}


def _markdown_above(cells: Sequence[Cell], id: str) -> str:
    place = next(place for place, cell in enumerate(cells) if cell.grade_id == id)
    return next((cell.source for cell in reversed(cells[:place]) if cell.kind == "markdown"), "")
