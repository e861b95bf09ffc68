"""`nbgrader release_feedback`, for nbgrader's own exchange."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from mlgrader.course.files import write_file
from mlgrader.errors import UserError
from mlgrader.intake.lms import SECRET_FILE
from mlgrader.integrations.nbgrader.takeover import assignments_of


class Collect(ExchangeCollect):  # type: ignore[misc]
    def copy_files(self) -> None:
        """Also list new students by their ids, since formgrader shows one that the gradebook lacks as "None, None"."""
        super().copy_files()
        with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as gradebook:
            known = {student.id for student in gradebook.students}
            for student in {record["username"] for record in self.src_records} - known:
                gradebook.add_student(student, first_name="", last_name=student)


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    def copy_files(self) -> None:
        """Release each page as the marks stand now, under the name of every notebook that its student may fetch."""
        from mlgrader.integrations.nbgrader.commands import current_pages
        from mlgrader.pages.files import page_path

        with assignments_of(self) as assignments:
            for assignment in assignments:
                with assignment.course.locked():
                    week, standings = current_pages(self, assignment)
                elsewhere = []
                for each in standings:
                    page = page_path(week, each)
                    if not each.attempt or not page.with_name(SECRET_FILE).is_file():
                        elsewhere.append(each.person.id)
                        continue
                    secret = page.with_name(SECRET_FILE).read_text(encoding="utf-8", errors="replace")
                    for name in {
                        page.stem,
                        *(n.removesuffix(".ipynb") for n in each.attempt.files if n.endswith(".ipynb")),
                    }:
                        target = Path(self.dest_path, f"{notebook_hash(secret=secret, notebook_id=name)}.html")
                        write_file(target, page.read_bytes())
                        target.chmod(0o644)
                    self.log.info("Released the feedback on %s for %s", assignment.id, each.person.id)
                said = (
                    f"The exchange cannot return work that did not come through it: {', '.join(elsewhere)}. "
                    f"`mlgrader export {assignment.id} --format feedback` zips their pages."
                )
                if len(elsewhere) == len(standings):
                    raise UserError(said)
                if elsewhere:
                    self.log.warning("%s", said)
