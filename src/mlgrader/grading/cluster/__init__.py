"""Grading on the workers of a Dask cluster. docs/cluster.md says what they are trusted with."""
