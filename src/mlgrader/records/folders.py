"""Students' folders in `submitted/`, as attempts."""

import unicodedata
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from mlgrader.course.files import digest_file, files_in, replacing
from mlgrader.course.source import Source
from mlgrader.errors import UserError
from mlgrader.intake.history import FileStore
from mlgrader.intake.outcome import Submission
from mlgrader.intake.submitted import contents, is_link
from mlgrader.intake.times import TIMESTAMP_FILE, nbgrader_stamp, stamp_in
from mlgrader.intake.walking import walk
from mlgrader.people.names import safe_name
from mlgrader.records.record import Attempt


def folder_of(source: Source, student: str) -> Path:
    """Find a student's folder, whose name a Mac may have written in NFD."""
    names = (student, unicodedata.normalize("NFD", student))
    usual, other = (source.course.folder("submitted", source.id, name) for name in names)
    return other if other != usual and not usual.is_dir() and other.is_dir() else usual


def attempt_on_disk(source: Source, student: str) -> Attempt | None:
    folder = folder_of(source, student)
    if not folder.is_dir():
        return None
    return Attempt.of({}) if is_link(source.course, folder) else Attempt.of(contents(walk(folder)), stamp_in(folder))


def attempt_of(submission: Submission) -> Attempt:
    """Describe what intake has collected."""
    known = {submission.folder / name: content for name, content in submission.files.items()}
    return replace(
        Attempt.of(submission.files, submission.stamp),
        stated_time=submission.stated_time,
        partners=submission.partners,
        notebooks={name: known.get(path) or digest_file(path) for name, path in submission.notebooks.items()},
        entries=submission.entries,
        claims=submission.claims,
        notes=submission.notes,
        doubt=submission.held or "",
    )


def place_attempt(source: Source, student: str, notebooks: Mapping[str, bytes], time: datetime) -> Attempt:
    """Put notebooks into a student's folder, as nbgrader's `collect` would. What was there stays in the file store."""
    folder, store = folder_of(source, student), FileStore(source.course)
    if safe_name(student) != student or is_link(source.course, folder):
        raise UserError(f"'{student}' cannot have a folder in submitted/.")
    if not notebooks or not notebooks.keys() <= {path.stem for path in source.notebook_files} or not time.tzinfo:
        raise UserError(f"A hand-in needs notebooks of {source.id}, and a time with its zone.")
    for path in files_in(folder).values():
        store.keep(path.read_bytes())
    kept = {name: store.keep(content) for name, content in notebooks.items()}
    stamp = nbgrader_stamp(time)
    with replacing(folder) as aside:
        for name, content in notebooks.items():
            (aside / f"{name}.ipynb").write_bytes(content)
        (aside / TIMESTAMP_FILE).write_text(stamp)
    return replace(Attempt.of({f"{name}.ipynb": content for name, content in kept.items()}, stamp), notebooks=kept)
