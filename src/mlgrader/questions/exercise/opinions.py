"""Grading a notebook's exercises: quickly first, and as the student wrote it wherever that may have cost a mark."""

from collections.abc import Sequence

from mlgrader.course.as_written import AsWritten, check_places
from mlgrader.course.program import extract
from mlgrader.questions.exercise.examiner import Examiner
from mlgrader.questions.exercise.helpers import Helpers
from mlgrader.questions.question import Question, Work
from mlgrader.questions.results import Item


def best_items(questions: Sequence[Question], work: Work) -> list[Item]:
    assert work.graders
    watched = sorted({name for exercise in work.graders.exercises.values() for name in exercise.shortcuts})
    program = extract(work.handed_in, work.lesson, whole=work.audit.whole)
    items: dict[str, Item] = {}
    with Helpers(work.graders, work.open_session) as helpers:
        with work.open_session(program.protected, watched) as session:
            first = Examiner(work, session, helpers, items)
            first.run(program)
            first.examine(questions)
        if failed := [question for question in questions if items[question.id].verdict != "passed"]:
            notebook = AsWritten(work.handed_in, work.lesson)
            at_the_end = bool(first.stumbles) or notebook.differs_from(program)
            if stops := _stops(failed, notebook, at_the_end=at_the_end):
                with work.open_session((), watched) as session:
                    _look_again(Examiner(work, session, helpers, items), notebook, stops, items)
    return list(items.values())


def _look_again(
    examiner: Examiner, notebook: AsWritten, stops: dict[int, list[Question]], items: dict[str, Item]
) -> None:
    for stage, asked in zip(notebook.stages([*stops]), stops.values()):
        examiner.run(stage)
        for question in (question for question in asked if items[question.id].verdict != "passed"):
            if (item := examiner.judge(question)).beats(items[question.id]):
                items[question.id] = item


def _stops(failed: list[Question], notebook: AsWritten, *, at_the_end: bool) -> dict[int, list[Question]]:
    """Say after how many cells each answer deserves another look: at its first and last checks, and at the end."""
    stops: dict[int, list[Question]] = {}
    for question in failed:
        places = check_places(notebook.cells, question.id)
        for place in (place for place in {*places[:1], *places[-1:]} if notebook.changes_after(place, question.id)):
            stops.setdefault(place, []).append(question)
    if at_the_end:
        stops[notebook.end] = failed
    return dict(sorted(stops.items()))
