"""The graded notebook that formgrader shows. Nothing that a student wrote or saved in it can run a script."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from mlgrader.course.notebook import Cell, joined_text
from mlgrader.language import _
from mlgrader.questions.results import Item
from mlgrader.sandbox.wire.messages import Ran

_KEPT_TEXT = 100_000
_IMAGES = ("image/png", "image/jpeg")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=\((?!https?://|attachment:|#)|:(?! *https?://))|\\(?=href|require)")
_JOINER = "\u2060"
"""Invisible in prose, code and formulas alike, where an escape such as `&lt;` would show."""


def with_verdicts(cells: list[Cell], items: list[Item]) -> list[Cell]:
    """Put the graders' verdicts into the check cells. Other cells keep what the student saved, marked as theirs."""
    by_id = {item.id: item for item in items}
    return [_with(c, _verdict(by_id[c.grade_id]) if c.is_test and c.grade_id in by_id else _saved(c)) for c in cells]


def with_runs(cells: list[Cell], runs: Mapping[int, Ran]) -> list[Cell]:
    return [_with(cell, _ran(runs.get(place, Ran()))) for place, cell in enumerate(cells)]


def defused(cells: list[Cell], original: list[Cell]) -> list[Cell]:
    """Turn a student's own tags, and links to anything but the web, into text. Formgrader passes HTML through."""
    given = {(cell.kind, cell.source) for cell in original}
    return [
        cell if cell.kind == "code" or (cell.kind, cell.source) in given else cell.with_source(as_text(cell.source))
        for cell in cells
    ]


def as_text(markdown: str) -> str:
    """Make tags and unsafe links show as they were typed."""
    return _MARKUP.sub(rf"\g<0>{_JOINER}", markdown)


def _with(cell: Cell, outputs: list[dict[str, Any]]) -> Cell:
    pictures = {joined_text(name): _safe(bundle) for name, bundle in cell.attachments.items()}
    return msgspec.structs.replace(cell, outputs=outputs, attachments=pictures)


def _verdict(item: Item) -> list[dict[str, Any]]:
    score = "?" if item.score is None else f"{item.score:g}"
    named = f" ({item.mistake})" if item.mistake else ""
    lines = [f"{item.id}: {item.verdict}, {score} / {item.max_score:g}{named}", item.message]
    lines += [f"{'✓' if check.passed else '✗'} {check.title}" for check in item.checks]
    if example := item.example:
        lines += [f"{_('Example')}: {example.code}", f"{_('Expected')}: {example.expected}"]
        lines += [f"{_('You got')}: {example.got}"]
    return [_stream("\n".join(filter(None, lines)) + "\n")]


def _saved(cell: Cell) -> list[dict[str, Any]]:
    outputs = []
    for output in (output for output in cell.outputs if isinstance(output, dict)):
        if data := _safe(output.get("data")):
            outputs.append(_display(data))
        elif text := joined_text(output.get("text")) or joined_text(output.get("evalue")):
            outputs.append(_stream(text[:_KEPT_TEXT]))
    return [_stream(_("[Output as the student saved it]") + "\n"), *outputs] if outputs else []


def _ran(ran: Ran) -> list[dict[str, Any]]:
    outputs = [
        _stream(out.data.get("text/plain", ""), out.kind)
        if out.kind in ("stdout", "stderr")
        else _display(_safe(out.data))
        for out in ran.outputs
    ]
    if failure := ran.failure:
        name = failure.type_name or f"Stopped ({failure.kind})"
        lines = [*failure.traceback, f"{name}: {failure.message}"]
        outputs.append({"output_type": "error", "ename": name, "evalue": failure.message, "traceback": lines})
    return outputs


def _safe(bundle: object) -> dict[str, str]:
    if not isinstance(bundle, dict):
        return {}
    data = {mime: joined_text(bundle[mime]) for mime in _IMAGES if mime in bundle}
    data = {mime: content for mime, content in data.items() if _BASE64.fullmatch(content)}
    return data | ({"text/plain": joined_text(bundle["text/plain"])[:_KEPT_TEXT]} if "text/plain" in bundle else {})


def _stream(text: str, name: str = "stdout") -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def _display(data: dict[str, str]) -> dict[str, Any]:
    return {"output_type": "display_data", "data": data, "metadata": {}}
