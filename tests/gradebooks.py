"""Looking into a course's gradebook as another tool would."""

import sqlite3
from contextlib import closing

_GRADES = """FROM grade JOIN base_cell ON base_cell.id = cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id"""


def query(course, statement, *values):
    with closing(sqlite3.connect(course / "gradebook.db")) as db, db:
        return db.execute(statement, values).fetchall()


def column(course, name):
    return {
        (student, cell): value for student, cell, value in query(course, f"SELECT student_id, name, {name} {_GRADES}")
    }


def auto_scores(course):
    return column(course, "auto_score")


def mark(course, student, cell, score):
    """As formgrader does."""
    chosen = f"SELECT grade.id {_GRADES} WHERE student_id = ? AND name = ?"
    query(
        course,
        f"UPDATE grade SET manual_score = ?, needs_manual_grade = 0 WHERE id IN ({chosen})",
        score,
        student,
        cell,
    )


def extra_credit(course, student, cell, points, notebook="%"):
    chosen = f"""SELECT grade.id {_GRADES} JOIN notebook ON notebook.id = submitted_notebook.notebook_id
        WHERE student_id = ? AND base_cell.name = ? AND notebook.name LIKE ?"""
    statement = f"UPDATE grade SET extra_credit = ?, needs_manual_grade = 0 WHERE id IN ({chosen})"
    query(course, statement, points, student, cell, notebook)


def comment(course, student, cell, text):
    chosen = f"SELECT comment.id {_GRADES.replace('grade', 'comment')} WHERE student_id = ? AND name = ?"
    query(course, f"UPDATE comment SET manual_comment = ? WHERE id IN ({chosen})", text, student, cell)
