"""From one student's notebooks to a result: repair them, run them, and let each question judge. Nothing is written."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""It is told how many are done, and of how many."""
