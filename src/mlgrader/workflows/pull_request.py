"""What a group's workflow runs: grade the folders that a pull request changes, and sum them up in Markdown.

Groups' workflow files name this module, and outlast upgrades, so it must stay where it is.
"""

import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import msgspec

from mlgrader.course.catalogue import read_catalogue
from mlgrader.course.files import scratch_folder
from mlgrader.course.settings import MEMBERS, Course
from mlgrader.course.source import Source
from mlgrader.errors import UserError
from mlgrader.grading.grade import Options, grade
from mlgrader.intake.names import WeekNames, disk_name
from mlgrader.language import _, speaking
from mlgrader.pages.board import square
from mlgrader.pages.feedback import shown_answers
from mlgrader.pages.markdown import block, text, work_markdown
from mlgrader.sandbox.process import set_up_process


class PullRequest:
    """A pull request to grade. Nothing in `proposed` is imported or obeyed: members' folders go through intake."""

    def __init__(self, course: Course, proposed: Path, changed: Sequence[str]) -> None:
        self._course, self._proposed = course, proposed
        self._folders: dict[str, set[PurePosixPath]] = defaultdict(set)
        self._outside: list[str] = []
        self._misplaced: list[str] = []
        self.is_graded = True
        names = WeekNames(dict.fromkeys(course.assignments(), ()))
        for name in changed:
            parts = PurePosixPath(name).parts
            if parts[0] != MEMBERS:
                self._outside.append(name)
            elif not os.path.lexists(proposed / name):
                continue
            elif len(parts) > 3 and len(weeks := names.weeks(disk_name(parts[2]))) == 1:
                self._folders[weeks.pop()].add(PurePosixPath(*parts[:3]))
            elif ".ipynb" in name.lower() or (proposed / name).is_symlink():
                self._misplaced.append(name)

    def summary(self) -> Iterator[str]:
        """Grade the folders, and yield the summary's paragraphs."""
        if self._outside:
            yield _("⚠ This pull request also changes these files. Read them before you merge it.")
            yield block("\n".join(self._outside))
        if self._misplaced:
            yield from self._refuse(_("Move these into `members/<your name>/<week>/`:"), self._misplaced)
        if not self._folders:
            yield _("There is no homework to grade in this pull request.")
        for week in sorted(self._folders):
            try:
                yield from self._week(Source.open(self._course, week))
            except UserError as error:
                yield from self._refuse(_("This could not be graded:"), [f"{week}: {error}"])

    def _week(self, source: Source) -> Iterator[str]:
        with scratch_folder() as inbox:
            for folder in self._folders[source.id]:
                shutil.copytree(self._proposed / folder, inbox / folder, symlinks=True)
            report = grade(source, [inbox / MEMBERS], Options())
        problems = [str(problem) for problem in report.intake.problems]
        for each in (graded.standing for graded in report.graded):
            yield f"## {text(each.person.name or each.person.id)}: {text(source.id)}"
            yield work_markdown(square(each), shown_answers(each))
            problems += [f"{each.person.id}: {reason}" for reason in each.reasons if each.status == "review"]
        if problems:
            yield from self._refuse(_("This could not be graded:"), [p.replace(f"{inbox}/", "") for p in problems])

    def _refuse(self, words: str, lines: list[str]) -> list[str]:
        self.is_graded = False
        return [f"✗ {words}", block("\n".join(lines))]


def run(course: Path, proposed: Path, changed: Path, summary: Path) -> bool:
    """Grade the NUL-ended paths in `changed` into `summary`. None is printed: the runner obeys commands in its log."""
    names = [os.fsdecode(name) for name in changed.read_bytes().split(b"\0") if name]
    opened = Course.open(course)
    # A leader may trust the notebooks on their own computer. Anybody can open a pull request.
    opened = replace(opened, settings=msgspec.structs.replace(opened.settings, trust=False))
    request = PullRequest(opened, proposed, names)
    with speaking(read_catalogue(opened, "", opened.settings.language)):
        summary.write_bytes("\n\n".join([*request.summary(), ""]).encode(errors="replace"))
    return request.is_graded


if __name__ == "__main__":
    set_up_process()
    try:
        if not run(*map(Path, sys.argv[1:])):
            sys.exit("Something could not be graded. The run's Summary page says what.")
        print("Done. The results are on the run's Summary page.")
    except UserError as error:
        sys.exit(f"mlgrader: {error}")
