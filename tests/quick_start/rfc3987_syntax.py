"""Stands in for a parser that jsonschema can do without, and that takes each nbgrader command seconds to build."""

raise ImportError
