"""A result is used again until anything that it depends on changes."""

import pytest
from support import Notebook, cell, configure, grade


@pytest.fixture
def graded(tmp_path):
    """A classic course whose one student fails both tests. What students may read holds the course itself."""
    course = tmp_path / "course"
    (tmp_path / "mlgrader-data").mkdir()
    (tmp_path / "mlgrader-data/shared.txt").write_text("1")
    (tmp_path / "link").symlink_to(course)
    tests = {
        "reads": f"assert open({str(tmp_path / 'mlgrader-data/shared.txt')!r}).read() == '22'",
        "complains": "import sys; print('noise', file=sys.stderr)",
    }
    notebook = Notebook.of(
        [cell(code, grade_id=name, grade=True, locked=True, points=1) for name, code in tests.items()]
    )
    for folder in ("source", "submitted/a"):
        notebook.save(course / folder / "hw/one.ipynb")
    configure(course, "c = get_config()", f"c.MLGrader.readable = [{str(tmp_path)!r}]")
    assert grade(course, week="hw", status=0).scores == {"a": 0}
    return course


def test_shared_data_and_nbgraders_settings_count_but_a_files_time_does_not(graded):
    def again():
        submission = grade(graded, week="hw", status=0)["a"]
        return submission["cached"], submission["score"]

    for path in graded.glob("s*/**/*.ipynb"):
        path.touch()
    assert again() == (True, 0)
    (graded.parent / "mlgrader-data/shared.txt").write_text("22")
    assert again() == (False, 1)
    configure(graded, "c.IgnorePattern.enabled = True", "c.IgnorePattern.pattern = 'noise'")
    assert again() == (False, 2)
