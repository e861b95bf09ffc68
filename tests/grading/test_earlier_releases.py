"""Notebooks from a release that the source has since left behind."""

import pytest
import tiny
from support import grade, hand_in

QUIZ = "q_binary_function"


@pytest.fixture(scope="module")
def graded(new_course, right):
    def quiz(options, letter):
        listed = "\n".join(f"- **{each}.** {text}" for each, text in zip("ABC", options))
        notebook = right().answer(QUIZ, f'{QUIZ} = "{letter}"')
        notebook.cells[notebook.index(f"{QUIZ}-answer") - 1]["source"] = f"Which gives a probability?\n\n{listed}"
        return notebook

    def without(name, cells):
        notebook = right()
        end = notebook.index(name) + 1
        del notebook.cells[end - cells : end]
        return notebook

    swapped = "The sigmoid function", "A straight line", "A step"
    notebooks = {
        "swapped-right": quiz(swapped, "A"),
        "swapped-wrong": quiz(swapped, "B"),
        "reworded": quiz(["A line", "The sigmoid (logistic) function", "A step"], "B"),
        "replaced": quiz(["A straight line", "Taking logarithms", "A step"], "B"),
        "no-exercise": without("softmax", 3),
        "no-quiz": without(QUIZ, 3),
        "no-essay": without("written_why", 2),
        "deleted-answer": without("softmax", 2),
    }
    course = new_course()
    return grade(course, hand_in(course / "inbox", notebooks), status=1)


@pytest.mark.parametrize(("student", "score"), [("swapped-right", 1), ("swapped-wrong", 0), ("reworded", 1)])
def test_a_quiz_is_marked_by_the_option_that_the_student_chose(graded, student, score):
    assert graded.item(student, QUIZ)["score"] == score


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("replaced", "'Taking logarithms', is none of today's"),
        ("no-exercise", "softmax: the notebook does not have it"),
        ("no-quiz", f"{QUIZ}: the notebook does not have it"),
        ("no-essay", "written_why: the notebook does not have it"),
    ],
)
def test_what_a_student_never_saw_goes_to_a_person(graded, student, cause):
    assert (graded[student]["status"], graded[student]["score"]) == ("review", None)
    assert cause in graded[student]["notes"][0]


def test_an_exercise_whose_task_is_there_was_seen(graded):
    assert graded.scores["deleted-answer"] == tiny.FULL_MARKS - 3
