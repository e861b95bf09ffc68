"""Keeping `feedback/` in step with the standings: one current page for each student."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec

from mlgrader.course.files import write_file
from mlgrader.intake.lms import SECRET_FILE
from mlgrader.intake.times import TIMESTAMP_FILE
from mlgrader.pages.feedback import Feedback
from mlgrader.records.folders import folder_of
from mlgrader.records.standing import Standing
from mlgrader.records.store import open_store
from mlgrader.records.week import Week

_OURS = b'<meta name="generator" content="mlgrader">'


def feedback_html(week: Week, standing: Standing) -> bytes:
    with week.assignment.speaking():
        return Feedback.of(standing, week.rules).html(week.assignment.course.settings.language)


def page_path(week: Week, standing: Standing) -> Path:
    """Name the page for the first notebook that was handed in, as nbgrader's exchange expects."""
    attempt, names = standing.attempt, week.outline.released
    handed_in = (attempt.notebooks or [file.removesuffix(".ipynb") for file in attempt.files]) if attempt else []
    present = [name for name in names if name in handed_in]
    return (
        week.assignment.course.folder("feedback", week.assignment.id, standing.person.id)
        / f"{min(present or names)}.html"
    )


def write_pages(week: Week, standings: Sequence[Standing], *, replace_nbgraders: bool = False) -> None:
    """Write each page that is missing, out of date or changed.

    Where nbgrader's own engine gave the scores, its page shows more than ours could, and so is left alone.
    """
    course, name = week.assignment.course, week.assignment.id
    with open_store(course) as store:
        known = {each.person.id: store.page(name, each.person.id) for each in standings}
    written = {}
    with week.assignment.speaking():
        for standing in (each for each in standings if each.attempt and each.status != "withdrawn"):
            path, before = page_path(week, standing), known[standing.person.id]
            present = path if path.is_file() else path.with_name(before[0] or path.name)
            content = present.read_bytes() if present.is_file() else b""
            is_wanted = standing.answers and (replace_nbgraders or not standing.is_nbgraders)
            if is_wanted or _OURS in content:
                page = Feedback.of(standing, week.rules)
                made_from = _digest(msgspec.msgpack.encode([page, week.outline.version, standing.attempt]))
                if before != (path.name, made_from, _digest(content)):
                    content = page.html(course.settings.language)
                    _place(week, standing, path, content, before[0])
                    written[standing.person.id] = path.name, made_from, _digest(content)
    if written:
        with open_store(course, write=True) as store:
            for student, stamp in written.items():
                store.save_page(name, student, stamp)


def _place(week: Week, standing: Standing, path: Path, content: bytes, former_name: str) -> None:
    """Write a page, with the two files by which the exchange returns it, and remove those that it replaces."""
    write_file(path, content)
    for stale in {former_name, *(f"{name}.html" for name in week.outline.released)} - {"", path.name}:
        path.with_name(stale).unlink(missing_ok=True)
    folder = folder_of(week.assignment, standing.person.id)
    for name in (TIMESTAMP_FILE, SECRET_FILE):
        if (folder / name).is_file() and not (folder / name).is_symlink():
            write_file(path.with_name(name), (folder / name).read_bytes())
        else:
            path.with_name(name).unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
