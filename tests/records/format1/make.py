"""Makes course.tar.xz and exported.xlsx with commit 5957f9f, the last that stored a course in format 1.

PYTHONPATH=tests python tests/records/format1/make.py OLD_ENVIRONMENT/bin/mlgrader
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from gradebooks import mark, query
from support import Notebook, cell

HERE = Path(__file__).resolve().parent
OLD = Path(sys.argv[1]).absolute()
COURSE = Path()
WEEK = "week1-stats"
ADA, BEN, CHO, DAN, EVE, FAY = (f"202700{number}" for number in range(1, 7))
UPPER_MIDDLE = "def median(values):\n    return sorted(values)[len(values) // 2]"
NEEDS_A_PACKAGE = "import absent_package\n\ndef double(x):\n    return absent_package.double(x)"

ROSTER = """\
Student ID,Name,Email,lms_user_id
2027001,Ada Exmaple,ada@example.org,101
2027002,Ben Sample,ben@example.org,102
2027003,조가상,cho@example.org,103
2027004,Dan Madeup,dan@example.org,104
2027005,Eve Invented,eve@example.org,105
2027006,Fay Fiction,fay@example.org,106
2027007,Gil Absent,gil@example.org,107
"""
POLICY = """\
timezone = "Asia/Seoul"

[late]
percent_per_day = 10

[weeks.week1]
due = "2026-03-09 23:59"
void = ["q_outlier"]
handed_in = { "2027005" = "2026-03-11 09:00", "2027006" = "2026-03-11 09:00" }
extensions = { "2027006" = "2026-03-12" }

