"""A three-week term of 30 synthetic students, through the real commands.

No expected number comes from mlgrader: each follows from what a student was made to hand in, and the rules in
docs/marks.md. Student n gets sigmoid wrong if n divides by 3, softmax if by 4, the quiz if by 5, and gini if by 2.
"""

import csv
import io
import shutil
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest
import tiny
from gradebooks import mark, query
from support import Notebook, grade, hand_in, mlgrader, nbgrader

pytestmark = pytest.mark.usefixtures("forked")

WEEKS = [tiny.WEEK, tiny.OTHER_WEEK, "week3-again"]
CLASS = range(1, 31)
HOSTILE = {1: "=1+1", 2: "O'Neil, Jr.", 3: "<b>", 4: "김민지", 5: '@SUM(A1);"x"'}
LATE, EXTENDED, UNTIMED, RESUBMITS, EXCUSED, ABSENT, WRITES, UNMARKED, OVERRULED, WITHDRAWS = range(6, 16)
WRONG_GINI = "def gini(y):\n    return 0.123"
POLICY = f"""\
timezone = "Asia/Seoul"
optional_weight = 0.5

[late]
percent_per_day = 10

[weeks.week1]
due = "2026-03-09 23:59"
extensions = {{ "{EXTENDED:04}" = "2026-03-12" }}
handed_in = {{ "{LATE:04}" = "2026-03-11 00:30", "s{EXTENDED}@example.edu" = 2026-03-12T14:00:00Z }}

[weeks.week2]
due = 2026-03-16
excused = [{EXCUSED}]

[weeks.week3]
due = "2026-03-23 09:00"
void = ["q_binary_function"]
solutions = true
"""


def name(n):
    return HOSTILE.get(n, f"Synthetic Student{n}")


def week1_items(n):
    wrong_sigmoid = n % 3 == 0 and n != RESUBMITS
    return {
        "sigmoid": 0 if wrong_sigmoid else 2,
        "binary_proba": 2,
        "softmax": 1 if n % 4 == 0 else 3,
        "q_binary_function": 0 if n % 5 == 0 else 1,
        "written_why": {WRITES: 1.5, UNMARKED: None}.get(n, 0),
    } | ({"sigmoid": 0.5} if n == OVERRULED else {})


def week3_items(n):
    return {"sigmoid": 0 if n % 3 == 0 else 2, "binary_proba": 2, "softmax": 1 if n % 4 == 0 else 3}


def totals(n):
    """Week 1 is out of 10. Week 2 is out of 4 once its grader is fixed. Week 3 is out of 2 + 2 + 3/2 + 2."""
    first = None if n in (UNTIMED, UNMARKED) else sum(week1_items(n).values()) * (0.8 if n == LATE else 1)
    second = None if n in (EXCUSED, ABSENT) else 0 if n % 2 == 0 else 4
    items = week3_items(n)
    third = (items["sigmoid"] + 2 + items["softmax"] / 2) * (0.9 if n == LATE else 1)
    return [first, second, None if n == WITHDRAWS else third]


OUT_OF = [10, 4, 7.5]


def work(notebook, n, blank):
    if n % 3 == 0:
        notebook.answer("sigmoid", tiny.WRONG_SIGMOID)
    if n % 4 == 0:
        notebook.answer("softmax", tiny.UNSHIFTED_SOFTMAX)
    if n % 5 == 0:
        notebook.answer("q_binary_function", 'q_binary_function = "A"')
    return notebook.set("written_why", blank["written_why"]["source"])


def canvas_download(path, notebooks, late=(), upload=900):
    with zipfile.ZipFile(path, "w") as archive:
        for n, notebook in notebooks.items():
            archive.writestr(f"student{'_LATE' * (n in late)}_{7000 + n}_{upload + n}_hw.ipynb", notebook.dumps())
    return path


