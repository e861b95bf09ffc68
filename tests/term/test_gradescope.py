"""The autograder, laid out as Gradescope lays it out. This environment stands in for the one that setup.sh makes."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
import tiny
from support import configure, mlgrader


@pytest.fixture(scope="module")
def autograder(new_course):
    course = new_course()
    (course / "term.toml").write_text('[weeks.week1]\nvoid = ["binary_proba"]\nexcused = ["private-name"]')
    (course / "graders" / tiny.WEEK / ".env").write_text("PASSWORD=private-name")
    configure(course, f"c.CourseDirectory.root = {str(course)!r}", "import passwords", "c.MLGrader.seconds = 7")
    configure(course, 'c.CourseDirectory.db_url = f"postgresql://me:{passwords.DATABASE}@localhost/marks"')
    (course / "passwords.py").write_text('DATABASE = "private-name"')
    mlgrader("export", "week1", "--format", "gradescope", "-o", "autograder.zip", cwd=course)
    return course / "autograder.zip"


def run_autograder(autograder, root):
    shutil.unpack_archive(autograder, root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "venv").symlink_to(sys.prefix)
    done = subprocess.run(["bash", root / "run_autograder"], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads((root / "results/results.json").read_text())


def test_the_zip_holds_this_week_and_no_student(autograder):
    with zipfile.ZipFile(autograder) as archive:
        assert [archive.getinfo(name).external_attr >> 16 & 0o777 for name in ("setup.sh", "run_autograder")] == [
            0o755
        ] * 2
        assert "engine/mlgrader/integrations/gradescope/run.py" in archive.namelist()
        assert not [name for name in archive.namelist() if tiny.OTHER_WEEK in name or "gradebook.db" in name]
        assert not [name for name in archive.namelist() if b"private-name" in archive.read(name)]
        subprocess.run(["bash", "-n"], input=archive.read("setup.sh"), check=True)


def test_run_autograder_writes_valid_results(autograder, right, tmp_path):
    work = right().answer("softmax", tiny.UNSHIFTED_SOFTMAX)
    work.save(tmp_path / "submission" / "Copy of week1 (1).ipynb")
    results = run_autograder(autograder, tmp_path)
    tests = [[test[key] for key in ("number", "name", "score", "max_score", "visibility")] for test in results["tests"]]
    assert tests == [
        ["1", "sigmoid", 2, 2, "visible"],
        ["2", "binary_proba", 0, 0, "visible"],
        ["3", "softmax", 1, 3, "visible"],
        ["4", "q_binary_function", 1, 1, "after_due_date"],
    ]
    assert results["score"] == 4
    assert "softmax(np.array(" in results["tests"][2]["output"]
    assert results["stdout_visibility"] == "hidden"


def test_an_upload_that_is_no_notebook_is_told_so(autograder, tmp_path):
    (tmp_path / "submission").mkdir()
    (tmp_path / "submission/work.pdf").write_text("%PDF")
    results = run_autograder(autograder, tmp_path)
    assert results["output"].startswith("This is not your score")
    assert (results["tests"], results["extra_data"]) == ([], {"needs_review": True})
