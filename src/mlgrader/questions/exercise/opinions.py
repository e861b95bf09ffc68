"""Grading a notebook's exercises: quickly first, and as the student wrote it wherever that may have cost a mark."""

from collections.abc import Sequence

from mlgrader.course.as_written import AsWritten, check_place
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
            stops = _stops(failed, notebook, work, at_the_end=bool(first.stumbles) or notebook.differs_from(program))
            with work.open_session((), watched) as session:
                second = Examiner(work, session, helpers, items)
                for stage, asked in zip(notebook.stages([*stops]), stops.values()) if stops else ():
                    second.run(stage)
                    for question in (question for question in asked if items[question.id].verdict != "passed"):
                        if (item := second.judge(question)).beats(items[question.id]):
                            items[question.id] = item
    return list(items.values())


def _stops(failed: list[Question], notebook: AsWritten, work: Work, *, at_the_end: bool) -> dict[int, list[Question]]:
    """Say after how many cells each answer deserves another look: at its own check, and at the end."""
    stops: dict[int, list[Question]] = {}
    for question in failed:
        if (place := check_place(work.handed_in, question.id)) and notebook.changes_after(place, question.id):
            stops.setdefault(place, []).append(question)
    if at_the_end:
        stops[notebook.end] = failed
    return dict(sorted(stops.items()))
