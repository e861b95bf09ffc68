"""Making one assignment's release. A failure leaves the release, the record and the gradebook as they were."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mlgrader.course.files import replacing
from mlgrader.errors import UserError
from mlgrader.questions.assignment import Assignment, Outline


class Prepared(NamedTuple):
    """What the graders contribute. It is plain data, so that another process can work it out."""

    outline: Outline | None = None
    helper: str = ""
    """The source of the self-checks' cell."""
    faults: tuple[str, ...] = ()
    """What would go wrong for students, though the release can be made."""


def prepare(assignment: Assignment, *, prove: bool = False) -> Prepared:
    """Run the graders, if there are any. Faults are looked for only with `prove`."""
    if not assignment.graders:
        return Prepared()
    from mlgrader.authoring.helper_cell import helper_source
    from mlgrader.authoring.proofs import faults_of, require_releasable

    outline = assignment.outline
    with assignment.speaking():
        require_releasable(assignment.graders)
        return Prepared(outline, helper_source(assignment), tuple(faults_of(assignment.graders)) if prove else ())


def write_release(assignment: Assignment, prepared: Prepared, folder: Path) -> Outline:
    """Write the release into any folder, and return its outline."""
    from mlgrader.course.release import generate

    generated = generate(assignment, folder, prepared.helper, prepared.outline.check_points if prepared.outline else {})
    return prepared.outline or replace(assignment, generated=generated).outline


def build(assignment: Assignment, prepared: Prepared, *, register: bool = True) -> Path:
    """Write the release into `release/`, and its outline into the record and the gradebook."""
    from mlgrader.records.week import Week

    folder = assignment.course.folder("release", assignment.id)
    with replacing(folder) as aside:
        outline = write_release(assignment, prepared, aside)
        if register:
            week = Week(assignment)
            week.register(outline)
    if register and (students := week.recorded()):
        with contextlib.suppress(UserError):  # A slip in the policy is for `grade` and `export` to tell.
            week.refresh(sorted(students))
    return folder