def add_third_week(course):
    """Week 1's exercises under other names would prove no more, so it has the same, with softmax optional."""
    source = Notebook.read(course / "source" / tiny.WEEK / f"{tiny.WEEK}.ipynb")
    source.replace("Tiny probabilities", "Once more").save(course / "source" / WEEKS[2] / f"{WEEKS[2]}.ipynb")
    shutil.copytree(course / "graders" / tiny.WEEK, course / "graders" / WEEKS[2])
    grader = course / "graders" / WEEKS[2] / "test_softmax.py"
    grader.write_text(grader.read_text().replace('Exercise("softmax",', 'Exercise("softmax", optional=True,'))


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"), newline="")))


def value(cell):
    return None if cell in ("", None) else pytest.approx(float(cell), abs=1e-4)


@pytest.fixture(scope="module")
def term(shared, built_tiny, right, blank):
    def play(folder):
        course = shutil.copytree(built_tiny / "course", folder / "course")
        (course / "term.toml").write_text(POLICY, encoding="utf-8-sig", newline="\r\n")
        with (folder / "canvas.csv").open("w", encoding="utf-8", newline="") as file:
            columns = ["Week 1: odds (11)", "Week 2 (12)", "Week 3 (13)", "Essay (14)", "Week 1 Current Score"]
            csv.writer(file).writerows(
                [
                    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *columns],
                    ["    Points Possible", "", "", "", "", "10.00", "100.00", "7.50", "5.00", "(read only)"],
                    *([name(n), 7000 + n, f"{n:04}", f"s{n}", "A", "", "", "", "4.00", "-1"] for n in CLASS),
                ]
            )
        with (folder / "roster.csv").open("w", encoding="utf-8", newline="") as file:
            members = ([f"{n:04}", name(n), f"s{n}@example.edu", 7000 + n] for n in CLASS)
            csv.writer(file).writerows([["Student ID", "Name", "Email", "Canvas ID"], *members])

        first = {n: work(right(), n, blank()) for n in CLASS}
        for n in (WRITES, UNMARKED):
            first[n].set("written_why", "Since a line has no bounds.")
        download = canvas_download(folder / "1.zip", first, late=(LATE, EXTENDED, UNTIMED))
        grade(course, download, "--roster", folder / "roster.csv", status=1)
        mark(course, f"{WRITES:04}", "written_why", 1.5)
        mark(course, f"{OVERRULED:04}", "sigmoid", 0.5)
        again = grade(
            course, canvas_download(folder / "1b.zip", {RESUBMITS: right().set("written_why", "")}, upload=950)
        )
        assert again.scores[f"{LATE:04}"] == 6, "grade gives scores before late penalties"

        second = {n: right(tiny.OTHER_WEEK) for n in CLASS if n not in (EXCUSED, ABSENT)}
        second |= {n: second[n].answer("gini", WRONG_GINI) for n in second if n % 2 == 0}
        grade(course, canvas_download(folder / "2.zip", second), week="week2", status=0)
        grader = course / "graders" / tiny.OTHER_WEEK / "test_gini.py"
        grader.write_text(grader.read_text().replace("points(1)", "points(4)"))
        assert "have changed since it was graded" in mlgrader("export", "week2", cwd=course, status=1).stdout
        grade(course, week="week2", status=0)

        add_third_week(course)
        third = {f"{n:04}": work(right(), n, blank()).replace("Tiny probabilities", "Once more") for n in CLASS}
        inbox = hand_in(folder / "3", third)
        for n in CLASS:
            (inbox / f"{n:04}" / "timestamp.txt").write_text(f"2026-03-23 00:00:0{int(n == LATE)}.000000 UTC")
        grade(course, inbox, week="week3", status=0)
        shutil.rmtree(course / "submitted" / f"{WITHDRAWS:04}" / WEEKS[2])
        query(course, "UPDATE comment SET manual_comment = '=Well <i>put</i>.' WHERE notebook_id IN "
            "(SELECT notebook_id FROM grade WHERE manual_score = 1.5)")  # fmt: skip
        for file, arguments in {
            "term.csv": [],
            "term.xlsx": [],
            "new-canvas.csv": ["--format", "canvas"],
            "new-moodle.csv": ["--format", "moodle"],
            "filled.csv": ["--format", "canvas", "--template", folder / "canvas.csv"],
            "feedback.zip": ["week1", "--format", "feedback"],
        }.items():
            done = mlgrader("export", *arguments, "-o", folder / file, cwd=course, status=1)
            (folder / f"{file}.said").write_text(done.stdout, encoding="utf-8")

    folder = shared("term", play)
    book = openpyxl.load_workbook(folder / "term.xlsx")
    sheets = {s.title: [dict(zip(next(s.values), row)) for row in list(s.values)[1:]] for s in book}
    return SimpleNamespace(folder=folder, course=folder / "course", book=book, sheets=sheets)


