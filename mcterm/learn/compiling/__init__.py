"""The learner's source runs as plain Python, and compiled by Numba, with the same results."""
