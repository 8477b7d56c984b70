"""Grading a batch into nbgrader's gradebook, and reading the results back out."""
