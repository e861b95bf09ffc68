"""How people, weeks and points are written."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mlgrader.intake import Person

DECIMALS = 4


def points(value: float) -> str:
    """Write a number of points as every page and export does."""
    return f"{round(value, DECIMALS) + 0.0:.{DECIMALS}f}".rstrip("0").rstrip(".")


def names_of(people: Iterable[Person]) -> dict[str, str]:
    """Return each person's name, by id. An id is shown only where there is no name, or two people share one."""
    names = {person.id: person.name or person.id for person in people}
    uses = Counter(names.values())
    return {id: name if uses[name] == 1 or name == id else f"{name} ({id})" for id, name in names.items()}


def short_weeks(weeks: Sequence[str]) -> list[str]:
    """Shorten names such as `week1-probabilities` to `week1`, as long as that tells them all apart."""
    short = [week.partition("-")[0] for week in weeks]
    return short if len(set(short)) == len(weeks) and all(name[-1:].isdigit() for name in short) else list(weeks)


def few(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
