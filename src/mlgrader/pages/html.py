"""Filling in the templates. Each page is one HTML file that needs nothing else."""

from functools import cache

import jinja2

from mlgrader.language import _
from mlgrader.pages.labels import points
from mlgrader.pages.plots import Drawing
from mlgrader.pages.text import phrase, prose, python


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("mlgrader.pages"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
    made.globals |= {"_": _, "Drawing": Drawing}
    made.filters |= {"prose": prose, "phrase": phrase, "python": python, "points": points}
    return made
