"""`mlgrader forget`: clear a draft week of its trial submissions."""

from mlgrader.course.files import remove_tree
from mlgrader.course.state import write_state
from mlgrader.errors import UserError
from mlgrader.intake import Intake
from mlgrader.intake.history import FileStore, Ledger, ledger_file
from mlgrader.intake.walking import walk
from mlgrader.people.register import read_register
from mlgrader.questions.assignment import Assignment
from mlgrader.records.policy import POLICY_FILE
from mlgrader.records.week import Week


def forget(assignment: Assignment) -> list[str]:
    """Let nothing that was handed in count, and return whose it was. The record and the file store keep it all."""
    course, name = assignment.course, assignment.id
    with course.locked():
        week = Week(assignment)
        if week.term.present[name] and not week.term.is_draft(name):
            raise UserError(
                f"{name} is no draft. If it is one, put draft = true under [weeks.{name}] in {POLICY_FILE}."
            )
        students = sorted({*week.term.present[name], *week.recorded()})
        for student in {*students, *course.students(name)}:
            folder = course.folder("submitted", name, student)
            for file in walk(folder) if folder.is_dir() else ():
                if file.path:
                    FileStore(course).keep(file.path.read_bytes())
            for step in ("autograded", "feedback", "submitted"):
                remove_tree(course.folder(step, name, student))
        register = read_register(course)
        register.seen.pop(name, None)
        register.save(course)
        write_state(ledger_file(course, name), Ledger())
        week.forget(students, "a draft was forgotten")
        week.receive([], Intake([]))
    return students