[weeks.ps1]
due = "2026-03-16 23:59"
extensions = { "2027003" = "2026-03-20" }
"""


def old(*arguments, program=OLD.name):
    environment = os.environ | {"PATH": f"{OLD.parent}{os.pathsep}{os.defpath}", "PYTHONPATH": ""}
    done = subprocess.run([OLD.with_name(program), *arguments], env=environment)
    assert done.returncode in ((0, 1) if arguments[0] in ("grade", "export") else (0,))


def put(table, column, student, name, value):
    """Set a comment or extra credit, as formgrader does."""
    copies = "SELECT n.id FROM submitted_notebook n JOIN submitted_assignment a ON a.id = n.assignment_id"
    where = f"cell_id IN (SELECT id FROM base_cell WHERE name = ?) AND notebook_id IN ({copies} WHERE student_id = ?)"
    assert query(COURSE, f"UPDATE {table} SET {column} = ? WHERE {where} RETURNING id", value, name, student)


def week_with_graders():
    old("new", WEEK)
    source = Path("source", WEEK, f"{WEEK}.ipynb")
    final = source.read_bytes()
    longer = Notebook.read(source)
    dropped = cell("Sorting.", "markdown", "written_dropped", grade=True, solution=True, points=1)
    longer.cells.insert(-2, dropped | {"id": "dropped"})
    longer.save(source)
    old("build", WEEK)
    old("solutions", WEEK, "-o", "inbox/solved.ipynb")
    right = Notebook.read("inbox/solved.ipynb").set("written_mean", "The total time.")
    wrong = right.copy().answer("median", UPPER_MIDDLE)

    Path("class.csv").write_text(ROSTER, encoding="utf-8")
    for name, notebook in {
        "canvas/exmapleada_101_9001_work": right,
        "canvas/sampleben_102_9002_first": wrong,
        "canvas/cho_103_9003_draft": right,
        "canvas/cho_103_9003_final": wrong,
        "canvas/madeupdan_104_9004_work": right,
        "canvas/inventedeve_LATE_105_9005_work": right,
        "mail/sparrow/work": wrong,
    }.items():
        notebook.save(Path("inbox", f"{name}.ipynb"))
    old("grade", WEEK, "inbox/canvas", "inbox/mail", "--roster", "class.csv")
    old("choose", WEEK, "cho_103_9003_final.ipynb")
    old("alias", "sparrow", FAY)
    old("grade", WEEK)

    for student, score in {ADA: 2, BEN: 1, CHO: 1.5, DAN: 2, EVE: 2}.items():
        mark(COURSE, student, "written_mean", score)
    mark(COURSE, CHO, "median", 2.5)
    mark(COURSE, ADA, "written_dropped", 0.5)
    put("grade", "extra_credit", ADA, "median", 0.25)
    put("comment", "manual_comment", ADA, "written_dropped", "Half of it.")
    put("comment", "manual_comment", BEN, "written_mean", "Say why, too.")
    put("comment", "manual_comment", CHO, "median-answer", "거의 맞았습니다.")

    source.write_bytes(final)
    old("build", WEEK)
    right.copy().set("written_mean", "The total, which is the mean times the count.").save(
        Path("inbox/again/sampleben_102_9012_second.ipynb")
    )
    Path("inbox/again/madeupdan_104_9014_cut.ipynb").write_text(right.dumps()[:500])
    wrong.save(Path("inbox/again/inventedeve_LATE_105_9015_mistaken.ipynb"))
    old("grade", WEEK, "inbox/again")
    old("ignore", WEEK, "inventedeve_LATE_105_9015_mistaken.ipynb")
    old("grade", WEEK)


def classic_notebook(name, body, check, *more):
    answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
    test = cell(f"assert {check}", grade_id=f"test_{name}", grade=True, locked=True, points=2)
    return Notebook.of([cell(answer, grade_id=name, solution=True), test, *more])


def hand_in_classic(student, day, double="def double(x):\n    return x + x", square="x * x"):
    folder = Path("submitted", student, "ps1")
    Notebook.read("release/ps1/first.ipynb").set("double", double).save(folder / "first.ipynb")
    second = Notebook.read("release/ps1/second.ipynb").set("square", f"def square(x):\n    return {square}")
    second.set("explain", "Two signs cancel.").save(folder / "second.ipynb")
    (folder / "timestamp.txt").write_text(f"2026-03-{day} 03:00:00.000000 UTC")


def classic_week():
    explain = cell("The signs cancel.", "markdown", "explain", grade=True, solution=True, points=1)
    classic_notebook("double", "2 * x", "double(4) == 8").save(Path("source/ps1/first.ipynb"))
    classic_notebook("square", "x**2", "square(-3) == 9", explain).save(Path("source/ps1/second.ipynb"))
    old("build", "ps1")
    hand_in_classic(ADA, 15)
    hand_in_classic(BEN, 18, square="x")
    hand_in_classic(CHO, 18, double=NEEDS_A_PACKAGE)
    hand_in_classic(DAN, 15, double=NEEDS_A_PACKAGE)
    old("grade", "ps1")

    hand_in_classic(EVE, 17)
    old("autograde", "ps1", "--student", EVE, program="nbgrader")
    hand_in_classic(FAY, 15, square="-x")
    config = Path("nbgrader_config.py").rename("set-aside")
    old("autograde", "ps1", "--student", FAY, program="nbgrader")
    config.rename("nbgrader_config.py")

    for student in (ADA, BEN, CHO, EVE, FAY):
        mark(COURSE, student, "explain", 1)
    mark(COURSE, CHO, "test_double", 1.5)
    put("comment", "manual_comment", FAY, "square", "Mind the sign.")


def anonymous(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if "__pycache__" in entry.name else entry


def make(scratch):
    (scratch / "course/source").mkdir(parents=True)
    os.chdir(scratch / "course")
    week_with_graders()
    classic_week()
    old("init", ".", "--github")
    Path("term.toml").write_text(POLICY)
    old("export")
    for unwanted in ("inbox", "exports", ".github/mlgrader"):
        shutil.rmtree(unwanted)

    # No command has seen these two edits when the course is stored.
    query(COURSE, "UPDATE student SET first_name = 'Ada', last_name = 'Example' WHERE id = ?", ADA)
    put("comment", "manual_comment", ADA, "written_mean", "Well put.")

    for path in filter(Path.is_file, COURSE.rglob("*")):
        assert not any(os.fsencode(place) in path.read_bytes() for place in (scratch, OLD.parents[2])), path
    with tarfile.open(HERE / "course.tar.xz", "w:xz") as archive:
        archive.add(COURSE, filter=anonymous)
    old("export", "-o", HERE / "exported.xlsx")


with tempfile.TemporaryDirectory() as folder:
    make(Path(folder))
