"""Writing the model's source, policy and work as files, and marking as formgrader does."""

import json
import shutil
from pathlib import Path

import tiny
from nbgrader.api import Gradebook
from support import Notebook
from tiny import WEEK

from random_terms.model import OPTIONAL, QUIZ

_GRADERS = Path(tiny.__file__).with_name("tiny_graders") / WEEK
_MISTAKES = {
    "sigmoid": tiny.WRONG_SIGMOID,
    "softmax": tiny.UNSHIFTED_SOFTMAX,
    OPTIONAL: "def binary_proba(X, coef, intercept):\n    return np.zeros((len(X), 2))",
}


def write_source(course, original, source):
    notebook = Notebook.read(original / "source" / WEEK / f"{WEEK}.ipynb")
    notebook["written_why"]["metadata"]["nbgrader"] |= {"grade_id": source.essay, "points": source.essay_points}
    for cell in {"": [], "essay": [source.essay], "softmax": ["softmax", "softmax-answer"]}[source.removed]:
        notebook.remove(cell)
    shutil.rmtree(course / "source" / WEEK)
    notebook.save(course / "source" / WEEK / f"{source.notebook}.ipynb")

    graders = course / "graders" / WEEK
    for name, old, new in (
        ("test_quiz.py", 'key="B"', f'key="{source.key}"'),
        ("test_softmax.py", "points(1)", f"points({source.softmax_points - 2})"),
        ("test_binary_proba.py", "helpers=", "optional=True, helpers="),
    ):
        (graders / name).write_text((_GRADERS / name).read_text().replace(old, new))
    if source.removed == "softmax":
        (graders / "test_softmax.py").unlink()


def write_policy(course, policy):
    lines = [f"optional_weight = {policy.optional_weight}"]
    if policy.percent or policy.percent_per_day:
        settings = "percent", "percent_per_day", "max_percent", "of"
        lines += ["[late]", *(f"{name} = {json.dumps(getattr(policy, name))}" for name in settings)]
    lines += ["[weeks.week1]", f"void = {json.dumps(policy.void)}", f"excused = {json.dumps(policy.excused)}"]
    if policy.due:
        lines.append(f"due = {policy.due.isoformat()}")
        lines += [f"extensions.{name} = {policy.due_for(name).isoformat()}" for name in policy.extra_days]
    lines += [f"totals.{name} = {total}" for name, total in policy.totals.items()]
    (course / "term.toml").write_text("\n".join(lines) + "\n")


def write_work(path, work, solved, blank):
    """Fill the folder of `path` with a notebook and its time, as nbgrader's `collect` does."""
    for exercise in work.wrong:
        solved.answer(exercise, _MISTAKES[exercise])
    solved.answer(QUIZ, f'{QUIZ} = "{work.choice}"').set("written_why", work.essay or blank["written_why"]["source"])
    solved.document["metadata"]["saved"] = work.number
    shutil.rmtree(path.parent, ignore_errors=True)
    solved.save(path)
    if work.is_damaged:
        path.write_text(solved.dumps()[: 500 + work.number])
    path.with_name("timestamp.txt").write_text(f"{work.time:%Y-%m-%d %H:%M:%S.%f} UTC")


def gradebook(course):
    return Gradebook(f"sqlite:///{course / 'gradebook.db'}", "machine-learning")


def commented_cell(question):
    return question if question.startswith("written") else f"{question}-answer"


def save_in_formgrader(course, student, notebook, question, field, value):
    """Do what the PUT handlers do. A grade's page sends both of its numbers, the unchanged one as it was shown."""
    with gradebook(course) as book:
        if field == "comment":
            book.find_comment(commented_cell(question), notebook, WEEK, student).manual_comment = value or ""
        else:
            grade = book.find_grade(question, notebook, WEEK, student)
            setattr(grade, "manual_score" if field == "score" else field, value)
            grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
        book.db.commit()
