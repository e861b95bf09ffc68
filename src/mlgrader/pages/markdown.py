"""Markdown for a chat, a README or a pull request. What people typed stays text, and links or mentions nobody."""

import re
from collections.abc import Sequence

from mlgrader.language import _
from mlgrader.pages.board import Board, Square, what_done_means
from mlgrader.records.answers import Answer

_HARMLESS = re.compile(r"(?:[^\W_]|[ ,'()-]|\.(?!\w)|(?<=[^\W_])_(?=[^\W_]))*")
_MAX_MESSAGE = 2000


def text(typed: str) -> str:
    """Quote text on one line. All but plain words go into a code span: chats respect that, but show a backslash."""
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


def work_markdown(square: Square, shown: Sequence[Answer]) -> str:
    """Sum up one member's week, from the answers as that member may see them."""
    counts = _("Required: {required} done. Optional: {optional} done.")
    counts = counts.format(required=square.required, optional=square.optional)
    parts = [] if square.words else [f"{counts}\n{what_done_means()}"]
    answers = [each for each in shown if not each.question.is_manual]
    rows = [[text(a.question.id) + (f" ({_('optional')})" if a.question.optional else ""), _result(a)] for a in answers]
    if rows:
        parts.append(table([_("Exercise"), _("Result")], rows))
    for item in (each.item for each in answers if each.verdict in ("wrong", "error", "limit")):
        if item and item.message:
            parts += [f"### {text(item.id)}", block(f"{item.message}\n\n{item.next_step}".strip())]
    return "\n\n".join(parts)


def _result(answer: Answer) -> str:
    if answer.is_withheld:
        return _("After the due date")
    if answer.score is None:
        return "–"
    sign = {"passed": "✓", "unattempted": "○"}.get(answer.verdict, "✗")
    score, most = (0, 0) if answer.is_void else (answer.score, answer.question.points)
    return f"{sign} {score:g} / {most:g} {text((answer.item and answer.item.mistake) or '')}".strip()
