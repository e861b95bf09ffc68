"""This process and its workers, on whatever system they run."""
