"""A Gradescope autograder: the zip that is uploaded, and the results that it writes there."""

import importlib.metadata
import json
import sys
from pathlib import Path
from typing import Any, Literal

import msgspec

from mlgrader.course.package import package_files
from mlgrader.course.settings import Course
from mlgrader.integrations.archives import zip_bytes
from mlgrader.integrations.gradescope.course_files import course_files
from mlgrader.language import _
from mlgrader.questions.assignment import Assignment
from mlgrader.records.answers import Answer
from mlgrader.records.policy import read_policy
from mlgrader.records.rules import voided
from mlgrader.records.standing import Standing

PLAN_FILE = "autograder.json"
_SCRIPTS = ("setup.sh", "run_autograder")
_SCORE_CHANGING = "ipython matplotlib nbgrader numpy pandas pytest scikit-learn scipy"
Visibility = Literal["visible", "after_due_date", "after_published"]
_QUIZ_VISIBILITY: dict[object, Visibility] = {True: "visible", None: "after_due_date"}


class Plan(msgspec.Struct):
    """What the autograder keeps of the policy. Deadlines are Gradescope's, and no student is named."""

    week: str
    weights: dict[str, float]
    """By `notebook/id`."""
    bonus: list[str]
    quizzes: Visibility
    trust: bool
    version: Literal[1] = 1


def autograder_zip(assignment: Assignment, *, trust: bool) -> bytes:
    outline, policy = assignment.outline, read_policy(assignment.course).of(assignment.id)
    optional = ["/".join(question.key) for question in outline.questions if question.optional]
    void = sorted(map("/".join, voided(assignment.id, outline, policy.void)))
    plan = Plan(
        assignment.id,
        dict.fromkeys(optional, policy.optional_weight) | dict.fromkeys(void, 0),
        optional if policy.optional_is_bonus else [],
        _QUIZ_VISIBILITY.get(policy.quiz_results, "after_published"),
        trust,
    )
    scripts = Path(__file__).parent
    files = {name: (scripts / name).read_text(encoding="utf-8").encode() for name in _SCRIPTS}
    files[PLAN_FILE] = msgspec.json.encode(plan)
    files["python-version"] = f"{sys.version_info.major}.{sys.version_info.minor}".encode()
    files["requirements.txt"] = requirements(assignment.course)
    return zip_bytes(files | course_files(assignment) | engine_files(), _SCRIPTS)


def results(assignment: Assignment, plan: Plan, standing: Standing) -> dict[str, Any]:
    automatic = [each for each in standing.answers if each.item and not each.question.is_manual]
    tests = [_test(assignment, plan, answer, number) for number, answer in enumerate(automatic, 1)]
    notes, needs_review = list(standing.notes), standing.automatic is None
    if needs_review or not tests:
        notes.insert(
            0,
            _(
                "This is not your score: some or all of this submission could not be graded. Check that you "
                "uploaded this assignment's notebook, once, and then tell your instructor."
            ),
        )
    if any(each.item and each.question.is_manual for each in standing.answers):
        notes.append(_("Written answers are marked separately."))
    return {
        "score": round(sum(test["score"] for test in tests), 9),
        "output": "\n".join(notes),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": needs_review},
        "tests": tests,
    }


def _test(assignment: Assignment, plan: Plan, answer: Answer, number: int) -> dict[str, Any]:
    name, item = "/".join(answer.question.key), answer.item
    assert item
    weight = plan.weights.get(name, 1)
    lines = [item.message]
    if example := item.example:
        lines += [f"{_('Example')}: {example.code}\n{_('Expected')}: {example.expected}\n{_('You got')}: {example.got}"]
    return {
        "name": item.id if len(assignment.notebooks) == 1 else name,
        "number": str(number),
        "score": round((item.score or 0.0) * weight, 9),
        "max_score": 0.0 if name in plan.bonus else round(item.max_score * weight, 9),
        "status": "passed" if item.verdict == "passed" else "failed",
        "output": "\n\n".join(filter(None, [*lines, item.next_step])),
        "visibility": plan.quizzes if answer.question.is_guessable else "visible",
    }


def requirements(course: Course) -> bytes:
    """Pin the libraries that can change a score, as they are installed here, and add the course's own list."""
    own = course.root / "requirements.txt"
    pins = "".join(f"{name}=={importlib.metadata.version(name)}\n" for name in _SCORE_CHANGING.split())
    return (pins + (own.read_text(encoding="utf-8-sig") if own.is_file() else "")).encode()


def engine_files() -> dict[str, bytes]:
    """Return the very code that grades here, as a package to install, without the bundled course."""
    files = {name: path.read_bytes() for name, path in package_files().items()}
    files["bundled/README"] = b"An autograder carries no bundled course.\n"
    needs = [need for need in importlib.metadata.requires("mlgrader") or [] if "extra ==" not in need]
    project = (
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n\n[project]\nname = "mlgrader"\n'
        f'version = "{importlib.metadata.version("mlgrader")}"\ndependencies = {json.dumps(needs)}\n'
    )
    return {"engine/pyproject.toml": project.encode()} | {f"engine/mlgrader/{n}": data for n, data in files.items()}
