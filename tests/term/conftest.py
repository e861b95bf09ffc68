import pytest

from mlgrader.course.settings import Course
from mlgrader.records.overview import standings


@pytest.fixture(scope="session")
def under():
    """Puts a course under a policy, and gives the standings of its one week, by student."""

    def read(course, policy):
        (course / "term.toml").write_text(policy, encoding="utf-8")
        (week,), _notes = standings(Course.open(course))
        return {each.person.id: each for each in week.students}

    return read


@pytest.fixture(scope="session")
def automatic(right):
    """Makes a notebook that needs no marker, and gets 8 of 10."""
    return lambda: right().set("written_why", "")
