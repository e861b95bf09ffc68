"""A student's feedback, as one HTML file that needs nothing else."""

from collections.abc import Mapping
from functools import cache

import jinja2

from mlgrader.feedback.plots import Drawing
from mlgrader.feedback.text import phrase, prose, python
from mlgrader.language import _
from mlgrader.results.records import CellKey, Item, Marks, Result

_FIRST_FIXES = 3


def render(title: str, student: str, result: Result, marks: Marks, language: str) -> bytes:
    told = [item for item in result.items if not item.withheld]
    scores = {(item.notebook, item.id): item.score for item in told}
    scores |= {(cell.notebook, cell.id): cell.auto_score for cell in result.written}
    scores |= marks.scores
    page = (
        environment("mlgrader.feedback")
        .get_template("feedback.html")
        .render(
            title=title,
            student=student,
            language=language,
            result=result,
            marks=marks,
            scores=scores,
            told=told,
            score=None if result.score is None else sum(scores[item.notebook, item.id] or 0 for item in told),
            to_fix=_to_fix(told, scores)[:_FIRST_FIXES],
            verdicts=_verdict_names(),
        )
    )
    return page.encode(errors="replace")


def _to_fix(items: list[Item], scores: Mapping[CellKey, float | None]) -> list[tuple[Item, float]]:
    """With the points to gain. Required work comes first, then what was begun, then what costs most."""
    missed = [
        (item, item.max_score - score)
        for item in items
        if item.verdict != "passed" and (score := scores[item.notebook, item.id]) is not None and score < item.max_score
    ]
    return sorted(missed, key=lambda pair: (pair[0].optional, pair[0].verdict == "unattempted", -pair[1]))


def _verdict_names() -> dict[str, str]:
    return {
        "passed": _("Passed"),
        "wrong": _("Not yet right"),
        "unattempted": _("Not attempted"),
        "error": _("Raised an error"),
        "limit": _("Stopped at a limit"),
        "grader-error": _("With your instructor"),
    }


@cache
def environment(package: str) -> jinja2.Environment:
    """For a package's `templates/`, which may include those of the feedback page."""
    made = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader(__package__)]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
    made.globals |= {"_": _, "Drawing": Drawing}
    made.filters |= {"prose": prose, "phrase": phrase, "python": python, "points": lambda n: f"{round(n, 2):g}"}
    return made
