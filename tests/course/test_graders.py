"""The bundled weeks are whole, proven, and released as their source says."""

import shutil

from support import ROOT, WEEKS, every_week, mlgrader, release

from mlgrader.checks.graders import Graders
from mlgrader.course.settings import Course
from mlgrader.questions.assignment import Assignment


def test_there_are_seven_weeks():
    assert [week.partition("-")[0] for week in WEEKS] == [f"week{number}" for number in range(1, 8)]


@every_week
def test_the_audit_passes(english, week, tmp_path):
    mlgrader("audit", week, "--jobs", 1, cwd=shutil.copytree(english, tmp_path / "course"))


@every_week
def test_the_committed_release_is_current(english, week):
    assert release(ROOT, week).read_text() == release(english, week).read_text(), "Run `mlgrader build`."
    assert list(release(ROOT, week).parent.iterdir()) == [release(ROOT, week)]


@every_week
def test_the_week_is_whole(week):
    graders = Graders(Assignment(Course.open(ROOT), week))
    assert len(graders.exercises) >= 8
    assert len(graders.quizzes) >= 6
    assert len({quiz.key for quiz in graders.quizzes.values()}) >= 3
    assert {exercise.optional for exercise in graders.exercises.values()} == {False, True}
    assert sum(cell.is_manual for cell in graders.cells) == 1
    assert not any(cell.outputs for cell in graders.cells)
    for exercise in graders.exercises.values():
        assert len(exercise.right_answers) >= 3, exercise.name
        assert len({mistake for mistake, _function in exercise.mistakes}) >= 2, exercise.name
        assert exercise.examples, exercise.name
