"""What only a lone learner is shown: why each quiz option is right or wrong, and a solution on request."""

from collections.abc import Collection

from mlgrader.build.solutions import solve
from mlgrader.checks.declarations import Quiz
from mlgrader.checks.graders import Graders
from mlgrader.course.notebook import Notebook
from mlgrader.language import _
from mlgrader.repair.quiz import options_in
from mlgrader.repair.statements import defined_names
from mlgrader.results.records import Result


def reveal(result: Result, graders: Graders, asked: Collection[str]) -> None:
    """A quiz is explained in full only once it is right, or on request, so that a second try is still a try."""
    (stem,) = graders.assignment.notebooks
    solved = [c for c in solve(graders.assignment, stem, Notebook(graders.cells), {}).cells if c.is_answer]
    for item in result.items:
        quiz = graders.quizzes.get(item.id)
        if quiz and (item.id in asked or item.verdict == "passed"):
            item.solution = _explained(quiz, options_in(graders.question(quiz).source))
        elif item.id in asked:
            item.solution = "\n\n".join(
                c.source for c in solved if c.kind == "code" and item.id in defined_names(c.source)
            )
    for written in (written for written in result.written if written.id in asked):
        written.solution = "".join(cell.source for cell in solved if cell.grade_id == written.id)


def _explained(quiz: Quiz, options: dict[str, str]) -> str:
    right, wrong = _("{letter} is right: “{option}” {why}"), _("{letter} is wrong: “{option}” {why}")
    return "\n\n".join(
        (right if letter == quiz.key else wrong).format(letter=letter, option=options[letter], why=_(quiz.why[letter]))
        for letter in sorted(quiz.why, key=lambda letter: letter != quiz.key)
    )