def test_every_total_of_the_term(term):
    for table in (rows_of(term.folder / "term.csv"), term.sheets["term"]):
        assert [row["student"] for row in table] == [f"{n:04}" for n in CLASS]
        for n, row in zip(CLASS, table):
            assert [value(row[week]) for week in WEEKS] == totals(n), n
            counted = [0, 2] if n == EXCUSED else [0, 1, 2]
            marks, most = [totals(n)[w] for w in counted], sum(OUT_OF[w] for w in counted)
            expected = [None, most, None] if None in marks else [sum(marks), most, 100 * sum(marks) / most]
            assert [value(row[column]) for column in ("total", "out_of", "percent")] == expected, n
            automatic = [
                sum(score for item, score in week1_items(n).items() if item != "written_why"),
                totals(n)[1],
                None if n == WITHDRAWS else sum(week3_items(n).values()),
            ]
            assert [value(row[f"{week} automatic"]) for week in WEEKS] == automatic, n


def test_every_number_of_each_week(term):
    for n, first, second, third in zip(CLASS, *(term.sheets[week] for week in WEEKS), strict=True):
        items = week1_items(n)
        automatic = sum(items.values()) - items["written_why"] if n != UNMARKED else sum(list(items.values())[:4])
        penalty = None if totals(n)[0] is None else 0.2 * automatic * (n == LATE)
        expected = items | {"required": automatic, "optional": 0, "written": items["written_why"]}
        expected |= {"total": totals(n)[0], "out_of": 10, "late_penalty": penalty, "extra_credit": None}
        assert {column: value(first[column]) for column in expected} == expected, n
        assert [value(second[column]) for column in ("gini", "total", "out_of")] == [totals(n)[1], totals(n)[1], 4]
        items = week3_items(n)
        expected = items | {"required": items["sigmoid"] + 2, "optional": items["softmax"], "written": 0}
        expected |= {"q_binary_function (void)": int(n % 5 != 0), "total": totals(n)[2]}
        expected |= {"late_penalty": totals(n)[2] / 9 if n == LATE else 0}
        assert {column: value(third[column]) for column in expected} == (
            dict.fromkeys(expected) if n == WITHDRAWS else expected
        ), n


def test_each_empty_total_has_its_reason(term):
    statuses = {
        (n, w): row[f"{week} status"] for n, row in zip(CLASS, term.sheets["term"]) for w, week in enumerate(WEEKS, 1)
    }
    assert {key: status for key, status in statuses.items() if status != "graded"} == {
        (UNTIMED, 1): "pending",
        (UNMARKED, 1): "pending",
        (EXCUSED, 2): "excused",
        (ABSENT, 2): "missing",
        (WITHDRAWS, 3): "withdrawn",
    }
    assert [n for n, row in zip(CLASS, term.sheets[tiny.WEEK]) if row["late"] != "no"] == [LATE, UNTIMED]
    said = (term.folder / "filled.csv.said").read_text(encoding="utf-8")
    assert f"no total for 1, with written answers pending: {UNMARKED:04}" in said
    assert f"{UNTIMED:04}: Canvas says that it was late" in said
    assert f"{WITHDRAWS:04}: The gradebook has scores, but" in said


