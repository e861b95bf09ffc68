"""The parts of `records/test_random_terms.py`."""
