"""Grading a class: which submissions need it, sharing them out, and publishing the results."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""It is told how many are done, and of how many."""
