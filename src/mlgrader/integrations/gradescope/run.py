"""What `run_autograder` runs on Gradescope: one submission, graded as `mlgrader grade` would."""

import json
import shutil
import sys
from pathlib import Path

import msgspec

from mlgrader.course.files import scratch_folder, write_file
from mlgrader.course.settings import Course
from mlgrader.errors import UserError
from mlgrader.grading.grade import Options, grade
from mlgrader.intake import Person
from mlgrader.integrations.gradescope.autograder import PLAN_FILE, Plan, results
from mlgrader.questions.assignment import Assignment
from mlgrader.records.standing import Standing
from mlgrader.sandbox.process import set_up_process
from mlgrader.sandbox.support import why_no_sandbox


def run(root: Path) -> None:
    """Grade the submission. If that fails through no fault of the student's, write no results, and so no score."""
    plan = msgspec.json.decode((root / "source" / PLAN_FILE).read_bytes(), type=Plan)
    with scratch_folder() as folder:
        shutil.copytree(root / "source" / "course", folder / "course")
        assignment = Assignment.open(Course.open(folder / "course"), plan.week)
        reason = why_no_sandbox()
        if reason and not (plan.trust or assignment.course.settings.trust):
            raise UserError(f"Student code cannot be confined here: {reason}. Export the zip again with --trust.")
        shutil.copytree(root / "submission", assignment.course.folder("submitted", plan.week, "student"), symlinks=True)
        report = grade(assignment, [], Options(trust=bool(reason), jobs=1))
        nothing = Standing(Person("student"), "review", reasons=["No notebook was handed in."])
        standing = report.graded[0].standing if report.graded else nothing
        with assignment.speaking():
            document = results(assignment, plan, standing)
    print(*standing.reasons, *(problem.reason for problem in report.intake.problems), sep="\n")
    write_file(root / "results" / "results.json", json.dumps(document, indent=1).encode())


if __name__ == "__main__":
    set_up_process()
    try:
        run(Path(sys.argv[1]))
    except UserError as error:
        sys.exit(f"mlgrader: {error}")
