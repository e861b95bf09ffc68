"""Markdown for a chat, a README or a pull request. What people typed stays text, and links or mentions nobody."""

import re
from collections.abc import Sequence

from mlgrader.language import _
from mlgrader.report.board import Board, Square, what_done_means
from mlgrader.results.records import Item

_HARMLESS = re.compile(r"(?:[^\W_]|[ ,'()-]|\.(?!\w)|(?<=[^\W_])_(?=[^\W_]))*")
_MAX_MESSAGE = 2000


def text(typed: str) -> str:
    """On one line. All but plain words go into a code span, which chats respect too, where a backslash would show."""
    line = " ".join("".join(each if each.isprintable() else " " for each in typed).split())
    if _HARMLESS.fullmatch(line):
        return line
    fence, gap = _fence(line, 1), " " if "`" in line else ""
    return f"{fence}{gap}{line}{gap}{fence}"


def block(typed: str) -> str:
    shown = typed[:_MAX_MESSAGE]
    return f"{_fence(shown, 3)}text\n{shown}\n{_fence(shown, 3)}"


def _fence(typed: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", typed))])


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def board_markdown(board: Board) -> str:
    names, rest = board.honours
    honours = f"{' · '.join(map(text, names))} {rest}".strip()
    rows = [[text(row.name), *map(_square, row.squares), str(row.streak)] for row in board.rows]
    finished = [f"**{_('All required done')}**", *(str(board.finished(n)) for n in range(len(board.weeks))), ""]
    parts = [
        f"## {_('Study board')}",
        f"★ {_('Honours for {week}').format(week=text(board.weeks[-1]))}: {honours}",
        table([_("Member"), *map(text, board.weeks), _("Streak")], [*rows, finished]),
        "\n".join(f"- {rule}" for rule in board.rules),
    ]
    return "\n\n".join(parts) + "\n"


def _square(square: Square) -> str:
    marks = [
        "✓" if square.state == "complete" else "",
        square.words or str(square.required),
        f"+{square.optional.done}" if square.optional.done else "",
        "★" if square.honoured else "",
        _("late") if square.late else "",
        square.score and f"({square.score})",
    ]
    return " ".join(filter(None, marks))


def work_markdown(square: Square, items: Sequence[Item]) -> str:
    """One member's week, from the items as that member may see them."""
    counts = _("Required: {required} done. Optional: {optional} done.")
    counts = counts.format(required=square.required, optional=square.optional)
    parts = [] if square.words else [f"{counts}\n{what_done_means()}"]
    rows = [[text(item.id) + (f" ({_('optional')})" if item.optional else ""), _result(item)] for item in items]
    if rows:
        parts.append(table([_("Exercise"), _("Result")], rows))
    for item in items:
        if item.verdict in ("wrong", "error", "limit") and item.message:
            parts += [f"### {text(item.id)}", block(f"{item.message}\n\n{item.next_step}".strip())]
    return "\n\n".join(parts)


def _result(item: Item) -> str:
    if item.withheld:
        return _("After the due date")
    if item.score is None:
        return "–"
    sign = {"passed": "✓", "unattempted": "○"}.get(item.verdict, "✗")
    return f"{sign} {item.score:g} / {item.max_score:g} {text(item.mistake or '')}".strip()
