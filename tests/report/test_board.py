"""`mlgrader board`, in Chromium and through a Markdown parser."""

import pytest
from browsing import rows, texts
from markdown_it import MarkdownIt
from support import mlgrader

from mlgrader.pages.board import Row, Square

pytestmark = pytest.mark.usefixtures("forked")

BOARD = {
    "<b>": ["✓ 3/3", "excused", "1"],
    "=1+1": ["2/3", "missing", "0"],
    "Ada": ["✓ 3/3 +1 ★", "✓ 1/1 ★", "2"],
    "a|b `c` *d* @everyone www.example.org": ["✓ 3/3", "missing", "0"],
    "Namesake (absent)": ["missing", "missing", "0"],
    "Namesake (broken)": ["handed in", "missing", "0"],
    "O'Neil, Jr.": ["✓ 3/3 late", "✓ 1/1 ★", "1"],
    "김민지": ["2/3", "0/1", "0"],
}


@pytest.fixture
def markdown(visit, tmp_path):
    """Runs the command, and shows what it prints as a site that allows HTML in Markdown would."""

    def show(course, *arguments):
        printed = mlgrader("board", "--format", "markdown", *arguments, cwd=course).stdout
        html = MarkdownIt("commonmark").enable("table").render(printed)
        (tmp_path / "markdown.html").write_text(f'<meta charset="utf-8">{html}', encoding="utf-8")
        return visit(tmp_path / "markdown.html")

    return show


def test_the_page_shows_completion_and_no_scores(graded, visit, tmp_path):
    done = mlgrader("board", "-o", tmp_path, cwd=graded)
    assert "week1-tiny: 1 handed in, with no score yet" in done.stderr
    page = visit(tmp_path / "board.html", 360)
    assert list(rows(page).items()) == list(BOARD.items())
    assert texts(page, "thead th") == ["Member (8)", "week1 ✓ 4/8", "week2 ✓ 2/7", "Streak"]
    assert texts(page, "#honours") == ["★ Honours for week2 Ada O'Neil, Jr."]
    assert "points" not in page.inner_text("body")


def test_markdown_says_the_same_and_mentions_nobody(graded, markdown):
    page = markdown(graded)
    assert rows(page) == BOARD | {"All required done": ["4/8", "2/7", ""]}
    assert texts(page, "code") == ["<b>", "=1+1", "a|b `c` *d* @everyone www.example.org"]


def test_scores_are_shown_when_asked_for_and_not_withheld(group, markdown):
    policy = '[weeks.week1]\ndue = "2020-03-01"\nextensions = {tag = "2999-01-01", absent = "2999-01-01"}\n'
    (group / "term.toml").write_text(f'timezone = "UTC"\n{policy}void = ["sigmoid"]\n')
    found = rows(markdown(group, "week1", "--scores"))
    assert found["=1+1"] == ["✓ 2/2 (3 of 6 points)", "1"]
    assert found["<b>"] == ["✓ 2/2", "1"]
    assert found["Namesake (absent)"] == ["not yet", "0"]


def test_korean_for_an_english_course(graded, markdown):
    page = markdown(graded, "--lang", "ko")
    words = [*texts(page, "h2, li"), texts(page, "th")[0], *rows(page)["Namesake (broken)"][:2]]
    assert [each for each in words if not any("가" <= letter <= "힣" for letter in each)] == []
    assert rows(page)["Ada"] == BOARD["Ada"]


def test_a_readme_keeps_its_own_text(graded, tmp_path):
    readme, above, below = tmp_path / "README.md", "\ufeff# 우리 모임\r\n".encode(), b"\r\nMeet on Friday.\r\n"
    readme.write_bytes(above)
    mlgrader("board", "week1", "-o", readme, cwd=graded)
    readme.write_bytes(readme.read_bytes() + below)
    mlgrader("board", "-o", readme, cwd=graded)
    content = readme.read_bytes()
    assert content.startswith(above) and content.endswith(below)
    assert (content.count(b"| Ada |"), content.count(b"for week2"), content.count(b"for week1")) == (1, 1, 0)
    assert content.count(b"\n") == content.count(b"\r\n")
    readme.write_bytes(damaged := content.replace(b"<!-- /board -->", b""))
    assert "needs both" in mlgrader("board", "-o", readme, cwd=graded, status=2).stderr
    assert readme.read_bytes() == damaged


@pytest.mark.parametrize(
    ("between", "streak"),
    [
        (Square("complete"), 3),
        (Square("complete", late=True), 1),
        (Square("partial"), 1),
        (Square("missing"), 1),
        (Square("waiting", late=True), 1),
        (Square("partial", is_open=True), 2),
        *((Square(state), 2) for state in ("open", "waiting", "excused", "unlisted")),
    ],
)
def test_what_ends_a_streak(between, streak):
    assert Row("member", [Square("complete"), between, Square("complete")]).streak == streak