def test_the_lms_files_hold_the_same_marks(term):
    most, *canvas = rows_of(term.folder / "new-canvas.csv")
    assert [value(most[week]) for week in WEEKS] == OUT_OF
    _most, *filled = rows_of(term.folder / "filled.csv")
    for n, new, old, moodle in zip(CLASS, canvas, filled, rows_of(term.folder / "new-moodle.csv"), strict=True):
        assert (new["ID"], old["ID"], moodle["Email address"]) == (str(7000 + n), str(7000 + n), f"s{n}@example.edu")
        assert (new[WEEKS[1]] == "EX", old["Week 2 (12)"] == "EX") == (n == EXCUSED, n == EXCUSED)
        assert [value(new[week].removeprefix("EX")) for week in WEEKS] == totals(n)
        assert [value(moodle[week]) for week in WEEKS] == totals(n)
        first, second, third = totals(n)
        marks = [value(cell.removeprefix("EX")) for cell in list(old.values())[5:8]]
        assert marks == [first, second and second * 25, third]
        assert (old["SIS User ID"], old["Essay (14)"], old["Week 1 Current Score"]) == (f"{n:04}", "4.00", "-1")


def test_hostile_names_stay_text(term):
    shown = ["'=1+1", "O'Neil, Jr.", "<b>", "김민지", '\'@SUM(A1);"x"']
    assert (term.folder / "term.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert [row["name"] for row in rows_of(term.folder / "term.csv")[:5]] == shown
    assert [row["Full name"] for row in rows_of(term.folder / "new-moodle.csv")[:5]] == shown
    for file in ("new-canvas.csv", "filled.csv"):
        assert [row["Student"] for row in rows_of(term.folder / file)[1:6]] == shown
    assert [row["name"] for row in term.sheets["term"][:5]] == list(HOSTILE.values())
    assert {cell.data_type for sheet in term.book for row in sheet for cell in row} == {"s", "n"}


def test_the_feedback_zip_is_named_for_canvas_and_up_to_date(term):
    with zipfile.ZipFile(term.folder / "feedback.zip") as archive:
        pages = {tuple(file.split("_")[1:3]): archive.read(file).decode() for file in archive.namelist()}
    assert set(pages) == {(str(7000 + n), str((950 if n == RESUBMITS else 900) + n)) for n in CLASS}
    page = pages[str(7000 + WRITES), str(900 + WRITES)]
    assert f"Your mark for this assignment is {totals(WRITES)[0]:g} of 10." in page
    assert "=Well &lt;i&gt;put&lt;/i&gt;." in page
    assert page == (term.course / "feedback" / f"{WRITES:04}" / tiny.WEEK / f"{tiny.WEEK}.html").read_text("utf-8")
    assert "Feedback for &lt;b&gt;" in pages["7003", "903"]
    assert "Your mark for" not in pages[str(7000 + UNMARKED), str(900 + UNMARKED)]
    assert "was handed in at 2026-03-11 00:30:00 (Asia/Seoul)" in pages[str(7000 + LATE), str(900 + LATE)]


def test_solutions_are_only_in_the_week_that_publishes_them(term):
    first, _second, third = (
        (term.course / "feedback" / "0003" / week / f"{week}.html").read_text("utf-8") for week in WEEKS
    )
    assert "logaddexp" in third
    assert "logaddexp" not in first
    assert "q_binary_function does not count" in third


def test_nbgraders_own_export_agrees_on_week_one(term, tmp_path):
    nbgrader("export", "--assignment", tiny.WEEK, "--to", tmp_path / "stock.csv", cwd=term.course)
    lines = [line.split(",") for line in (tmp_path / "stock.csv").read_text().splitlines()[1:]]
    assert {line[1] for line in lines} == {"2026-03-09 14:59:59"}
    scores = {int(line[3]): value(line[-2]) for line in lines if int(line[3]) not in (UNTIMED, UNMARKED)}
    assert scores == {n: totals(n)[0] for n in CLASS if n not in (UNTIMED, UNMARKED)}
