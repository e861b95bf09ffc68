"""Markdown, TeX and Python as HTML. Whoever wrote the text, the result runs nothing and fetches nothing."""

import contextlib
import re
from functools import lru_cache
from typing import Any

import nh3
import pygments
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_MAX_FORMATTED = 20_000
_MAX_TEX = 1000
_MACRO = re.compile(r"\\(?:[egx]?def|let|\w*command|\w*environment|Declare\w*)(?![a-zA-Z])")
"""Macros can expand without bound."""
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)
_MATHML = nh3.Cleaner(
    tags={
        *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mstyle", "mphantom", "mfrac", "msqrt", "mroot"),
        *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts"),
        *("mtable", "mtr", "mtd"),
    },
    attributes={
        "*": {"display", "displaystyle", "mathvariant", "accent", "accentunder"},
        "mo": {"form", "stretchy", "symmetric", "largeop", "movablelimits", "lspace", "rspace"},
        "mfrac": {"linethickness"},
        "mspace": {"width"},
        "mtd": {"columnalign"},
    },
)


@lru_cache(maxsize=1024)
def prose(text: str) -> Markup:
    if len(text) > _MAX_FORMATTED:
        return Markup('<p class="typed">{}</p>').format(text)
    return Markup(_MARKDOWN.render(text))


@lru_cache(maxsize=1024)
def phrase(text: str) -> Markup:
    """Render Markdown that is part of a line."""
    return escape(text) if len(text) > _MAX_FORMATTED else Markup(_MARKDOWN.renderInline(text))


@lru_cache(maxsize=1024)
def python(code: str) -> Markup:
    return escape(code) if len(code) > _MAX_FORMATTED else Markup(pygments.highlight(code, _LEXER, _FORMATTER))


def _mathml(tex: str, options: dict[str, Any]) -> str:
    """Convert TeX to MathML. What cannot be converted is shown as it was typed."""
    from latex2mathml.converter import convert

    if len(tex) <= _MAX_TEX and not _MACRO.search(tex):
        with contextlib.suppress(Exception):  # The converter's errors share no base class.
            return _MATHML.clean(convert(tex, display="block" if options["display_mode"] else "inline"))
    return f"<code>{escape(tex)}</code>"


def _markdown() -> MarkdownIt:
    """Make the renderer. Tags, images and links stay as typed; a heading is only bold, to keep the page's outline."""
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    markdown.disable(["image", "link", "autolink", "reference"])
    markdown.add_render_rule("heading_open", lambda *_: "<p><strong>")
    markdown.add_render_rule("heading_close", lambda *_: "</strong></p>")
    return markdown.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True, renderer=_mathml)


_MARKDOWN = _markdown()
