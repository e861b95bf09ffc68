"""`mlgrader export`: bring the gradebook and the feedback into step with marks and policy, and write one file."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlgrader.course.files import write_file
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.intake import Person
from mlgrader.integrations.archives import lms_name, zip_bytes
from mlgrader.integrations.gradescope.autograder import autograder_zip
from mlgrader.integrations.lms import Lms, NewLmsFile
from mlgrader.integrations.lms_template import LmsTemplate
from mlgrader.integrations.sheets import csv_bytes, xlsx_bytes
from mlgrader.pages.files import feedback_html, write_pages
from mlgrader.pages.labels import few
from mlgrader.pages.tables import by_student, term_table, week_table
from mlgrader.questions.assignment import Assignment
from mlgrader.records.overview import WeekStandings, standings
from mlgrader.records.policy import POLICY_FILE
from mlgrader.records.standing import Standing
from mlgrader.records.store import open_store

_SUFFIXES = {"xlsx": ".xlsx", "feedback": ".zip", "gradescope": ".zip"}


@dataclass(frozen=True)
class Request:
    format: str
    week: str = ""
    output: Path | None = None
    template: Path | None = None
    column: str = ""
    encoding: str = "utf-8-sig"
    trust: bool = False
    overwrite: bool = False


@dataclass
class Exported:
    path: Path
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What needs a person."""


def export(course: Course, request: Request) -> Exported:
    _check(request)
    name = course.find(request.week) if request.week else ""
    exported = Exported(_target(course, name or "term", request))
    if request.format == "gradescope":
        content = autograder_zip(Assignment.open(course, name), trust=request.trust)
        exported.notes.append("It holds the solutions and the graders: upload it to Gradescope, and nowhere else.")
    else:
        with course.locked():
            content = _marks(course, name, request, exported)
    if not request.output:
        write_file(exported.path.with_name(".gitignore"), b"*\n")
    try:
        write_file(exported.path, content)
    except PermissionError as error:
        raise UserError(f"{exported.path} cannot be written. If a spreadsheet has it open, close it.") from error
    return exported


def _check(request: Request) -> None:
    if request.format in ("feedback", "gradescope") and not request.week:
        raise UserError(f"Name the week, as in `mlgrader export week1 --format {request.format}`.")
    if request.template and request.format not in ("canvas", "moodle"):
        raise UserError("--template is for an LMS's own export. Add --format canvas or --format moodle.")
    if request.overwrite and not request.template:
        raise UserError("--overwrite replaces the marks in a --template. Give one.")
    if request.column and not (request.template and request.week):
        raise UserError("--column needs a WEEK and a --template.")


def _target(course: Course, name: str, request: Request) -> Path:
    suffix = _SUFFIXES.get(request.format, ".csv")
    default = name + ("" if request.format in ("csv", "xlsx") else f"-{request.format}") + suffix
    path = request.output or course.root / "exports"
    path = path / default if path.is_dir() or not request.output else path
    if path.suffix.lower() != suffix:
        raise UserError(f"--format {request.format} writes a {suffix} file, and {path} is not named as one.")
    course.keep_from_students(path)
    if request.template and path.resolve() == request.template.resolve():
        raise UserError(f"{path} is the template. Keep it, and give -o another name.")
    return path


def _marks(course: Course, name: str, request: Request, exported: Exported) -> bytes:
    weeks, notes = standings(course, name, write=True)
    exported.notes += notes
    for week in weeks:
        write_pages(week.week, week.students)
        _explain(week, request.format, exported)
    _explain_newcomers(weeks, exported)
    if request.format == "feedback":
        return _feedback(weeks[0], exported)
    if request.format == "xlsx":
        return xlsx_bytes(({} if name else {"term": term_table(weeks)}) | {week.id: week_table(week) for week in weeks})
    if request.format == "csv":
        return csv_bytes(week_table(weeks[0]) if name else term_table(weeks))
    lms: Lms = "canvas" if request.format == "canvas" else "moodle"
    file: NewLmsFile | LmsTemplate
    if request.template:
        file = LmsTemplate(lms, request.template, request.encoding, overwrite=request.overwrite)
        for week in weeks:
            file.fill(week, request.column)
    else:
        file = NewLmsFile(lms, weeks)
    exported.notes += file.notes
    exported.problems += file.problems
    with open_store(course, write=True) as store:
        for written in file.written:
            store.add_exported(*written)
    return file.content()


def _feedback(week: WeekStandings, exported: Exported) -> bytes:
    """A group's upload takes one page back, which all its members see. So it goes only if they have one mark."""
    graded = [each for each in week.students if each.answers or (each.attempt and each.is_set_by_policy)]
    by_name: dict[str | None, list[Standing]] = defaultdict(list)
    for each in graded:
        by_name[lms_name(each.attempt.claims if each.attempt else [], week.id)].append(each)
    others, files = by_name.pop(None, []), {}
    for name, group in by_name.items():
        names = ", ".join(each.person.name or each.person.id for each in group)
        pages = {feedback_html(week.week, replace(each, person=Person(names))) for each in group}
        if name and len(pages) == 1:
            files[name] = pages.pop()
        else:
            others += group
    if others and by_name:
        why = "their work did not come through it, or their pages differ within a group"
        exported.notes.append(f"The LMS will not take these, since {why}: {few([each.person.id for each in others])}.")
    return zip_bytes(files | {f"{each.person.id}/{week.id}.html": feedback_html(week.week, each) for each in others})


def _explain_newcomers(weeks: list[WeekStandings], exported: Exported) -> None:
    """Say why those who are not in every week's class have no total for the term."""
    people = by_student(weeks)
    for place, week in enumerate(weeks):
        if ids := [person.id for person, standings in people if not standings[place]]:
            exported.notes.append(
                f"{week.id}: not on this week's roster, and so without a total for the term: {few(ids)}. "
                f"To leave the week out for them, list them as excused under [weeks.{week.id}] in {POLICY_FILE}."
            )


def _explain(week: WeekStandings, format: str, exported: Exported) -> None:
    """Say why each empty cell is empty."""
    empty, problems = defaultdict(list), defaultdict(list)
    for each in week.students:
        if why := _why_empty(each, format):
            empty[why].append(each.person.id)
        for reason in each.reasons:
            problems[reason].append(each.person.id)
    exported.notes += [f"{week.id}: no total for {len(ids)}, {why}: {few(ids)}." for why, ids in empty.items()]
    exported.problems += [f"{week.id}: {few(ids)}: {reason}" for reason, ids in problems.items()]
    exported.problems += [f"{week.id}: {warning}" for warning in week.warnings]


def _why_empty(standing: Standing, format: str) -> str:
    if standing.status == "excused":
        return "excused (exclude the grade in Moodle by hand)" if format == "moodle" else ""
    if standing.total is not None:
        return "while quiz results are withheld" if standing.withheld and format not in ("csv", "xlsx") else ""
    if standing.status == "pending":
        return "with written answers pending" if standing.pending else "with the hand-in time pending"
    words = {"missing": "who handed in nothing", "not yet": "whose work is not yet due", "review": "in review"}
    return words.get(standing.label, standing.status)
