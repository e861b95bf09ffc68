"""What grader files import; docs/authoring.md explains it."""

from mlgrader.checks.assertions import as_array, assert_close, expect, is_close, unpack
from mlgrader.checks.declarations import Exercise, Quiz
from mlgrader.sandbox.wire.values import Opaque

__all__ = ["Exercise", "Opaque", "Quiz", "as_array", "assert_close", "expect", "is_close", "unpack"]
