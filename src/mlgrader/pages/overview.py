"""`mlgrader report` and `board`. They read the course, and change nothing in it but their own file."""

from pathlib import Path

from mlgrader.course.catalogue import read_catalogue
from mlgrader.course.files import write_file
from mlgrader.course.settings import Course, Language
from mlgrader.errors import UserError
from mlgrader.language import speaking
from mlgrader.pages.board import Board
from mlgrader.pages.markdown import board_markdown
from mlgrader.pages.reports import board_page, term_report, week_report
from mlgrader.records.overview import WeekStandings, standings

_SUFFIXES = {"html": (".html", ".htm"), "markdown": (".md", ".markdown", ".txt")}
_BEGIN, _END = "<!-- board -->", "<!-- /board -->"


def write_report(course: Course, week: str, output: Path | None) -> Path:
    weeks, notes = standings(course, week)
    path = _target(course, output, weeks[0].id if week else "term", "html")
    course.keep_from_students(path)
    _write(course, path, week_report(weeks[0], notes) if week else term_report(weeks, notes))
    return path


def make_board(course: Course, week: str, format: str, lang: Language | None, *, scores: bool) -> tuple[str, list[str]]:
    """Return the board up to a week, and what its reader could not tell from it."""
    weeks, notes = standings(course, week, earlier=True)
    lang = lang or course.settings.language
    with speaking(read_catalogue(course, "", lang)):
        board = Board.of(weeks, scores=scores)
        content = board_markdown(board) if format == "markdown" else board_page(board, lang)
    return content, notes + [f"{each.id}: {doubt}" for each in weeks for doubt in _doubts(each)]


def write_board(course: Course, board: str, format: str, output: Path | None) -> Path:
    path = _target(course, output, "board", format)
    _write(course, path, _with_board(path, board) if format == "markdown" else board)
    return path


def _with_board(path: Path, board: str) -> str:
    """The board goes between two marks, and the rest of the file stays."""
    try:
        old = path.read_bytes().decode() if path.exists() else ""
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    before, begin, rest = old.partition(_BEGIN)
    _old_board, end, after = rest.rpartition(_END)
    if (begin and not end) or _END in before:
        raise UserError(f"{path} needs both {_BEGIN} and, below it, {_END}, or neither.")
    newline = "\r\n" if "\r\n" in old else "\n"
    marked = f"{_BEGIN}\n\n{board}\n{_END}".replace("\n", newline)
    if begin:
        return before + marked + after
    return (old and old + newline) + marked + newline


def _doubts(week: WeekStandings) -> list[str]:
    unscored = sum(each.status in ("review", "ungraded") for each in week.students)
    undated = sum(each.timing.late is None and each.status != "excused" for each in week.students)
    doubts = list(week.warnings)
    if unscored:
        doubts.append(f"{unscored} handed in, with no score yet. `mlgrader report {week.id}` says why.")
    if undated:
        doubts.append(f"{undated} with no known hand-in time, not shown as late. State times in term.toml.")
    return doubts


def _target(course: Course, output: Path | None, name: str, format: str) -> Path:
    suffixes = _SUFFIXES[format]
    if output is None or output.is_dir():
        return (output or course.root / "reports") / f"{name}{suffixes[0]}"
    if output.suffix.lower() not in suffixes:
        raise UserError(f"{output} is not named as a {suffixes[0]} file. Give -o a name that ends so.")
    return output


def _write(course: Course, path: Path, content: str) -> None:
    """The usual folder keeps itself out of git."""
    if path.parent == course.root / "reports" and not path.parent.exists():
        write_file(path.with_name(".gitignore"), b"*\n")
    write_file(path, content.encode(errors="replace"))
