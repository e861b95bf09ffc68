"""A classic course that nbgrader alone has graded, with its own due date, extension and late plugin."""

from gradebooks import mark, query
from support import Notebook, cell, configure, nbgrader


def test_scores_and_penalties_are_nbgraders(tmp_path, exported):
    cells = [
        cell("### BEGIN SOLUTION\nanswer = 42\n### END SOLUTION", grade_id="answer", solution=True),
        cell("assert answer == 42", grade_id="value", grade=True, locked=True, points=2),
        cell("Because.", "markdown", "why", grade=True, solution=True, points=3),
    ]
    Notebook.of(cells).save(tmp_path / "source/hw/one.ipynb")
    configure(tmp_path, "c = get_config()", "c.LateSubmissionPlugin.penalty_method = 'zero'")
    nbgrader("generate_assignment", "hw", cwd=tmp_path)
    query(tmp_path, "UPDATE assignment SET duedate = '2026-03-09 12:00:00.000000'")
    work = Notebook.read(tmp_path / "release/hw/one.ipynb").set("answer", "answer = 42").set("why", "My reason.")
    for student in ("late", "extended"):
        path = work.save(tmp_path / "submitted" / student / "hw/one.ipynb")
        path.with_name("timestamp.txt").write_text("2026-03-10 11:00:00.000000 UTC")
    nbgrader("autograde", "hw", cwd=tmp_path)

    rows, _said = exported(tmp_path, "hw")
    assert [rows["late"][key] for key in ("status", "total", "automatic", "why")] == ["pending", "", "2", ""]

    day = "1970-01-02 00:00:00.000000"
    query(tmp_path, "UPDATE submitted_assignment SET extension = ? WHERE student_id = 'extended'", day)
    for student in ("late", "extended"):
        mark(tmp_path, student, "why", 2.5)
    rows, _said = exported(tmp_path, "hw")
    assert {name: [row[key] for key in ("total", "late_penalty", "late")] for name, row in rows.items()} == {
        "late": ["0", "4.5", "yes"],
        "extended": ["4.5", "0", "no"],
    }


def test_a_mark_is_flagged_when_nbgrader_grades_a_changed_answer(tmp_path, exported):
    Notebook.of([cell("Because.", "markdown", "why", grade=True, solution=True, points=3)]).save(
        tmp_path / "source/hw/one.ipynb"
    )
    nbgrader("generate_assignment", "hw", cwd=tmp_path)
    for day, text in enumerate(["My reason.", "Another reason."], 1):
        path = (
            Notebook.read(tmp_path / "release/hw/one.ipynb")
            .set("why", text)
            .save(tmp_path / "submitted/a/hw/one.ipynb")
        )
        path.with_name("timestamp.txt").write_text(f"2026-03-0{day} 11:00:00.000000 UTC")
        nbgrader("autograde", "hw", cwd=tmp_path)
        rows, said = exported(tmp_path, "hw", status=day - 1)
        mark(tmp_path, "a", "why", 2)
    assert (rows["a"]["total"], "why: the answer has changed" in said) == ("2", True)
    assert exported(tmp_path, "hw")[0]["a"]["total"] == "2"
