"""Grading a class: which submissions need it, sharing them out, and recording the results."""
